/* The sweep on a page: matrices of subjects by probes, then observed beside documented. */
#include "bench/commands/sweep/view.h"

#include <math.h>
#include <string.h>

#include "bench/commands/sweep/chart.h"
#include "bench/record/probes.h"
#include "bench/report/experiments.h"

#define LEAST_SHOWN 0.005

static bool is_event(const struct observation *row)
{
	return row->subject->field == SUBJECT_EVENT;
}

/* Linked bits are counted together, and shown once. */
static struct observations rows_of(struct pool *pool, struct observations all)
{
	struct observations rows = { 0 };

	for_each (row, all)
		if (!row_index || is_event(row) ||
		    !text_is(row->subject->event, all.at[row_index - 1]->subject->event))
			list_add(pool, rows, row);
	return rows;
}

/* A bit by its number; an event, whose name is too long for a matrix, by its place in the list. */
static const char *label_of(struct pool *pool, const struct observation *row, size_t index)
{
	const char *number = strchr(or_empty(row->subject->event), ' ');

	if (is_event(row))
		return pool_format(pool, "#%zu", index + 1);
	return number ? number + 1 : "";
}

/* A row of zeros is left out, unless that is what disagrees. */
static bool has_row(const struct observation *row, struct probes probes, bool verbose)
{
	bool always = verbose || row->status == SUBJECT_DISAGREES;

	for_each (probe, probes)
		if (number_named(&row->shares, probe.name) >= (always ? -INFINITY : LEAST_SHOWN))
			return true;
	return false;
}

/* The probes in which some row that is shown was counted. */
static struct probes columns_of(struct pool *pool, struct observations rows, struct probes probes,
				bool verbose)
{
	struct probes columns = { 0 };

	for_each (probe, probes) {
		bool used = false;

		for_each (row, rows)
			used |= !isnan(number_named(&row->shares, probe.name)) &&
				has_row(row, probes, verbose);
		if (used)
			list_add(pool, columns, probe);
	}
	return columns;
}

static void add_matrix(struct page *page, struct observations rows, struct probes probes,
		       const char *caption, bool verbose)
{
	struct probes columns = columns_of(page->pool, rows, probes, verbose);

	if (!columns.count)
		return;
	page_text(page, "%s", caption);
	page_table(page);
	page_column(page, ALIGN_RIGHT, "%s", is_event(rows.at[0]) ? "event" : "bit");
	for_each (column, columns)
		page_column(page, ALIGN_RIGHT, "%s", column.heading);
	for_each (row, rows) {
		if (!has_row(row, probes, verbose))
			continue;
		page_row(page);
		page_cell(page, "%s", label_of(page->pool, row, row_index));
		for_each (column, columns) {
			double share = number_named(&row->shares, column.name);

			page_cell(page, share >= LEAST_SHOWN ? "%.0f" : ".", 100 * share);
		}
	}
}

static bool is_not_modelled(const struct run *run, const struct subject *subject)
{
	for_each (measurement, run->measurements)
		for_each (count, measurement->counts)
			if (count->status == NOT_MODELLED && text_is(count->event, subject->event))
				return true;
	return false;
}

static void add_meanings(struct page *page, const struct run *run, struct observations rows,
			 bool verbose)
{
	bool events = is_event(rows.at[0]);
	char idle[4096] = "";

	if (!events) {
		page_table(page);
		page_column(page, ALIGN_RIGHT, "bit");
		page_column(page, ALIGN_LEFT, "documented as");
		page_column(page, ALIGN_LEFT, "%s", "");
		page_column(page, ALIGN_LEFT, "observed");
	}
	for_each (row, rows) {
		const char *name = or_empty(row->subject->name);
		const char *label = label_of(page->pool, row, row_index);
		const char *status = subject_status_names[row->status];
		const char *observed =
			row->observed ? observed_text(page->pool, row->observed, ", ") : "-";

		if (is_not_modelled(run, row->subject)) {
			page_item(page, label, "%s [not modelled]", name);
		} else if (!verbose && row->status == SUBJECT_NOT_EXERCISED) {
			text_join(idle, sizeof(idle), ", ", events ? name : label);
		} else if (events) { /* their names leave a table no room */
			page_item(page, label, "%s [%s]: %s%s%s", name, status, observed,
				  row->fits ? "; it counts " : "", or_empty(row->fits));
		} else {
			page_row(page);
			page_cell(page, "%s", label);
			page_cell(page, "%s", name);
			page_cell(page, "%s", status);
			page_cell(page, "%s", observed);
		}
	}
	if (*idle)
		page_text(page, "Not exercised, since no experiment here reaches them: %s%s.",
			  events ? "" : "bits ", idle);
}

static void fill(struct page *page, const struct record *record, bool verbose)
{
	struct observations rows = rows_of(page->pool, sweep_observations(&record->findings));
	struct probe_file probes;
	struct error err;
	bool counted = false;

	for_each (row, rows)
		counted |= row->shares.count > 0;
	if (!counted || probes_load(page->pool, &probes, &err) < 0) {
		add_timings(page, record);
		return;
	}
	add_matrix(page, rows, probes.requests,
		   "By request, as % of the lines: scattered reads and RFOs, non-temporal stores, "
		   "then streams with the prefetchers off and on:",
		   verbose);
	add_matrix(page, rows, probes.sources,
		   "By source, for demand reads: the L3, a peer core's clean and dirty lines, each "
		   "node's memory, the other socket's clean and dirty lines:",
		   verbose);
	add_meanings(page, &record->run, rows, verbose);
	if (!verbose)
		return;
	for_each (analysis, record->findings.analyses)
		if (analysis->measurement->status == STATUS_MEASURED)
			add_experiment_details(page, analysis);
	page_heading(page, "Findings");
}

static void write_csv(const struct record *record, const struct csv *csv)
{
	for_each (row, sweep_observations(&record->findings)) {
		const struct subject *subject = row->subject;

		for_each (share, row->shares)
			csv_write(csv,
				  &(struct csv_row){
					  "sweep", share.name, subject->name,
					  role_name(subject->role),
					  .status = subject_status_names[row->status],
					  .bit = subject->bit < 0 ? NULL : CSV_NUMBER(subject->bit),
					  .share = CSV_NUMBER(share.value) });
	}
}

const struct view view_sweep = { .fill = fill, .chart = chart_sweep, .csv = write_csv };
