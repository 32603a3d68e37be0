#include "bench/verdict/judge.h"

#include <math.h>
#include <string.h>

#include "bench/verdict/deviation.h"
#include "bench/verdict/ledger.h"
#include "bench/verdict/metrics.h"
#include "bench/verdict/ratios.h"
#include "bench/verdict/remarks.h"
#include "bench/verdict/uncore.h"

struct court {
	json_t *record;
	json_t *roles; /* by name: what each has shown so far */
	const struct profile *profile;
	double tolerance;
	struct claims claims;
	size_t failures;       /* in the experiments judged so far */
	bool offcore_is_wrong; /* somewhere, so its sums cannot convict LLC_MISSES */
	bool earned;	       /* some role has counted a known answer that is not zero */
};

/* What the claims of one experiment came to. */
struct hearing {
	size_t failures;
	bool excused;
	bool noisy;
	const char *unwitnessed; /* the first such role, or NULL */

	json_t *passed; /* the roles that were judged and held, as keys */
};

static void note_bounds(json_t *entry, const struct claims *claims, const struct claim *claim)
{
	const struct sum *sum = claim_is_anchor(claim) ? fitting_sum(claims) : NULL;
	double least = sum && !(claim->maybe & claims->source) ? sum->value : claim->at_least;
	double most = sum && !(claim->maybe & claims->source) ? sum->value : claim->at_most;
	json_t *count;
	size_t i;

	json_array_foreach (json_object_get(entry, "counts"), i, count)
		if (claim_includes(claims, claim, count))
			json_object_set_new(
				count, "expected",
				json_pack("[o, o]", value_count(least),
					  isfinite(most) ? value_count(most) : json_null()));
}

/* In a stream that prefetchers serve, the known answer is that of demand plus prefetch. */
static bool held_with_prefetches(const struct claims *claims, const struct claim *claim)
{
	return !claims->sparse && claim->lowest > 0 && claim->prefetched > 0 &&
	       isfinite(claim->at_most) && claim->population != POPULATION_LOAD &&
	       standing_of(claims, claim) == STANDING_WITHIN &&
	       fabs(claim->value + claims->prefetches - claims->lines) <= claims->slack;
}

/*
 * A role is confirmed once it has counted the lines where it must, and nothing where it must
 * not.
 */
static void note_role(struct court *court, const struct claim *claim, enum standing standing)
{
	const struct claims *claims = &court->claims;
	json_t *role = json_object_get(court->roles, claim->role);
	bool held = claim_held(claims, claim);
	bool lines = held && claim->at_least + claim->prefetched >= claims->lines / 2 &&
		     claim->lowest >= claims->lines / 2;

	if (standing == STANDING_SHORT || standing == STANDING_EXCESS)
		json_object_set_new(role, "failed", json_true());
	if (lines)
		json_object_set_new(role, "counted_lines", json_true());
	if (held && claim->at_most == 0)
		json_object_set_new(role, "counted_nothing", json_true());
	court->earned |= lines || held_with_prefetches(claims, claim);
}

static void hear_claims(struct court *court, json_t *entry, int pass, struct hearing *hearing)
{
	struct claims *claims = &court->claims;

	claims_read(claims, entry, pass, court->tolerance);
	if (court->offcore_is_wrong)
		claims->sum_count = 0;
	hearing->failures += report_deviations(court->record, claims);
	for_each_claim (claim, claims) {
		enum standing standing = standing_of(claims, claim);

		if (standing == STANDING_UNJUDGED)
			continue;
		note_bounds(entry, claims, claim);
		note_role(court, claim, standing);
		hearing->excused |= standing == STANDING_EXCUSED;
		hearing->noisy |= standing == STANDING_NOISY;
		if (claim_held(claims, claim))
			json_object_set_new(hearing->passed, claim->role, json_true());
		if (standing == STANDING_UNWITNESSED && !hearing->unwitnessed)
			hearing->unwitnessed = field_text(claim->count, "role");
	}
}

static json_t *keys_of(json_t *object)
{
	json_t *keys = json_array();
	const json_t *value;
	const char *key;

	json_object_foreach (object, key, value)
		json_array_append_new(keys, json_string(key));
	return keys;
}

static void report_pass(struct court *court, const char *name, const struct hearing *hearing)
{
	json_t *finding = record_add_finding(court->record, name, RESULT_PASS, NULL,
					     "%s count is within %g%% of its known answer.",
					     hearing->excused ? "each other judged" : "each judged",
					     100 * court->tolerance);

	json_object_update_new(finding, json_pack("{s:o, s:b}", "roles", keys_of(hearing->passed),
						  "detail", true));
}

