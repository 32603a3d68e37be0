#include <math.h>
#include <string.h>

#include "bench/report/intervals.h"
#include "bench/report/sums.h"
#include "bench/report/units.h"
#include "msr/base/text.h"

static void add_summary(struct page *page, const json_t *experiment)
{
	const json_t *runs = json_object_get(experiment, "runs"), *first = json_array_get(runs, 0);
	char command[256] = "", facts[256] = "";
	const json_t *word;
	size_t i;

	json_array_foreach (json_object_get(experiment, "command"), i, word)
		if (json_is_string(word))
			text_join(command, sizeof(command), " ", json_string_value(word));
	if (json_object_get(first, "user_seconds"))
		text_append(facts, sizeof(facts), " (%.3f user, %.3f system)",
			    field_number(first, "user_seconds"),
			    field_number(first, "system_seconds"));
	if (json_array_size(runs) > 1)
		text_append(facts, sizeof(facts), " in the first of %zu runs",
			    json_array_size(runs));
	if (json_is_integer(json_object_get(experiment, "cpu")))
		text_append(facts, sizeof(facts), ", on CPU %.0f", field_number(experiment, "cpu"));
	if (json_is_integer(json_object_get(experiment, "node")))
		text_append(facts, sizeof(facts), ", memory on node %.0f",
			    field_number(experiment, "node"));
	if (field_number(experiment, "signal") != 0)
		text_append(facts, sizeof(facts), ", ended by signal %.0f",
			    field_number(experiment, "signal"));
	else if (json_is_integer(json_object_get(experiment, "exit_status")))
		text_append(facts, sizeof(facts), ", exit status %.0f",
			    field_number(experiment, "exit_status"));
	else if (*command)
		text_append(facts, sizeof(facts), ", still running");
	page_text(page, "%s: %.6f s%s", *command ? command : "The whole system",
		  field_number(experiment, "seconds"), facts);
}

static void add_count_row(struct page *page, const json_t *count, bool show_run)
{
	const char *event = field_text(count, "event"), *role = field_text(count, "role");
	const char *rings = field_text(count, "rings");
	char scope[SCOPE_SIZE];

	page_row(page);
	cell_count(page, count,
		   field_is(count, "status", STATUS_COUNTED) ? field_number(count, "value") : NAN);
	page_cell(page, "%s", count_scope_words(count, scope));
	page_cell(page, "%s", *rings ? rings : "all");
	if (show_run)
		page_cell(page, "%.0f", field_number(count, "run"));
	if (*role && strcasecmp(role, event) != 0)
		page_cell(page, "%s (%s)", event, role);
	else
		page_cell(page, "%s", event);
}

/* Returns whether any count is of whole CPUs. */
static bool add_counts(struct page *page, const json_t *experiment)
{
	bool show_run = json_array_size(json_object_get(experiment, "runs")) > 1;
	bool started = false, of_cpus = false;
	const json_t *count;
	size_t i;

	json_array_foreach (json_object_get(experiment, "counts"), i, count) {
		if (count_is_shared(count))
			continue;
		if (!started) {
			page_table(page);
			page_column(page, ALIGN_RIGHT, "count");
			page_column(page, ALIGN_LEFT, "scope");
			page_column(page, ALIGN_LEFT, "mode");
			if (show_run)
				page_column(page, ALIGN_RIGHT, "run");
			page_column(page, ALIGN_LEFT, "event");
		}
		started = true;
		of_cpus |= field_is(count, "scope", "cpu");
		add_count_row(page, count, show_run);
	}
	return of_cpus;
}

/* Unless `verbose`, only the ratios that could be computed. */
static void add_ratios(struct page *page, const json_t *experiment, bool verbose)
{
	const json_t *metric;
	const char *name;

	json_object_foreach (json_object_get(experiment, "metrics"), name, metric) {
		if (json_is_number(json_object_get(metric, "value")))
			page_item(page, name, "%.4f = %s%s%s", field_number(metric, "value"),
				  field_text(metric, "formula"),
				  verbose && *field_text(metric, "note") ? "; " : "",
				  verbose ? field_text(metric, "note") : "");
		else if (verbose || json_array_size(json_object_get(experiment, "sums")))
			page_item(page, name, "%s%s",
				  *field_text(metric, "formula") ? "" : "no formula: ",
				  field_text(metric, "reason"));
	}
}

static bool has_scope(const json_t *experiment, const char *scope)
{
	const json_t *count;
	size_t i;

	json_array_foreach (json_object_get(experiment, "counts"), i, count)
		if (field_is(count, "scope", scope))
			return true;
	return false;
}

static void add_uncore(struct page *page, const json_t *experiment, bool verbose)
{
	bool socket = has_scope(experiment, "socket"),
	     cache = has_scope(experiment, "shared-cache");

	if (!socket && !cache)
		return;
	page_text(page, "Scope %s%s%s: every core, the kernel and I/O, not one program alone.",
		  socket ? "socket" : "", socket && cache ? " or " : "",
		  cache ? "shared cache" : "");
	units_add_tables(page, experiment, verbose);
}

static void fill(struct page *page, const json_t *record, bool verbose)
{
	const json_t *experiment = json_array_get(json_object_get(record, "experiments"), 0);

	intervals_add_table(page, experiment, 0, verbose);
	add_summary(page, experiment);
	if (add_counts(page, experiment) && !field_is(experiment, "reach", "program") &&
	    json_array_size(json_object_get(experiment, "command")))
		page_text(page, "These take in all that ran on those CPUs, not one program alone.");
	sums_add_table(page, experiment);
	add_ratios(page, experiment, verbose);
	add_uncore(page, experiment, verbose);
	if (verbose || record_verdict(record) == VERDICT_FAIL)
		sums_add_advice(page, experiment);
}

const struct view view_stat = { .command = "stat", .fill = fill, .checks_nothing = true };
