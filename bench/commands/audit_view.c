/* The audit on a page: one row an experiment, and with -v everything behind it. */
#include "bench/commands/audit_view.h"

#include <math.h>

#include "bench/commands/machine_view.h"
#include "bench/model/readers.h"
#include "bench/report/basics.h"
#include "bench/report/experiments.h"

/* A rare source gets a column once it has served this share of some experiment's lines. */
#define NOTABLE_SHARE 0.005
/* Of many CPUs, -v shows the counts of so many that failed. */
#define MOST_FAULTY 8

/* How much the ledger gives up to fit a terminal. Each step includes those before it. */
enum brevity {
	BREVITY_NONE,
	BREVITY_NO_LATENCY,
	BREVITY_ONE_CACHE, /* all other caches share a column */
	BREVITY_NO_TRUTH,
	BREVITY_NO_SOURCES,
};

/* The experiments that ran. */
struct analyses {
	const struct analysis **at;
	size_t count;
};

/* The last also heads every set of other caches, from BREVITY_ONE_CACHE on. */
static const struct heading {
	uint32_t sources;
	const char *name, *meaning;
} headings[] = {
	{ SOURCE_LOCAL_DRAM, "local", "local DRAM" },
	{ SOURCE_LOCAL_DRAM | SOURCE_REMOTE_FWD, "local+fwd", "local DRAM or a remote cache" },
	{ SOURCE_REMOTE_DRAM, "remote", "remote DRAM" },
	{ SOURCE_REMOTE_FWD, "fwd", "a remote cache (clean)" },
	{ SOURCE_REMOTE_HITM, "hitm", "a remote cache (dirty)" },
	{ SOURCE_REMOTE_CACHE, "fwd+hitm", "a remote cache" },
	{ SOURCE_SNC_DRAM, "snc", "another cluster's DRAM" },
	{ SOURCE_NEAR_CACHE, "near", "another cache of this package" },
	{ SOURCE_REMOTE_CACHE | SOURCE_NEAR_CACHE, "cache", "another cache" },
};

/* A name of NULL if the ledger's term is no source, as prefetches are not. */
static struct heading heading_of(const char *term, enum brevity brevity)
{
	const struct heading *caches = &headings[ARRAY_SIZE(headings) - 1];
	uint32_t sources = sources_parse(term);

	if (sources && brevity >= BREVITY_ONE_CACHE && !(sources & ~caches->sources))
		return *caches;
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		if (sources == headings[i].sources)
			return headings[i];
	return (struct heading){ sources, sources ? term : NULL, NULL };
}

static struct ledger ledger_in(const struct analysis *analysis)
{
	const struct ledger none = { .request_remainder = NAN,
				     .source_remainder = NAN,
				     .prefetches = NAN };

	return analysis->ledger ? *analysis->ledger : none;
}

/* By heading, with its meaning as the member. */
static struct groups *source_columns(struct pool *pool, const struct analyses *ran,
				     enum brevity brevity)
{
	const uint32_t usual = SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM | SOURCE_REMOTE_CACHE;
	struct groups *columns = groups_new(pool);

	for_each (analysis, *ran) {
		for_each (term, ledger_in(analysis).by_source) {
			struct heading heading = heading_of(term.name, brevity);

			if (heading.name && brevity < BREVITY_NO_SOURCES &&
			    (sources_parse(term.name) & usual ||
			     term.value >= NOTABLE_SHARE * analysis->measurement->accesses))
				groups_add(columns, heading.name, heading.meaning);
		}
	}
	return columns;
}

static bool counted_prefetches(const struct analyses *ran)
{
	for_each (analysis, *ran)
		if (!isnan(ledger_in(analysis).prefetches))
			return true;
	return false;
}

static void cell_sources(struct page *page, const struct analysis *analysis, const char *heading,
			 enum brevity brevity)
{
	double sum = NAN;

	for_each (term, ledger_in(analysis).by_source)
		if (text_is(heading_of(term.name, brevity).name, heading))
			sum = isnan(sum) ? term.value : sum + term.value;
	cell_percent(page, analysis->measurement, sum);
}

static void cell_prefetches(struct page *page, const struct analysis *analysis)
{
	const struct ledger ledger = ledger_in(analysis);
	double within = number_named(&ledger.by_source, ROLE(PREFETCH)->name);

	if (isnan(within) && ledger.prefetches > 0)
		page_cell(page, "(%.0f)",
			  100 * ledger.prefetches / analysis->measurement->accesses);
	else
		cell_percent(page, analysis->measurement,
			     isnan(within) ? ledger.prefetches : within);
}

