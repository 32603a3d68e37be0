/* The audit on a page: one row an experiment, and with -v everything behind it. */
#include <string.h>

#include "bench/report/experiments.h"
#include "msr/base/text.h"
#include "pmu/role.h"

#define for_each_entry(record, i, entry)                                                           \
	json_array_foreach (json_object_get(record, "experiments"), i, entry)                      \
		if (field_number(entry, "accesses") > 0 && !field_is(entry, "status", "skipped"))

static const json_t *total_of(const json_t *entry, const char *role)
{
	return json_object_get(json_object_get(entry, "totals"), role);
}

static const json_t *ledger_part(const json_t *entry, const char *key)
{
	return json_object_get(json_object_get(entry, "ledger"), key);
}

/* How much the ledger gives up to fit a terminal. Each step includes those before it. */
enum brevity {
	BREVITY_NONE,
	BREVITY_NO_LATENCY,
	BREVITY_ONE_CACHE, /* all other caches share a column */
	BREVITY_NO_TRUTH,
	BREVITY_NO_SOURCES,
};

#define TERMINAL_COLUMNS 80
#define COLUMN_GAP	 2
#define PREFETCH_COLUMN	 "pref"

static const char *short_name(const char *sources, enum brevity brevity)
{
	static const char *const names[][2] = {
		{ "local_dram", "local" },   { "local_dram+remote_fwd", "local+fwd" },
		{ "remote_dram", "remote" }, { "remote_fwd", "fwd" },
		{ "remote_hitm", "hitm" },   { "remote_fwd+remote_hitm", "fwd+hitm" },
		{ "snc_dram", "snc" },	     { "near_cache", "near" },
	};
	const uint32_t caches = SOURCE_REMOTE_FWD | SOURCE_REMOTE_HITM | SOURCE_NEAR_CACHE;

	if (brevity >= BREVITY_ONE_CACHE && !(sources_parse(sources) & ~caches))
		return "cache";
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcmp(sources, names[i][0]) == 0)
			return names[i][1];
	return sources;
}

/* The headings of the sources, as keys. Beyond the usual four, only those that counted something.
 */
static json_t *source_columns(const json_t *record, enum brevity brevity)
{
	json_t *columns = json_object();
	const json_t *entry, *term;
	bool prefetches = false;
	const char *name;
	size_t i;

	for_each_entry (record, i, entry) {
		prefetches |= ledger_part(entry, "prefetches") != NULL;
		json_object_foreach ((json_t *)ledger_part(entry, "by_source"), name, term)
			if (sources_parse(name) && brevity < BREVITY_NO_SOURCES &&
			    (strstr(name, "local") || strstr(name, "remote") ||
			     json_number_value(term) >= field_number(entry, "accesses") / 200))
				json_object_set_new(columns, short_name(name, brevity),
						    json_true());
	}
	if (prefetches)
		json_object_set_new(columns, PREFETCH_COLUMN, json_true());
	return columns;
}

static void cell_sources(struct page *page, const json_t *entry, const char *heading,
			 enum brevity brevity)
{
	json_t *sum = NULL;
	const json_t *term;
	const char *name;

	json_object_foreach ((json_t *)ledger_part(entry, "by_source"), name, term) {
		if (!sources_parse(name) || strcmp(short_name(name, brevity), heading) != 0)
			continue;
		sum = sum ? sum : json_real(0);
		json_real_set(sum, json_real_value(sum) + json_number_value(term));
	}
	cell_percent(page, entry, sum);
	json_decref(sum);
}

static void cell_prefetches(struct page *page, const json_t *entry)
{
	const json_t *within = json_object_get(ledger_part(entry, "by_source"), "prefetch");
	double all = json_number_value(ledger_part(entry, "prefetches"));

	if (!within && all > 0)
		page_cell(page, "(%.0f)", 100 * all / field_number(entry, "accesses"));
	else
		cell_percent(page, entry, within ? within : ledger_part(entry, "prefetches"));
}

static void cell_count(struct page *page, const json_t *count)
{
	if (json_is_number(count))
		page_cell(page, "%.0f", json_number_value(count));
	else
		page_cell(page, "-");
}

static void add_ledger_table(struct page *page, const json_t *record, enum brevity brevity)
{
	json_t *columns = source_columns(record, brevity), *results = report_results(record);
	const json_t *entry, *unused;
	const char *name;
	size_t i;

	page_text(page, "True and counted LLC misses; their sources, as %% of the lines touched%s:",
		  json_object_get(columns, PREFETCH_COLUMN)
			  ? ". Prefetches in brackets are no part of the count"
			  : "");
	page_table(page);
	page_column(page, ALIGN_LEFT, "experiment");
	if (brevity < BREVITY_NO_TRUTH)
		page_column(page, ALIGN_RIGHT, "true");
	page_column(page, ALIGN_RIGHT, "count");
	json_object_foreach (columns, name, unused)
		page_column(page, ALIGN_RIGHT, "%s", name);
	page_column(page, ALIGN_RIGHT, "rest");
	if (brevity < BREVITY_NO_LATENCY)
		page_column(page, ALIGN_RIGHT, "ns");
	page_column(page, ALIGN_LEFT, "%s", "");
	for_each_entry (record, i, entry) {
		page_row(page);
		page_cell(page, "%s", field_text(entry, "name"));
		if (brevity < BREVITY_NO_TRUTH)
			cell_count(page, json_object_get(entry, "expected_misses"));
		cell_count(page, total_of(entry, "llc_misses"));
		json_object_foreach (columns, name, unused)
			if (strcmp(name, PREFETCH_COLUMN) == 0)
				cell_prefetches(page, entry);
			else
				cell_sources(page, entry, name, brevity);
		cell_percent(page, entry, ledger_part(entry, "source_remainder"));
		if (brevity < BREVITY_NO_LATENCY)
			cell_latency(page, entry);
		page_cell(page, "%s", field_text(results, field_text(entry, "name")));
	}
	json_decref(columns);
	json_decref(results);
}

