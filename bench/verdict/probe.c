#include "bench/verdict/probe.h"

#include <math.h>

#include "bench/verdict/claims.h"

double probe_share(const json_t *entry, const char *event)
{
	const json_t *count;
	size_t i;

	json_array_foreach (json_object_get(entry, "counts"), i, count)
		if (field_is(count, "event", event) && field_is(count, "role", "") &&
		    field_is(count, "status", STATUS_COUNTED))
			return field_number(count, "value") / field_number(entry, "accesses");
	return NAN;
}

/* Retired-load events and LLC_MISSES say which of the legitimate outcomes occurred. */
static uint32_t narrow_outcomes(const struct claims *claims)
{
	const struct claim *anchor = claims_find(claims, ROLE_LLC_MISSES);
	uint32_t possible =
		claims->source | claims->alternatives | (claims->held ? claims->nearer : 0);

	/* Who holds a line decides the kind of L3 hit, unless a prefetcher moved the line first. */
	if ((claims->source & SOURCE_LLC_HIT) && !claims->prefetching &&
	    claims->alternatives != (SOURCE_ANY & ~claims->source))
		possible &= ~SOURCE_LLC_HIT | claims->source;
	if (anchor && (claims->source & SOURCE_LLC_HIT) && (possible & SOURCE_ANY_MISS)) {
		if (anchor->value < SHARE_SOME * claims->lines)
			possible &= ~SOURCE_ANY_MISS;
		else if (!claims->prefetching)
			possible &= SOURCE_ANY_MISS;
	}
	for_each_claim (claim, claims)
		if (claim->population == POPULATION_LOAD &&
		    claim->value >= (1 - SHARE_SOME) * claims->lines &&
		    (possible & (claim->sources | claim->maybe)))
			possible &= claim->sources | claim->maybe;
	return possible;
}

/* LLC_MISSES is in every pass, so it shows whether the windows were alike. */
static bool is_noisy(const struct claims *claims)
{
	const struct claim *anchor = claims_find(claims, ROLE_LLC_MISSES);

	return anchor && !field_is(claims->entry, "prefetch", "on") &&
	       anchor->value - anchor->lowest > SHARE_SILENT * claims->lines;
}

/* Lines that something pushed out of the caches would lend a hit's name to the bits for memory. */
static bool was_evicted(const struct claims *claims, uint32_t possible)
{
	const struct claim *anchor = claims_find(claims, ROLE_LLC_MISSES);

	return anchor && !claims->prefetching && !(possible & SOURCE_ANY_MISS) &&
	       anchor->value >= SHARE_SOME * claims->lines;
}

/* Memory interleaved over sockets, or behind MCDRAM, would lend its name to the wrong bits. */
static bool mixes_memories(const json_t *record, const struct claims *claims, uint32_t possible)
{
	return json_array_size(json_object_get(record, "bits")) > 0 &&
	       field_is(claims->entry, "name", "chase-local") && possible != claims->source;
}

static bool examine(json_t *record, json_t *entry)
{
	const char *name = field_text(entry, "name");
	struct claims claims;
	char text[256];

	if (field_is(entry, "staging", "refuted"))
		return false;
	claims_read(&claims, entry, ALL_PASSES, 0);

	uint32_t possible = narrow_outcomes(&claims);

	json_object_set_new(entry, "outcomes",
			    value_text(sources_name(possible, text, sizeof(text))));
	if (!(possible & claims.source) || mixes_memories(record, &claims, possible)) {
		record_add_finding(
			record, name, RESULT_KNOWN, CAUSE_OTHER_OUTCOME,
			"the lines came from %s, as on a healthy CPU they may, so nothing is "
			"inferred from it.",
			sources_words(possible, text, sizeof(text)));
		return false;
	}
	if (was_evicted(&claims, possible)) {
		record_add_finding(record, name, RESULT_SKIP, CAUSE_NOISE,
				   "many of the lines that were to hit a cache missed the L3; stop "
				   "whatever else fills it.");
		return false;
	}
	if (is_noisy(&claims)) {
		record_add_finding(record, name, RESULT_SKIP, CAUSE_NOISE,
				   "stray misses differ from window to window by over %.0f%% of "
				   "the lines; choose a quieter --cpu.",
				   100 * SHARE_SILENT);
		return false;
	}
	/*
	 * Memory of another cluster that has no source of its own would pass for local or
	 * remote.
	 */
	return !field_is(entry, "name", "chase-other-node") ||
	       !(claims.source & (SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM));
}

void probes_examine(json_t *record)
{
	json_t *entry;
	size_t i;

	json_array_foreach (json_object_get(record, "experiments"), i, entry)
		if (field_is(entry, "status", "measured"))
			json_object_set_new(entry, "usable", json_boolean(examine(record, entry)));
}

void probes_read(struct probes *probes, const json_t *record)
{
	const json_t *entry;
	size_t i;

	probes->count = 0;
	json_array_foreach (json_object_get(record, "experiments"), i, entry)
		if (field_flag(entry, "usable") && field_is(entry, "kernel", "chase") &&
		    probes->count < MAX_PROBES)
			probes->items[probes->count++] = (struct probe){
				entry,
				sources_parse(field_text(entry, "source")),
				sources_parse(field_text(entry, "outcomes")),
			};
}
