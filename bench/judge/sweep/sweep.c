#include "bench/judge/sweep/sweep.h"

#include <math.h>

#include "bench/judge/audit/audit.h"
#include "bench/judge/audit/diagnosis.h"
#include "bench/judge/sweep/probe.h"
#include "bench/judge/trust/fit.h"

#define SHARE_BEYOND_LINES 1.5 /* an event that counts this much counts something else */
#define TEXT_SIZE	   512

struct sweep_judge {
	const struct run *run;
	struct findings *findings;
	struct source_probes chases;
	const struct measurement *usable[PROBE_KINDS]; /* the other probes; NULL if there is none */
	bool demand_has_prefetches;		       /* the prefetchers were not switched off */
	bool requests_count, responses_disagree;
};

/* How one subject compares with its documentation. */
struct agreement {
	struct observation *observation;
	bool judged;		    /* the profile makes a claim that the probes can test */
	bool confirmed;		    /* it counted something that it is documented to count */
	char unexpected[TEXT_SIZE]; /* what it counted, and should not have */
	char missing[TEXT_SIZE];    /* the reverse */
	const char *first_probe;    /* where either first showed */
};

/* A subject counts a kind of request if it has this share in the probe, and none in the control. */
static const struct request_rule {
	enum request_kind kind;
	enum probe_kind probe, control;
	double share;
	const char *demand; /* its name in a sentence, if every line must make such a request */
} request_rules[] = {
	{ REQUEST_READ, PROBE_READS, PROBE_NONE, SHARE_MOST, "demand reads" },
	{ REQUEST_RFO, PROBE_RFOS, PROBE_NONE, SHARE_MOST, "demand RFOs" },
	{ REQUEST_STORE_NT, PROBE_STORES_NT, PROBE_NONE, SHARE_MOST, NULL },
	{ REQUEST_WRITEBACK, PROBE_STORES, PROBE_RFOS, SHARE_SOME, NULL },
	{ REQUEST_PREFETCH, PROBE_PREFETCHED_LOADS, PROBE_LOADS, SHARE_SILENT, NULL },
	{ REQUEST_PREFETCH, PROBE_PREFETCHED_STORES, PROBE_STORES, SHARE_SILENT, NULL },
};

/* The sum of a field's bits. NAN, which fails every comparison, if they were not counted. */
static double field_share(const struct sweep_judge *judge, enum subject_field field,
			  const struct measurement *probe)
{
	double sum = NAN;

	for_each (subject, judge->run->subjects)
		if (subject->field == field)
			sum = (isnan(sum) ? 0 : sum) + probe_share(probe, subject);
	return sum;
}

/* A dead supplier bit silences every snoop bit, and the reverse, so neither can be blamed. */
static bool no_pair_counts(const struct sweep_judge *judge, const struct measurement *probe)
{
	return field_share(judge, SUBJECT_SUPPLIER, probe) < SHARE_SILENT &&
	       field_share(judge, SUBJECT_SNOOP, probe) < SHARE_SILENT;
}

static void contradict(struct agreement *agreement, char *list, const char *what,
		       const struct measurement *probe)
{
	text_join(list, TEXT_SIZE, ", ", what);
	if (!agreement->first_probe)
		agreement->first_probe = probe->name;
}

static void observe_requests(const struct sweep_judge *judge, struct agreement *agreement)
{
	struct observation *observation = agreement->observation;
	const struct subject *subject = observation->subject;
	bool judged =
		agreement->judged && subject->field == SUBJECT_REQUEST && judge->requests_count;
	/* An event for L1 hits counts more with the prefetchers on, though it counts no prefetch.
	 */
	bool counts_chases = observation->observed & SOURCE_ANY;

	for (const struct request_rule *rule = request_rules;
	     rule < request_rules + ARRAY_SIZE(request_rules); rule++) {
		const struct measurement *probe = judge->usable[rule->probe];
		double share = probe_share(probe, subject);
		bool documented = subject->documented & rule->kind;
		bool seen = share >= rule->share;

		if (rule->control)
			seen &= !counts_chases &&
				probe_share(judge->usable[rule->control], subject) < SHARE_SILENT;
		observation->observed |= seen ? rule->kind : 0;
		agreement->confirmed |= judged && seen && documented;
		if (judged && rule->demand && seen && !documented)
			contradict(agreement, agreement->unexpected, rule->demand, probe);
		if (judged && rule->demand && share < SHARE_SILENT && documented)
			contradict(agreement, agreement->missing, rule->demand, probe);
	}
}

