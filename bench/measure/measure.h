/* From an experiment and a list of events to a measurement of the run. */
#pragma once

#include "bench/measure/events.h"
#include "bench/measure/uncore_passes.h"

/* Each member may be NULL. The number of repeats and the tolerance are the run's settings. */
struct measure_options {
	struct uncore_meter *uncore;
	/* With one repeat: whether a count is off. One window cannot tell a fault from a
	 * disturbance. */
	bool (*deviates)(const struct run *run, const struct measurement *measurement);
};

/*
 * After preflight(): adds a measurement to the session's run, and returns it. If it is skipped, an
 * obstacle or its latencies say why. The experiment must last as long as the run.
 */
struct measurement *measure_experiment(struct session *session, const struct experiment *experiment,
				       const struct event_list *list,
				       const struct measure_options *options);
