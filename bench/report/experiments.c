#include "bench/report/experiments.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "bench/report/units.h"

static double percent_of(const struct measurement *measurement, double count)
{
	/* Adding zero turns -0 into 0. */
	return measurement->accesses > 0 ? round(100 * count / measurement->accesses) + 0.0 : NAN;
}

void cell_percent(struct page *page, const struct measurement *measurement, double count)
{
	page_number(page, 0, percent_of(measurement, count));
}

void cell_latency(struct page *page, const struct measurement *measurement)
{
	double ns = measurement->conditions ? measurement->conditions->ns_per_access : 0;

	page_cell(page, "%.*f", ns < 9.95, ns);
}

static void add_set_up(struct page *page, double lines, const struct conditions *conditions)
{
	const struct stage *stage = &conditions->stage;
	char holders[64] = "";

	for (size_t i = 0; i < stage->holder_count; i++)
		text_append(holders, sizeof(holders), "%s%u", i ? " and " : ", held by CPU ",
			    stage->holders[i]);
	page_text(page,
		  "%s lines on node %u%s, on %s pages, from CPU %u: %.1f ns each. %u passes, "
		  "%u repeats, %u windows retried.",
		  GROUPED(lines), stage->node, holders, conditions->huge_pages ? "huge" : "small",
		  stage->cpu, conditions->ns_per_access, conditions->passes, conditions->repeats,
		  conditions->retries);
}

static void cell_expected(struct page *page, const struct measurement *measurement,
			  const struct bounds *bounds)
{
	double low = percent_of(measurement, bounds ? bounds->least : NAN);
	double high = percent_of(measurement, bounds ? bounds->most : NAN);

	if (isnan(low))
		page_cell(page, "%s", "");
	else if (isnan(high))
		page_cell(page, ">=%.0f", low);
	else if (low == high)
		page_cell(page, "%.0f", low);
	else
		page_cell(page, "%.0f-%.0f", low, high);
}

static void add_count_row(struct page *page, const struct measurement *measurement,
			  const struct judged_count *judged)
{
	const struct count *count = judged->count;
	const struct slot *slot = count->slot;

	PAGE_ROW(page, isnan(count->value) ? count_absence(count) : GROUPED(count->value));
	cell_percent(page, measurement, count->value);
	cell_expected(page, measurement, judged->expected);
	if (slot && (slot->offcore || slot->select))
		page_cell(page, "0x%" PRIx64, slot->offcore ? slot->offcore : slot->select);
	else
		page_cell(page, "%s", "");
	page_cell(page, "%s%s%s", role_name(count->role), count->role ? " = " : "",
		  or_empty(count->event));
}

/* LLC_MISSES is in every pass. It is shown again only where each counter is under test. */
static bool is_repetition(const struct conditions *conditions, const struct count *count)
{
	return count->role == ROLE(LLC_MISSES) && count->slot && count->slot->pass > 0 &&
	       !(conditions && conditions->every_slot);
}

void add_experiment_details(struct page *page, const struct analysis *analysis)
{
	const struct measurement *measurement = analysis->measurement;

	page_heading(page, "%s", or_empty(measurement->name));
	if (measurement->conditions)
		add_set_up(page, measurement->accesses, measurement->conditions);
	PAGE_TABLE(page, ">count", ">%", ">want", ">mask/select", "what it counts = event");
	for_each (judged, analysis->counts)
		if (!count_is_shared(judged.count) &&
		    !is_repetition(measurement->conditions, judged.count))
			add_count_row(page, measurement, &judged);
	units_add_tables(page, measurement, true);
}

void add_timings(struct page *page, const struct record *record)
{
	size_t rows = 0;

	for_each (analysis, record->findings.analyses) {
		const struct measurement *measurement = analysis->measurement;
		const struct conditions *conditions = measurement->conditions;

		if (!conditions || conditions->ns_per_access <= 0)
			continue;
		if (rows++ == 0) {
			PAGE_TABLE(page, "experiment", ">lines", ">passes", ">ns a line",
				   "staging");
		}
		PAGE_ROW(page, measurement->name, GROUPED(measurement->accesses));
		page_cell(page, "%u", conditions->passes);
		page_cell(page, "%.1f", conditions->ns_per_access);
		page_cell(page, "%s", staging_names[analysis->staging]);
	}
}

/* The user's own count of it; or else the profile's, by the event's name or its role's. */
static const struct count *count_named(const struct measurement *measurement, const char *event)
{
	const struct count *found = NULL;

	for_each (count, measurement->counts) {
		if (!count->role && text_is(count->event, event))
			return count;
		if (!found && count->role &&
		    (strcasecmp(count->event, event) == 0 ||
		     strcasecmp(count->role->name, event) == 0))
			found = count;
	}
	return found;
}

static void add_user_event(struct page *page, const struct run *run, const char *event)
{
	bool started = false;

	for_each (measurement, run->measurements) {
		const struct count *count = count_named(measurement, event);

		if (!count)
			continue;
		if (!started) {
			PAGE_TABLE(page, "experiment", ">% of lines");
			page_column(page, ALIGN_RIGHT, "%s", event);
		}
		started = true;
		PAGE_ROW(page, measurement->name);
		cell_percent(page, measurement, count->value);
		if (isnan(count->value))
			page_cell(page, "%s", count_absence(count));
		else
			page_number(page, 0, count->value);
	}
}

void add_user_events(struct page *page, const struct record *record)
{
	for_each (event, record->run.settings.events)
		add_user_event(page, &record->run, event);
}
