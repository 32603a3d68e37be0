#include "bench/judge/audit/remarks.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Whether another event counts a part of what this one does. */
static bool is_split(const struct expectations *all, const struct expectation *whole)
{
	for_each_expectation (part, all)
		if (part != whole && part->quantity == whole->quantity &&
		    !(part->sources & ~whole->sources))
			return true;
	return false;
}

/* Only -v shows more than the first stream. Returns whether prefetchers took any lines. */
static bool remark_on_prefetches(struct findings *findings, const struct expectations *all,
				 bool said)
{
	const struct expectation *most = NULL;
	struct finding *finding;

	for_each_expectation (one, all)
		if (one->judged && one->prefetched > 0 && !(one->sources & all->nearer) &&
		    !has_flag(one, ANY_REQUEST) &&
		    one->counted.highest < one->at_least + one->prefetched - all->slack &&
		    (!most || most->quantity == QUANTITY_LOAD))
			most = one;
	if (!most)
		return false;
	if (isnan(all->prefetches))
		finding = findings_add(
			findings, all->measurement->name, RESULT_KNOWN, CAUSE_PREFETCH,
			"%s counted %.0f%% of the lines; the rest hit in nearer caches.",
			most->name, 100 * most->counted.value / all->lines);
	else
		finding = findings_add(
			findings, all->measurement->name, RESULT_KNOWN, CAUSE_PREFETCH,
			"prefetchers ran ahead of the kernel: %s counted %.0f%% of the lines, and "
			"prefetches %.0f%%.",
			most->name, 100 * most->counted.value / all->lines,
			100 * all->prefetches / all->lines);
	finding->detail = said;
	return true;
}

static void remark_on_sum(struct findings *findings, const struct expectations *all, bool said)
{
	const struct companion *sum = fitting_sum(all);

	if (sum && sum != all->sums)
		findings_add(
			findings, all->measurement->name, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
			"LLC_MISSES includes prefetches here, which the documents leave open: it "
			"matches requests 0x%" PRIx64 ", at %.0f%% of the lines, not 0x%" PRIx64
			", at %.0f%%.",
			sum->offcore, 100 * sum->value / all->lines, all->sums[0].offcore,
			100 * all->sums[0].value / all->lines)
			->detail = said;
}

static bool was_said(const struct findings *findings, const char *cause)
{
	for_each (finding, findings->all)
		if (finding->result == RESULT_KNOWN && text_is(finding->cause, cause))
			return true;
	return false;
}

static void remark_on_merged_sources(struct findings *findings, const struct expectations *all)
{
	for_each_expectation (one, all) {
		if (!one->must_count || !strchr(one->count->role->name, '+') ||
		    !(one->sources & all->source) || one->counted.value <= all->slack ||
		    is_split(all, one))
			continue;
		findings_add(findings, all->measurement->name, RESULT_KNOWN, CAUSE_MERGED_SOURCES,
			     "on this CPU one event counts %s, so its count alone cannot say which "
			     "it was.",
			     SOURCES_WORDS(one->sources));
		return;
	}
}

/* Of the outcomes that a healthy machine may show, say which it did. */
static void remark_on_outcome(struct findings *findings, const struct expectations *all)
{
	const struct expectation *best = NULL;

	for_each_expectation (one, all)
		if (one->must_count && one->counted.lowest > all->slack &&
		    !has_flag(one, ANY_REQUEST) && !((one->sources | one->maybe) & all->source) &&
		    (one->sources & (all->outcomes.alternatives | all->outcomes.spill)) &&
		    (!best || __builtin_popcount(one->sources) < __builtin_popcount(best->sources)))
			best = one;
	if (best)
		findings_add(findings, all->measurement->name, RESULT_KNOWN, CAUSE_OTHER_OUTCOME,
			     "%.0f%% of the lines came from %s, not %s, as a healthy CPU may do "
			     "here.",
			     100 * best->counted.value / all->lines, SOURCES_WORDS(best->sources),
			     SOURCES_WORDS(all->source));
}

static void remark_on_narrow_masks(struct findings *findings, const struct expectations *all)
{
	for_each (count, all->measurement->counts) {
		const struct expectation *wide = expectation_for(all, count->narrow_of);
		double missed = wide ? wide->counted.lowest - count->value : 0;

		if (wide && count->slot && missed > all->slack)
			findings_add(findings, all->measurement->name, RESULT_KNOWN,
				     CAUSE_UNATTRIBUTED,
				     "Intel's mask for %s, 0x%" PRIx64
				     ", misses %.0f%% of the lines: it "
				     "leaves out snoop answers that 0x%" PRIx64 " includes.",
				     wide->name, count->slot->offcore, 100 * missed / all->lines,
				     wide->count->slot->offcore);
	}
}

static void remark_on_remainder(struct findings *findings, const struct expectations *all,
				double rest)
{
	const struct expectation *anchor = expectation_for(all, ROLE(LLC_MISSES));

	if (anchor && anchor->must_count && !all->prefetching && fabs(rest) > all->slack)
		findings_add(
			findings, all->measurement->name, RESULT_KNOWN, CAUSE_UNATTRIBUTED,
			"LLC_MISSES is %.0f%% of the lines %s the sum of its sources, though each "
			"count is within what a healthy CPU may show.",
			100 * fabs(rest) / all->lines, rest > 0 ? "above" : "below");
}

void add_remarks(struct findings *findings, const struct analysis *analysis,
		 const struct expectations *all)
{
	remark_on_merged_sources(findings, all);
	if (!remark_on_prefetches(findings, all, was_said(findings, CAUSE_PREFETCH)))
		remark_on_outcome(findings, all);
	remark_on_sum(findings, all, was_said(findings, CAUSE_DIFFERENT_POPULATIONS));
	remark_on_narrow_masks(findings, all);
	remark_on_remainder(findings, all, analysis->ledger->source_remainder);
}
