/* What only another tool's counts need: hybrid or unknown CPUs, percentages, too few counts. */
#include <math.h>
#include <string.h>

#include "bench/judge/reconcile/peers.h"
#include "bench/judge/reconcile/recount.h"
#include "bench/judge/reconcile/steps.h"

#define FORWARD_FACTOR 4    /* more forwards than this many times the local reads is no sharing */
#define LAST_DIGIT     0.05 /* of a printed percentage, which some versions round to tenths */

static void judge_core_kinds(const struct context *context)
{
	const struct count *other = NULL, *taken = NULL;

	for_each (event, context->analysis->events)
		if (event->sum.core_kind && event->sum.status == COUNTED && !event->sum.aside)
			taken = &event->sum;
	for_each (event, context->analysis->events)
		if (taken && event->sum.core_kind && event->sum.status == COUNTED &&
		    !text_is(event->sum.core_kind, taken->core_kind))
			other = &event->sum;
	if (other && !isnan(other->running))
		FIND(context, RESULT_SKIP, CAUSE_MULTIPLEXED,
		     "The %s rows ran about %.0f%% of the time and were scaled up to all of it, so "
		     "they are never added to %s, which gives the totals. Pin the program to one "
		     "kind of core.",
		     other->core_kind, fmax(other->running, 1), taken->core_kind);
	else if (other)
		FIND(context, RESULT_SKIP, CAUSE_DIFFERENT_POPULATIONS,
		     "The totals are those of %s. The events of %s are defined differently, and "
		     "are not added.",
		     taken->core_kind, other->core_kind);
}

static void judge_forwards(const struct context *context)
{
	for_each (event, context->analysis->events) {
		const struct role *role = event->sum.role;

		if (named_sources(role) != SOURCE_REMOTE_FWD || !event->sum.assumed ||
		    !is_taken(event))
			continue;

		struct totals local = source_totals(context, role->population, SOURCE_LOCAL_DRAM);

		if (event->sum.value <= FORWARD_FACTOR * sum_of(&local) + STRAY_COUNTS)
			continue;
		FIND(context, RESULT_KNOWN, CAUSE_MERGED_SOURCES,
		     "%s counted %s, with next to nothing from local DRAM. What that means depends "
		     "on the CPU: %s. Give --profile.",
		     event->sum.event, AMOUNT(event->sum.value), event->sum.assumed);
		suspect(context, WEIGHT_LIKELY, REPRODUCE("remote-cache-fwd"),
			"The CPU is a Westmere-EP, and these are ordinary reads of local DRAM.");
	}
}

/* The event that perf divides by, named like the misses: "cpu_core/LLC-loads/u". Or NULL. */
static const struct event_total *accesses_of(const struct context *context, const char *misses)
{
	static const char *const pairs[][2] = { { "load-misses", "loads" },
						{ "cache-misses", "cache-references" } };

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		const char *at = strcasestr(misses, pairs[i][0]);
		const char *name = at ? pool_format(context->pool, "%.*s%s%s", (int)(at - misses),
						    misses, pairs[i][1], at + strlen(pairs[i][0]))
				      : "";

		for_each (event, context->analysis->events)
			if (strcasecmp(event->sum.event, name) == 0)
				return event;
	}
	return NULL;
}

static void judge_percentage(const struct context *context, const struct event_total *event)
{
	const struct event_total *accesses = accesses_of(context, event->sum.event);

	for (size_t i = 0; accesses && accesses->units == event->units && i < event->units; i++) {
		const struct count *misses = event->counts.at[i], *all = accesses->counts.at[i];
		double percent = percent_of(misses->value, all->value);

		if (!misses->printed_of || !(all->value > 0) || !text_is(misses->unit, all->unit) ||
		    estimate_fits(exactly(misses->printed_percent), percent,
				  context->tolerance * percent + LAST_DIGIT))
			continue;
		FIND(context, RESULT_KNOWN, CAUSE_WRONG_PERCENTAGE,
		     "perf prints %.2f%% beside %s, but its counts give %.2f%%: %s of %s %s. Go by "
		     "the counts.",
		     misses->printed_percent, misses->event, percent, AMOUNT(misses->value),
		     AMOUNT(all->value), all->event);
		return;
	}
}

static void report_too_little(const struct context *context, const char *why, const char *next)
{
	struct finding *finding =
		FIND(context, RESULT_SKIP, CAUSE_NOT_EXERCISED, "Too little to reconcile: %s", why);

	/* Its total has said so. */
	finding->detail = total_over(context->findings, context->measurement) != NULL;
	context->analysis->next = finding->detail ? NULL : next;
}

static void explain_too_little(const struct context *context)
{
	struct total usual[] = { { .role = ROLE(LLC_MISSES) },
				 { .role = ROLE_FROM(READ, ANY_MISS) },
				 { .role = ROLE_FROM(RFO, ANY_MISS) },
				 { .role = ROLE(LLC_REFERENCES) } };
	const char *recount =
		recount_command(context, &(struct totals){ usual, ARRAY_SIZE(usual) });
	bool known = false, counted = false;

	for_each (event, context->analysis->events) {
		known |= event->sum.role != NULL;
		counted |= event->sum.role && event->sum.status == COUNTED;
	}
	if (context->import->maker == MAKER_NOT_X86)
		report_too_little(context, "the sums that are known are those of x86 CPUs.", NULL);
	else if (!known)
		report_too_little(context,
				  "none of these is a known event of the caches or memory.",
				  recount);
	else if (!counted)
		report_too_little(context,
				  "no event of the caches or memory was counted. The CPU may lack "
				  "them, or a hypervisor or missing privilege may withhold them.",
				  "pmuaudit doctor");
	else if (context->analysis->ratios.count)
		report_too_little(context,
				  "these counts give ratios, but no sum that could check them. "
				  "Count more events, or give the true number with --expect.",
				  recount);
	else
		report_too_little(context,
				  "these counts make no sum that can be checked. Count more "
				  "events, or give the true number with --expect.",
				  recount);
}

void reconcile_imported(const struct context *context)
{
	judge_core_kinds(context);
	judge_forwards(context);
	for_each (event, context->analysis->events)
		judge_percentage(context, event);
	for_each (finding, context->findings->all)
		if (finding->experiment == context->measurement->name &&
		    finding->result != RESULT_SKIP)
			return;
	if (!context->analysis->next)
		explain_too_little(context);
}
