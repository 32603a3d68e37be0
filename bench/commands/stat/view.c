/* A counted program on a page. */
#include <math.h>
#include <stdio.h>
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
	if (program->pid)
		snprintf(command, sizeof(command), "Process %u", program->pid);
	if (first && program->gated)
		text_append(facts, sizeof(facts), " counted, of %.6f s", first->seconds);
	if (first && !program->pid && !isnan(first->user_seconds))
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
	else if (program->exit_status >= 0 && !program->pid)
		text_append(facts, sizeof(facts), ", exit status %d", program->exit_status);
	else if (*command && !program->pid)
		text_append(facts, sizeof(facts), ", still running");
	page_text(page, "%s: %.6f s%s", *command ? command : "The whole system",
		  measurement->seconds, facts);
}

static void add_region(struct page *page, const struct measurement *measurement)
{
	const struct region *region = measurement->region;

	page_heading(page, "Region %s", region->name);
	page_text(page, "%.6f s in %s call%s%s%s", measurement->seconds,
		  GROUPED((double)region->calls), region->calls == 1 ? "" : "s",
		  measurement->accesses > 0
			  ? pool_format(page->pool, ", %s lines", GROUPED(measurement->accesses))
			  : "",
		  region->overlapped ? "; it takes in other threads' regions" : "");
}

static void add_counts(struct page *page, const struct measurement *measurement)
{
	bool show_run = measurement->program->runs.count > 1;
	char scope[SCOPE_SIZE];

	PAGE_TABLE(page, ">count");
	if (measurement->accesses > 0)
		page_column(page, ALIGN_RIGHT, "a line");
	page_column(page, ALIGN_LEFT, "scope");
	page_column(page, ALIGN_LEFT, "mode");
	if (show_run)
		page_column(page, ALIGN_RIGHT, "run");
	page_column(page, ALIGN_LEFT, "event");
	for_each (count, measurement->counts) {
		if (count_is_shared(count))
			continue;
		page_row(page);
		cell_count(page, count, count->status == COUNTED ? count->value : NAN);
		if (measurement->accesses > 0)
			page_number(page, 4,
				    count->quantity ? NAN : count->value / measurement->accesses);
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

/* Unless `verbose`, or under the program's own sums, only the ratios that could be computed. */
static void add_ratios(struct page *page, const struct analysis *analysis, bool verbose)
{
	for_each (ratio, analysis->ratios) {
		const char *note = verbose ? or_empty(ratio->note) : "";

		if (!isnan(ratio->value))
			page_item(page, ratio->name, "%.4f = %s%s%s", ratio->value,
				  or_empty(ratio->formula), *note ? "; " : "", note);
		else if (verbose || (analysis->sums.count && !analysis->measurement->region))
			page_item(page, ratio->name, "%s%s",
				  ratio->formula ? "" : "no formula: ", or_empty(ratio->reason));
	}
}

static void add_entry(struct page *page, const struct analysis *analysis, bool verbose, bool failed)
{
	bool has[SCOPE_SOCKET + 1] = { false };
	const struct measurement *measurement = analysis->measurement;
	const struct counted_program *program = measurement->program;

	for_each (count, measurement->counts)
		has[count->scope] = true;
	intervals_add_table(page, measurement, 0, verbose);
	(measurement->region ? add_region : add_summary)(page, measurement);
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
	if (verbose || failed)
		sums_add_advice(page, analysis);
}

static void fill(struct page *page, const struct record *record, bool verbose)
{
	for_each (analysis, record->findings.analyses)
		if (analysis->measurement->program)
			add_entry(page, analysis, verbose,
				  record->findings.verdict == VERDICT_FAIL);
}

const struct view view_stat = { .fill = fill, .checks_nothing = true };
