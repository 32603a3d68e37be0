/*
 * Whatever else runs on a socket only adds to its counts. So a shortfall is judged on the counts as
 * they were, where no burst in an idle window can fake it, and an excess fails only if one unit
 * accounts for it in every pass.
 */
#include "bench/verdict/uncore.h"

#include <math.h>
#include <stdio.h>

#include "bench/verdict/uncore_hearing.h"
#include "pmu/role.h"

/* What healthy controllers achieve in LIKWID's accuracy tables, at best and with these stores. */
#define LEAST_TOLERANCE	       0.02
#define NON_TEMPORAL_TOLERANCE 0.07

static bool flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

static bool expects_forwards(const json_t *experiment)
{
	return sources_parse(field_text(experiment, "source")) & SOURCE_REMOTE_FWD;
}

/* False if there is nothing to judge. Prefetchers only add to what memory must do. */
static bool convene(struct hearing *hearing, const json_t *experiment, double tolerance)
{
	const json_t *uncore = json_object_get(experiment, "uncore");
	const json_t *home = json_object_get(uncore, "home_socket");
	/* A kernel that touches every line leaves a prefetcher none to fetch in vain. */
	bool in_vain = !field_is(experiment, "prefetch", "off") &&
		       field_number(experiment, "stride") > LINE_BYTES;
	bool chase = field_is(experiment, "kernel", "chase");
	bool non_temporal = field_is(experiment, "kernel", "store-nt");
	bool may_skip_read =
		field_is(experiment, "kernel", "store") && flag(uncore, "stores_may_skip_read");

	*hearing = (struct hearing){
		.experiment = experiment,
		.uncore = uncore,
		.home = json_is_integer(home) ? (int)json_integer_value(home) : ALL_SOCKETS,
		.reader = (int)json_integer_value(json_object_get(uncore, "reader_socket")),
		.tolerance =
			fmax(tolerance, non_temporal ? NON_TEMPORAL_TOLERANCE : LEAST_TOLERANCE),
		.lower_bound = in_vain || flag(uncore, "memory_side_cache"),
		.reads_each_line = !non_temporal && !may_skip_read && !expects_forwards(experiment),
		.writes_each_line = !chase && !field_is(experiment, "kernel", "load"),
	};
	hearing->reads = traffic_of(experiment, field_text(uncore, "reads_role"), hearing->home);
	hearing->writes = traffic_of(experiment, field_text(uncore, "writes_role"), hearing->home);
	return hearing->reads.passes > 0;
}

bool traffic_is_short(const struct hearing *hearing, const struct traffic *traffic)
{
	return traffic->most_gross < 1 - hearing->tolerance;
}

static bool is_over(const struct hearing *hearing, const struct traffic *traffic)
{
	return traffic->least_net > 1 + hearing->tolerance;
}

/*
 * Among few channels, one that is only a little off can spoil the sum: it must explain most of
 * it.
 */
static bool is_odd(const struct traffic *traffic)
{
	return traffic->balance.has_outlier ||
	       (traffic->balance.live > 1 && traffic->worst_mended <= fabs(traffic->net - 1) / 4);
}

static bool could_fail(const struct hearing *hearing, const struct traffic *traffic)
{
	return traffic_is_short(hearing, traffic) ||
	       (is_over(hearing, traffic) && is_odd(traffic) && !hearing->lower_bound);
}

bool uncore_in_doubt(const json_t *experiment)
{
	struct hearing hearing;

	return convene(&hearing, experiment, 0) &&
	       ((hearing.reads_each_line && could_fail(&hearing, &hearing.reads)) ||
		(hearing.writes_each_line && could_fail(&hearing, &hearing.writes)));
}

bool is_uncore_finding(const json_t *finding)
{
	return field_is(finding, "witness", "uncore");
}

static bool was_said(const json_t *record, const json_t *news)
{
	const json_t *finding;
	size_t i;

	json_array_foreach (json_object_get(record, "findings"), i, finding)
		if (is_uncore_finding(finding) && !flag(finding, "detail") &&
		    field_is(finding, "result", field_text(news, "result")) &&
		    field_is(finding, "cause", field_text(news, "cause")))
			return true;
	return false;
}