/* Only what holds for every outcome that the chase may have had is a contradiction. */
static void observe_sources(const struct sweep_judge *judge, struct agreement *agreement)
{
	struct observation *observation = agreement->observation;
	const struct subject *subject = observation->subject;
	uint32_t allowed = subject->documented | subject->maybe;

	for_each (chase, judge->chases) {
		double share = probe_share(chase.measurement, subject);
		const char *words = SOURCES_WORDS(chase.source);

		/* Bits may split one source between them, as near and far memory do. */
		if (share >= (chase.certain ? SHARE_SOME : SHARE_MOST))
			observation->observed |= chase.source;
		if (agreement->judged && share >= SHARE_MOST && !(allowed & chase.possible))
			contradict(agreement, agreement->unexpected, words, chase.measurement);
		if (agreement->judged && share < SHARE_SILENT &&
		    !(chase.possible & ~subject->documented) &&
		    !no_pair_counts(judge, chase.measurement))
			contradict(agreement, agreement->missing, words, chase.measurement);
	}
	agreement->confirmed |= agreement->judged && (observation->observed & allowed);
}

/* Returns the highest. */
static double note_shares(const struct run *run, struct observation *observation)
{
	double highest = 0;

	for_each (measurement, run->measurements) {
		double share = probe_share(measurement, observation->subject);

		if (!isnan(share))
			numbers_set(run->pool, &observation->shares, measurement->name,
				    round(1000 * share) / 1000);
		highest = fmax(highest, share);
	}
	return highest;
}

static void report(struct findings *findings, const struct agreement *agreement)
{
	const struct subject *subject = agreement->observation->subject;
	bool surplus = *agreement->unexpected, lack = *agreement->missing;
	const char *label = or_empty(subject->event);
	struct finding *finding;

	if (!text_is(label, subject->name))
		label = pool_format(findings->pool, "%s, documented as %s,", label,
				    or_empty(subject->name));
	if (agreement->first_probe)
		finding = findings_add(findings, agreement->first_probe, RESULT_FAIL,
				       agreement->observation->observed ? CAUSE_WRONG_SOURCE
									: CAUSE_DEAD_EVENT,
				       "%s %s%s%s%s%s.", label, surplus ? "counts " : "",
				       agreement->unexpected, surplus && lack ? ", and " : "",
				       lack ? "does not count " : "", agreement->missing);
	else
		finding = findings_add(findings, NULL, RESULT_PASS, NULL,
				       "%s counts nothing but what the profile says.", label);
	finding->detail = !agreement->first_probe;
	finding->role = subject->event;
}

static bool makes_a_claim(const struct subject *subject)
{
	/* The quantities that count each line of a chase once. */
	const uint64_t chased = BIT(QUANTITY_READ) | BIT(QUANTITY_ALL) | BIT(QUANTITY_LOAD) |
				BIT(QUANTITY_FILL) | BIT(QUANTITY_LLC_MISSES);
	const struct role *role = subject->role;

	if (subject->field != SUBJECT_EVENT)
		return subject->name && (subject->maybe || !text_is(subject->name, "UNNAMED"));
	return role && role->sources && role->quantity < 64 && (chased & BIT(role->quantity));
}

static void judge_subject(struct sweep_judge *judge, struct observation *observation)
{
	const struct subject *subject = observation->subject;
	struct agreement agreement = { observation, .judged = makes_a_claim(subject) };
	bool request = subject->field == SUBJECT_REQUEST, event = subject->field == SUBJECT_EVENT;
	double highest = note_shares(judge->run, observation);
	/* The adjacent-line prefetcher makes one request for each demand, and would pass for it. */
	bool may_follow_demand = judge->demand_has_prefetches &&
				 (!agreement.judged || (subject->documented & REQUEST_PREFETCH));

	/* Cycles, say, would seem to count every source. */
	if (event && !agreement.judged && highest >= SHARE_BEYOND_LINES) {
		observation->status = SUBJECT_NOT_PER_LINE;
		return;
	}
	if (!request)
		observe_sources(judge, &agreement);
	if (event || (request && !may_follow_demand))
		observe_requests(judge, &agreement);
	if (!agreement.first_probe && !agreement.confirmed) {
		observation->status =
			highest >= SHARE_SILENT ? SUBJECT_NOT_JUDGED : SUBJECT_NOT_EXERCISED;
		return;
	}
	observation->status = agreement.first_probe ? SUBJECT_DISAGREES : SUBJECT_AGREES;
	observation->agrees = agreement.first_probe ? ANSWER_NO : ANSWER_YES;
	judge->responses_disagree |= agreement.first_probe && !request;
	report(judge->findings, &agreement);
}

