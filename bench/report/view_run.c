/* The audit on a page: one row an experiment, and with -v everything behind it. */
#include <string.h>

#include "bench/report/experiments.h"
#include "msr/base/text.h"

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

static const char *short_name(const char *sources)
{
	static const char *const names[][2] = {
		{ "local_dram", "local" },   { "local_dram+remote_fwd", "local+fwd" },
		{ "remote_dram", "remote" }, { "remote_fwd", "fwd" },
		{ "remote_hitm", "hitm" },   { "remote_fwd+remote_hitm", "fwd+hitm" },
		{ "snc_dram", "snc" },	     { "near_cache", "near" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcmp(sources, names[i][0]) == 0)
			return names[i][1];
	return sources;
}

/*
 * The sources that get a column, as keys. Beyond the usual four, only those that counted
 * something.
 */
static json_t *source_columns(const json_t *record)
{
	json_t *columns = json_object();
	const json_t *entry, *term;
	const char *name;
	size_t i;

	for_each_entry (record, i, entry) {
		json_object_foreach ((json_t *)ledger_part(entry, "by_source"), name, term)
			if (strstr(name, "local") || strstr(name, "remote") ||
			    json_number_value(term) >= field_number(entry, "accesses") / 200)
				json_object_set_new(columns, name, json_true());
	}
	return columns;
}

static void cell_count(struct page *page, const json_t *count)
{
	if (json_is_number(count))
		page_cell(page, "%.0f", json_number_value(count));
	else
		page_cell(page, "-");
}

static void add_ledger(struct page *page, const json_t *record)
{
	json_t *columns = source_columns(record), *results = report_results(record);
	/* A fifth source takes the room of the result, which the findings give too. */
	bool with_result = json_object_size(columns) <= 4;
	const json_t *entry, *unused;
	const char *name;
	size_t i;

	page_text(page, "True and counted LLC misses; their sources, as %% of the lines touched:");
	page_table(page);
	page_column(page, ALIGN_LEFT, "experiment");
	page_column(page, ALIGN_RIGHT, "true");
	page_column(page, ALIGN_RIGHT, "count");
	json_object_foreach (columns, name, unused)
		page_column(page, ALIGN_RIGHT, "%s", short_name(name));
	page_column(page, ALIGN_RIGHT, "rest");
	page_column(page, ALIGN_RIGHT, "ns");
	if (with_result)
		page_column(page, ALIGN_LEFT, "%s", "");
	for_each_entry (record, i, entry) {
		page_row(page);
		page_cell(page, "%s", field_text(entry, "name"));
		cell_count(page, json_object_get(entry, "expected_misses"));
		cell_count(page, total_of(entry, "llc_misses"));
		json_object_foreach (columns, name, unused)
			cell_percent(page, entry,
				     json_object_get(ledger_part(entry, "by_source"), name));
		cell_percent(page, entry, ledger_part(entry, "source_remainder"));
		cell_latency(page, entry);
		if (with_result)
			page_cell(page, "%s", field_text(results, field_text(entry, "name")));
	}
	json_decref(columns);
	json_decref(results);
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