json_t *hearing_say(const struct hearing *hearing, enum result result, const char *cause,
		    const char *format, ...)
{
	va_list args;

	va_start(args, format);
	json_t *text = value_vformat(format, args);
	va_end(args);

	json_t *finding =
		record_add_finding(hearing->record, field_text(hearing->experiment, "name"), result,
				   cause, "%s", json_string_value(text));

	json_object_update_new(finding, json_pack("{s:s, s:b}", "witness", "uncore", "detail",
						  was_said(hearing->record, finding)));
	json_decref(text);
	return finding;
}

void hearing_mark_detail(json_t *finding)
{
	json_object_set_new(finding, "detail", json_true());
}

const char *traffic_subject(const struct traffic *traffic, char *text)
{
	if (traffic->socket == ALL_SOCKETS)
		snprintf(text, SUBJECT_SIZE, "%.32s is %.2f a line", traffic->role, traffic->net);
	else
		snprintf(text, SUBJECT_SIZE, "%.32s on socket %d is %.2f a line", traffic->role,
			 traffic->socket, traffic->net);
	return text;
}

bool outlier_accounts(const struct hearing *hearing, const struct traffic *traffic)
{
	return is_odd(traffic) && traffic->worst_mended <= hearing->tolerance;
}

static void blame_outlier(const struct hearing *hearing, const struct traffic *traffic)
{
	hearing_say(
		hearing, RESULT_FAIL, CAUSE_UNIT_OUTLIER,
		"%s, not 1, in every pass. Unit %s counts %.2f times as much as its peers, which "
		"accounts for the difference.",
		SUBJECT(traffic), traffic->odd_unit, traffic->odd / traffic->typical);
}

/* How many whole units' worth is missing; 0 if the shortfall is no such number. */
static size_t units_missing(const struct hearing *hearing, const struct traffic *traffic)
{
	double units = traffic->typical > 0 ? round((1 - traffic->net) / traffic->typical) : 0;

	if (units < 1 || fabs(traffic->net + units * traffic->typical - 1) > hearing->tolerance)
		return 0;
	return units;
}

static void judge_shortfall(const struct hearing *hearing, const struct traffic *traffic)
{
	size_t silent = traffic->units - traffic->balance.live;
	size_t missing = units_missing(hearing, traffic);
	double unseen =
		fmax(traffic->absent, field_number(hearing->uncore, "unit_slots") - traffic->units);

	if (traffic->most_gross == 0)
		hearing_say(hearing, RESULT_SKIP, CAUSE_UNIT_MISSING,
			    "%s: none of its %zu units counts at all, so they bear no witness. A "
			    "tool that "
			    "died may have left the uncore frozen; starting pcm, or a reboot, "
			    "lifts that.",
			    SUBJECT(traffic), traffic->units);
	else if (traffic->approximate)
		hearing_say(hearing, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
			    "%s, but it comes from an event that only stands in for the "
			    "controllers' own.",
			    SUBJECT(traffic));
	else if (flag(hearing->uncore, "unseen_memory"))
		hearing_say(hearing, RESULT_KNOWN, CAUSE_UNIT_MISSING,
			    "%s; this CPU's HBM, which is not counted, may have served the rest.",
			    SUBJECT(traffic));
	else if (outlier_accounts(hearing, traffic))
		blame_outlier(hearing, traffic);
	else if (missing > 0 && missing != silent && missing <= unseen)
		hearing_say(hearing, RESULT_KNOWN, CAUSE_UNIT_MISSING,
			    "%s, short by the share of %zu unit(s) that the kernel does not show; "
			    "firmware "
			    "can hide them.",
			    SUBJECT(traffic), missing);
	else if (missing > 0 && missing <= silent && !traffic->balance.has_outlier)
		hearing_say(hearing, RESULT_FAIL, CAUSE_UNIT_OUTLIER,
			    "%s, not 1, in every pass: short by the share of %zu unit(s), and %zu "
			    "count "
			    "next to nothing. They are broken, not idle.",
			    SUBJECT(traffic), missing, silent);
	else if (traffic->balance.live == 0)
		hearing_say(hearing, RESULT_FAIL, CAUSE_DEAD_COUNTER,
			    "%s, not 1: each of its %zu units counts next to nothing.",
			    SUBJECT(traffic), traffic->units);
	else
		hearing_say(hearing, RESULT_FAIL, CAUSE_MISCOUNT,
			    "%s, not 1, in every pass, and no single unit accounts for that.",
			    SUBJECT(traffic));
}