static void conclude_experiment(struct court *court, json_t *entry, struct hearing *hearing)
{
	const struct claims *claims = &court->claims;
	const char *name = field_text(entry, "name");
	bool ladder = claims->chase && !claims->held && claims->pass == ALL_PASSES;
	bool blind = claims->prefetching && !claims->chase && isnan(claims->prefetches);

	if (hearing->failures)
		return;
	if (hearing->unwitnessed) {
		record_add_finding(
			court->record, name, RESULT_SKIP, CAUSE_INCONCLUSIVE,
			"%s is off by more than the tolerance in every repeat, and no independent "
			"event can say why; try another --cpu, or a profile with more events.",
			hearing->unwitnessed);
	} else if (hearing->noisy) {
		record_add_finding(
			court->record, name, RESULT_SKIP, CAUSE_NOISE,
			"stray traffic, which independent events saw too, exceeds the "
			"tolerance in every repeat; choose a quieter --cpu, or raise --repeat.");
	} else if (blind || json_object_size(hearing->passed) == 0) {
		record_add_finding(
			court->record, name, RESULT_SKIP,
			blind ? CAUSE_PREFETCH : CAUSE_NOT_EXERCISED,
			blind ? "prefetchers may be at work and no event counts them, so streams "
				"are shown but not judged."
			      : "none of this profile's events has a known answer here.");
	} else if (!ladder || hearing->excused ||
		   check_ratios(court->record, entry, claims, court->profile) == 0) {
		report_pass(court, name, hearing);
		add_remarks(court->record, claims);
	}
}

/* The true number of LLC misses, where there is only one. */
static json_t *expected_misses(const struct claims *claims)
{
	const struct claim *anchor = claims_find(claims, ROLE_LLC_MISSES);

	if (!anchor || !anchor->carries)
		return json_null();
	return value_count(claims->source & SOURCE_ANY_MISS ? claims->lines : 0);
}

/* A fault that every counter shares, and that was reported before, is no news about any of them. */
static void hear_every_slot(struct court *court, json_t *entry, struct hearing *hearing)
{
	json_t *findings = json_object_get(court->record, "findings");
	size_t first = json_array_size(findings);
	bool old_news = court->failures > 0;

	/* Pooled, a good counter would cover for a bad one. */
	for (int pass = 0; pass < field_number(entry, "passes"); pass++) {
		size_t before = hearing->failures;

		hear_claims(court, entry, pass, hearing);
		old_news &= hearing->failures > before;
	}
	for (size_t i = first; old_news && i < json_array_size(findings); i++)
		json_object_set_new(json_array_get(findings, i), "detail", json_true());
}

static void judge_entry(struct court *court, json_t *entry)
{
	struct hearing hearing = { .passed = json_object() };

	if (field_flag(entry, "every_slot"))
		hear_every_slot(court, entry, &hearing);
	else
		hear_claims(court, entry, ALL_PASSES, &hearing);
	court->failures += hearing.failures;
	json_object_set_new(entry, "expected_misses", expected_misses(&court->claims));
	conclude_experiment(court, entry, &hearing);
	judge_uncore(court->record, entry, court->tolerance);
	json_decref(hearing.passed);
}

bool judge_finds_deviation(const json_t *entry, double tolerance)
{
	bool every_slot = field_flag(entry, "every_slot");
	int passes = every_slot ? (int)field_number(entry, "passes") : 1;
	struct claims claims;

	for (int pass = 0; pass < passes; pass++) {
		claims_read(&claims, entry, every_slot ? pass : ALL_PASSES, tolerance);
		for_each_claim (claim, &claims)
			if (standing_of(&claims, claim) > STANDING_EXCUSED)
				return true;
	}
	return false;
}

static double lines_counted_as(const json_t *entry, uint32_t source)
{
	const json_t *term;
	const char *name;
	double lines = 0;

	json_object_foreach (json_object_get(json_object_get(entry, "ledger"), "by_source"), name,
			     term)
		if (sources_parse(name) & source)
			lines += json_number_value(term);
	return lines;
}

/* The fastest or the slowest chase whose lines are meant to come from `source`, or NULL. */
static const json_t *chase_of(const json_t *record, uint32_t source, bool slowest)
{
	const json_t *entry, *found = NULL;
	size_t i;

	json_array_foreach (json_object_get(record, "experiments"), i, entry)
		if (field_is(entry, "status", "measured") && field_is(entry, "kernel", "chase") &&
		    sources_parse(field_text(entry, "source")) == source &&
		    (!found || (field_number(entry, "ns_per_access") >
				field_number(found, "ns_per_access")) == slowest))
			found = entry;
	return found;
}

/*
 * Latency is a witness that needs no counter. If "remote" memory counts as local and is as fast as
 * local memory, the counters are right and the firmware's map of nodes is wrong.
 */
