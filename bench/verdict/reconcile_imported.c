/* What only another tool's counts need: hybrid CPUs, an unknown CPU, and too little to go on. */
#include "bench/verdict/reconcile.h"
#include "bench/verdict/reconcile_case.h"

#define FORWARD_FACTOR 4 /* more forwards than this many times the local reads is no sharing */

static void judge_core_kinds(struct inquiry *inquiry)
{
	const json_t *event, *other = NULL, *taken = NULL;
	size_t i;

	json_array_foreach (json_object_get(inquiry->experiment, "events"), i, event) {
		if (!*field_text(event, "core_kind") || !field_is(event, "status", STATUS_COUNTED))
			continue;
		if (!json_object_get(event, "aside"))
			taken = event;
		else if (!taken || !field_is(event, "core_kind", field_text(taken, "core_kind")))
			other = event;
	}
	if (!other || !taken || field_is(other, "core_kind", field_text(taken, "core_kind")))
		return;
	if (json_object_get(other, "running"))
		FIND(inquiry, RESULT_SKIP, CAUSE_MULTIPLEXED,
		     "The %s rows ran about %.0f%% of the time and were scaled up to all of it, so "
		     "they "
		     "are never added to %s, which gives the totals. Pin the program to one kind "
		     "of "
		     "core.",
		     field_text(other, "core_kind"), MAX(field_number(other, "running"), 1),
		     field_text(taken, "core_kind"));
	else
		FIND(inquiry, RESULT_SKIP, CAUSE_DIFFERENT_POPULATIONS,
		     "The totals are those of %s. The events of %s are defined differently, and "
		     "are "
		     "not added.",
		     field_text(taken, "core_kind"), field_text(other, "core_kind"));
}

static void judge_forwards(struct inquiry *inquiry)
{
	const json_t *event;
	size_t i;

	json_array_foreach (json_object_get(inquiry->experiment, "events"), i, event) {
		const char *role = field_text(event, "role");
		char population[ROLE_SIZE];
		double local;

		if (role_sources(role) != SOURCE_REMOTE_FWD || !json_object_get(event, "assumed") ||
		    json_object_get(event, "aside"))
			continue;
		sums_cover(inquiry->experiment, role_population(role, population),
			   SOURCE_LOCAL_DRAM, NULL, &local);
		if (field_number(event, "value") <= FORWARD_FACTOR * local + STRAY_COUNTS)
			continue;
		FIND(inquiry, RESULT_KNOWN, CAUSE_MERGED_SOURCES,
		     "%s counted %s, with next to nothing from local DRAM. What that means depends "
		     "on "
		     "the CPU: %s. Give --profile.",
		     field_text(event, "event"), AMOUNT(field_number(event, "value")),
		     field_text(event, "assumed"));
		inquiry_suspect(
			inquiry, WEIGHT_LIKELY, "pmuaudit reproduce remote-cache-fwd",
			"The CPU is a Westmere-EP, and these are ordinary reads of local DRAM.");
	}
}

/* How many events with a role there are, if `status` is NULL; or else how many have that status. */
static size_t count_events(const struct inquiry *inquiry, const char *status)
{
	const json_t *event;
	size_t i, count = 0;

	json_array_foreach (json_object_get(inquiry->experiment, "events"), i, event)
		count += *field_text(event, "role") &&
			 (!status || field_is(event, "status", status));
	return count;
}

static void report_too_little(const struct inquiry *inquiry, const char *why, const char *next)
{
	FIND(inquiry, RESULT_SKIP, CAUSE_NOT_EXERCISED, "Too little to reconcile: %s", why);
	json_object_set_new(inquiry->experiment, "next", value_text(next));
}

static void explain_too_little(const struct inquiry *inquiry, const char *recount)
{
	if (field_is(inquiry->experiment, "maker", "not-x86"))
		report_too_little(inquiry, "the sums that are known are those of x86 CPUs.", NULL);
	else if (!count_events(inquiry, NULL))
		report_too_little(inquiry,
				  "none of these is a known event of the caches or memory.",
				  recount);
	else if (!count_events(inquiry, STATUS_COUNTED))
		report_too_little(inquiry,
				  "no event of the caches or memory was counted. The CPU may lack "
				  "them, or a hypervisor or missing privilege may withhold them.",
				  "pmuaudit doctor");
	else if (json_object_size(json_object_get(inquiry->experiment, "metrics")))
		report_too_little(inquiry,
				  "these counts give ratios, but no sum that could check them. "
				  "Count more events, or give the true number with --expect.",
				  recount);
	else
		report_too_little(inquiry,
				  "these counts make no sum that can be checked. Count more "
				  "events, or give the true number with --expect.",
				  recount);
}

static void judge_sufficiency(struct inquiry *inquiry, size_t first_finding)
{
	const json_t *findings = json_object_get(inquiry->record, "findings");
	json_t *roles = json_pack("[ssss]", ROLE_LLC_MISSES, "read.any_miss", "rfo.any_miss",
				  ROLE_LLC_REFERENCES);
	char line[WORDS_SIZE];
	bool checked = false;

	for (size_t i = first_finding; i < json_array_size(findings); i++)
		checked |= !field_is(json_array_get(findings, i), "result", "skip");
	if (!checked && !*field_text(inquiry->experiment, "next"))
		explain_too_little(inquiry, inquiry_perf_line(inquiry, roles, line));
	json_decref(roles);
}

void reconcile_imported(json_t *record, json_t *experiment, const struct profile *profile)
{
	size_t first_finding = json_array_size(json_object_get(record, "findings"));

	reconcile(record, experiment, profile);
	reconcile_units(record, experiment);

	struct inquiry inquiry = inquiry_begin(record, experiment, profile);

	reconcile_ratios(&inquiry);
	judge_core_kinds(&inquiry);
	judge_forwards(&inquiry);
	judge_sufficiency(&inquiry, first_finding);
	inquiry_end(&inquiry);
}
