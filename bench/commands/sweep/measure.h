/* Counting the subjects of a sweep in each probe. Whatever goes wrong becomes an obstacle. */
#pragma once

#include "bench/measure/events.h"
#include "bench/model/sweep.h"

/* Both come after preflight(), and add the run's subjects and its measurements. */
void sweep_bits(struct session *session, const struct probe_file *probes);
void sweep_events(struct session *session, const struct probe_file *probes,
		  const struct event_list *events);
