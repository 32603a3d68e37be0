/* A counted program on a page. */
#include <math.h>
#include <strings.h>

#include "bench/commands/stat/job.h"
#include "bench/report/intervals.h"
#include "bench/report/report.h"
#include "bench/report/sums.h"
#include "bench/report/units.h"

static void add_summary(struct page *page, const struct measurement *measurement)
{
	const struct counted_program *program = measurement->program;
	const struct program_run *first = program->runs.at;
	char command[256] = "", facts[256] = "";

	for_each (word, program->command)
		text_join(command, sizeof(command), " ", word);
	if (first && !isnan(first->user_seconds))
		text_append(facts, sizeof(facts), " (%.3f user, %.3f system)", first->user_seconds,
			    first->system_seconds);
	if (program->runs.count > 1)
		text_append(facts, sizeof(facts), " in the first of %zu runs", program->runs.count);
	if (program->cpu >= 0)
		text_append(facts, sizeof(facts), ", on CPU %d", program->cpu);
	if (program->node >= 0)
		text_append(facts, sizeof(facts), ", memory on node %d", program->node);
	if (program->signal > 0)
		text_append(facts, sizeof(facts), ", ended by signal %d", program->signal);
	else if (program->exit_status >= 0)
		text_append(facts, sizeof(facts), ", exit status %d", program->exit_status);
	else if (*command)
		text_append(facts, sizeof(facts), ", still running");
	page_text(page, "%s: %.6f s%s", *command ? command : "The whole system",
		  measurement->seconds, facts);
}

static void add_counts(struct page *page, const struct measurement *measurement)
{
	bool show_run = measurement->program->runs.count > 1;
	char scope[SCOPE_SIZE];

	PAGE_TABLE(page, ">count", "scope", "mode");
	if (show_run)
		page_column(page, ALIGN_RIGHT, "run");
	page_column(page, ALIGN_LEFT, "event");
	for_each (count, measurement->counts) {
		if (count_is_shared(count))
			continue;
		page_row(page);
		cell_count(page, count, count->status == COUNTED ? count->value : NAN);
		page_cell(page, "%s", count_scope_words(count, scope));
		page_cell(page, "%s", count->rings ? count->rings : "all");
		if (show_run)
			page_cell(page, "%u", count->run);
		if (count->role && strcasecmp(count->role->name, count->event) != 0)
			page_cell(page, "%s (%s)", count->event, count->role->name);
		else
			page_cell(page, "%s", count->event);
	}
}

/* Unless `verbose` or there are sums, only the ratios that could be computed. */
static void add_ratios(struct page *page, const struct analysis *analysis, bool verbose)
{
	for_each (ratio, analysis->ratios) {
		const char *note = verbose ? or_empty(ratio->note) : "";

		if (!isnan(ratio->value))
			page_item(page, ratio->name, "%.4f = %s%s%s", ratio->value,
				  or_empty(ratio->formula), *note ? "; " : "", note);
		else if (verbose || analysis->sums.count)
			page_item(page, ratio->name, "%s%s",
				  ratio->formula ? "" : "no formula: ", or_empty(ratio->reason));
	}
}

static void fill(struct page *page, const struct record *record, bool verbose)
{
	const struct analysis *analysis =
		record->findings.analyses.count ? *record->findings.analyses.at : NULL;
	bool has[SCOPE_SOCKET + 1] = { false };

	if (!analysis || !analysis->measurement->program)
		return;

	const struct measurement *measurement = analysis->measurement;
	const struct counted_program *program = measurement->program;

	for_each (count, measurement->counts)
		has[count->scope] = true;
	intervals_add_table(page, measurement, 0, verbose);
	add_summary(page, measurement);
	if (has[SCOPE_UNKNOWN] || has[SCOPE_TASK] || has[SCOPE_CPU])
		add_counts(page, measurement);
	if (has[SCOPE_CPU] && program->reach != REACH_PROGRAM && program->command.count)
		page_text(page, "These take in all that ran on those CPUs, not one program alone.");
	sums_add_table(page, analysis);
	add_ratios(page, analysis, verbose);
	if (has[SCOPE_SOCKET] || has[SCOPE_SHARED_CACHE]) {
		page_text(page, "Scope %s: every core, the kernel and I/O, not one program alone.",
			  !has[SCOPE_SOCKET]	    ? "shared cache"
			  : has[SCOPE_SHARED_CACHE] ? "socket or shared cache"
						    : "socket");
		units_add_tables(page, measurement, verbose);
	}
	if (verbose || record->findings.verdict == VERDICT_FAIL)
		sums_add_advice(page, analysis);
}

const struct view view_stat = { .fill = fill, .checks_nothing = true };
