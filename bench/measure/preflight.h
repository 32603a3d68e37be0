/* Before any experiment: do these counters count at all? A zero proves nothing until they do. */
#pragma once

#include "bench/measure/session.h"

/*
 * Claims the session's counters, checks that they count, and switches the prefetchers. Returns
 * false, with the reason among the run's obstacles, if nothing can be measured.
 */
bool preflight(struct session *session, enum prefetch_state prefetch);
