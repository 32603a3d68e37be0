#include "bench/measure/events.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	LADDER = 1 << 0, /* chase-l1 to chase-local, where the miss ratios are checked */
	OTHER_CHASES = 1 << 1,
	SCALAR_LOADS = 1 << 2,
	STORES = 1 << 3,
	UPDATES = 1 << 4,
	VECTOR_STREAMS = 1 << 5, /* full-width loads, and non-temporal stores */
	SINGLE_LOADS = LADDER | OTHER_CHASES | SCALAR_LOADS,
	EVERYWHERE = ~0,
};

/*
 * Each event costs part of a pass, so a role is counted only where it says something. First
 * match.
 */
static const struct {
	const char *roles;
	int experiments;
} relevance[] = {
	{ "*.any_miss", EVERYWHERE }, { "rfo.*", STORES | UPDATES | SCALAR_LOADS },
	{ "read.*", ~STORES },	      { "load.any", LADDER },
	{ "load.l?_miss", LADDER },   { "page_walks", LADDER },
	{ "load.*", SINGLE_LOADS },   { "*", EVERYWHERE },
};

struct pmu_event *event_list_add(struct event_list *list, const struct pmu_event *event)
{
	if (!event || list->count == MAX_EVENTS)
		return NULL;
	list->events[list->count] = *event;
	list->narrow_of[list->count] = NULL;
	list->other_sum[list->count] = false;
	return &list->events[list->count++];
}

static int kind_of(const struct experiment *experiment)
{
	switch (experiment->kernel) {
	case KERNEL_CHASE:
		return experiment->home == HOME_LOCAL && !experiment->holder ? LADDER
									     : OTHER_CHASES;
	case KERNEL_STORE:
	case KERNEL_STORE_PARTIAL:
		return STORES;
	case KERNEL_UPDATE:
	case KERNEL_COPY:
	case KERNEL_TRIAD:
	case KERNEL_ATOMIC:
	case KERNEL_FALSE_SHARING:
		return UPDATES;
	default:
		return experiment->vector ? VECTOR_STREAMS : SCALAR_LOADS;
	}
}

static bool is_wanted(const struct session *session, const struct experiment *experiment,
		      const struct role *role)
{
	size_t row = 0;

	if (session->architectural_only && !role_is(role, QUANTITY_LLC_REFERENCES))
		return false;
	if (experiment->roles)
		return role_matches(role, experiment->roles);
	/* Where no source has a known answer, what the kernel retires still does. */
	if ((experiment->kernel > KERNEL_STORE_PARTIAL || experiment->offset ||
	     (experiment->holder && experiment->kernel > KERNEL_LOAD)) &&
	    role_matches(role, "retired_instructions load.any stores locked split.* sw_prefetch.*"))
		return true;
	if (role_has(role, BASIC))
		return false;
	while (!role_matches(role, relevance[row].roles))
		row++;
	return relevance[row].experiments & kind_of(experiment);
}

/* Intel's own, narrower mask for a role, to show what it misses. */
static void add_narrow_twin(struct event_list *list, const struct profile *profile,
			    const struct pmu_event *wide)
{
	uint64_t reads = profile->requests[QUANTITY_READ].mask;

	for (size_t i = 0; i < profile->response_count; i++) {
		const struct offcore_part *response = &profile->responses[i];
		struct pmu_event twin = { .kind = EVENT_OFFCORE,
					  .offcore = reads | response->narrow };

		if (!response->narrow || wide->kind != EVENT_OFFCORE ||
		    wide->offcore != (reads | response->mask))
			continue;
		snprintf(twin.name, sizeof(twin.name), "%.100s (Intel's mask)", wide->name);
		if (event_list_add(list, &twin))
			list->narrow_of[list->count - 1] = wide->role;
	}
}

/* Firmware's prefetcher into the L3 is beyond the register. */
static bool may_prefetch(const struct session *session)
{
	return session_known_prefetch(session) != PREFETCH_OFF ||
	       profile_event(session->profile, ROLE_FROM(L3_PREFETCH, ANY_MISS));
}

/* The other sums of requests that LLC_MISSES may equal. Each is counted in one window with it. */
static void add_other_sums(struct event_list *list, const struct profile *profile,
			   const struct pmu_event *sum)
{
	for (size_t i = 0; i < profile->maybe_request_count; i++) {
		struct pmu_event other = { .kind = EVENT_OFFCORE,
					   .offcore = sum->offcore | profile->maybe_requests[i] };

		snprintf(other.name, sizeof(other.name), "ALL_COUNTED with prefetches 0x%" PRIx64,
			 profile->maybe_requests[i]);
		if (event_list_add(list, &other))
			list->other_sum[list->count - 1] = true;
	}
}

/* Where a hypervisor filters them they would read as 0, so they stay uncounted. */
static void add_own_events(struct event_list *list, const struct session *session,
			   const struct experiment *experiment)
{
	for_each (event, experiment->resolved) {
		bool wanted = !session->architectural_only || event.kind == EVENT_SOFTWARE ||
			      role_is(event.role, QUANTITY_LLC_REFERENCES);

		for (size_t i = 0; wanted && i < list->count; i++)
			wanted = list->events[i].role != event.role ||
				 !text_is(list->events[i].name, event.name);
		if (wanted)
			event_list_add(list, &event);
	}
}

void events_choose(struct event_list *list, const struct session *session,
		   const struct experiment *experiment)
{
	const struct profile *profile = session->profile;
	bool reads_dram = experiment->kernel == KERNEL_CHASE &&
			  !experiment_cache_source(experiment) && !experiment->roles;

	list->count = 0;
	event_list_add(list, &profile->events[0]);
	if (experiment->every_slot) {
		for (const char *const *role = anchor_gauges; *role; role++)
			if (is_wanted(session, experiment, role_named(*role)))
				event_list_add(list, profile_event(profile, role_named(*role)));
		return;
	}
	for (const struct pmu_event *event = profile->events + 1;
	     event < profile->events + profile->event_count; event++) {
		if (!is_wanted(session, experiment, event->role))
			continue;
		event_list_add(list, event);
		if (reads_dram)
			add_narrow_twin(list, profile, event);
		if (event->role == ROLE_FROM(ALL, ANY_MISS) && may_prefetch(session))
			add_other_sums(list, profile, event);
	}
	add_own_events(list, session, experiment);
}
