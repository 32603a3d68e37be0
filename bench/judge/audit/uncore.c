/*
 * Whatever else runs on a socket only adds to its counts. So a shortfall is judged on the counts as
 * they were, where no burst in an idle window can fake it, and an excess fails only if one unit
 * accounts for it in every pass.
 */
#include "bench/judge/audit/uncore.h"

#include <math.h>

#include "bench/judge/audit/uncore_sources.h"

static bool could_fail(const struct controllers *seen, const struct traffic *traffic)
{
	return traffic_is_short(seen, traffic) ||
	       (traffic_deviation(seen, traffic) == DEVIATION_OVER && has_odd_unit(traffic) &&
		!seen->lower_bound);
}

bool uncore_in_doubt(const struct measurement *measurement)
{
	struct controllers seen;

	return controllers_read(&seen, measurement, 0) &&
	       ((seen.reads_each_line && could_fail(&seen, &seen.reads)) ||
		(seen.writes_each_line && could_fail(&seen, &seen.writes)));
}

static void blame_outlier(const struct controllers *seen, const struct traffic *traffic)
{
	controllers_report(
		seen, RESULT_FAIL, CAUSE_UNIT_OUTLIER,
		"%s, not 1, in every pass. Unit %s counts %.2f times as much as its peers, which "
		"accounts for the difference.",
		SUBJECT(traffic), traffic->odd_unit, traffic->odd / traffic->typical);
}

/* How many whole units' worth is missing; 0 if the shortfall is no such number. */
static size_t units_missing(const struct controllers *seen, const struct traffic *traffic)
{
	double units = traffic->typical > 0 ? round((1 - traffic->net) / traffic->typical) : 0;

	if (units < 1 || fabs(traffic->net + units * traffic->typical - 1) > seen->tolerance)
		return 0;
	return units;
}

static void judge_shortfall(const struct controllers *seen, const struct traffic *traffic)
{
	size_t silent = traffic->units - traffic->balance.live;
	size_t missing = units_missing(seen, traffic);
	double unseen =
		fmax(traffic->absent, (double)seen->uncore->unit_slots - (double)traffic->units);

	if (traffic->most_gross == 0)
		controllers_report(
			seen, RESULT_SKIP, CAUSE_UNIT_MISSING,
			"%s: none of its %zu units counts at all, so they show nothing. A "
			"tool that died may have left the uncore frozen; starting pcm, or a "
			"reboot, "
			"lifts that.",
			SUBJECT(traffic), traffic->units);
	else if (traffic->approximate)
		controllers_report(seen, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
				   "%s, but it comes from an event that only stands in for the "
				   "controllers' own.",
				   SUBJECT(traffic));
	else if (seen->uncore->unseen_memory)
		controllers_report(seen, RESULT_KNOWN, CAUSE_UNIT_MISSING,
				   "%s; HBM or a cache before memory, which is not counted, may "
				   "have served the rest.",
				   SUBJECT(traffic));
	else if (outlier_accounts(seen, traffic))
		blame_outlier(seen, traffic);
	else if (missing > 0 && missing != silent && missing <= unseen)
		controllers_report(
			seen, RESULT_KNOWN, CAUSE_UNIT_MISSING,
			"%s, short by the share of %zu unit(s) that the kernel does not show; "
			"firmware can hide them.",
			SUBJECT(traffic), missing);
	else if (missing > 0 && missing <= silent && !traffic->balance.has_outlier)
		controllers_report(
			seen, RESULT_FAIL, CAUSE_UNIT_OUTLIER,
			"%s, not 1, in every pass: short by the share of %zu unit(s), and %zu "
			"count next to nothing. They are broken, not idle.",
			SUBJECT(traffic), missing, silent);
	else if (traffic->balance.live == 0)
		controllers_report(seen, RESULT_FAIL, CAUSE_DEAD_COUNTER,
				   "%s, not 1: each of its %zu units counts next to nothing.",
				   SUBJECT(traffic), traffic->units);
	else
		controllers_report(
			seen, RESULT_FAIL, CAUSE_MISCOUNT,
			"%s, not 1, in every pass, and no single unit accounts for that.",
			SUBJECT(traffic));
}

