/* The runs of a `stat`. */
#include <math.h>

#include "bench/stat/stat.h"

#define EXPERIMENT_NAME "program"
#define AFFINITY_PERIOD 0.05

static void forget_intervals(json_t *experiment)
{
	json_t *count;
	size_t i;

	json_object_del(experiment, "times");
	json_array_foreach (json_object_get(experiment, "counts"), i, count)
		json_object_del(count, "series");
}

static void end_interval(struct stat_job *job, struct meter *meter, double start)
{
	if (!json_object_get(job->experiment, "times"))
		json_object_set_new(job->experiment, "times", json_array());
	json_array_append_new(json_object_get(job->experiment, "times"),
			      json_real(job->program.seconds));
	meter_end_interval(meter);
	if (!job->show_interval)
		return;
	job->show_interval(job->context, job->experiment, start);
	forget_intervals(job->experiment);
}

/* The next multiple of the interval, so that a late reading does not shift the later ones. */
static double next_interval(const struct stat_job *job)
{
	if (job->interval == 0)
		return INFINITY;
	return (floor(job->program.seconds / job->interval + 1e-9) + 1) * job->interval;
}

static size_t runs_made(const struct stat_job *job)
{
	return json_array_size(json_object_get(job->experiment, "runs"));
}

/* Until the program ends, or a signal ends the counting. */
static int watch(struct stat_job *job, struct meter *meter, struct error *err)
{
	struct program *program = &job->program;
	double start = 0, end = next_interval(job);
	bool polls = job->spec.must_stay && !meter_sees_moves(meter);

	if (polls && runs_made(job) == 0)
		record_add_note(job->lab->record,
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
	json_t *run = json_pack("{s:f, s:o}", "seconds", program->seconds, "status",
				program->running ? json_null() : json_integer(program->status));

	if (program->pid > 0 && !program->running)
		json_object_update_new(run, json_pack("{s:f, s:f}", "user_seconds",
						      program->user_seconds, "system_seconds",
						      program->system_seconds));
	json_array_append_new(json_object_get(job->experiment, "runs"), run);
}

static int count_run(struct stat_job *job, int run, struct error *err)
{
	struct program *program = &job->program;
	struct meter_spec spec = { job->lab,   &job->site, &job->selection, run,
				   job->reach, 0,	   job->experiment };
	struct meter *meter;

	if (program->ops->launch(program, err) < 0)
		return -1;
	if (!job->lab->machine.simulated) /* that one knows no process but the caller */
		spec.pid = program->pid;
	if (meter_open(&meter, &spec, err) < 0)
		return -1;

	int status = -1;

	if (meter_start(meter, err) == 0 && program->ops->release(program, err) == 0) {
		status = watch(job, meter, err);
		meter_conclude(meter, program->seconds);
		add_run(job);
	}
	meter_close(meter);
	return status;
}

/* Missing is never zero: the events of runs that were not made are listed as not counted. */
static void add_missed_runs(struct stat_job *job)
{
	const struct selection *selection = &job->selection;

	if (runs_made(job) == (size_t)selection->runs)
		return;
	for (size_t i = 0; i < selection->count; i++)
		if ((size_t)selection->choices[i].run >= runs_made(job) &&
		    !selection->choices[i].aside)
			record_add_choice(job->experiment, &selection->choices[i], NULL, NULL);
	record_add_note(job->lab->record, "Only %zu of %d runs were made.", runs_made(job),
			selection->runs);
}

int stat_count(struct stat_job *job, struct error *err)
{
	struct program *program = &job->program;
	int status = 0, first_failure = 0;

	job->experiment = record_add_experiment(job->lab->record, EXPERIMENT_NAME, 0);
	json_object_set_new(job->experiment, "runs", json_array());
	for (int run = 0; run < job->selection.runs; run++) {
		status = count_run(job, run, err);
		if (status < 0 || program->interruption || program->signal)
			break;
		first_failure = first_failure ? first_failure : program->status;
	}
	if (runs_made(job) == 0)
		return -1;
	if (status < 0)
		record_add_loss(job->lab->record, EXPERIMENT_NAME, err);
	if (first_failure && !program->signal && !program->running)
		program->status = first_failure;
	add_missed_runs(job);
	return 0;
}
