#include "bench/report/experiments.h"

#include <math.h>

#include "bench/report/units.h"
#include "msr/base/text.h"

void cell_percent(struct page *page, const json_t *entry, const json_t *count)
{
	double lines = field_number(entry, "accesses");

	if (json_is_number(count) && lines > 0) /* adding zero turns -0 into 0 */
		page_cell(page, "%.0f", round(100 * json_number_value(count) / lines) + 0.0);
	else
		page_cell(page, "-");
}

void cell_latency(struct page *page, const json_t *entry)
{
	double ns = field_number(entry, "ns_per_access");

	page_cell(page, "%.*f", ns < 9.95, ns);
}

static void add_set_up(struct page *page, const json_t *entry)
{
	const json_t *holder;
	char holders[64] = "";
	size_t i;

	json_array_foreach (json_object_get(entry, "holders"), i, holder)
		text_append(holders, sizeof(holders), "%s%.0f", i ? " and " : ", held by CPU ",
			    json_number_value(holder));
	page_text(page,
		  "%s lines on node %.0f%s, on %s pages, from CPU %.0f: %.1f ns each. %.0f passes, "
		  "%.0f repeats, %.0f windows retried.",
		  GROUPED(field_number(entry, "accesses")), field_number(entry, "node"), holders,
		  field_flag(entry, "huge_pages") ? "huge" : "small", field_number(entry, "cpu"),
		  field_number(entry, "ns_per_access"), field_number(entry, "passes"),
		  field_number(entry, "repeats"), field_number(entry, "retries"));
}

static void cell_expected(struct page *page, const json_t *entry, const json_t *count)
{
	const json_t *bounds = json_object_get(count, "expected");
	const json_t *most = json_array_get(bounds, 1);
	double lines = MAX(field_number(entry, "accesses"), 1);
	double low = round(100 * json_number_value(json_array_get(bounds, 0)) / lines);
	double high = round(100 * json_number_value(most) / lines);

	if (!bounds)
		page_cell(page, "%s", "");
	else if (!json_is_number(most))
		page_cell(page, ">=%.0f", low);
	else if (low == high)
		page_cell(page, "%.0f", low);
	else
		page_cell(page, "%.0f-%.0f", low, high);
}

static void add_count_row(struct page *page, const json_t *entry, const json_t *count)
{
	const json_t *value = json_object_get(count, "value");
	const char *role = field_text(count, "role"), *mask = field_text(count, "offcore");

	page_row(page);
	page_cell(page, "%s",
		  json_is_number(value) ? GROUPED(json_number_value(value))
					: field_text(count, "status"));
	cell_percent(page, entry, value);
	cell_expected(page, entry, count);
	page_cell(page, "%s", *mask ? mask : field_text(count, "select"));
	page_cell(page, "%s%s%s", role, *role ? " = " : "", field_text(count, "event"));
}

/* The anchor is in every pass; it is shown again only where each counter is on trial. */
static bool is_repetition(const json_t *entry, const json_t *count)
{
	return field_is(count, "role", "llc_misses") && field_number(count, "pass") > 0 &&
	       !field_flag(entry, "every_slot");
}

void add_experiment_details(struct page *page, const json_t *entry)
{
	const json_t *count;
	size_t i;

	page_heading(page, "%s", field_text(entry, "name"));
	add_set_up(page, entry);
	page_table(page);
	page_column(page, ALIGN_RIGHT, "count");
	page_column(page, ALIGN_RIGHT, "%%");
	page_column(page, ALIGN_RIGHT, "want");
	page_column(page, ALIGN_RIGHT, "mask/select");
	page_column(page, ALIGN_LEFT, "role = event");
	json_array_foreach (json_object_get(entry, "counts"), i, count)
		if (!count_is_shared(count) && !is_repetition(entry, count))
			add_count_row(page, entry, count);
	units_add_tables(page, entry, true);
}

void add_timings(struct page *page, const json_t *record)
{
	const json_t *entry;
	size_t i, rows = 0;

	json_array_foreach (json_object_get(record, "experiments"), i, entry) {
		if (!json_object_get(entry, "ns_per_access"))
			continue;
		if (rows++ == 0) {
			page_table(page);
			page_column(page, ALIGN_LEFT, "experiment");
			page_column(page, ALIGN_RIGHT, "lines");
			page_column(page, ALIGN_RIGHT, "passes");
			page_column(page, ALIGN_RIGHT, "ns a line");
			page_column(page, ALIGN_LEFT, "staging");
		}
		page_row(page);
		page_cell(page, "%s", field_text(entry, "name"));
		page_cell(page, "%s", GROUPED(field_number(entry, "accesses")));
		page_cell(page, "%.0f", field_number(entry, "passes"));
		page_cell(page, "%.1f", field_number(entry, "ns_per_access"));
		page_cell(page, "%s", field_text(entry, "staging"));
	}
}