static void add_ledger_table(struct page *page, const struct analyses *ran,
			     const struct groups *results, enum brevity brevity)
{
	const struct groups *sources = source_columns(page->pool, ran, brevity);
	bool prefetches = counted_prefetches(ran);

	PAGE_TABLE(page, "experiment");
	if (brevity < BREVITY_NO_TRUTH)
		page_column(page, ALIGN_RIGHT, "true");
	page_column(page, ALIGN_RIGHT, "count");
	for_each (source, sources->all)
		page_column(page, ALIGN_RIGHT, "%s", source->key);
	if (prefetches)
		page_column(page, ALIGN_RIGHT, "pref");
	page_column(page, ALIGN_RIGHT, "rest");
	if (brevity < BREVITY_NO_LATENCY)
		page_column(page, ALIGN_RIGHT, "ns");
	page_column(page, ALIGN_LEFT, "%s", "");
	for_each (analysis, *ran) {
		const struct measurement *measurement = analysis->measurement;

		PAGE_ROW(page, measurement->name);
		if (brevity < BREVITY_NO_TRUTH)
			page_number(page, 0, analysis->expected_misses);
		page_number(page, 0, total_of(&measurement->totals, ROLE(LLC_MISSES)));
		for_each (source, sources->all)
			cell_sources(page, analysis, source->key, brevity);
		if (prefetches)
			cell_prefetches(page, analysis);
		cell_percent(page, measurement, ledger_in(analysis).source_remainder);
		if (brevity < BREVITY_NO_LATENCY)
			cell_latency(page, measurement);
		page_cell(page, "%s", result_of_experiment(results, measurement->name));
	}
}

static void add_ledger_key(struct page *page, const struct analyses *ran, enum brevity brevity)
{
	const struct groups *sources = source_columns(page->pool, ran, brevity);
	char key[512] = "";

	for_each (source, sources->all)
		if (source->members.at[0])
			text_append(key, sizeof(key), "%s = %s; ", source->key,
				    (const char *)source->members.at[0]);
	if (counted_prefetches(ran))
		text_append(key, sizeof(key),
			    "pref = prefetches, in brackets if they are no part of the count; ");
	page_text(page, "%srest = misses that no source's event counted%s.", key,
		  brevity < BREVITY_NO_LATENCY ? "; ns = time a line" : "");
}

static void add_ledger(struct page *page, const struct analyses *ran,
		       const struct findings *findings)
{
	const struct groups *results = results_by_experiment(page->pool, findings);
	struct page *draft = page_new();
	enum brevity brevity = BREVITY_NONE;

	for (; brevity < BREVITY_NO_SOURCES; brevity++) {
		add_ledger_table(draft, ran, results, brevity);
		if (page_table_width(draft) <= TERMINAL_WIDTH)
			break;
	}
	page_free(draft);
	page_text(page,
		  "Each experiment touches a known number of cache lines. Its %s LLC misses, then "
		  "where the events say they were served, as %% of the lines.",
		  brevity < BREVITY_NO_TRUTH ? "true and counted" : "counted");
	add_ledger_key(page, ran, brevity);
	add_ledger_table(page, ran, results, brevity);
}

static void add_requests(struct page *page, const struct analyses *ran)
{
	const struct {
		const char *heading;
		const struct role *role;
	} columns[] = {
		{ "misses", ROLE(LLC_MISSES) },	       { "read", ROLE_FROM(READ, ANY_MISS) },
		{ "rfo", ROLE_FROM(RFO, ANY_MISS) },   { "pref", ROLE_FROM(PREFETCH, ANY_MISS) },
		{ "code", ROLE_FROM(CODE, ANY_MISS) }, { "rest", NULL },
		{ "load", ROLE_FROM(LOAD, ANY_MISS) }, { "imc.r", ROLE(IMC_READS) },
		{ "imc.w", ROLE(IMC_WRITES) },
	};

	page_text(page, "LLC misses by request, with retired loads that missed and the memory "
			"controllers' reads and writes beside them, as %% of the lines touched:");
	PAGE_TABLE(page, "experiment");
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		page_column(page, ALIGN_RIGHT, "%s", columns[i].heading);
	for_each (analysis, *ran) {
		const struct measurement *measurement = analysis->measurement;

		PAGE_ROW(page, measurement->name);
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
			cell_percent(page, measurement,
				     columns[i].role
					     ? total_of(&measurement->totals, columns[i].role)
					     : ledger_in(analysis).request_remainder);
	}
}

