#include "pmu/catalog/meaning.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pmu/catalog/browse.h"
#include "pmu/catalog/names.h"
#include "pmu/pattern.h"

#define SOURCE_MERGED (SOURCE_LOCAL_DRAM | SOURCE_REMOTE_FWD) /* on Westmere-EP */

static void adopt(const struct profile *profile, const struct pmu_event *event,
		  struct meaning *meaning)
{
	const struct pmu_event *principal = profile_event(profile, event->role);

	*meaning = (struct meaning){ .standing = STANDING_EXACT };
	snprintf(meaning->role, ROLE_SIZE, "%s", role_name(event->role));
	for (size_t i = 0; i < profile->event_count; i++) {
		const struct pmu_event *own = &profile->events[i];

		if (own->role != event->role || !event_same_encoding(own, event))
			continue;
		meaning->includes = profile->words[i].includes;
		meaning->excludes = profile->words[i].excludes;
		meaning->standing = own == principal ? STANDING_EXACT : STANDING_MINOR;
		if (own->kind != EVENT_OFFCORE)
			snprintf(meaning->part, sizeof(meaning->part), "%zu", i);
		return;
	}
}

/* Intel's own mask where the profile's is wider, or one of the two bits of a merged response. */
static bool from_mask(const struct profile *profile, uint64_t mask, struct meaning *meaning)
{
	char sources[ROLE_SIZE / 2];

	for (enum quantity population = 0; population < REQUEST_KINDS; population++) {
		uint64_t request = profile->requests[population].mask, bits = mask & ~request;

		for (size_t i = 0; request && i < profile->response_count; i++) {
			const struct offcore_part *response = &profile->responses[i];
			bool half = response->sources == SOURCE_MERGED &&
				    (mask & request) == request && bits &&
				    !(bits & ~response->mask);

			if (!half && !(response->narrow &&
				       mask == profile_offcore(profile, request, response->narrow)))
				continue;
			*meaning = (struct meaning){ .standing = STANDING_EXACT };
			snprintf(meaning->role, ROLE_SIZE, "%s.%s", quantities[population].name,
				 sources_name(response->sources, sources, sizeof(sources)));
			if (half)
				snprintf(meaning->part, ROLE_SIZE, "%llx",
					 (unsigned long long)bits);
			return true;
		}
	}
	return false;
}

static bool from_catalog(struct catalog *catalog, const char *spelling, unsigned cpus,
			 struct meaning *meaning)
{
	const struct profile *profile = catalog_profile(catalog);
	struct catalog_entry entry;
	struct error unused; /* a name that the catalog cannot parse may still be in a table */

	if (catalog_parse(catalog, spelling, &entry, &unused) <= 0 || entry.borrowed)
		return false;
	/* Without a kernel there is nothing to hold a basic event to. */
	if (entry.event.role && !role_has(entry.event.role, BASIC)) {
		adopt(profile, &entry.event, meaning);
		return true;
	}
	if (entry.event.kind == EVENT_OFFCORE)
		return from_mask(profile, entry.event.offcore, meaning);
	return cpus & CPUS_AMD && meaning_from_amd(&entry.event, cpus, meaning);
}

/* A role may stand for its event, as in a record. */
static bool from_role(const char *spelling, struct meaning *meaning)
{
	if (!strchr(spelling, '.') || !role_listed(spelling))
		return false;
	snprintf(meaning->role, ROLE_SIZE, "%s", spelling);
	return true;
}

/* perf's "r4843" and "event=0x43,umask=0x48". */
static bool from_amd_numbers(const char *key, unsigned cpus, struct meaning *meaning)
{
	struct pmu_event event = { .kind = EVENT_CORE };
	char *end;

	if (pattern_matches("r?(0x)+([0-9a-f])", key)) {
		event_from_select(&event, family_find("zen"), strtoull(key + 1, NULL, 16));
	} else if (pattern_matches("event_0x+([0-9a-f])_umask_0x+([0-9a-f])?(_name_*)", key)) {
		event.code = strtoul(key + strlen("event_"), &end, 16);
		event.umask = strtoul(end + strlen("_umask_"), NULL, 16);
	}
	return meaning_from_amd(&event, cpus, meaning);
}

static void from_name(const char *key, unsigned cpus, struct meaning *meaning)
{
	struct pmu_event event = { .kind = EVENT_CORE };

	if (amd_encode(key, cpus, &event))
		meaning_from_amd(&event, cpus, meaning);
	else if (cpus & ~CPUS_AMD || !from_amd_numbers(key, cpus, meaning))
		meaning_from_offcore(key, cpus, meaning);
}

void meaning_find(struct catalog *catalog, const char *spelling, const char *key, unsigned cpus,
		  struct meaning *meaning)
{
	const struct profile *profile = catalog ? catalog_profile(catalog) : NULL;
	char plain[EVENT_NAME_SIZE];

	/* VTune marks the precise variant of an event. */
	snprintf(plain, sizeof(plain), "%.*s", (int)strlen(key) - 3 * pattern_matches("*_ps", key),
		 key);
	*meaning = (struct meaning){ .standing = STANDING_EXACT };

	bool listed = meaning_from_table(plain, cpus, meaning);

	/* Of perf's aliases, only these two are an event of the profile by another name. */
	if (profile && meaning->standing == STANDING_GENERIC && strncmp(key, "cache_", 6) == 0 &&
	    profile_event(profile, role_named(meaning->role)))
		adopt(profile, profile_event(profile, role_named(meaning->role)), meaning);
	if (meaning->standing == STANDING_GENERIC)
		return;
	if (spelling && ((!listed && from_role(spelling, meaning)) ||
			 (catalog && from_catalog(catalog, spelling, cpus, meaning))))
		return;
	if (!listed)
		from_name(plain, cpus, meaning);
	else if (cpus == CPUS_WESTMERE_EP &&
		 pattern_matches("mem_uncore_retired_local_dram", plain))
		meaning->depends =
			"this one has no such event, and LIKWID gives the name to the code "
			"that Intel's manual calls remote DRAM";
}
