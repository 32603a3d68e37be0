#include "pmu/profile.h"

#include <jansson.h>
#include <stdlib.h>

void profile_free(struct profile *profile)
{
	if (profile)
		json_decref(profile->document);
	free(profile);
}

const struct pmu_event *profile_event(const struct profile *profile, const struct role *role)
{
	for (size_t i = 0; i < profile->event_count; i++)
		if (profile->events[i].role == role)
			return &profile->events[i];
	return NULL;
}

uint64_t profile_offcore(const struct profile *profile, uint64_t requests, uint64_t response)
{
	for (enum quantity each = 0; each < REQUEST_KINDS; each++)
		if (requests & profile->requests[each].mask)
			response &= ~profile->requests[each].without;
	return requests | response;
}
