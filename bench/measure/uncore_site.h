/* The uncore of a session's machine, its windows, and its counts in a measurement. */
#pragma once

#include "bench/measure/trial.h"
#include "pmu/uncore/uncore.h"

/* With the routes that the session has open now. It lasts as long as the session. */
struct uncore_site session_uncore_site(struct session *session);

/* Adds each window of a trial to the uncore's values. */
struct window_hooks uncore_window_hooks(struct uncore *uncore, bool flush_inside);

/* A count with the counter's value as it stands. */
struct count *measurement_add_uncore_count(struct pool *pool, struct measurement *measurement,
					   const struct uncore_counter *counter);
