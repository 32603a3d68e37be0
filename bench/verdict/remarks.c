#include "bench/verdict/remarks.h"

#include <math.h>
#include <string.h>

#include "bench/verdict/deviation.h"

static const char *name_of(const struct claims *claims)
{
	return field_text(claims->entry, "name");
}

/* Whether another event counts a part of what this one does. */
static bool is_split(const struct claims *claims, const struct claim *whole)
{
	for_each_claim (part, claims)
		if (part != whole && part->population == whole->population &&
		    !(part->sources & ~whole->sources))
			return true;
	return false;
}

/* A stream is shown once: every other says much the same. Returns whether there was anything. */
static bool remark_on_prefetches(json_t *record, const struct claims *claims, bool said)
{
	const struct claim *most = NULL;
	json_t *finding;

	for_each_claim (claim, claims)
		if (claim->judged && claim->prefetched > 0 && !(claim->sources & claims->nearer) &&
		    claim->population != POPULATION_NONE && claim->population != POPULATION_ALL &&
		    claim->highest < claim->at_least + claim->prefetched - claims->slack &&
		    (!most || most->population == POPULATION_LOAD))
			most = claim;
	if (!most)
		return false;
	if (isnan(claims->prefetches))
		finding = record_add_finding(
			record, name_of(claims), RESULT_KNOWN, CAUSE_PREFETCH,
			"%s counted %.0f%% of the lines; the rest hit in nearer caches.",
			most->role, 100 * most->value / claims->lines);
	else
		finding = record_add_finding(
			record, name_of(claims), RESULT_KNOWN, CAUSE_PREFETCH,
			"prefetchers ran ahead of the kernel: %s counted %.0f%% of the lines, and "
			"prefetches %.0f%%.",
			most->role, 100 * most->value / claims->lines,
			100 * claims->prefetches / claims->lines);
	json_object_set_new(finding, "detail", json_boolean(said));
	return true;
}

static void remark_on_sum(json_t *record, const struct claims *claims, bool said)
{
	const struct sum *sum = fitting_sum(claims);

	if (sum && sum != claims->sums)
		json_object_set_new(
			record_add_finding(
				record, name_of(claims), RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
				"LLC_MISSES includes prefetches here, which the documents leave "
				"open: it matches requests %s, at %.0f%% of the lines, not %s, at "
				"%.0f%%.",
				sum->mask, 100 * sum->value / claims->lines, claims->sums[0].mask,
				100 * claims->sums[0].value / claims->lines),
			"detail", json_boolean(said));
}

static bool was_said(const json_t *record, const char *cause)
{
	const json_t *finding;
	size_t i;

	json_array_foreach (json_object_get(record, "findings"), i, finding)
		if (field_is(finding, "cause", cause) && field_is(finding, "result", "known"))
			return true;
	return false;
}

static void remark_on_merged_sources(json_t *record, const struct claims *claims)
{
	char words[256];

	for_each_claim (claim, claims) {
		if (!claim->carries || !strchr(field_text(claim->count, "role"), '+') ||
		    !(claim->sources & claims->source) || claim->value <= claims->slack ||
		    is_split(claims, claim))
			continue;
		record_add_finding(
			record, name_of(claims), RESULT_KNOWN, CAUSE_MERGED_SOURCES,
			"on this CPU one event counts %s, so its count alone cannot say which "
			"it was.",
			sources_words(claim->sources, words, sizeof(words)));
		return;
	}
}

/* Of the outcomes that a healthy machine may show, say which it did. */
static void remark_on_outcome(json_t *record, const struct claims *claims)
{
	const struct claim *best = NULL;
	char intended[128], seen[256];

	for_each_claim (claim, claims)
		if (claim->carries && claim->lowest > claims->slack &&
		    claim->population != POPULATION_NONE && claim->population != POPULATION_ALL &&
		    !((claim->sources | claim->maybe) & claims->source) &&
		    (claim->sources & (claims->alternatives | claims->spill)) &&
		    (!best ||
		     __builtin_popcount(claim->sources) < __builtin_popcount(best->sources)))
			best = claim;
	if (best)
		record_add_finding(
			record, name_of(claims), RESULT_KNOWN, CAUSE_OTHER_OUTCOME,
			"%.0f%% of the lines came from %s, not %s, as a healthy CPU may do "
			"here.",
			100 * best->value / claims->lines,
			sources_words(best->sources, seen, sizeof(seen)),
			sources_words(claims->source, intended, sizeof(intended)));
}

static void remark_on_narrow_masks(json_t *record, const struct claims *claims)
{
	const json_t *count;
	size_t i;

	json_array_foreach (json_object_get(claims->entry, "counts"), i, count) {
		const struct claim *wide = claims_find(claims, field_text(count, "narrow_of"));
		double missed = wide ? wide->lowest - field_number(count, "value") : 0;

		if (wide && missed > claims->slack && field_is(count, "status", STATUS_COUNTED))
			record_add_finding(
				record, name_of(claims), RESULT_KNOWN, CAUSE_UNATTRIBUTED,
				"Intel's mask for %s, %s, misses %.0f%% of the lines: it "
				"leaves out snoop answers that %s includes.",
				wide->role, field_text(count, "offcore"),
				100 * missed / claims->lines, field_text(wide->count, "offcore"));
	}
}

static void remark_on_remainder(json_t *record, const struct claims *claims)
{
	const struct claim *anchor = claims_find(claims, ROLE_LLC_MISSES);
	double rest = field_number(json_object_get(claims->entry, "ledger"), "source_remainder");

	if (anchor && anchor->carries && !claims->prefetching && fabs(rest) > claims->slack)
		record_add_finding(
			record, name_of(claims), RESULT_KNOWN, CAUSE_UNATTRIBUTED,
			"LLC_MISSES is %.0f%% of the lines %s the sum of its sources, though "
			"each count is within what a healthy CPU may show.",
			100 * fabs(rest) / claims->lines, rest > 0 ? "above" : "below");
}

void add_remarks(json_t *record, const struct claims *claims)
{
	remark_on_merged_sources(record, claims);
	if (!remark_on_prefetches(record, claims, was_said(record, CAUSE_PREFETCH)))
		remark_on_outcome(record, claims);
	remark_on_sum(record, claims, was_said(record, CAUSE_DIFFERENT_POPULATIONS));
	remark_on_narrow_masks(record, claims);
	remark_on_remainder(record, claims);
}