static void add_ratios(struct page *page, const struct analysis *analysis)
{
	for_each (ratio, analysis->ratios)
		if (!isnan(ratio->expected))
			page_item(page, ratio->name, "%.3f, true %.0f: %s", ratio->value,
				  ratio->expected, or_empty(ratio->formula));
}

/* An event is right if it counted the lines where it had to, and nothing where it must not. */
static void add_coverage(struct page *page, const struct findings *findings, bool verbose)
{
	size_t counts[ROLE_FAILED + 1] = { 0 };
	char names[ROLE_FAILED + 1][2048] = { "" }, rest[4200] = "";

	for_each (result, findings->roles) {
		counts[result->status]++;
		text_join(names[result->status], sizeof(names[0]), ", ", result->role->name);
	}

	size_t right = counts[ROLE_PASSED], wrong = counts[ROLE_FAILED];
	size_t idle = counts[ROLE_NOT_EXERCISED];

	if (wrong)
		text_append(rest, sizeof(rest), "; %zu %s wrong (%s)", wrong,
			    wrong == 1 ? "is" : "are", names[ROLE_FAILED]);
	if (idle)
		text_append(rest, sizeof(rest), "; this run could not fully exercise %zu", idle);
	if (idle && verbose)
		text_append(rest, sizeof(rest), " (%s)", names[ROLE_NOT_EXERCISED]);
	page_text(page, "%zu of %zu events %s right%s.", right, findings->roles.count,
		  right == 1 ? "was checked and is" : "were checked and are", rest);
}

/* Returns whether anything was counted. */
static bool add_reader(struct page *page, const struct record *record, bool whole, bool verbose)
{
	struct analyses ran = { 0 }, of_sources = { 0 };
	bool counted = false;

	for_each (analysis, record->findings.analyses) {
		const struct measurement *measurement = analysis->measurement;

		if (measurement->accesses > 0 && measurement->status != STATUS_SKIPPED) {
			list_add(page->pool, ran, analysis);
			if (!is_basic(measurement))
				list_add(page->pool, of_sources, analysis);
			counted |= measurement->totals.count > 0;
		}
	}
	if (!counted) {
		add_timings(page, record);
		return false;
	}
	if (of_sources.count)
		add_ledger(page, &of_sources, &record->findings);
	if (of_sources.count && (verbose || text_is(record->run.machine.prefetch, "on")))
		add_requests(page, &of_sources);
	add_basics(page, &record->findings, verbose || !of_sources.count);
	if (whole)
		add_user_events(page, record);
	if (record->findings.roles.count && whole)
		add_coverage(page, &record->findings, verbose);
	if (!verbose)
		return true;
	for_each (analysis, ran) {
		add_experiment_details(page, analysis);
		add_ratios(page, analysis);
	}
	return true;
}

/* The machine's tables stand for them. */
static void hide_sound_visits(struct record *part, const struct groups *results)
{
	size_t kept = 0;

	for_each (analysis, part->findings.analyses)
		if (!analysis->measurement->visit ||
		    text_is(result_of_experiment(results, analysis->measurement->name), "fail"))
			part->findings.analyses.at[kept++] = analysis;
	part->findings.analyses.count = kept;
}

static void fill(struct page *page, const struct record *record, bool verbose)
{
	bool counted = !record->run.readers.count && add_reader(page, record, true, verbose);

	const struct groups *results = results_by_experiment(page->pool, &record->findings);
	size_t faulty = 0;

	for_each (reader, record->run.readers) {
		struct record part = { .run = run_of_reader(&record->run, reader),
				       .findings = findings_of_reader(&record->findings, reader) };

		if (reader->visit_only &&
		    (!verbose || part.findings.verdict != VERDICT_FAIL || faulty++ >= MOST_FAULTY))
			continue;
		hide_sound_visits(&part, results);
		page_heading(page, "%s%sCPU %u, profile %s: %s", or_empty(reader->kind),
			     reader->kind ? ", " : "", reader->cpu,
			     reader->profile_name ? reader->profile_name : "none",
			     verdict_names[part.findings.verdict]);
		counted |= add_reader(page, &part, !reader->visit_only, verbose);
	}
	machine_add_tables(page, record);
	if (counted && !verbose)
		page_text(page, "-v shows every count and its bounds; --only 'basic-*' tests FLOPs "
				"and more.");
	if ((counted && verbose) || record->run.readers.count)
		page_heading(page, "Findings");
}

void add_ledger_of_shapes(struct page *page, const struct record *record, bool verbose)
{
	if (add_reader(page, record, false, verbose) && verbose)
		page_heading(page, "Findings");
}

const struct view view_run = { .fill = fill, .chart = machine_draw };
