/* A case on a page: the report, the variants, their figures, and what the counts support. */
#include <math.h>

#include "bench/report/experiments.h"
#include "bench/report/units.h"

enum style {
	PERCENTAGE,
	RATIO,
	WHOLE,
};

/* A case's tables of the "figures" of its variants, in order. */
static const struct table {
	const char *name, *caption;
	struct {
		const char *heading, *figure;
		enum style style;
	} columns[8];
} tables[] = {
	{ "remote-cache-fwd",
	  "LLC misses, demand reads by OFFCORE_RSP bit, and what DRAM delivered, as % of the "
	  "lines:",
	  { { "misses", "llc_misses", PERCENTAGE },
	    { "bit 11", "bit_11", PERCENTAGE },
	    { "bit 12", "bit_12", PERCENTAGE },
	    { "bit 13", "bit_13", PERCENTAGE },
	    { "bit 14", "bit_14", PERCENTAGE },
	    { "rest", "rest", PERCENTAGE },
	    { "DRAM", "memory_reads", PERCENTAGE } } },
	{ "missing-llc-misses",
	  "LLC misses against retired loads from DRAM, with the loads that hit L1 or a fill buffer "
	  "and the page walks, as % of the lines that the loop touches:",
	  { { "misses", "llc_misses", PERCENTAGE },
	    { "local", "local_dram", PERCENTAGE },
	    { "remote", "remote_dram", PERCENTAGE },
	    { "gap", "gap", PERCENTAGE },
	    { "spread", "spread", PERCENTAGE },
	    { "L1+FB", "early_hits", PERCENTAGE },
	    { "walks", "page_walks", PERCENTAGE } } },
	{ "missing-llc-misses",
	  "Every miss, by the request that made it:",
	  { { "misses", "llc_misses", PERCENTAGE },
	    { "loads", "loads", PERCENTAGE },
	    { "other reads", "other_reads", PERCENTAGE },
	    { "RFOs", "rfos", PERCENTAGE },
	    { "prefetch", "prefetches", PERCENTAGE },
	    { "code", "code", PERCENTAGE },
	    { "rest", "rest", PERCENTAGE } } },
	{ "shared-uncore",
	  "This core's counts beside its socket's, as % of this core's lines:",
	  { { "core misses", "llc_misses", PERCENTAGE },
	    { "core loads", "loads", PERCENTAGE },
	    { "L3 misses", "l3_misses", PERCENTAGE },
	    { "DRAM reads", "memory_reads", PERCENTAGE } } },
	{ "uncore-units",
	  "The memory's socket: sums as % of the lines, and the busiest live unit over the "
	  "quietest:",
	  { { "reads", "reads", PERCENTAGE },
	    { "writes", "writes", PERCENTAGE },
	    { "units", "units", WHOLE },
	    { "live", "live_units", WHOLE },
	    { "read ratio", "read_imbalance", RATIO },
	    { "write ratio", "write_imbalance", RATIO } } },
	{ "l1-miss-ratio",
	  "Retired loads, as % of those that the loop makes:",
	  { { "loads", "loads", PERCENTAGE },
	    { "L1 hits", "hits", PERCENTAGE },
	    { "L1 misses", "misses", PERCENTAGE },
	    { "gap", "gap", PERCENTAGE },
	    { "fill buffer", "fill_buffer", PERCENTAGE },
	    { "rest", "rest", PERCENTAGE } } },
	{ "l1-miss-ratio",
	  "Three formulas for the L1 miss ratio:",
	  { { "miss/(hit+miss)", "of_hits_and_misses", RATIO },
	    { "miss/loads", "of_loads", RATIO },
	    { "(miss+fb)/loads", "with_fill_buffer", RATIO } } },
	{ "prefetch-hides-misses",
	  "What missed the last-level cache, and what DRAM delivered, as % of the lines:",
	  { { "LLC_MISSES", "llc_misses", PERCENTAGE },
	    { "loads", "loads", PERCENTAGE },
	    { "reads", "reads", PERCENTAGE },
	    { "prefetches", "prefetches", PERCENTAGE },
	    { "DRAM", "memory_reads", PERCENTAGE } } },
};

