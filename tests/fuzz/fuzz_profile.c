/*
 * Any JSON as a profile: it is refused with a cause and a remedy, or every part of it can be
 * used.
 */
#include <jansson.h>
#include <stdlib.h>

#include "bench/judge/check.h"
#include "bench/judge/ratios.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use(const struct profile *profile)
{
	struct pool *pool = pool_new();
	struct measurement *measurement = measurement_new(pool, "input");

	for (size_t i = 0; i < profile->event_count; i++) {
		const struct role *role = profile->events[i].role;

		if (!role || !profile_event(profile, role))
			abort();
		totals_add(pool, &measurement->totals, role, (double)i);
		errata_allowance(profile, role);
	}
	ratios_add(pool, &(struct analysis){ .measurement = measurement }, profile);
	profile_matches(profile, &profile->cpu);
	pool_free(pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	json_t *document = json_loadb((const char *)data, size, JSON_DECODE_ANY, NULL);
	struct profile *profile = NULL;
	struct error err;

	if (!document)
		return 0;
	if (profile_from_json(&profile, document, "input", &err) == 0)
		use(profile);
	else if (!*err.cause || !*err.remedy)
		abort();
	profile_free(profile);
	json_decref(document);
	return 0;
}
