#include "bench/commands/reproduce/view.h"

#include <math.h>

#include "bench/record/cases.h"
#include "bench/report/experiments.h"
#include "bench/report/units.h"

struct variants {
	const struct analysis **at;
	size_t count;
};

static void add_variants(struct page *page, const struct variants *variants)
{
	PAGE_TABLE(page, "variant", ">lines", ">ns", "what it does");
	for_each (variant, *variants) {
		PAGE_ROW(page, variant->measurement->name, GROUPED(variant->measurement->accesses));
		cell_latency(page, variant->measurement);
		page_cell(page, "%s", or_empty(variant->measurement->summary));
	}
}

static void cell_figure(struct page *page, double value, enum column_style style)
{
	if (style == COLUMN_RATIO)
		page_number(page, 2, value + 0.0); /* adding zero turns -0 into 0 */
	else
		page_number(page, 0, round(style == COLUMN_PERCENT ? 100 * value : value) + 0.0);
}

static void add_table(struct page *page, const struct variants *variants,
		      const struct case_table *table)
{
	page_text(page, "%s", table->caption);
	PAGE_TABLE(page, "variant");
	for_each (column, table->columns)
		page_column(page, ALIGN_RIGHT, "%s", column.heading);
	for_each (variant, *variants) {
		PAGE_ROW(page, variant->measurement->name);
		for_each (column, table->columns)
			cell_figure(page, number_named(&variant->figures, column.figure),
				    column.style);
	}
}

/* A record does not hold the layout of its figures, so a case that this version lacks has none. */
static void add_figures(struct page *page, const struct record *record,
			const struct variants *variants, bool verbose)
{
	const struct forum_case *forum_case;
	struct error err;

	if (cases_find(page->pool, record->findings.forum_case->name, &forum_case, &err) < 0)
		return;
	for_each (table, forum_case->tables)
		add_table(page, variants, &table);

	const struct measurement *shown = run_measurement(&record->run, forum_case->unit_variant);

	if (verbose || !shown || !shown->uncore)
		return;
	page_text(page,
		  "Each unit in variant %s, over %s lines; -v shows every variant:", shown->name,
		  GROUPED(shown->uncore->lines));
	units_add_tables(page, shown, false);
}

static void add_conclusion(struct page *page, const struct case_result *result)
{
	static const char *const answers[] = { "no", "open", "yes" };

	page_heading(page, "The discrepancy %s.",
		     result->appeared == ANSWER_YES ? "appeared" : "did not appear");
	page_text(page, "%s", or_empty(result->observation));
	page_heading(page, "Do the counts support these explanations?");
	for_each (each, result->explanations)
		page_item(page, answers[each.supported - ANSWER_NO], "%s: %s. %s",
			  or_empty(each.name), or_empty(each.claim), or_empty(each.evidence));
}

static void fill(struct page *page, const struct record *record, bool verbose)
{
	const struct case_result *result = record->findings.forum_case;
	struct variants variants = { 0 };
	bool counted = false;

	if (!result)
		return;
	for_each (analysis, record->findings.analyses) {
		if (analysis->measurement->status != STATUS_SKIPPED)
			list_add(page->pool, variants, analysis);
		counted |= analysis->figures.count > 0;
	}
	page_heading(page, "Case %s", or_empty(result->name));
	page_text(page, "%s", or_empty(result->report));
	if (variants.count)
		add_variants(page, &variants);
	if (counted)
		add_figures(page, record, &variants, verbose);
	add_user_events(page, record);
	for_each (variant, variants)
		if (verbose && counted)
			add_experiment_details(page, variant);
	if (result->appeared != ANSWER_UNKNOWN)
		add_conclusion(page, result);
}

const struct view view_reproduce = { .fill = fill, .body_concludes = true };
