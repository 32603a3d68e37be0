/* Splitting events into passes. Each pass starts with the anchor, LLC_MISSES. */
#pragma once

#include "bench/measure/events.h"

struct plan {
	struct pmu_pass *at;
	size_t count;
};

/* Events that cannot be counted or fit no pass are left out. The plan points into the list. */
int plan_passes(struct plan *plan, struct pool *pool, const struct session *session,
		const struct event_list *list, struct error *err);

/* A pass for each counter: the anchor on it, and one other event, through each register in turn. */
struct plan plan_every_slot(struct pool *pool, const struct pmu *pmu,
			    const struct event_list *list);

/* The same in two passes. Full groups also leave perf no counter to avoid. */
struct plan plan_every_slot_at_once(struct pool *pool, const struct pmu *pmu,
				    const struct event_list *list);
