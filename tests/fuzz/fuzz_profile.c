/*
 * Any JSON as a profile: it is refused with a cause and a remedy, or every part of it can be
 * used.
 */
#include <stdlib.h>

#include "bench/judge/ratios.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use(const struct profile *profile)
{
	json_t *experiment = json_pack("{s:{}}", "totals");

	for (size_t i = 0; i < profile->event_count; i++) {
		const char *role = profile->events[i].role;
		struct role parsed;

		if (!role_parse(role, &parsed) || !profile_event(profile, role))
			abort();
		record_add_total(experiment, role, (double)i);
		for (size_t j = 0; j < profile->erratum_count; j++)
			erratum_applies(&profile->errata[j], role);
	}
	metrics_add(experiment, profile);
	profile_matches(profile, &profile->cpu);
	json_decref(experiment);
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
