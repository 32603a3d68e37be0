/* Timings: one size, a curve, or the matrix. */
#include <string.h>

#include "bench/report/report.h"
#include "msr/base/size.h"
#include "msr/base/text.h"

struct figure {
	const char *key, *name, *unit;
};

static const struct figure latency = { "ns_per_load", "latency", "ns/load" };
static const struct figure bandwidth = { "gb_per_s", "bandwidth", "GB/s" };
static const struct figure traffic = { "traffic_gb_per_s", "traffic", "GB/s" };
static const struct figure setup = { "setup_s", "set-up", "s" };

static void add_number(struct page *page, const json_t *object, const char *key)
{
	double value = field_number(object, key);

	if (json_is_number(json_object_get(object, key)))
		page_cell(page, "%.*f", value < 1 ? 3 : value < 100 ? 2 : 1, value);
	else
		page_cell(page, "-");
}

static const char *const spread_keys[] = { "min", "q1", "q3", "max" };

static void add_spread_columns(struct page *page)
{
	for (size_t i = 0; i < ARRAY_SIZE(spread_keys); i++)
		page_column(page, ALIGN_RIGHT, "%s", spread_keys[i]);
}

static void add_spread(struct page *page, const json_t *point, const char *key)
{
	const json_t *spread = json_object_get(json_object_get(point, "spread"), key);

	add_number(page, point, key);
	for (size_t i = 0; i < ARRAY_SIZE(spread_keys); i++)
		add_number(page, spread, spread_keys[i]);
}

/* How a point was measured, such as "avx512, 2 sections, nt stores". */
static void describe_variant(char *text, size_t size, const json_t *point)
{
	text_append(text, size, "%s", field_text(point, "isa"));
	if (field_number(point, "sections") > 1)
		text_append(text, size, ", %.0f sections", field_number(point, "sections"));
	if (*field_text(point, "stores"))
		text_append(text, size, ", %s stores", field_text(point, "stores"));
}

/* Each number of a list once, after `noun`. */
static void append_numbers(char *text, size_t size, const char *noun, const json_t *numbers)
{
	char list[256] = "";
	const json_t *number;
	size_t i;

	json_array_foreach (numbers, i, number)
		if (!i || !json_equal(number, json_array_get(numbers, i - 1)))
			text_append(list, sizeof(list), "%s%.0f", i ? "," : "",
				    json_number_value(number));
	text_append(text, size, "%s%s %s", noun, strchr(list, ',') ? "s" : "", list);
}

static void append_walk(char *text, size_t size, const json_t *record)
{
	const json_t *window = json_object_get(record, "window");

	if (json_object_get(record, "stride"))
		text_append(text, size, ", stride %s", SIZE_TEXT(field_number(record, "stride")));
	if (json_is_number(window))
		text_append(text, size, ", windows of %s", SIZE_TEXT(json_number_value(window)));
	else if (window)
		text_append(text, size, ", fully random");
}

static void add_setting(struct page *page, const json_t *record, const char *first)
{
	char text[768] = "";

	text_append(text, sizeof(text), "%s", first);
	append_numbers(text, sizeof(text), "CPU", json_object_get(record, "cpus"));
	append_numbers(text, sizeof(text), ", memory on node", json_object_get(record, "nodes"));
	append_walk(text, sizeof(text), record);
	page_text(page, "%s", text);
}

static void add_figure(struct page *page, const json_t *record, const struct figure *figure)
{
	page_row(page);
	page_cell(page, "%s, %s", figure->name, figure->unit);
	add_spread(page, record, figure->key);
}

static void fill_single(struct page *page, const json_t *record, bool verbose)
{
	bool chase = field_is(record, "kernel", "chase");
	const struct figure *headline = chase ? &latency : &bandwidth;
	char variant[128] = "";

	page_heading(page, "%s, %s: %.2f %s", field_text(record, "kernel"),
		     SIZE_TEXT(field_number(record, "bytes")), field_number(record, headline->key),
		     headline->unit);
	if (!chase)
		describe_variant(variant, sizeof(variant), record);
	text_append(variant, sizeof(variant), "%s%s pages, ", chase ? "" : ", ",
		    field_text(record, "pages"));
	add_setting(page, record, variant);
	page_table(page);
	page_column(page, ALIGN_LEFT, "%.0f samples", field_number(record, "samples"));
	page_column(page, ALIGN_RIGHT, "median");
	add_spread_columns(page);
	add_figure(page, record, headline);
	if (verbose ||
	    (!chase && field_number(record, traffic.key) != field_number(record, bandwidth.key)))
		add_figure(page, record, &traffic);
	add_figure(page, record, &setup);
}

