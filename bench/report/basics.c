#include "bench/report/basics.h"

#include <math.h>

/* One role in one experiment, for each access. */
struct sighting {
	const char *experiment; /* NULL if there was none */
	double counted, least, most;
	bool failed;
};

bool is_basic(const struct measurement *measurement)
{
	return measurement->experiment && measurement->experiment->basic;
}

static bool failed_in(const struct findings *findings, const char *experiment, const char *role)
{
	for_each (finding, findings->all)
		if (finding->result == RESULT_FAIL && text_is(finding->experiment, experiment) &&
		    text_is(finding->role, role))
			return true;
	return false;
}

static struct sighting sighting_in(const struct findings *findings, const struct analysis *analysis,
				   const struct role *role)
{
	const struct measurement *measurement = analysis->measurement;

	for_each (judged, analysis->counts)
		if (is_basic(measurement) && judged.count->role == role && judged.expected &&
		    measurement->accesses > 0)
			return (struct sighting){
				or_empty(measurement->name), share_of(measurement, role),
				judged.expected->least / measurement->accesses,
				judged.expected->most / measurement->accesses,
				failed_in(findings, measurement->name, role->name)
			};
	return (struct sighting){ .experiment = NULL };
}

/* A failure says most, and then the narrowest range around the largest number. */
static double merit(const struct sighting *seen)
{
	double narrowness = seen->most > 0 ? seen->least / seen->most : 0;

	return 4 * seen->failed + 2 * narrowness + seen->least / (seen->least + 1);
}

static void add_role(struct page *page, const struct findings *findings,
		     const struct role_result *result)
{
	static const char *const results[] = {
		[ROLE_NOT_EXERCISED] = "partial", [ROLE_PASSED] = "pass", [ROLE_FAILED] = "fail"
	};
	struct sighting best = { .experiment = NULL };
	double stray = NAN;

	for_each (analysis, findings->analyses) {
		struct sighting seen = sighting_in(findings, analysis, result->role);

		if (seen.experiment && seen.most <= DEFAULT_TOLERANCE)
			stray = fmax(stray, seen.counted);
		if (seen.experiment && (!best.experiment || merit(&seen) > merit(&best)))
			best = seen;
	}
	if (!best.experiment)
		return;
	PAGE_ROW(page, result->role->name, best.experiment);
	if (isnan(best.most))
		page_cell(page, ">=%.2f", best.least);
	else if (best.most - best.least < 0.005)
		page_cell(page, "%.2f", best.least);
	else
		page_cell(page, "%.2f-%.2f", best.least, best.most);
	page_cell(page, "%.2f", best.counted);
	page_cell(page, "%s", isnan(stray) ? "-" : pool_format(page->pool, "%.2f", stray));
	page_cell(page, "%s", results[result->status]);
}

static bool was_seen(const struct findings *findings, const struct role *role)
{
	for_each (analysis, findings->analyses)
		if (sighting_in(findings, analysis, role).experiment)
			return true;
	return false;
}

void add_basics(struct page *page, const struct findings *findings, bool in_full)
{
	size_t seen = 0;

	for_each (result, findings->roles) {
		seen += was_seen(findings, result->role);
		in_full |= result->status == ROLE_FAILED && was_seen(findings, result->role);
	}
	if (!seen || !in_full)
		return;
	page_text(page,
		  "Basic events, for each step of a kernel. none = the most counted where there "
		  "was nothing to count; partial = nothing wrong, but not fully exercised.");
	page_table(page);
	page_column(page, ALIGN_LEFT, "event");
	page_column(page, ALIGN_LEFT, "experiment");
	page_column(page, ALIGN_RIGHT, "true");
	page_column(page, ALIGN_RIGHT, "count");
	page_column(page, ALIGN_RIGHT, "none");
	page_column(page, ALIGN_LEFT, "%s", "");
	for_each (result, findings->roles)
		add_role(page, findings, result);
}
