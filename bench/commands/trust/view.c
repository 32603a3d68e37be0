/* The ratings on a page: how many of each, then every tool's names with their evidence. */
#include "bench/commands/trust/view.h"

#include <stdlib.h>

#include "bench/model/trust.h"
#include "bench/report/experiments.h"

static const char *const tool_titles[] = {
	[TOOL_PERF] = "perf's generic events",
	[TOOL_LIKWID] = "LIKWID's groups",
	[TOOL_PAPI] = "PAPI's presets",
	[TOOL_METRIC] = "Metrics and formulas",
	[TOOL_EVENT] = "Events",
};

static const enum trust_status order[] = { TRUST_GOOD, TRUST_CAVEAT, TRUST_WRONG, TRUST_UNTESTED };

/* The last tool stands for all. */
static size_t count_rated(const struct record *record, size_t tool, enum trust_status status)
{
	size_t count = 0;

	for_each (rating, record->findings.ratings)
		count += rating->status == status &&
			 (rating->candidate->tool == tool || tool == ARRAY_SIZE(tool_titles));
	return count;
}

static void add_summary(struct page *page, const struct record *record)
{
	page_heading(page, "Summary");
	page_table(page);
	page_column(page, ALIGN_LEFT, "names of");
	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		page_column(page, ALIGN_RIGHT, "%s", trust_status_names[order[i]]);
	for (size_t tool = 0; tool < ARRAY_SIZE(tool_titles); tool++) {
		size_t all = 0;

		for (size_t i = 0; i < ARRAY_SIZE(order); i++)
			all += count_rated(record, tool, order[i]);
		if (!all)
			continue;
		page_row(page);
		page_cell(page, "%s", tool_titles[tool]);
		for (size_t i = 0; i < ARRAY_SIZE(order); i++)
			page_cell(page, "%zu", count_rated(record, tool, order[i]));
	}
	page_text(
		page,
		"Each name was counted in kernels whose true numbers are known, to within %.3g%%. "
		"Good: it counts what it says. Caveat: it is right on its own workload, but counts "
		"more or less elsewhere. Wrong: do not use it on this machine.",
		100 * run_tolerance(&record->run));
}

/* Names that are untested for one reason share an item. */
static void add_untested(struct page *page, const struct group *alike)
{
	char *names = NULL;
	size_t size = 0;
	FILE *list = must_have(open_memstream(&names, &size));

	for_each (member, alike->members)
		fprintf(list, "%s%s", member_index ? ", " : "",
			or_empty(((const struct rating *)member)->candidate->name));
	fclose(list);
	page_item(page, trust_status_names[TRUST_UNTESTED], "%s: %s", (char *)must_have(names),
		  alike->key);
	free(names);
}

static void add_section(struct page *page, const struct group *section)
{
	struct groups *untested = groups_new(page->pool);

	page_heading(page, "%s", section->key);
	for_each (member, section->members) {
		const struct rating *rating = member;

		if (rating->status == TRUST_UNTESTED)
			groups_add(untested, rating->text, rating);
		else
			page_item(page, trust_status_names[rating->status], "%s: %s",
				  or_empty(rating->candidate->name), or_empty(rating->text));
	}
	for_each (alike, untested->all)
		add_untested(page, alike);
}

static void add_formulas(struct page *page, const struct record *record)
{
	page_heading(page, "Formulas and claims");
	for_each (rating, record->findings.ratings) {
		const struct candidate *candidate = rating->candidate;
		char terms[1024] = "";

		if (candidate->obstacle || !candidate->claims)
			continue;
		for_each (term, candidate->terms)
			if (term->event && !text_is(term->event, term->name))
				text_append(terms, sizeof(terms), ", %s is %s",
					    or_empty(term->name), term->event);
		page_text(page, "%s%s%s%s. It claims %s%s%s.",
			  candidate_label(page->pool, candidate), candidate->formula ? " = " : "",
			  or_empty(candidate->formula), terms, candidate->claims,
			  candidate->may_add ? ", and may add " : "", or_empty(candidate->may_add));
	}
}

static void fill(struct page *page, const struct record *record, bool verbose)
{
	struct groups *sections = groups_new(page->pool);

	for_each (rating, record->findings.ratings) {
		const struct candidate *candidate = rating->candidate;

		groups_add(sections,
			   candidate->group
				   ? pool_format(page->pool, "LIKWID's group %s", candidate->group)
				   : tool_titles[candidate->tool],
			   rating);
	}
	if (sections->all.count > 1 || record->findings.ratings.count > ARRAY_SIZE(order))
		add_summary(page, record);
	for_each (section, sections->all)
		add_section(page, section);
	if (text_is(record->run.machine.backend, "none"))
		add_timings(page, record);
	if (verbose && sections->all.count)
		add_formulas(page, record);
}

static void write_csv(const struct record *record, const struct csv *csv)
{
	for_each (rating, record->findings.ratings) {
		const struct candidate *candidate = rating->candidate;

		csv_write(csv, &(struct csv_row){ "trust", rating->experiment, candidate->name,
						  candidate->claims, tool_names[candidate->tool],
						  candidate->group,
						  .status = trust_status_names[rating->status],
						  .text = rating->text,
						  .value = CSV_NUMBER(rating->value) });
	}
}

static const char *verdict(const struct record *record)
{
	size_t all = ARRAY_SIZE(tool_titles), wrong = count_rated(record, all, TRUST_WRONG);
	size_t good = count_rated(record, all, TRUST_GOOD),
	       caveats = count_rated(record, all, TRUST_CAVEAT);

	if (record->findings.verdict != (wrong ? VERDICT_FAIL : VERDICT_PASS))
		return NULL;
	return pool_format(record->run.pool, "%s, %zu good, %zu with a caveat, %zu wrong",
			   wrong ? "FAIL" : "PASS", good, caveats, wrong);
}

const struct view view_trust = {
	.fill = fill, .csv = write_csv, .body_leads = true, .verdict = verdict
};