/* A directory in DRAM costs up to one more write for each line that another socket takes. */
static bool fits_a_directory(const struct hearing *hearing, const struct traffic *traffic)
{
	return traffic == &hearing->writes && hearing->home != hearing->reader &&
	       traffic->net > 1 && traffic->net <= 2 + 2 * hearing->tolerance;
}

static void explain_without_blame(const struct hearing *hearing, const struct traffic *traffic)
{
	if (fabs(traffic->net - 1) <= hearing->tolerance ||
	    (hearing->lower_bound && traffic->net > 1))
		hearing_mark_detail(hearing_say(
			hearing, RESULT_PASS, NULL,
			"%s%s, on %zu live unit(s); %zu idle, %zu absent.", SUBJECT(traffic),
			hearing->lower_bound ? " (at least 1 is due)" : "", traffic->balance.live,
			traffic->units - traffic->balance.live, traffic->absent));
	else if (fits_a_directory(hearing, traffic))
		hearing_mark_detail(hearing_say(hearing, RESULT_KNOWN, CAUSE_OTHER_OUTCOME,
						"%s: besides the write-back, a memory directory "
						"may write to note a remote owner.",
						SUBJECT(traffic)));
	else
		hearing_say(hearing, RESULT_KNOWN, CAUSE_NOISE,
			    "%s, after taking off %.2f for an idle window: the socket has other "
			    "traffic "
			    "too, which its counters cannot tell from ours.",
			    SUBJECT(traffic), traffic->idle);
	if (traffic->balance.has_outlier)
		hearing_say(hearing, RESULT_KNOWN, CAUSE_UNIT_OUTLIER,
			    "Unit %s has %.2f times the %s of its peers. That alone is no fault: "
			    "channels "
			    "with unequal memory do the same.",
			    traffic->odd_unit, traffic->odd / traffic->typical, traffic->role);
}

static void judge_one_per_line(const struct hearing *hearing, const struct traffic *traffic)
{
	bool repeated = traffic->passes > 1;

	if (repeated && traffic_is_short(hearing, traffic))
		judge_shortfall(hearing, traffic);
	else if (repeated && could_fail(hearing, traffic) && outlier_accounts(hearing, traffic) &&
		 !traffic->approximate)
		blame_outlier(hearing, traffic);
	else
		explain_without_blame(hearing, traffic);
}

/* Traffic that is not due is never a failure, but has its usual reasons. */
static void remark_on_extras(const struct hearing *hearing)
{
	const struct traffic *reads = &hearing->reads, *writes = &hearing->writes;
	bool store = field_is(hearing->experiment, "kernel", "store");

	if (!hearing->reads_each_line && store)
		hearing_mark_detail(
			hearing_say(hearing, RESULT_KNOWN, CAUSE_OTHER_OUTCOME,
				    "%s: this CPU may write a whole line without reading it first.",
				    SUBJECT(reads)));
	else if (!hearing->reads_each_line && reads->net > NOTICEABLE)
		hearing_mark_detail(
			hearing_say(hearing, RESULT_KNOWN, CAUSE_OTHER_OUTCOME,
				    "%s, where these stores need no read; partial writes, a "
				    "directory or other traffic can add some.",
				    SUBJECT(reads)));
	if (!hearing->writes_each_line && writes->net > NOTICEABLE)
		hearing_mark_detail(
			hearing_say(hearing, RESULT_KNOWN, CAUSE_OTHER_OUTCOME,
				    "%s, though the kernel only reads: %s.", SUBJECT(writes),
				    hearing->home != hearing->reader
					    ? "a memory directory writes to note a remote reader"
					    : "cache fills or other traffic can add writes"));
}

void judge_uncore(json_t *record, json_t *experiment, double tolerance)
{
	struct hearing hearing;

	if (!convene(&hearing, experiment, tolerance))
		return;
	hearing.record = record;
	if (expects_forwards(experiment)) {
		judge_forwards(&hearing);
		return;
	}
	if (judge_displaced(&hearing, hearing.reads_each_line ? &hearing.reads : &hearing.writes))
		return;
	if (hearing.reads_each_line)
		judge_one_per_line(&hearing, &hearing.reads);
	if (hearing.writes_each_line)
		judge_one_per_line(&hearing, &hearing.writes);
	remark_on_extras(&hearing);
	side_with_placement(&hearing);
}
