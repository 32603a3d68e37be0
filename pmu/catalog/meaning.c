#include "pmu/catalog/meaning.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pmu/catalog/browse.h"
#include "pmu/catalog/names.h"
#include "pmu/pattern.h"

#define SOURCE_MERGED (SOURCE_LOCAL_DRAM | SOURCE_REMOTE_FWD) /* on Westmere-EP */

unsigned profile_cpus(const struct profile *profile)
{
	/* The first row that has the CPU, as family << 8 | model, decides. */
	static const struct {
		unsigned first, last, cpus;
	} models[] = {
		{ 0x625, 0x625, CPUS_WESTMERE },     { 0x62c, 0x62c, CPUS_WESTMERE_EP },
		{ 0x62a, 0x62a, CPUS_SANDY_BRIDGE }, { 0x62d, 0x62d, CPUS_SANDY_BRIDGE },
		{ 0x63a, 0x63a, CPUS_SANDY_BRIDGE }, { 0x63e, 0x63e, CPUS_SANDY_BRIDGE },
		{ 0x601, 0x62f, CPUS_NEHALEM },	     { 0x63c, 0x6ff, CPUS_HASWELL_ON },
		{ 0x1700, 0x17ff, CPUS_ZEN2 },	     { 0x1910, 0x191f, CPUS_ZEN4 },
		{ 0x1900, 0x195f, CPUS_ZEN3 },	     { 0x1960, 0x19ff, CPUS_ZEN4 },
		{ 0x1a00, 0x1aff, CPUS_ZEN5 },
	};
	unsigned cpu = profile->cpu.family << 8 | profile->cpu.model;

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (cpu >= models[i].first && cpu <= models[i].last)
			return models[i].cpus;
	return profile->family->vendor == VENDOR_AMD ? CPUS_AMD : CPUS_INTEL;
}

char *meaning_key(const char *name, size_t length, char *key, size_t size)
{
	size_t used = 0;

	for (size_t i = 0; i < length && used + 1 < size; i++) {
		if (isalnum((unsigned char)name[i]))
			key[used++] = (char)tolower((unsigned char)name[i]);
		else if (used && key[used - 1] != '_')
			key[used++] = '_';
	}
	key[used - (used && key[used - 1] == '_')] = '\0';
	return key;
}

/* perf takes CACHE[-OPERATION][-RESULT], with several words for each, and prints what was typed. */
bool meaning_alias_key(const char *name, size_t length, char *key, size_t size)
{
	static const char *const caches[][2] = {
		{ "l1_dcache", "L1-dcache|L1-data|l1-d|l1d" },
		{ "llc", "LLC|L2" },
		{ "dtlb", "dTLB|d-tlb|Data-TLB" },
		{ "node", "node" },
	}, *const operations[][3] = {
		{ "load", "loads", "?(-load|-loads|-read)" },
		{ "store", "stores", "-@(store|stores|write)" },
		{ "prefetch", "prefetches", "-@(prefetch?(es)|speculative-@(read|load))" },
	};
	char text[EVENT_NAME_SIZE], pattern[2 * EVENT_NAME_SIZE];

	snprintf(text, sizeof(text), "%.*s", (int)MIN(length, sizeof(text) - 1), name);
	if (strpbrk(text, "_. "))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(caches) * ARRAY_SIZE(operations); i++) {
		const char *const *cache = caches[i / ARRAY_SIZE(operations)];
		const char *const *operation = operations[i % ARRAY_SIZE(operations)];
		bool misses = strcasestr(text, "-miss");

		snprintf(pattern, sizeof(pattern),
			 "@(%s)%s?(-refs|-Reference|-ops|-access|-miss?(es))", cache[1],
			 operation[2]);
		if (pattern_matches(pattern, text))
			return snprintf(key, size, "%s_%s%s", cache[0], operation[!misses],
					misses ? "_misses" : "");
	}
	return false;
}

static void adopt(const struct profile *profile, const struct pmu_event *event,
		  struct meaning *meaning)
{
	const struct pmu_event *principal = profile_event(profile, event->role);

	*meaning = (struct meaning){ .standing = STANDING_EXACT };
	snprintf(meaning->role, ROLE_SIZE, "%s", event->role);
	for (size_t i = 0; i < profile->event_count; i++) {
		const struct pmu_event *own = &profile->events[i];

		if (strcmp(own->role, event->role) != 0 || !event_same_encoding(own, event))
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

	for (enum population population = 0; population < POPULATION_ALL; population++) {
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
			snprintf(meaning->role, ROLE_SIZE, "%s.%s", population_name(population),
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
	if (*entry.event.role) {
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
	struct role unused;

	if (!strchr(spelling, '.') || !role_parse(spelling, &unused))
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
	    profile_event(profile, meaning->role))
		adopt(profile, profile_event(profile, meaning->role), meaning);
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
