/* A simulated machine cannot see a process, so it runs one of the audit's experiments. */
#include "bench/commands/stat/program.h"
#include "bench/measure/trial.h"

struct staged {
	struct session *session;
	const struct experiment *experiment;
	struct stage stage;
	struct trial trial; /* its `session` is NULL before the first launch */
	unsigned rounds_left;
};

static void close_experiment(struct program *program)
{
	struct staged *staged = program->self;

	if (staged->trial.session)
		trial_close(&staged->trial);
}

static int launch(struct program *program, struct error *err)
{
	struct staged *staged = program->self;

	close_experiment(program);
	return trial_open(&staged->trial, staged->session, staged->experiment, &staged->stage, err);
}

static int release(struct program *program, struct error *err)
{
	struct staged *staged = program->self;

	(void)err;
	staged->rounds_left = staged->trial.rounds;
	program->seconds = 0;
	program->running = true;
	return 0;
}

static int leave_open(void *self, struct error *err)
{
	(void)self, (void)err;
	return 0;
}

static bool wait_until(struct program *program, double until)
{
	const struct window_hooks hooks = { leave_open, leave_open, NULL, false };
	struct staged *staged = program->self;
	struct trial_timing timing;
	struct error ignored; /* staging has checked the holders' CPUs */

	while (program->running && program->seconds < until) {
		program->status = trial_run(&staged->trial, 1, &hooks, &timing, &ignored) < 0;
		program->seconds += timing.ns / 1e9;
		program->running = program->status == 0 && --staged->rounds_left > 0;
	}
	return program->running;
}

int program_open_experiment(struct program *program, struct session *session,
			    const struct experiment *experiment, int node, struct error *err)
{
	static const struct program_ops ops = { launch, release, wait_until, close_experiment };
	struct staged *staged =
		POOL_COPY(session->run->pool, (struct staged){ session, .experiment = experiment });
	const char *obstacle = stage_experiment(&staged->stage, session, experiment);

	if (obstacle)
		return error_set(err, ERROR_UNAVAILABLE, "see 'pmuaudit run --list'",
				 "%s cannot run on this machine: %s", experiment->name, obstacle);
	if (node >= 0)
		staged->stage.node = node;
	*program = (struct program){ .ops = &ops, .self = staged };
	return 0;
}
