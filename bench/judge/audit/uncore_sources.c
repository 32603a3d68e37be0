#include "bench/judge/audit/uncore_sources.h"

#include <math.h>

static bool is_core_failure(const struct controllers *seen, const struct finding *finding)
{
	return finding->result == RESULT_FAIL && !is_uncore_finding(finding) &&
	       text_is(finding->experiment, seen->measurement->name);
}

/* Whether the controllers have miscounted, or missed lines, in an earlier experiment. */
static bool are_unreliable(const struct findings *findings)
{
	for_each (finding, findings->all)
		if (is_uncore_finding(finding) &&
		    (finding->result == RESULT_FAIL || text_is(finding->cause, CAUSE_UNIT_MISSING)))
			return true;
	return false;
}

void judge_forwards(const struct controllers *seen)
{
	if (are_unreliable(seen->findings))
		return; /* a broken controller proves nothing by being silent */
	if (seen->reads.net <= NOTICEABLE)
		controllers_report(seen, RESULT_PASS, NULL,
				   "%s, so these were true forwards, not local DRAM.",
				   SUBJECT(&seen->reads));
	else
		controllers_report(seen, RESULT_KNOWN, CAUSE_OTHER_OUTCOME,
				   "%s: DRAM supplied those lines, or the home read them while it "
				   "snooped. The controllers cannot tell which.",
				   SUBJECT(&seen->reads))
			->detail = true;
}

/* The share of its DRAM reads that the core calls remote; NAN if it did not count both kinds. */
static double remote_share_by_core(const struct measurement *measurement)
{
	double local = NAN, remote = NAN;

	for_each (total, measurement->totals) {
		uint32_t dram = total.role->sources & (SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM);

		if (!role_is(total.role, QUANTITY_READ) && !role_is(total.role, QUANTITY_FILL))
			continue;
		if (dram == SOURCE_LOCAL_DRAM)
			local = fmax(local, total.value);
		if (dram == SOURCE_REMOTE_DRAM)
			remote = fmax(remote, total.value);
	}
	return remote / (local + remote);
}

static void withdraw_wrong_source(const struct controllers *seen)
{
	for_each (finding, seen->findings->all) {
		if (!is_core_failure(seen, finding) || !text_is(finding->cause, CAUSE_WRONG_SOURCE))
			continue;
		finding->result = RESULT_SKIP;
		finding->cause = CAUSE_PLACEMENT;
		finding->detail = true;
		finding->text =
			pool_format(seen->findings->pool,
				    "Withdrawn, as the memory was elsewhere: %s", finding->text);
	}
}

bool judge_displaced(const struct controllers *seen, const struct traffic *at_home)
{
	struct traffic all = traffic_of(seen->measurement, at_home->role, ALL_SOCKETS);
	struct traffic near = traffic_of(seen->measurement, at_home->role, seen->reader);

	if (!traffic_is_short(seen, at_home) || all.least_net < 1 - seen->tolerance ||
	    outlier_accounts(seen, at_home))
		return false;
	if (fabs(1 - near.net / all.net - remote_share_by_core(seen->measurement)) <=
	    seen->tolerance) {
		withdraw_wrong_source(seen);
		controllers_report(
			seen, RESULT_SKIP, CAUSE_PLACEMENT,
			"%s, with the rest on another socket, as the core's counters say too: the "
			"memory is not where the kernel puts it. Check the firmware's node "
			"interleaving.",
			SUBJECT(at_home));
	} else {
		controllers_report(
			seen, RESULT_KNOWN, CAUSE_PLACEMENT,
			"%s, with the rest on another socket, though the kernel puts the "
			"memory here.",
			SUBJECT(at_home));
	}
	return true;
}

void confirm_placement(const struct controllers *seen)
{
	struct traffic all = traffic_of(seen->measurement, seen->reads.role, ALL_SOCKETS);
	bool core_failed = false;

	for_each (finding, seen->findings->all)
		core_failed |= is_core_failure(seen, finding);
	if (core_failed && seen->home != ALL_SOCKETS && seen->reads_each_line &&
	    role_has(seen->reads.role, MEMORY) && seen->reads.net >= 1 - seen->tolerance &&
	    all.net - seen->reads.net <= NOTICEABLE)
		controllers_report(
			seen, RESULT_PASS, NULL,
			"The memory controllers read the lines on the socket where they were "
			"placed. So the memory was not elsewhere: the core's counter, or its "
			"name, is wrong.")
			->detail = false;
}
