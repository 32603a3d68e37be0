/* Whether an experiment is possible. Nothing here allocates its memory or touches a register. */
#pragma once

#include "bench/measure/stage.h"

/* ERROR_USAGE if no machine could run it as it stands. The cause starts with the key at fault. */
int shape_check(const struct experiment *experiment, struct error *err);

/*
 * The same, then ERROR_USAGE if this machine cannot stage it, and ERROR_UNAVAILABLE if it lacks
 * the memory or the instructions.
 */
int shape_stage(struct stage *stage, const struct session *session,
		const struct experiment *experiment, struct error *err);

/* The same, and ERROR_USAGE if it could be timed but not counted. */
int shape_check_on(const struct session *session, const struct experiment *experiment,
		   struct error *err);