static bool remote_memory_is_local(const json_t *record)
{
	const json_t *local = chase_of(record, SOURCE_LOCAL_DRAM, false);
	const json_t *remote = chase_of(record, SOURCE_REMOTE_DRAM, true);

	return local && remote && field_is(remote, "alternatives", "") &&
	       lines_counted_as(remote, SOURCE_LOCAL_DRAM) > field_number(remote, "accesses") / 4 &&
	       field_number(remote, "ns_per_access") < 1.1 * field_number(local, "ns_per_access");
}

/* A wrong map spoils "local" memory just as much. */
static bool relies_on_map(const json_t *entry)
{
	return (sources_parse(field_text(entry, "source")) |
		sources_parse(field_text(entry, "alternatives"))) &
	       SOURCE_ANY_MISS;
}

static void open_role_files(struct court *court)
{
	const struct profile *profile = court->profile;

	for (const struct pmu_event *event = profile->events;
	     event < profile->events + profile->event_count; event++)
		if (!role_is_witness(event->role))
			json_object_set_new(court->roles, event->role, json_object());
}

static void close_role_files(struct court *court)
{
	json_t *list = json_array(), *shown;
	const char *name;

	json_object_foreach (court->roles, name, shown) {
		bool lines = json_object_get(shown, "counted_lines") != NULL;
		bool nothing = json_object_get(shown, "counted_nothing") != NULL;
		struct role role;

		role_parse(name, &role);

		/* No experiment is without loads, so the count of all loads has no zero to show. */
		const char *status =
			lines && (nothing || role.sources == SOURCE_ANY) ? "pass" : "not-exercised";

		json_array_append_new(
			list,
			json_pack("{s:s, s:o, s:s, s:b, s:b}", "role", name, "event",
				  value_text(profile_event(court->profile, name)->name), "status",
				  json_object_get(shown, "failed") ? "fail" : status,
				  "counted_lines", lines, "counted_nothing", nothing));
	}
	json_object_set_new(court->record, "roles", list);
}

/* Leaving a broken role out of a profile must not mend the machine. */
static void report_lost_roles(json_t *record, const struct profile *profile)
{
	for (const struct lost_role *lost = profile->lost;
	     lost < profile->lost + profile->lost_count; lost++) {
		json_t *finding = record_add_finding(
			record, NULL, RESULT_SKIP, CAUSE_LOST_ROLE,
			"the profile leaves out %s, which a sweep saw broken (%s); audit with the "
			"built-in profile to test it.",
			lost->role, lost->reason);

		json_object_set_new(finding, "role", json_string(lost->role));
	}
}

static bool has_wrong_request(const struct claims *claims)
{
	for_each_claim (claim, claims)
		if (claim->population <= POPULATION_ALL &&
		    standing_of(claims, claim) >= STANDING_SHORT)
			return true;
	return false;
}

/* A dead counter meets every bound of zero. Where something else bars a pass, that says enough. */
static void require_an_answer(const struct court *court)
{
	if (!court->earned && record_conclude(court->record) == VERDICT_PASS)
		record_add_finding(
			court->record, NULL, RESULT_SKIP, CAUSE_INCONCLUSIVE,
			"no event was held to a known count above zero, so a dead one would look "
			"the same; include chase-local%s.",
			court->claims.prefetching && !court->claims.sum_count &&
					court->claims.sums_wanted
				? ", with the prefetchers off"
				: "");
}

void judge_audit(json_t *record, const struct profile *profile, double tolerance)
{
	struct court court = { record, json_object(), profile, tolerance, .failures = 0 };
	json_t *entries = json_object_get(record, "experiments"), *entry;
	size_t i;

	json_array_foreach (entries, i, entry) {
		if (!field_is(entry, "status", "measured"))
			continue;
		claims_read(&court.claims, entry, ALL_PASSES, tolerance);
		court.offcore_is_wrong |=
			!field_flag(entry, "every_slot") && has_wrong_request(&court.claims);
		ledger_add(entry, profile, tolerance);
		metrics_add(entry, profile);
	}

	bool bad_map = remote_memory_is_local(record);

	open_role_files(&court);
	json_array_foreach (entries, i, entry) {
		if (!field_is(entry, "status", "measured"))
			continue;
		if (bad_map && relies_on_map(entry))
			record_add_finding(
				record, field_text(entry, "name"), RESULT_SKIP, CAUSE_PLACEMENT,
				"the other package's memory is as fast as local memory and "
				"counts as local, so the map of nodes is wrong; check node "
				"interleaving in the firmware.");
		else
			judge_entry(&court, entry);
	}
	close_role_files(&court);
	report_lost_roles(record, profile);
	require_an_answer(&court);
	json_decref(court.roles);
}
