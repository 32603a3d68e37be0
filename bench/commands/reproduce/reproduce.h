/* Measuring every variant of a forum case. */
#pragma once

#include "bench/measure/session.h"
#include "bench/model/forum_case.h"

/* Releases the session's registers. Whatever goes wrong becomes an obstacle of the run. */
void reproduce_measure(struct session *session, const struct forum_case *forum_case);
