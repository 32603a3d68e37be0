/* The runs of a `stat`. */
#include <math.h>

#include "bench/commands/stat/meter.h"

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

/* Reads the counters for whatever has come, and only then lets its senders go on. */
static int serve(struct stat_job *job, struct meter *meter, struct marks *marks, bool *enabled,
		 struct error *err)
{
	struct program *program = &job->program;
	struct run *run = job->session->run;

	marks_receive(marks);
	control_receive(&job->control, enabled);
	if (meter_read(meter, err) < 0)
		return -1;
	meter_enable(meter, *enabled, program->seconds);

	const struct snapshot now = meter_snapshot(meter, program->seconds);

	if (program->mark)
		regions_mark(&job->regions, run, program->mark, &now);
	for (size_t i = 0; i < marks->count; i++)
		regions_mark(&job->regions, run, &marks->at[i], &now);
	marks_answer(marks);
	control_answer(&job->control);
	return 0;
}

/* After a failure. The program must not wait for an answer that never comes. */
static void wait_without_counting(struct stat_job *job, struct marks *marks)
{
	struct program *program = &job->program;
	bool ignored;

	marks_answer(marks);
	marks_close(marks);
	do {
		control_receive(&job->control, &ignored);
		control_answer(&job->control);
		program->wake_fds[1] = control_ready_fd(&job->control);
	} while (program->ops->wait(program, INFINITY));
	program->wake_fds[1] = -1;
}

/* Until the program ends, or a signal ends the counting. */
static int watch(struct stat_job *job, struct meter *meter, struct marks *marks, struct error *err)
{
	struct program *program = &job->program;
	double start = 0, end = next_interval(job), delay = job->delay > 0 ? job->delay : INFINITY;
	bool enabled = job->delay == 0;
	bool polls = job->spec.must_stay && !meter_sees_moves(meter);

	if (polls)
		run_add_note(job->session->run,
			     "Without perf, the command's affinity was checked every %.0f ms: a "
			     "child that left CPU %d for less may have gone unseen.",
			     AFFINITY_PERIOD * 1e3, job->spec.cpu);
	meter_enable(meter, enabled, 0);
	for (;;) {
		double next = program->seconds + (polls ? AFFINITY_PERIOD : METER_PERIOD);

		program->wake_fds[0] = marks->ready_fd;
		program->wake_fds[1] = control_ready_fd(&job->control);

		bool goes_on = program->ops->wait(program, fmin(fmin(end, delay), next));

		program->wake_fds[0] = program->wake_fds[1] = -1;
		if (program->unpinned)
			meter_lose_pinned(meter);
		if (!goes_on)
			break;
		if (program->seconds >= delay) {
			enabled = true;
			delay = INFINITY;
		}
		if (serve(job, meter, marks, &enabled, err) < 0) {
			wait_without_counting(job, marks);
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

static void end_run(struct stat_job *job, struct meter *meter, const struct marks *marks)
{
	const struct snapshot last = meter_snapshot(meter, job->program.seconds);
	double seconds = meter_set_values(meter, job->program.seconds);

	if (job->measurement->program->runs.count == 0)
		job->measurement->seconds = seconds;
	job->regions.lost_marks |= marks->lost;
	regions_end_run(&job->regions, job->session->run, &last);
	add_run(job);
}

static int count_run(struct stat_job *job, int run, struct marks *marks, struct error *err)
{
	struct program *program = &job->program;
	size_t earlier_counts = job->measurement->counts.count;
	struct meter *meter;
	int status = -1;

	if (program->ops->launch(program, err) < 0)
		return -1;
	if (meter_open(&meter, job, run, err) == 0 && meter_start(meter, err) == 0 &&
	    program->ops->release(program, err) == 0) {
		status = watch(job, meter, marks, err);
		end_run(job, meter, marks);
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
	struct counted_program counted = { job->reach,
					   .cpu = job->spec.cpu,
					   .node = job->spec.node,
					   .pid = job->spec.attached,
					   .gated = job->delay > 0 || job->control.fd_count,
					   .core_events = job->has_core_events };

	for (char **word = job->spec.command; *word; word++)
		list_add(run->pool, counted.command, *word);
	job->measurement =
		list_add(run->pool, run->measurements, measurement_new(run->pool, "program"));
	job->measurement->accesses = job->expected_lines;
	return job->measurement->program = POOL_COPY(run->pool, counted);
}

int stat_count(struct stat_job *job, struct error *err)
{
	const struct counted_program *counted = add_measurement(job);
	struct program *program = &job->program;
	int status = 0, first_failure = 0;

	for (int run = 0; run < job->selection.runs; run++) {
		struct marks marks = { .ready_fd = -1, .listener = -1 };

		if (job->spec.command[0] && !job->spec.attached)
			marks_open(&marks, job->session->run, program_user_id(&job->spec));
		program->marks_id = marks.id;
		status = count_run(job, run, &marks, err);
		program->marks_id = "";
		marks_close(&marks);
		if (status < 0 || program->interruption || program->signal)
			break;
		first_failure = first_failure ? first_failure : program->status;
	}
	if (counted->runs.count == 0)
		return -1;
	if (job->control.saw_unknown)
		run_add_note(job->session->run,
			     "--control ignored a command that perf does not have.");
	if (status < 0)
		run_add_error(job->session->run, job->measurement->name, err);
	if (first_failure && !program->signal && !program->running)
		program->status = first_failure;
	add_missed_runs(job);
	return 0;
}