static void fill_curve(struct page *page, const json_t *record)
{
	bool chase = field_is(record, "kernel", "chase");
	const struct figure *figure = chase ? &latency : &bandwidth;
	const json_t *point;
	size_t i;

	page_heading(page, "%s: %s by size", field_text(record, "kernel"), figure->name);
	add_setting(page, record, "");
	page_table(page);
	page_column(page, ALIGN_RIGHT, "size");
	page_column(page, ALIGN_RIGHT, "%s", figure->unit);
	page_column(page, ALIGN_RIGHT, "q1");
	page_column(page, ALIGN_RIGHT, "q3");
	page_column(page, ALIGN_LEFT, "pages");
	if (!chase)
		page_column(page, ALIGN_LEFT, "variant");
	json_array_foreach (json_object_get(record, "curve"), i, point) {
		const json_t *spread =
			json_object_get(json_object_get(point, "spread"), figure->key);
		char variant[128] = "";

		page_row(page);
		page_cell(page, "%s", SIZE_TEXT(field_number(point, "bytes")));
		add_number(page, point, figure->key);
		add_number(page, spread, "q1");
		add_number(page, spread, "q3");
		page_cell(page, "%s", field_text(point, "pages"));
		describe_variant(variant, sizeof(variant), point);
		if (!chase)
			page_cell(page, "%s", variant);
	}
}

static void fill_nodes(struct page *page, const json_t *record, const json_t *rows)
{
	char walk[128] = "";
	const json_t *row;
	size_t i;

	append_walk(walk, sizeof(walk), record);
	page_heading(page, "Memory, node by node");
	page_text(page, "%s. Latency: chase%s. Bandwidth: %s, %.0f thread%s.",
		  SIZE_TEXT(field_number(json_array_get(rows, 0), "bytes")), walk,
		  field_text(record, "kernel"), field_number(record, "threads"),
		  field_number(record, "threads") == 1 ? "" : "s");
	page_table(page);
	page_column(page, ALIGN_RIGHT, "CPU node");
	page_column(page, ALIGN_RIGHT, "memory node");
	page_column(page, ALIGN_RIGHT, "%s", latency.unit);
	page_column(page, ALIGN_RIGHT, "%s", bandwidth.unit);
	page_column(page, ALIGN_LEFT, "variant");
	json_array_foreach (rows, i, row) {
		char variant[128] = "";

		page_row(page);
		page_cell(page, "%.0f", field_number(row, "cpu_node"));
		page_cell(page, "%.0f", field_number(row, "memory_node"));
		add_number(page, row, latency.key);
		add_number(page, row, bandwidth.key);
		describe_variant(variant, sizeof(variant), row);
		page_cell(page, "%s", variant);
	}
}

/* The rows of each reader, relation and state; with `verbose`, of each holder too. */
static json_t *group_cores(const json_t *rows, bool verbose)
{
	json_t *groups = json_object(), *row;
	size_t i;

	json_array_foreach (rows, i, row) {
		char key[128] = "";

		text_append(key, sizeof(key), "%g %zu %s %s", field_number(row, "reader"),
			    verbose ? i : 0, field_text(row, "relation"), field_text(row, "state"));
		if (!json_object_get(groups, key))
			json_object_set_new(groups, key, json_array());
		json_array_append(json_object_get(groups, key), row);
	}
	return groups;
}

static void add_range(struct page *page, const json_t *group, const char *key)
{
	double low = field_number(json_array_get(group, 0), key), high = low;
	const json_t *row;
	size_t i;

	json_array_foreach (group, i, row) {
		low = MIN(low, field_number(row, key));
		high = MAX(high, field_number(row, key));
	}
	if (json_array_size(group) == 1)
		page_cell(page, "%.1f", low);
	else
		page_cell(page, "%.1f to %.1f", low, high);
}

static void fill_cores(struct page *page, const json_t *rows, bool verbose)
{
	json_t *groups = group_cores(rows, verbose), *group;
	const char *key;

	page_heading(page, "Lines that another core holds");
	page_table(page);
	page_column(page, ALIGN_LEFT, "reader");
	page_column(page, ALIGN_LEFT, "holder");
	page_column(page, ALIGN_LEFT, "relation");
	page_column(page, ALIGN_LEFT, "lines");
	page_column(page, ALIGN_RIGHT, "%s", latency.unit);
	page_column(page, ALIGN_RIGHT, "%s", bandwidth.unit);
	json_object_foreach (groups, key, group) {
		const json_t *first = json_array_get(group, 0);

		page_row(page);
		page_cell(page, "CPU %.0f", field_number(first, "reader"));
		if (json_array_size(group) == 1)
			page_cell(page, "CPU %.0f", field_number(first, "holder"));
		else
			page_cell(page, "%zu cores", json_array_size(group));
		page_cell(page, "%s", field_text(first, "relation"));
		page_cell(page, "%s", field_text(first, "state"));
		add_range(page, group, latency.key);
		add_range(page, group, bandwidth.key);
	}
	json_decref(groups);
}

static void fill(struct page *page, const json_t *record, bool verbose)
{
	const json_t *matrix = json_object_get(record, "matrix");
	const json_t *cores = json_object_get(matrix, "cores");

	if (matrix)
		fill_nodes(page, record, json_object_get(matrix, "nodes"));
	else if (json_object_get(record, "curve"))
		fill_curve(page, record);
	else
		fill_single(page, record, verbose);
	if (json_array_size(cores))
		fill_cores(page, cores, verbose);
}

const struct view view_bench = { .command = "bench", .fill = fill, .checks_nothing = true };
