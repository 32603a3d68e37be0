/* The events that an experiment names for itself, and --save-experiment. */
#pragma once

#include "bench/commands/command.h"
#include "bench/measure/session.h"

extern const struct option_spec save_experiment_options[];

enum own_events {
	EVENTS_SHOWN,	/* those of -e */
	EVENTS_JUDGED,	/* the same, but judged if the profile knows them */
	EVENTS_OF_FILE, /* judged likewise. They may be for another CPU, so a bad one is an obstacle
			 */
};

/* Gives each experiment its events, resolved for the session's CPU. */
int experiments_resolve_events(const struct experiments *experiments, struct session *session,
			       const struct args *args, enum own_events kind, struct error *err);

/* After measuring: an obstacle for each experiment that did not get the prefetchers it states. */
void experiments_require_prefetch(struct run *run);

/* If --save-experiment asks for it. Call it once they have their events, and before measuring. */
int experiments_save(const struct invocation *call, const struct experiment_file *file,
		     struct error *err);
