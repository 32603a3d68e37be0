/* The runs of a `stat`. */
#include <math.h>

#include "bench/commands/stat/meter.h"

#define AFFINITY_PERIOD 0.05

static void end_interval(struct stat_job *job, struct meter *meter, double start)
{
	meter_end_interval(meter, job->program.seconds);
	if (!job->show_interval)
		return;
	job->show_interval(job->context, job->measurement, start);
	job->measurement->program->times.count = 0;
	for_each (count, job->measurement->counts)
		count->series.count = 0;
}

/* The next multiple of the interval, so that a late reading does not shift the later ones. */
static double next_interval(const struct stat_job *job)
{
	if (job->interval == 0)
		return INFINITY;
	return (floor(job->program.seconds / job->interval + 1e-9) + 1) * job->interval;
}

/* Until the program ends, or a signal ends the counting. */
static int watch(struct stat_job *job, struct meter *meter, struct error *err)
{
	struct program *program = &job->program;
	double start = 0, end = next_interval(job);
	bool polls = job->spec.must_stay && !meter_sees_moves(meter);

	if (polls)
		run_add_note(job->session->run,
			     "Without perf, the command's affinity was checked every %.0f ms: a "
			     "child that left CPU %d for less may have gone unseen.",
			     AFFINITY_PERIOD * 1e3, job->spec.cpu);
	for (;;) {
		double next = program->seconds + (polls ? AFFINITY_PERIOD : METER_PERIOD);
		bool goes_on = program->ops->wait(program, fmin(end, next));

		if (program->unpinned)
			meter_lose_pinned(meter);
		if (!goes_on)
			break;
		if (meter_read(meter, err) < 0) {
			program->ops->wait(program, INFINITY);
			return -1;
		}
		if (program->seconds < end)
			continue;
		end_interval(job, meter, start);
		start = program->seconds;
		end = next_interval(job);
	}
	if (meter_stop(meter, err) < 0)
		return -1;
	if (job->interval > 0)
		end_interval(job, meter, start);
	return 0;
}

static void add_run(struct stat_job *job)
{
	const struct program *program = &job->program;
	bool reaped = program->pid > 0 && !program->running;

	list_add(job->session->run->pool, job->measurement->program->runs,
		 (struct program_run){ program->seconds, program->running ? -1 : program->status,
				       reaped ? program->user_seconds : NAN,
				       reaped ? program->system_seconds : NAN });
}

static int count_run(struct stat_job *job, int run, struct error *err)
{
	struct program *program = &job->program;
	size_t earlier_counts = job->measurement->counts.count;
	struct meter *meter;
	int status = -1;

	if (program->ops->launch(program, err) < 0)
		return -1;
	if (meter_open(&meter, job, run, err) == 0 && meter_start(meter, err) == 0 &&
	    program->ops->release(program, err) == 0) {
		status = watch(job, meter, err);
		meter_set_values(meter, program->seconds);
		add_run(job);
	} else {
		job->measurement->counts.count = earlier_counts;
	}
	meter_close(meter);
	return status;
}

/* Missing is never zero: the events of runs that were not made are listed as not counted. */
static void add_missed_runs(struct stat_job *job)
{
	const struct selection *selection = &job->selection;
	int made = (int)job->measurement->program->runs.count;
	struct run *run = job->session->run;

	if (made == selection->runs)
		return;
	for (size_t i = 0; i < selection->count; i++)
		if (selection->choices[i].run >= made && !selection->choices[i].aside)
			choice_add_count(run->pool, job->measurement, &selection->choices[i]);
	run_add_note(run, "Only %d of %d runs were made.", made, selection->runs);
}

static struct counted_program *add_measurement(struct stat_job *job)
{
	struct run *run = job->session->run;
	struct counted_program counted = { job->reach, .cpu = job->spec.cpu, .node = job->spec.node,
					   .core_events = job->has_core_events };

	for (char **word = job->spec.command; *word; word++)
		list_add(run->pool, counted.command, *word);
	job->measurement =
		list_add(run->pool, run->measurements, measurement_new(run->pool, "program"));
	return job->measurement->program = POOL_COPY(run->pool, counted);
}

int stat_count(struct stat_job *job, struct error *err)
{
	const struct counted_program *counted = add_measurement(job);
	struct program *program = &job->program;
	int status = 0, first_failure = 0;

	for (int run = 0; run < job->selection.runs; run++) {
		status = count_run(job, run, err);
		if (status < 0 || program->interruption || program->signal)
			break;
		first_failure = first_failure ? first_failure : program->status;
	}
	if (counted->runs.count == 0)
		return -1;
	job->measurement->seconds = counted->runs.at[0].seconds;
	if (status < 0)
		run_add_error(job->session->run, job->measurement->name, err);
	if (first_failure && !program->signal && !program->running)
		program->status = first_failure;
	add_missed_runs(job);
	return 0;
}
