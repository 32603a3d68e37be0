#include "pmu/catalog/counterpart.h"

#include <stdio.h>
#include <string.h>

/* Before Ice Lake, libpfm4 has attributes of its own. The first that a PMU accepts is used. */
static const struct {
	const char *intel, *libpfm;
} requests[] = {
	{ "DEMAND_DATA_RD_", "DMND_DATA_RD" }, { "DEMAND_RFO_", "DMND_RFO" },
	{ "DEMAND_CODE_RD_", "DMND_CODE_RD" }, { "DEMAND_CODE_RD_", "DMND_IFETCH" },
	{ "DEMAND_IFETCH_", "DMND_IFETCH" },
};

static const struct {
	uint32_t sources;
	const char *attributes[6];
} responses[] = {
	{ SOURCE_LLC_HIT,
	  { "L3_HIT", "LLC_HITMESF", "UNCORE_HIT:OTHER_CORE_HIT_SNP:OTHER_CORE_HITM" } },
	{ SOURCE_ANY_MISS, { "L3_MISS", "ANY_LLC_MISS" } },
	{ SOURCE_LOCAL_DRAM,
	  { "LOCAL_DRAM", "DDR", "L3_MISS_LOCAL", "LLC_MISS_LOCAL",
	    "LOCAL_DRAM_AND_REMOTE_CACHE_HIT" } },
	{ SOURCE_REMOTE_DRAM,
	  { "REMOTE_DRAM", "L3_MISS_REMOTE", "LLC_MISS_REMOTE", "L3_MISS_REMOTE_HOP1_DRAM" } },
	{ SOURCE_NEAR_CACHE, { "L2_HIT_NEAR_TILE:L2_HIT_FAR_TILE" } },
};

static bool try_attributes(struct catalog_entry *other, const struct profile *profile,
			   const char *request, const char *response)
{
	char name[2 * KEY_SIZE];

	snprintf(name, sizeof(name), "OFFCORE_RESPONSE_0:%s:%s", request, response);
	return strlen(name) < EVENT_NAME_SIZE && libpfm_parse(other, profile, name);
}

static bool by_attributes(struct catalog_entry *other, const struct profile *profile,
			  const struct pmu_event *event, const char *bare)
{
	uint32_t sources = event->role ? event->role->sources : 0;

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		const char *request = requests[i].libpfm;
		size_t length = strlen(requests[i].intel);

		if (strncmp(bare, requests[i].intel, length) != 0)
			continue;
		if (try_attributes(other, profile, request, bare + length))
			return true;
		for (size_t j = 0; j < ARRAY_SIZE(responses); j++)
			for (const char *const *each = responses[j].attributes;
			     responses[j].sources == sources && *each; each++)
				if (try_attributes(other, profile, request, *each))
					return true;
	}
	return false;
}

int catalog_counterpart(struct catalog *catalog, const struct catalog_entry *entry,
			enum catalog_source source, struct catalog_entry *other, struct error *err)
{
	const struct pmu_event *event = &entry->event;
	const struct entry_list *list = catalog_list(
		catalog, source, entry_is_uncore(entry) ? SCOPE_UNCORE : SCOPE_CORE, err);
	char bare[KEY_SIZE], prefixed[2 * KEY_SIZE];

	if (!list)
		return -1;
	snprintf(prefixed, sizeof(prefixed), OFFCORE_KEY "%s", name_bare(event->name, bare));

	const struct catalog_entry *found = entry_list_find(list, event->name);

	if (!found && event->kind == EVENT_OFFCORE)
		found = entry_list_find(list, prefixed);
	if (found)
		*other = *found;
	return found || (source == FROM_LIBPFM && event->kind == EVENT_OFFCORE &&
			 by_attributes(other, catalog_profile(catalog), event, bare));
}

int catalog_describe(struct catalog *catalog, struct catalog_entry *entry, char *text, size_t size,
		     struct error *err)
{
	struct catalog_cursor cursor = { .scope = SCOPE_CORE };
	struct catalog_entry listed;
	int found = 0;

	/* The profile gives meaning and not prose, and knows fewer errata than Intel's list. */
	if (entry->source == FROM_PROFILE && !entry->borrowed)
		found = catalog_counterpart(catalog, entry, FROM_INTEL, &listed, err);
	if (found > 0 && entry_same_encoding(entry, &listed)) {
		entry->description = listed.description ? listed.description : entry->description;
		entry->errata = listed.errata;
	}
	if (entry->source == FROM_LIBPFM && !entry_obstacle(entry) &&
	    *libpfm_describe(catalog_profile(catalog), entry->event.name, text, size))
		entry->description = text;
	if (entry->source != FROM_PERF || entry->event.kind == EVENT_SOFTWARE)
		return MIN(found, 0);
	while (!entry->description && (found = catalog_next(catalog, &cursor, &listed, err)) > 0)
		if (!entry_obstacle(&listed) && entry_same_encoding(entry, &listed))
			entry->description = listed.description;
	return MIN(found, 0);
}