#define for_each_entry(record, i, entry)                                                           \
	json_array_foreach (json_object_get(record, "experiments"), i, entry)                      \
		if (!field_is(entry, "status", "skipped"))

static void cell_figure(struct page *page, const json_t *figure, enum style style)
{
	double value = json_number_value(figure) * (style == PERCENTAGE ? 100 : 1);

	if (!json_is_number(figure))
		page_cell(page, "-");
	else if (style == RATIO)
		page_cell(page, "%.2f", value);
	else /* adding zero turns -0 into 0 */
		page_cell(page, "%.0f", round(value) + 0.0);
}

static void add_figures(struct page *page, const json_t *record, const struct table *table)
{
	const json_t *entry;
	size_t i;

	page_text(page, "%s", table->caption);
	page_table(page);
	page_column(page, ALIGN_LEFT, "variant");
	for (size_t j = 0; table->columns[j].heading; j++)
		page_column(page, ALIGN_RIGHT, "%s", table->columns[j].heading);
	for_each_entry (record, i, entry) {
		const json_t *figures = json_object_get(entry, "figures");

		page_row(page);
		page_cell(page, "%s", field_text(entry, "name"));
		for (size_t j = 0; table->columns[j].heading; j++)
			cell_figure(page, json_object_get(figures, table->columns[j].figure),
				    table->columns[j].style);
	}
}

static void add_variants(struct page *page, const json_t *record)
{
	const json_t *entry;
	size_t i;

	page_table(page);
	page_column(page, ALIGN_LEFT, "variant");
	page_column(page, ALIGN_RIGHT, "lines");
	page_column(page, ALIGN_RIGHT, "ns");
	page_column(page, ALIGN_LEFT, "what it does");
	for_each_entry (record, i, entry) {
		page_row(page);
		page_cell(page, "%s", field_text(entry, "name"));
		page_cell(page, "%s", GROUPED(field_number(entry, "accesses")));
		cell_latency(page, entry);
		page_cell(page, "%s", field_text(entry, "summary"));
	}
}

/* The units are what that case is about. One variant both reads and writes; -v shows the rest. */
static void add_units(struct page *page, const json_t *record)
{
	const json_t *entry = record_experiment(record, "update");

	if (!json_object_get(entry, "uncore"))
		return;
	page_text(page, "Each unit in variant update, over %s lines; -v shows every variant:",
		  GROUPED(field_number(json_object_get(entry, "uncore"), "lines")));
	units_add_tables(page, entry, false);
}

static const char *answer_word(const json_t *answer)
{
	if (!json_is_boolean(answer))
		return "open";
	return json_is_true(answer) ? "yes" : "no";
}

static void add_conclusion(struct page *page, const json_t *summary)
{
	const json_t *appeared = json_object_get(summary, "appeared"), *each;
	size_t i;

	if (!json_is_boolean(appeared))
		return;
	page_heading(page, "The discrepancy %s.",
		     json_is_true(appeared) ? "appeared" : "did not appear");
	page_text(page, "%s", field_text(summary, "observation"));
	page_heading(page, "Do the counts support these explanations?");
	json_array_foreach (json_object_get(summary, "explanations"), i, each)
		page_item(page, answer_word(json_object_get(each, "supported")), "%s: %s. %s",
			  field_text(each, "name"), field_text(each, "claim"),
			  field_text(each, "evidence"));
}

static void fill(struct page *page, const json_t *record, bool verbose)
{
	const json_t *summary = json_object_get(record, "case"), *entry;
	bool ran = false, counted = false;
	size_t i;

	for_each_entry (record, i, entry) {
		ran = true;
		counted |= json_object_get(entry, "figures") != NULL;
	}
	page_heading(page, "Case %s", field_text(summary, "name"));
	page_text(page, "%s", field_text(summary, "report"));
	if (ran)
		add_variants(page, record);
	for (i = 0; i < ARRAY_SIZE(tables) && counted; i++)
		if (field_is(summary, "name", tables[i].name))
			add_figures(page, record, &tables[i]);
	if (!verbose && field_is(summary, "name", "uncore-units"))
		add_units(page, record);
	for_each_entry (record, i, entry)
		if (verbose && counted)
			add_experiment_details(page, entry);
	add_conclusion(page, summary);
}

const struct view view_reproduce = { "reproduce", fill, false };
