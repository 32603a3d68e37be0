/* The profile's own events, and those of the uncore family that it names. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "msr/base/text.h"
#include "pmu/catalog/sources.h"
#include "pmu/registers.h"
#include "pmu/uncore/tables.h"

#define WORDS_SIZE 256

static void describe_role(const struct role *role, char words[WORDS_SIZE])
{
	*words = '\0';
	if (!role)
		return;
	text_append(words, WORDS_SIZE, "%s", quantities[role->quantity].words);
	if (role_has(role, BY_SOURCE))
		text_append(words, WORDS_SIZE, " served from %s", SOURCES_WORDS(role->sources));
}

static void add_population_words(struct catalog_entry *entry, const struct profile *profile)
{
	static const struct event_words by_population[QUANTITY_UNLISTED] = {
		[QUANTITY_READ] = { "demand data reads that leave the L2, with speculative and "
				    "page-table reads",
				    "stores, code reads and L2 prefetches" },
		[QUANTITY_RFO] = { "reads for ownership, on behalf of stores, that leave the L2",
				   "loads, non-temporal stores and L2 prefetches" },
		[QUANTITY_PREFETCH] = { "the prefetches that its request bits name",
					"demand requests" },
		[QUANTITY_CODE] = { "instruction fetches that leave the L2", "data" },
		[QUANTITY_LOAD] = { "loads that retire",
				    "stores, prefetches, page walks and wrong-path loads" },
		[QUANTITY_FILL] = { "lines that demand accesses bring into the L1 data cache",
				    "prefetches and code; a line that the L2 prefetched is an L2 "
				    "hit" },
	};
	const struct role *role = entry->event.role;

	if (!role)
		return;

	/* Such an event is built to count what LLC_MISSES does. */
	const struct event_words *words = role->quantity == QUANTITY_ALL
						  ? &profile->words[0]
						  : &by_population[role->quantity];

	entry->includes = entry->includes ? entry->includes : words->includes;
	entry->excludes = entry->excludes ? entry->excludes : words->excludes;
}

static void fill_core(struct entry_list *list, const struct profile *profile)
{
	for (size_t i = 0; i < profile->event_count; i++) {
		struct catalog_entry entry = {
			.event = profile->events[i],
			.includes = profile->words[i].includes,
			.excludes = profile->words[i].excludes,
		};
		char words[WORDS_SIZE];

		describe_role(entry.event.role, words);
		add_population_words(&entry, profile);
		entry.description = words;
		entry_list_add(list, &entry);
	}
}

static void spell_part(char *text, const char *pmu, uint64_t config, uint64_t config1)
{
	text_append(text, SPELLING_SIZE, "%s%s/", *text ? "," : "", pmu);
	/* amd_umc has no term called umask. */
	if (config & ~(EVTSEL_EVENT | EVTSEL_UMASK) || strcmp(pmu, "amd_umc") == 0)
		text_append(text, SPELLING_SIZE, "config=0x%" PRIx64, config);
	else
		text_append(text, SPELLING_SIZE, "event=0x%02" PRIx64 ",umask=0x%02" PRIx64,
			    msr_extract(EVTSEL_EVENT, config), msr_extract(EVTSEL_UMASK, config));
	if (config1)
		text_append(text, SPELLING_SIZE, ",config1=0x%" PRIx64, config1);
	text_append(text, SPELLING_SIZE, "/");
}

static struct catalog_entry uncore_entry(const struct uncore_row *row, const char *pmu, bool amd)
{
	struct catalog_entry entry = { .uncore.encoded = !row->alias };
	uint64_t upper = row->configs[0] >> 32;

	text_append(entry.event.name, sizeof(entry.event.name), "%s", row->name);
	entry.event.role = role_named(row->role);
	text_append(entry.uncore.pmu, sizeof(entry.uncore.pmu), "%s", pmu);
	if (row->alias)
		text_append(entry.uncore.perf, SPELLING_SIZE, "%s/%s/", pmu, row->alias);