static bool ledger_fits(const json_t *record, enum brevity brevity)
{
	struct page *draft = page_new();
	size_t width = 0;

	add_ledger_table(draft, record, brevity);

	const struct page_table *table = &draft->blocks[draft->count - 1].table;

	for (size_t column = 0; column < table->header.count; column++) {
		size_t widest = strlen(table->header.cells[column]);

		for (size_t row = 0; row < table->row_count; row++)
			widest = MAX(widest, strlen(table->rows[row].cells[column]));
		width += widest + (column ? COLUMN_GAP : 0);
	}
	page_free(draft);
	return width <= TERMINAL_COLUMNS;
}

static void add_ledger(struct page *page, const json_t *record)
{
	enum brevity brevity = BREVITY_NONE;

	while (brevity < BREVITY_NO_SOURCES && !ledger_fits(record, brevity))
		brevity++;
	add_ledger_table(page, record, brevity);
}

static void add_requests(struct page *page, const json_t *record)
{
	static const char *const columns[][2] = {
		{ "misses", "llc_misses" },  { "read", "read.any_miss" },
		{ "rfo", "rfo.any_miss" },   { "pref", "prefetch.any_miss" },
		{ "code", "code.any_miss" }, { "rest", NULL },
		{ "load", "load.any_miss" }, { "imc.r", "imc.reads" },
		{ "imc.w", "imc.writes" },
	};
	const json_t *entry;
	size_t i;

	page_text(page, "LLC misses by request, with retired loads that missed and the memory "
			"controllers' reads and writes beside them, as %% of the lines touched:");
	page_table(page);
	page_column(page, ALIGN_LEFT, "experiment");
	for (size_t j = 0; j < ARRAY_SIZE(columns); j++)
		page_column(page, ALIGN_RIGHT, "%s", columns[j][0]);
	for_each_entry (record, i, entry) {
		page_row(page);
		page_cell(page, "%s", field_text(entry, "name"));
		for (size_t j = 0; j < ARRAY_SIZE(columns); j++)
			cell_percent(page, entry,
				     columns[j][1] ? total_of(entry, columns[j][1])
						   : ledger_part(entry, "request_remainder"));
	}
}

static void add_user_event(struct page *page, const json_t *record, const char *event)
{
	const json_t *entry, *count;
	size_t i, j;

	page_table(page);
	page_column(page, ALIGN_LEFT, "experiment");
	page_column(page, ALIGN_RIGHT, "%% of lines");
	page_column(page, ALIGN_RIGHT, "%s", event);
	for_each_entry (record, i, entry) {
		json_array_foreach (json_object_get(entry, "counts"), j, count) {
			if (!field_is(count, "event", event) || !field_is(count, "role", ""))
				continue;
			page_row(page);
			page_cell(page, "%s", field_text(entry, "name"));
			cell_percent(page, entry, json_object_get(count, "value"));
			cell_count(page, json_object_get(count, "value"));
			break;
		}
	}
}

static void add_ratios(struct page *page, const json_t *entry)
{
	const json_t *metric;
	const char *name;

	json_object_foreach (json_object_get(entry, "metrics"), name, metric)
		if (json_object_get(metric, "expected"))
			page_item(page, name, "%.3f, true %.0f: %s", field_number(metric, "value"),
				  field_number(metric, "expected"), field_text(metric, "formula"));
}

static void add_roles(struct page *page, const json_t *record, bool verbose)
{
	const json_t *roles = json_object_get(record, "roles"), *role;
	size_t i, passed = 0, idle = 0;
	char names[2048] = "";

	json_array_foreach (roles, i, role) {
		passed += field_is(role, "status", "pass");
		if (!field_is(role, "status", "not-exercised"))
			continue;
		idle++;
		text_join(names, sizeof(names), ", ", field_text(role, "role"));
	}
	if (roles && idle && verbose)
		page_text(page, "%zu of %zu roles held both ways. Not exercised: %s.", passed,
			  json_array_size(roles), names);
	else if (roles)
		page_text(page, "%zu of %zu roles held both ways, %zu were not exercised%s.",
			  passed, json_array_size(roles), idle, verbose ? "" : "; -v shows all");
}

static void fill(struct page *page, const json_t *record, bool verbose)
{
	bool counted = false;
	const json_t *entry, *event;
	size_t i;

	for_each_entry (record, i, entry)
		counted |= json_object_size(json_object_get(entry, "totals")) > 0;
	if (!counted) {
		add_timings(page, record);
		return;
	}
	add_ledger(page, record);
	if (verbose || field_is(json_object_get(record, "machine"), "prefetch", "on"))
		add_requests(page, record);
	json_array_foreach (json_object_get(json_object_get(record, "settings"), "events"), i,
			    event)
		if (json_is_string(event))
			add_user_event(page, record, json_string_value(event));
	add_roles(page, record, verbose);
	for_each_entry (record, i, entry) {
		if (!verbose)
			break;
		add_experiment_details(page, entry);
		add_ratios(page, entry);
	}
	if (verbose)
		page_heading(page, "Findings");
}

const struct view view_run = { "run", fill, false };