/* Many bits are documented only as "maybe". Each may stay silent, but not all of them. */
static void find_uncounted_lines(const struct sweep_judge *judge)
{
	for_each (chase, judge->chases) {
		bool pairs = no_pair_counts(judge, chase.measurement);
		bool single =
			!judge->responses_disagree &&
			field_share(judge, SUBJECT_RESPONSE, chase.measurement) < SHARE_SILENT;

		if ((pairs || single) && !(chase.possible & ~SOURCE_L2_MISS))
			findings_add(judge->findings, chase.measurement->name, RESULT_FAIL,
				     CAUSE_DEAD_EVENT,
				     pairs ? "no pair of a supplier and a snoop bit counts lines "
					     "from %s; either of the two may be dead."
					   : "no response bit counts lines from %s.",
				     SOURCES_WORDS(chase.source));
	}
}

/* A bit can have the right meaning and the wrong count. */
static void find_miscounts(const struct run *run, struct findings *findings)
{
	struct expectations all;

	for_each (analysis, findings->analyses) {
		const struct measurement *measurement = analysis->measurement;

		if (probe_kind(measurement->experiment) != PROBE_CHASE ||
		    analysis->staging == STAGING_REFUTED ||
		    !audit_finds_deviation(run, measurement))
			continue;
		expectations_of(&all, run, measurement, ALL_PASSES);
		if (report_deviations(findings, &all) == 0 && analysis->usable == ANSWER_YES)
			findings_add(
				findings, measurement->name, RESULT_SKIP, CAUSE_NOISE,
				"stray traffic exceeds the tolerance in every repeat; choose a "
				"quieter --cpu, or raise --repeat.");
	}
}

static void find_probes(struct sweep_judge *judge)
{
	probes_examine(judge->run, judge->findings);
	judge->chases = usable_chases(judge->findings);
	for_each (analysis, judge->findings->analyses) {
		const struct measurement *measurement = analysis->measurement;
		enum probe_kind kind = probe_kind(measurement->experiment);

		if (analysis->usable == ANSWER_YES)
			judge->usable[kind] = measurement;
		if (kind == PROBE_READS && measurement->conditions)
			judge->demand_has_prefetches =
				measurement->conditions->prefetch != PREFETCH_OFF;
	}
	/* If no request bit counts at all, it is the response to local DRAM that is at fault. */
	judge->requests_count =
		field_share(judge, SUBJECT_REQUEST, judge->usable[PROBE_READS]) >= SHARE_MOST ||
		field_share(judge, SUBJECT_REQUEST, judge->usable[PROBE_RFOS]) >= SHARE_MOST;
}

static void fit_events(const struct run *run, const struct findings *findings)
{
	const struct evidence *evidence = evidence_gather(run->pool, run, findings);

	for_each (observation, findings->sweep->events)
		observation->fits = fit_counts(
			evidence,
			evidence_counts(evidence,
					&(struct term){ .event = observation->subject->event }));
}

void judge_sweep(const struct run *run, struct findings *findings)
{
	struct sweep_judge judge = { run, findings, .demand_has_prefetches = true };
	struct sweep_findings *sweep = findings->sweep = pool_alloc(run->pool, 1, sizeof(*sweep));

	if (!run->measurements.count || !run->profile)
		return;
	for_each (subject, run->subjects) {
		struct observations *list =
			subject->field == SUBJECT_EVENT ? &sweep->events : &sweep->bits;

		list_add(run->pool, *list,
			 POOL_COPY(run->pool, (struct observation){ .subject = subject }));
	}
	find_probes(&judge);
	for_each (observation, sweep_observations(findings))
		judge_subject(&judge, observation);
	if (sweep->events.count)
		fit_events(run, findings);
	find_uncounted_lines(&judge);
	/* The profile's masks are made of the bits, so a bit that disagrees would fail them too. */
	if (findings_conclude(findings) != VERDICT_FAIL)
		find_miscounts(run, findings);
	for (size_t i = 0; i < run->profile->lost_count; i++)
		findings_add(findings, NULL, RESULT_SKIP, CAUSE_LOST_ROLE,
			     "the profile leaves out %s, which an earlier sweep saw broken; "
			     "sweep with the built-in profile to test it.",
			     run->profile->lost[i].role);
}