	/* The upper half extends the event on AMD, and the unit mask on Intel. */
	entry.event.code = msr_extract(EVTSEL_EVENT, row->configs[0]) | (amd ? upper << 8 : 0);
	entry.uncore.umask = amd ? 0 : upper << 8;
	for (size_t i = 0; i < MOST_PARTS && row->configs[i]; i++) {
		entry.uncore.umask |= msr_extract(EVTSEL_UMASK, row->configs[i]);
		spell_part(entry.uncore.perf, pmu, row->configs[i], row->config1);
	}
	return entry;
}

static void fill_uncore(struct entry_list *list, const struct profile *profile)
{
	const struct uncore_family *family = uncore_family_find(profile->uncore);
	const struct uncore_row *row;

	for (size_t i = 0; (row = uncore_row_at(family, i)); i++) {
		struct catalog_entry entry = uncore_entry(row, family->kinds[row->kind].pmu,
							  profile->family->vendor == VENDOR_AMD);
		char words[WORDS_SIZE];

		describe_role(entry.event.role, words);
		if (*words && row->approximate)
			text_append(words, sizeof(words), " (approximate)");
		entry.description = words;
		entry_list_add(list, &entry);
	}
}

void profile_fill(struct entry_list *list, const struct profile *profile, enum event_scope scope)
{
	text_append(list->origin, sizeof(list->origin), "%s", profile->name);
	(scope == SCOPE_CORE ? fill_core : fill_uncore)(list, profile);
}

/* The mask that Intel gives the response of this name, or 0. */
static uint64_t response_named(const struct profile *profile, const char *key)
{
	const struct pmu_family *family = profile->family;
	char name[KEY_SIZE];

	for (size_t i = 0; i < profile->response_count; i++) {
		const struct offcore_part *response = &profile->responses[i];

		if (strcmp(key, name_fold(response->name, name)) == 0)
			return response->narrow ? response->narrow : response->mask;
	}

	/* Where a response needs a supplier and a snoop bit, only one bit stands alone. */
	uint64_t alone = family->supplier_and_snoop ? OFFCORE_ANY_RESPONSE : ~family->request_bits;

	for (unsigned bit = 0; bit < ARRAY_SIZE(profile->bits); bit++)
		if (BIT(bit) & alone && profile->bits[bit].name &&
		    strcmp(key, name_fold(profile->bits[bit].name, name)) == 0)
			return BIT(bit);
	return 0;
}

/* The mask for the key of REQUEST.RESPONSE, or 0. */
static uint64_t mask_named(const struct profile *profile, const char *key)
{
	for (enum quantity each = 0; each < REQUEST_KINDS; each++) {
		const struct offcore_part *request = &profile->requests[each];
		char start[KEY_SIZE] = "", name[KEY_SIZE];

		if (!request->mask)
			continue;
		text_append(start, sizeof(start), OFFCORE_KEY "%s_",
			    name_fold(request->name, name));

		uint64_t response = strncmp(key, start, strlen(start)) == 0
					    ? response_named(profile, key + strlen(start))
					    : 0;

		if (response)
			return profile_offcore(profile, request->mask, response);
	}
	return 0;
}

bool profile_compose(struct catalog_entry *entry, const struct profile *profile, const char *name)
{
	char key[KEY_SIZE];
	uint64_t mask = mask_named(profile, name_key(name, key));
	/* Intel's and LIKWID's names for the event whose mask comes as a modifier. */
	bool bare = !strcmp(key, "OFFCORE_RESPONSE") || !strcmp(key, OFFCORE_KEY "OPTIONS");

	if (!profile->family->offcore_count || (!mask && !bare))
		return false;
	*entry = (struct catalog_entry){
		.event = { .kind = EVENT_OFFCORE,
			   .code = profile->family->offcore[0].code,
			   .umask = profile->family->offcore[0].umask,
			   .offcore = mask },
		.description =
			mask ? "composed from the profile's request and response; --event-dir "
			       "gives Intel's own entry, if it has one"
			     : "requests that leave the L2 and match the mask in OFFCORE_RSP",
	};
	text_append(entry->event.name, sizeof(entry->event.name), "%s", name);
	return true;
}
