/* A simulated machine cannot see a process, so it runs one of the audit's experiments. */
#include <stdlib.h>

#include "bench/stat/program.h"
#include "bench/suite/trial.h"

struct staged {
	struct lab *lab;
	const struct experiment *experiment;
	struct stage stage;
	struct trial trial; /* its `lab` is NULL before the first launch */
	unsigned rounds_left;
};

static int launch(struct program *program, struct error *err)
{
	struct staged *staged = program->self;

	if (staged->trial.lab)
		trial_close(&staged->trial);
	return trial_open(&staged->trial, staged->lab, staged->experiment, &staged->stage, err);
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
	const struct gate gate = { leave_open, leave_open, NULL, false };
	struct staged *staged = program->self;
	struct trial_timing timing;
	struct error ignored; /* staging has checked the holders' CPUs */

	while (program->running && program->seconds < until) {
		program->status = trial_run(&staged->trial, 1, &gate, &timing, &ignored) < 0;
		program->seconds += timing.ns / 1e9;
		program->running = program->status == 0 && --staged->rounds_left > 0;
	}
	return program->running;
}

static void close_experiment(struct program *program)
{
	struct staged *staged = program->self;

	if (staged->trial.lab)
		trial_close(&staged->trial);
	free(staged);
}

int program_open_experiment(struct program *program, struct lab *lab,
			    const struct experiment *experiment, int node, struct error *err)
{
	static const struct program_ops ops = { launch, release, wait_until, close_experiment };
	struct stage stage;
	const char *obstacle = stage_experiment(&stage, lab, experiment);

	if (obstacle)
		return error_set(err, ERROR_UNAVAILABLE, "see 'pmuaudit run --list'",
				 "%s cannot run on this machine: %s", experiment->name, obstacle);
	if (node >= 0)
		stage.node = node;

	struct staged *staged = malloc(sizeof(*staged));

	if (!staged)
		return error_no_memory(err);
	*staged = (struct staged){ .lab = lab, .experiment = experiment, .stage = stage };
	*program = (struct program){ .ops = &ops, .self = staged };
	return 0;
}
