/* The CPUs of an experiment's further threads. */
#pragma once

#include "bench/measure/session.h"

/* Gives a stage whose reader and node are chosen its threads. NULL, or why there are too few CPUs.
 */
const char *threads_choose(struct stage *stage, const struct session *session,
			   const struct experiment *experiment);

/* NULL, or why each could not be counted on its own. */
const char *threads_obstacle(const struct stage *stage, const struct session *session);
