/* An offcore event's name is a request and a response, whichever tool spells it. */
#include <stdio.h>
#include <string.h>

#include "msr/base/text.h"
#include "pmu/catalog/names.h"
#include "pmu/pattern.h"
#include "pmu/registers.h"

#define LONGEST_REQUEST 40

#define MISS "?(l3_miss_|llc_miss_)"
#define ANY  "?(_any_response|_any_snoop|_snoop_any|_snp_any)"
#define DRAM "?(_snoop_miss_or_no_fwd)"

#define ALL_SNOOPS    "a mask with every snoop response takes in remote caches' lines too"
#define SOURCE_MERGED (SOURCE_LOCAL_DRAM | SOURCE_REMOTE_FWD) /* on Westmere-EP */

static const struct response {
	const char *pattern, *sources, *depends;
} responses[] = {
	{ "any?(_response|_location)", .sources = "l2_miss" },
	{ "@(?(any_)@(l3|llc)_miss" ANY "|l2_miss)", .sources = "any_miss" },
	{ "@(@(l3|llc)_hit" ANY "|local_cache)", .sources = "llc_hit" },
	{ MISS "local_dram" DRAM, .sources = "local_dram" },
	{ MISS "remote_dram" DRAM, .sources = "remote_dram" },
	{ "@(l3|llc)_miss_local?(_dram)" ANY, "local_dram", ALL_SNOOPS },
	{ "@(l3|llc)_miss_remote?(_dram)" ANY, "remote_dram", ALL_SNOOPS },
	{ MISS "?(any_)dram", .sources = "local_dram+remote_dram+snc_dram" },
	{ "remote_cache_@(fwd|hit)", .sources = "remote_fwd" },
	{ MISS "remote_@(hit_forward|cache_snoop_hit_with_fwd)", .sources = "remote_fwd" },
	{ MISS "remote_?(cache_)?(snoop_)hitm", .sources = "remote_hitm" },
	{ "?(all_)local_dram_and_remote_cache_hit", .sources = "local_dram+remote_fwd" },
	{ "snc_dram", .sources = "snc_dram" },
	{ "ddr", .sources = "local_dram" },
	{ "mcdram", .sources = "mcdram" },
	{ "@(io_csr_mmio|non_dram)", .sources = "other" },
};

/* Any other request is a population of its own, under its own name: prefetch masks overlap. */
static const struct {
	const char *pattern, *population;
} requests[] = {
	{ "@(demand|dmnd)_data_rd", "read" },
	{ "@(demand|dmnd)_rfo", "rfo" },
	{ "@(demand|dmnd)_@(code_rd|ifetch)", "code" },
	{ "@(corewb|wb|writeback|modified_write)", "writeback" },
	{ "@(reads_to_core|data_ifetch|any_read)", "all_reads" },
	{ "@(all_data_rd|any_data_rd)", "all_data" },
	{ "any_rfo", "all_rfo" },
	{ "any?(_request)", "all_requests" },
};

/* Other generations' and tools' words for the bits, each with the one that stands for them all. */
static const char *const synonyms[][2] = {
	{ "_l3_", "_llc_" },
	{ "_dmnd_", "_demand_" },
	{ "_ifetch_", "_code_rd_" },
	{ "_reads_", "_rd_" },
	{ "_read_", "_rd_" },
	{ "_writes_", "_write_" },
	{ "_wb_", "_corewb_" },
	{ "_writeback_", "_corewb_" },
	{ "_hwpf_", "_pf_" },
	{ "_pf_data_", "_pf_l2_data_" },
	{ "_pf_rfo_", "_pf_l2_rfo_" },
	{ "_pf_code_", "_pf_l2_code_" },
	{ "_sw_prefetch_", "_pf_software_" },
	{ "_strm_", "_streaming_" },
	{ "_streaming_wr_", "_streaming_stores_" },
	{ "_split_lock_uc_lock_", "_bus_locks_" },
	{ "_snp_", "_snoop_" },
	{ "_uncore_hit_", "_llc_hit_no_other_core_" },
	{ "_other_core_hit_snoop_", "_llc_hit_other_core_hit_" },
	{ "_other_llc_miss_", "_other_local_dram_" },
	{ "_non_dram_", "_io_csr_mmio_" },
	{ "_ps_", "_" },
};

