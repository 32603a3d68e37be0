#include "bench/measure/scan.h"

#include <stdio.h>

#include "bench/measure/countable.h"
#include "pmu/catalog/entry.h"

/* AMD's codes have 12 bits, but no core event of a Zen lies above these. */
#define INTEL_CODES 0x100
#define AMD_CODES   0x200

static void add_countable(struct event_list *list, const struct session *session,
			  const struct pmu_event *event)
{
	/* Without a mask in its register, an offcore event means nothing. */
	if (!event_selects_offcore(event, session->pmu.family) && event->kind == EVENT_CORE &&
	    pmu_counters_for(&session->pmu, event) && session_can_count(session, event) == COUNTED)
		event_list_add(list, event);
}

static bool is_in_profile(const struct profile *profile, const struct pmu_event *event)
{
	for (size_t i = 0; i < profile->event_count; i++)
		if (event_same_encoding(&profile->events[i], event))
			return true;
	return false;
}

void events_scan(struct event_list *list, const struct session *session)
{
	const struct profile *profile = session->profile;
	unsigned codes = session->pmu.family->vendor == VENDOR_AMD ? AMD_CODES : INTEL_CODES;

	for (size_t i = 0; i < profile->event_count; i++)
		add_countable(list, session, &profile->events[i]);
	for (unsigned code = 1; code < codes; code++) {
		for (unsigned umask = 0; umask <= UINT8_MAX; umask = MAX(2 * umask, 1)) {
			struct pmu_event event = { .code = code, .umask = umask };

			snprintf(event.name, sizeof(event.name), "r%04llx",
				 (code >> 8) * (1ULL << 32) | umask << 8 | (code & 0xff));
			if (!is_in_profile(profile, &event))
				add_countable(list, session, &event);
		}
	}
}