/* A directory in DRAM costs up to one more write for each line that another socket takes. */
static bool fits_a_directory(const struct controllers *seen, const struct traffic *traffic)
{
	return traffic == &seen->writes && seen->home != seen->reader && traffic->net > 1 &&
	       traffic->net <= 2 + 2 * seen->tolerance;
}

static void explain_without_blame(const struct controllers *seen, const struct traffic *traffic)
{
	if (fabs(traffic->net - 1) <= seen->tolerance || (seen->lower_bound && traffic->net > 1))
		controllers_report(
			seen, RESULT_PASS, NULL, "%s%s, on %zu live unit(s); %zu idle, %zu absent.",
			SUBJECT(traffic), seen->lower_bound ? " (at least 1 is due)" : "",
			traffic->balance.live, traffic->units - traffic->balance.live,
			traffic->absent)
			->detail = true;
	else if (fits_a_directory(seen, traffic))
		controllers_report(seen, RESULT_KNOWN, CAUSE_OTHER_OUTCOME,
				   "%s: besides the write-back, a memory directory "
				   "may write to note a remote owner.",
				   SUBJECT(traffic))
			->detail = true;
	else
		controllers_report(
			seen, RESULT_KNOWN, CAUSE_NOISE,
			"%s, after taking off %.2f for an idle window: the socket has other "
			"traffic too, which its counters cannot tell from ours.",
			SUBJECT(traffic), traffic->idle);
	if (traffic->balance.has_outlier)
		controllers_report(
			seen, RESULT_KNOWN, CAUSE_UNIT_OUTLIER,
			"Unit %s has %.2f times the %s of its peers. That alone is no fault: "
			"channels with unequal memory do the same.",
			traffic->odd_unit, traffic->odd / traffic->typical, traffic->role->name);
}

static void judge_one_per_line(const struct controllers *seen, const struct traffic *traffic)
{
	bool repeated = traffic->passes > 1;

	if (repeated && traffic_is_short(seen, traffic))
		judge_shortfall(seen, traffic);
	else if (repeated && could_fail(seen, traffic) && outlier_accounts(seen, traffic) &&
		 !traffic->approximate)
		blame_outlier(seen, traffic);
	else
		explain_without_blame(seen, traffic);
}

/* Traffic that is not due is never a failure, but has its usual reasons. */
static void remark_on_extras(const struct controllers *seen)
{
	const struct traffic *reads = &seen->reads, *writes = &seen->writes;
	bool store = seen->measurement->conditions->kernel == KERNEL_STORE;

	if (!seen->reads_each_line && store)
		controllers_report(seen, RESULT_KNOWN, CAUSE_OTHER_OUTCOME,
				   "%s: this CPU may write a whole line without reading it first.",
				   SUBJECT(reads))
			->detail = true;
	else if (!seen->reads_each_line && reads->net > NOTICEABLE)
		controllers_report(seen, RESULT_KNOWN, CAUSE_OTHER_OUTCOME,
				   "%s, where these stores need no read; partial writes, a "
				   "directory or other traffic can add some.",
				   SUBJECT(reads))
			->detail = true;
	if (!seen->writes_each_line && writes->net > NOTICEABLE)
		controllers_report(seen, RESULT_KNOWN, CAUSE_OTHER_OUTCOME,
				   "%s, though the kernel only reads: %s.", SUBJECT(writes),
				   seen->home != seen->reader
					   ? "a memory directory writes to note a remote reader"
					   : "cache fills or other traffic can add writes")
			->detail = true;
}

void judge_uncore(const struct run *run, struct findings *findings,
		  const struct measurement *measurement)
{
	struct controllers seen;

	if (!controllers_read(&seen, measurement, run_tolerance(run)))
		return;
	seen.findings = findings;
	if (seen.forwarded) {
		judge_forwards(&seen);
		return;
	}
	if (judge_displaced(&seen, seen.reads_each_line ? &seen.reads : &seen.writes))
		return;
	if (seen.reads_each_line)
		judge_one_per_line(&seen, &seen.reads);
	if (seen.writes_each_line)
		judge_one_per_line(&seen, &seen.writes);
	remark_on_extras(&seen);
	confirm_placement(&seen);
}