/* The response halves of LIKWID's ready-made events, which ask for every kind of request. */
static const struct {
	unsigned model;
	uint64_t local_dram, remote_dram;
} likwid_masks[] = {
	{ 0x2d, 0x780400000, 0x7ff800000 },
	{ 0x3e, 0x780400000, 0x7ff800000 },
	{ 0x3f, 0x600400000, 0x67f800000 },
};

char *name_plain(const char *name, char plain[2 * EVENT_NAME_SIZE])
{
	char key[EVENT_NAME_SIZE], *at;

	snprintf(plain, 2 * EVENT_NAME_SIZE, "_%s_",
		 meaning_key(name, strlen(name), key, sizeof(key)));
	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++) {
		size_t old = strlen(synonyms[i][0]), new = strlen(synonyms[i][1]);

		if (!(at = strstr(plain, synonyms[i][0])) ||
		    strlen(plain) + new >= 2 * EVENT_NAME_SIZE)
			continue;
		memmove(at + new, at + old, strlen(at + old) + 1);
		memcpy(at, synonyms[i][1], new);
	}
	return plain;
}

uint64_t offcore_bits_named(const struct profile *profile, const char *name, bool whole)
{
	char wanted[2 * EVENT_NAME_SIZE], own[2 * EVENT_NAME_SIZE];
	uint64_t bits = 0;

	name_plain(name, wanted);
	for (unsigned bit = 0; bit < ARRAY_SIZE(profile->bits); bit++) {
		if (!profile->bits[bit].name)
			continue;
		name_plain(profile->bits[bit].name, own);
		if (whole ? strcmp(own, wanted) == 0 : strstr(own, wanted) != NULL)
			bits |= BIT(bit);
	}
	return bits;
}

bool offcore_words(const char *key, char words[EVENT_NAME_SIZE])
{
	bool named = pattern_matches("offcore_response_*|ocr_*", key);
	char copy[EVENT_NAME_SIZE] = "", *rest = copy;

	text_append(copy, sizeof(copy), "%s", key);
	*words = '\0';
	for (const char *word, *last = ""; (word = strsep(&rest, "_")); last = word)
		if (!named || !pattern_matches("offcore|ocr|request|response|0|1", word) ||
		    (strcmp(last, "any") == 0 && *word == 'r'))
			text_join(words, EVENT_NAME_SIZE, "_", word);
	return named;
}

struct halves {
	char request[LONGEST_REQUEST + 1];
	const char *population; /* `request` itself, if it is none of the usual ones */
	const struct response *response;
	bool named; /* the name says that it is an offcore event's */
};

static const char *population_of(const struct halves *halves)
{
	/* Tools take a response alone for all requests; people, for reads. */
	if (!*halves->request)
		return halves->named ? "all_requests" : "read";
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		if (pattern_matches(requests[i].pattern, halves->request))
			return requests[i].population;
	/* Such words belong to a response that is not in the table. */
	if (!halves->named ||
	    pattern_matches("*@(miss|hit|supplier|local|remote|snoop|snp|cache|_other)*",
			    halves->request))
		return NULL;
	return halves->request;
}

static bool split(const char *key, struct halves *halves)
{
	char words[EVENT_NAME_SIZE];

	halves->named = offcore_words(key, words);
	/* Other units have events of such names too. */
	if (!halves->named && pattern_matches("@(l2|l3|llc)_@(hit|miss)|any|dram|ddr", key))
		return false;
	for (size_t at = 0; words[at] && at <= LONGEST_REQUEST; at++) {
		if (at && words[at - 1] != '_')
			continue;
		snprintf(halves->request, sizeof(halves->request), "%.*s", (int)(at ? at - 1 : 0),
			 words);
		halves->population = population_of(halves);
		for (size_t i = 0; halves->population && i < ARRAY_SIZE(responses); i++) {
			halves->response = &responses[i];
			if (pattern_matches(responses[i].pattern, words + at))
				return true;
		}
	}
	return false;
}

