/* Which events an experiment counts. */
#pragma once

#include "bench/measure/session.h"

#define MAX_EVENTS 5120 /* every code and unit-mask bit of a scan */

/* The first event is the anchor, LLC_MISSES. */
struct event_list {
	struct pmu_event events[MAX_EVENTS];
	/* By event, for those that only serve to explain another: see struct count. */
	const struct role *narrow_of[MAX_EVENTS];
	bool other_sum[MAX_EVENTS];
	size_t count;
};

/* Appends a copy, unless `event` is NULL or the list is full. Returns the copy, or NULL. */
struct pmu_event *event_list_add(struct event_list *list, const struct pmu_event *event);

/* Starts the list anew: with the roles that the experiment names, or else those that tell most. */
void events_choose(struct event_list *list, const struct session *session,
		   const struct experiment *experiment);
