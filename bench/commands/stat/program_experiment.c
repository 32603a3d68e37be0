/* A simulated machine cannot see a process, so it runs some of the audit's experiments. */
#include <stdio.h>

#include "bench/commands/stat/program.h"
#include "bench/measure/trial.h"

struct step {
	const struct experiment *experiment;
	struct stage stage;
};

struct staged {
	struct session *session;
	LIST(struct step) steps;
	size_t next;
	struct trial trial; /* its `session` is NULL before the first launch */
	unsigned rounds_left;
	struct mark mark;
};

static void close_experiment(struct program *program)
{
	struct staged *staged = program->self;

	if (staged->trial.session)
		trial_close(&staged->trial);
}

static int open_next(struct program *program, struct error *err)
{
	struct staged *staged = program->self;
	const struct step *step = &staged->steps.at[staged->next++];

	close_experiment(program);
	if (trial_open(&staged->trial, staged->session, step->experiment, &step->stage, err) < 0)
		return -1;
	staged->rounds_left = staged->trial.rounds;
	return 0;
}

static int launch(struct program *program, struct error *err)
{
	struct staged *staged = program->self;

	staged->next = 0;
	staged->mark.begins = false;
	return open_next(program, err);
}

static int release(struct program *program, struct error *err)
{
	(void)err;
	program->seconds = 0;
	program->running = true;
	return 0;
}

/* Begins the trial's region, or ends it. */
static bool mark(struct program *program)
{
	struct staged *staged = program->self;
	const struct trial *trial = &staged->trial;
	bool from_memory = !experiment_cache_source(trial->experiment);

	staged->mark = (struct mark){
		!staged->mark.begins,
		.lines = from_memory ? (double)trial->round_lines * trial->rounds : 0,
		.flushed = from_memory && !trial->experiment->keep_cached,
	};
	snprintf(staged->mark.name, sizeof(staged->mark.name), "%s", trial->experiment->name);
	program->mark = &staged->mark;
	return true;
}

static bool wait_until(struct program *program, double until)
{
	struct staged *staged = program->self;
	bool marks = staged->steps.count > 1;
	struct trial_timing timing;
	struct error ignored; /* staging has checked the holders' CPUs */

	program->mark = NULL;
	while (program->running && program->seconds < until) {
		if (marks && staged->mark.begins != (staged->rounds_left > 0))
			return mark(program);
		if (staged->rounds_left > 0) {
			program->status =
				trial_run(&staged->trial, 1, &no_hooks, &timing, &ignored) < 0;
			program->seconds += timing.ns / 1e9;
			staged->rounds_left--;
		} else if (staged->next < staged->steps.count) {
			program->status = open_next(program, &ignored) < 0;
		}
		program->running =
			program->status == 0 && (staged->rounds_left > 0 || staged->mark.begins);
	}
	return program->running;
}

int program_open_experiment(struct program *program, struct session *session,
			    const struct experiments *experiments, int node, struct error *err)
{
	static const struct program_ops ops = { launch, release, wait_until, close_experiment };
	struct pool *pool = session->run->pool;
	struct staged *staged = POOL_COPY(pool, (struct staged){ .session = session });

	for_each (experiment, *experiments) {
		struct step step = { .experiment = experiment };
		const char *obstacle = stage_experiment(&step.stage, session, experiment);

		if (obstacle)
			return error_set(err, ERROR_UNAVAILABLE, "see 'pmuaudit run --list'",
					 "%s cannot run on this machine: %s", experiment->name,
					 obstacle);
		if (node >= 0)
			step.stage.node = node;
		list_add(pool, staged->steps, step);
	}
	*program = (struct program){ .ops = &ops, .self = staged };
	return 0;
}
