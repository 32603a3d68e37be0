/* The things that `bench` does. Each checks every shape before it allocates or writes anything. */
#pragma once

#include "bench/commands/bench/point.h"
#include "bench/commands/bench/shapes.h"
#include "bench/commands/command.h"

/* count.c: measures and judges. Returns the exit code, or -1. */
int count_shapes(struct invocation *call, struct session *session, const struct shapes *shapes,
		 struct error *err);

/* The rest set the run's timing. curve.c: one shape, or each of several. */
int time_shapes(struct session *session, const struct shapes *shapes, bool any_stores,
		struct error *err);

/* load.c: a chase, while ever more bandwidth is drawn by `threads` less one. 0 is every core. */
int time_under_load(struct session *session, struct experiment *chase, unsigned threads,
		    struct error *err);

/* matrix.c: every node against every node, or from one CPU only. */
int time_matrix(struct session *session, const struct experiment *shape, const struct args *args,
		struct error *err);

/* handover.c: adds to the matrix the rows of the session's reader against every other core. */
int time_handovers(struct timing_matrix *matrix, struct session *session,
		   const struct experiment *shape, struct error *err);
