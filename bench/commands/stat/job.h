/* Counting any program: the request, and what the steps of a `stat` share. */
#pragma once

#include "bench/commands/stat/control.h"
#include "bench/commands/stat/program.h"
#include "bench/commands/stat/regions.h"
#include "bench/commands/stat/selection.h"

struct stat_job {
	/* The request. */
	struct session *session;
	struct program_spec spec;
	struct selection selection; /* empty for the reconciliation set */
	enum reach reach;
	bool rerun;
	double interval; /* in seconds; 0 for none */
	double delay;	 /* before counting starts, in seconds; infinite to wait for `control` */
	struct control control;
	double expected_lines;
	enum prefetch_state prefetch; /* PREFETCH_UNKNOWN leaves them alone */
	/* If set, it is shown each interval, which began at `start`, and the run keeps none. */
	void (*show_interval)(const void *context, const struct measurement *measurement,
			      double start);
	const void *context;

	bool has_core_events;
	struct uncore_site site;
	struct program program; /* its `status` is the first of any run that is not 0 */
	struct measurement *measurement;
	struct regions regions;
};

/*
 * Opens a backend and settles which events are counted in which run. The caller decides whether it
 * can have several.
 */
int stat_prepare(struct stat_job *job, struct error *err);

/*
 * Sets job->program to the command, or to the experiment that it names on a simulated machine.
 * The caller closes it.
 */
int stat_open_program(struct stat_job *job, struct error *err);

/*
 * Adds a measurement to the session's run, and runs the program once for each run of the selection.
 * It fails only if nothing ran; later trouble is an obstacle.
 */
int stat_count(struct stat_job *job, struct error *err);

/* Completes the measurements: how the program ended, its regions, the totals, and notes on their
 * limits. */
void stat_add_totals(const struct stat_job *job);

extern const struct view view_stat;
