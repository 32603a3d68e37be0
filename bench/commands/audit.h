/* The audit's measuring: each experiment, with the profile's events and the memory controllers. */
#pragma once

#include "bench/measure/events.h"

/*
 * `extra` is counted in every experiment, and not judged; it may be NULL. Whatever goes wrong
 * becomes an obstacle of the run. Every register is back when it returns.
 */
void audit_measure(struct session *session, const struct experiments *experiments,
		   enum prefetch_state prefetch, const struct event_list *extra);

/* The same without the memory controllers, which would see the other CPUs of a batch. */
void audit_visit(struct session *session, const struct experiments *experiments,
		 enum prefetch_state prefetch);