bool meaning_from_offcore(const char *key, unsigned cpus, struct meaning *meaning)
{
	struct halves halves;

	if (!(cpus & CPUS_INTEL) || !split(key, &halves))
		return false;

	const char *sources = halves.response->sources;
	uint32_t set = sources_parse(sources);

	*meaning = (struct meaning){ .depends = halves.response->depends };
	/* Westmere-EP has no bit for either source alone, but tools offer Nehalem's names. */
	if (cpus == CPUS_WESTMERE_EP && !(set & ~SOURCE_MERGED)) {
		snprintf(meaning->part, ROLE_SIZE, "%s", set == SOURCE_MERGED ? "" : sources);
		sources = "local_dram+remote_fwd";
	} else if (cpus & CPUS_WESTMERE_EP &&
		   pattern_matches("*remote_cache_@(fwd|hit)?(_[01])", key) &&
		   set == SOURCE_REMOTE_FWD) {
		meaning->depends = "on Westmere-EP (Xeon 5600) this bit counts local DRAM too";
		meaning->other_cpus = "on Westmere-EP";
		snprintf(meaning->other_role, ROLE_SIZE, "%s.local_dram+remote_fwd",
			 halves.population);
	}
	snprintf(meaning->role, ROLE_SIZE, "%s.%s", halves.population, sources);
	return true;
}

static uint64_t request_mask(const struct profile *profile, const struct halves *halves)
{
	uint64_t any = offcore_bits_named(profile, "ANY_REQUEST", true);

	for (enum quantity each = 0; each < REQUEST_KINDS; each++)
		if (strcmp(halves->population, quantities[each].name) == 0)
			return profile->requests[each].mask;
	if (strcmp(halves->population, "all_requests") == 0)
		return any ? any : profile->family->request_bits;
	return offcore_bits_named(profile, halves->request, true) & profile->family->request_bits;
}

/* By what it means, since a bit that keeps its name may move, and one that stays may change. */
static uint64_t response_mask(const struct profile *profile, const struct halves *halves)
{
	uint32_t sources = sources_parse(halves->response->sources);

	if (sources == SOURCE_L2_MISS)
		return profile->family->supplier_and_snoop
			       ? OFFCORE_ANY_RESPONSE
			       : profile->family->offcore[0].valid & ~profile->family->request_bits;
	for (size_t i = 0; !*halves->request && halves->named && i < ARRAY_SIZE(likwid_masks); i++)
		if (likwid_masks[i].model == profile->cpu.model &&
		    (sources == SOURCE_LOCAL_DRAM || sources == SOURCE_REMOTE_DRAM))
			return sources == SOURCE_LOCAL_DRAM ? likwid_masks[i].local_dram
							    : likwid_masks[i].remote_dram;
	for (size_t i = 0; i < profile->response_count; i++) {
		const struct offcore_part *own = &profile->responses[i];

		if (own->sources == SOURCE_MERGED && !(sources & ~SOURCE_MERGED))
			return sources == SOURCE_LOCAL_DRAM ? own->mask : own->narrow;
		if (own->sources == sources)
			return halves->named && own->narrow ? own->narrow : own->mask;
	}
	return 0;
}

bool offcore_borrow(struct catalog_entry *entry, const struct profile *profile, const char *key)
{
	struct halves halves;

	if (!profile->family->offcore_count || !split(key, &halves) || halves.response->depends)
		return false;

	uint64_t request = request_mask(profile, &halves),
		 response = response_mask(profile, &halves);

	*entry = (struct catalog_entry){
		.event = { .kind = EVENT_OFFCORE,
			   .code = profile->family->offcore[0].code,
			   .umask = profile->family->offcore[0].umask,
			   .offcore = profile_offcore(profile, request, response) },
		.description = "composed from this CPU's bits for that request and response",
	};
	return request && response;
}
