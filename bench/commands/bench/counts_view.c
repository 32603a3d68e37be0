/* Each event for each access: beside its true value, or against the option that varies. */
#include <math.h>
#include <string.h>

#include "bench/commands/audit_view.h"
#include "bench/commands/bench/series.h"
#include "bench/commands/bench/view.h"
#include "bench/kernels/kernel.h"

#define VALUES_A_TABLE 6

/* For each access; `most` is NAN without a limit, and `least` too if nothing is known. */
static struct bounds truth_of(const struct judged_count *judged,
			      const struct measurement *measurement)
{
	if (judged && judged->expected)
		return (struct bounds){ judged->expected->least / measurement->accesses,
					judged->expected->most / measurement->accesses };
	if (judged && judged->match)
		return (struct bounds){ judged->match->least, judged->match->most };
	return (struct bounds){ NAN, NAN };
}

static bool is_range(struct bounds truth)
{
	return !isnan(truth.least) && !(truth.most - truth.least < 0.005);
}

static const char *truth_words(struct pool *pool, struct bounds truth)
{
	if (isnan(truth.least))
		return "-";
	if (isnan(truth.most))
		return pool_format(pool, ">=%.2f", truth.least);
	return is_range(truth) ? pool_format(pool, "%.2f-%.2f", truth.least, truth.most)
			       : pool_format(pool, "%.2f", truth.least);
}

static const char *match_words(struct pool *pool, const struct series *series, size_t labels)
{
	for (size_t i = 0; i < labels; i++) {
		const struct match *match = series->counts[i] ? series->counts[i]->match : NULL;

		if (match && match->alike)
			return pool_format(pool, "%s %s, or %u other%s",
					   match->fits ? "like" : "nearest to", match->words,
					   match->alike, match->alike > 1 ? "s" : "");
		if (match)
			return pool_format(pool, "%s %s", match->fits ? "like" : "nearest to",
					   match->words);
	}
	return NULL;
}

static const char *result_words(struct pool *pool, const struct findings *findings,
				const struct analysis *analysis, const struct series *series)
{
	const struct judged_count *judged = series->counts[0];
	const struct experiment *shape = analysis->measurement->experiment;
	const struct role *role = judged->count->role;
	/* Only the sum of the two is known where a kernel both loads and stores. */
	bool joint = role && (role->quantity == QUANTITY_READ || role->quantity == QUANTITY_RFO) &&
		     shape &&
		     (shape->kernel == KERNEL_UPDATE || shape->kernel == KERNEL_COPY ||
		      shape->kernel == KERNEL_TRIAD);
	const char *name =
		joint ? pool_format(pool, "read+rfo%s", strchr(role->name, '.')) : series->role;
	const char *result = "in range";

	if (judged->count->status != COUNTED)
		return count_absence(judged->count);
	if (!role)
		return judged->match ? match_words(pool, series, 1)
				     : "like nothing that this shape does";
	if (!judged->expected)
		return "not judged";
	for_each (finding, findings->all) {
		if (finding->result == RESULT_SKIP && finding->experiment)
			result = "unsure";
		if (text_is(finding->role, name) && finding->result != RESULT_PASS)
			return result_names[finding->result];
	}
	if (text_is(result, "in range") && !is_range(truth_of(judged, analysis->measurement)))
		result = result_names[RESULT_PASS];
	return joint ? pool_format(pool, "%s, as read+rfo", result) : result;
}

static void add_single(struct page *page, const struct findings *findings,
		       const struct variation *variation)
{
	const struct analysis *analysis = findings->analyses.at[0];

	PAGE_TABLE(page, "for each access", ">counted", ">true", "");
	for_each (series, variation->series) {
		if (!series.counts[0])
			continue;
		PAGE_ROW(page, series.name);
		page_number(page, 2, series.values[0].value);
		page_cell(
			page, "%s",
			truth_words(page->pool, truth_of(series.counts[0], analysis->measurement)));
		page_cell(page, "%s", result_words(page->pool, findings, analysis, &series));
	}
}

static void add_varied(struct page *page, const struct variation *variation)
{
	for (size_t first = 0; first < variation->labels.count; first += VALUES_A_TABLE) {
		size_t end = MIN(first + VALUES_A_TABLE, variation->labels.count);

		PAGE_TABLE(page,
			   pool_format(page->pool, "for each access, by --%s", variation->option));
		for (size_t i = first; i < end; i++)
			page_column(page, ALIGN_RIGHT, "%s", variation->labels.at[i]);
		for_each (series, variation->series) {
			PAGE_ROW(page, series.name);
			for (size_t i = first; i < end; i++)
				page_number(page, 2, series.values[i].value);
		}
	}
	add_moves(page, variation);
	for_each (series, variation->series) {
		const char *words =
			series.role ? NULL
				    : match_words(page->pool, &series, variation->labels.count);

		if (words)
			page_text(page, "%s has no known answer; over these values it is %s.",
				  series.name, words);
	}
}

static const char *why_a_range(const struct measurement *measurement)
{
	const struct experiment *shape = measurement->experiment;

	if (shape->kernel == KERNEL_FALSE_SHARING)
		return "how often a line changes hands is a race";
	if (shape->keep_cached)
		return "the caches may keep lines from lap to lap";
	if (kernel_of(shape->kernel)->hint)
		return "a prefetch may be dropped";
	if (kernel_is_string(shape->kernel) ||
	    !kernel_cost(&(struct kernel_plan){ .kind = shape->kernel }).loads)
		return "a store may take a line without reading it";
	if (measurement->conditions->prefetch != PREFETCH_OFF)
		return "prefetchers may fetch lines early, or in vain";
	return shape->holder ? "either a cache or memory may supply a held line"
			     : "the documents leave it open";
}

/* LLC_MISSES stands for the shape as a whole. */
static void add_ranges(struct page *page, const struct findings *findings,
		       const struct variation *variation)
{
	for_each (series, variation->series) {
		for (size_t i = 0;
		     text_is(series.role, ROLE(LLC_MISSES)->name) && i < variation->labels.count;
		     i++) {
			const struct measurement *measurement =
				findings->analyses.at[i]->measurement;
			struct bounds truth = truth_of(series.counts[i], measurement);

			if (is_range(truth) && measurement->experiment && measurement->conditions)
				page_text(page,
					  "%s has no single right answer, since %s: %s LLC misses "
					  "for each access.",
					  variation->option ? measurement->name : "This shape",
					  why_a_range(measurement), truth_words(page->pool, truth));
		}
	}
}

void fill_counts(struct page *page, const struct record *record, bool verbose)
{
	const struct findings *findings = &record->findings;
	const struct variation variation = variation_of_counts(page->pool, record, verbose);
	bool counted = false;

	for_each (analysis, findings->analyses)
		counted |= analysis->measurement->totals.count > 0;
	if (counted && findings->analyses.at[0]->measurement->experiment) {
		page_heading(page, "%s",
			     shape_words(page->pool,
					 findings->analyses.at[0]->measurement->experiment,
					 variation.option));
		if (variation.option)
			add_varied(page, &variation);
		else
			add_single(page, findings, &variation);
		add_ranges(page, findings, &variation);
		page_heading(page, "Ledger");
	}
	add_ledger_of_shapes(page, record, verbose);
}
