/* Two records side by side, or many in groups. */
#include "bench/commands/peers_view.h"

#include <math.h>

#include "bench/commands/peers_chart.h"
#include "bench/report/machines.h"

enum {
	CHANGES_SHOWN = 4,
	ODD_SHOWN = 5,
	ODD_SHOWN_IF_VERBOSE = 100,
};

static void add_record(struct page *page, const char *label, const struct compared_record *record)
{
	page_row(page);
	page_cell(page, "%s", label);
	page_cell(page, "%s", verdict_names[record->verdict]);
	page_cell(page, "%s", record->file);
}

static void add_facts(struct page *page, const struct fact_changes *changes, const char *before,
		      const char *after)
{
	if (!changes->count) {
		page_text(page, "The records show no difference in the machine.");
		return;
	}
	page_table(page);
	page_column(page, ALIGN_LEFT, "machine");
	page_column(page, ALIGN_LEFT, "%s", before);
	page_column(page, ALIGN_LEFT, "%s", after);
	for_each (change, *changes) {
		page_row(page);
		page_cell(page, "%s", change.key);
		page_cell(page, "%s", *change.before ? change.before : "-");
		page_cell(page, "%s", *change.after ? change.after : "-");
	}
}

static void add_pair(struct page *page, const struct comparison *comparison)
{
	page_table(page);
	page_column(page, ALIGN_LEFT, "%s", "");
	page_column(page, ALIGN_LEFT, "verdict");
	page_column(page, ALIGN_LEFT, "record");
	add_record(page, "before", &comparison->before);
	add_record(page, "after", &comparison->after);
	add_facts(page, &comparison->machine, "before", "after");
}

static void add_side(struct page *page, const struct side *side)
{
	const char *result = side ? compared_result_names[side->result] : "";

	if (side && !isnan(side->share))
		page_cell(page, "%s%s%.0f%%", result, *result ? ", " : "", 100 * side->share);
	else
		page_cell(page, "%s", *result ? result : "-");
}

static void add_speeds(struct page *page, const struct odd_record *odd, bool verbose)
{
	PAGE_TABLE(page, "timed", "unit", ">typical", ">this one");
	for (size_t i = 0; i < odd->speeds.count && (verbose || i < CHANGES_SHOWN); i++) {
		const struct speed_change *speed = &odd->speeds.at[i];

		PAGE_ROW(page, speed->name, text_is(speed->figure, "gb_per_s") ? "GB/s" : "ns");
		page_number(page, 1, speed->typical);
		page_number(page, 1, speed->value);
	}
}

static void add_changes(struct page *page, const struct odd_record *odd, bool verbose)
{
	size_t shown = verbose ? odd->changes.count : MIN(odd->changes.count, CHANGES_SHOWN);

	page_table(page);
	page_column(page, ALIGN_LEFT, "experiment");
	page_column(page, ALIGN_LEFT, "count");
	page_column(page, ALIGN_LEFT, "typical");
	page_column(page, ALIGN_LEFT, "this one");
	for (size_t i = 0; i < shown; i++) {
		const struct finding *change = odd->changes.at[i];

		page_row(page);
		page_cell(page, "%s", or_empty(change->experiment));
		page_cell(page, "%s", or_empty(change->role));
		add_side(page, change->before);
		add_side(page, change->after);
	}
	if (odd->differences > shown)
		page_text(page, "Comparing just the two records shows all %zu differences.",
			  odd->differences);
}

static void add_odd(struct page *page, const struct odd_record *odd, bool verbose)
{
	page_heading(page, "%s", odd->file);
	add_facts(page, &odd->machine, "typical", "this one");
	if (odd->speeds.count)
		add_speeds(page, odd, verbose);
	if (odd->changes.count)
		add_changes(page, odd, verbose);
}

static void add_groups(struct page *page, const struct record *record, bool verbose)
{
	size_t odd_count = 0, most = verbose ? ODD_SHOWN_IF_VERBOSE : ODD_SHOWN;

	PAGE_TABLE(page, ">records", ">odd", "typical", "like machines");
	for_each (group, record->findings.groups) {
		page_row(page);
		page_cell(page, "%zu", group->files.count);
		page_cell(page, "%zu", group->odd.count);
		page_cell(page, "%s", verdict_names[group->verdict]);
		page_cell(page, "%s: %s",
			  machines_folded(page->pool, record, group->files, group->hosts),
			  machines_kind(page->pool, &group->machine));
	}
	for_each (group, record->findings.groups)
		for_each (odd, group->odd)
			if (odd_count++ < most)
				add_odd(page, &odd, verbose);
	if (odd_count > most)
		page_text(page, "%s has such tables for more of the %zu odd machines.",
			  verbose ? "The JSON" : "-v", odd_count);
}

static void fill(struct page *page, const struct record *record, bool verbose)
{
	if (record->findings.comparison)
		add_pair(page, record->findings.comparison);
	else
		add_groups(page, record, verbose);
}

static const char *verdict(const struct record *record)
{
	const struct findings *findings = &record->findings;

	if (findings->verdict == VERDICT_PASS)
		return findings->groups.count ? "PASS, no machine fails or differs from its peers"
					      : "PASS, nothing regressed";
	return findings->verdict == VERDICT_FAIL && findings->groups.count
		       ? "FAIL, a machine fails or differs from its peers"
		       : NULL;
}

const struct view view_compare = { .fill = fill, .chart = chart_peers, .verdict = verdict };
