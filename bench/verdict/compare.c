#include "bench/verdict/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/record/values.h"
#include "msr/base/text.h"

/* Counts without a known answer: fewer than these are strays, and varying ones may double. */
#define STRAY_COUNTS   1000
#define VARYING_FACTOR 2

static const struct check absent = {
	.experiment = "", .role = "", .cause = "", .meaning = "", .share = NAN, .count = NAN
};

static const struct {
	const char *name, *was, *is;
} outcomes[] = {
	[OUTCOME_NONE] = { NULL, "was not checked", "is not checked" },
	[OUTCOME_SKIP] = { "skip", "was skipped", "is skipped" },
	[OUTCOME_KNOWN] = { "known", "was a known case", "is a known case" },
	[OUTCOME_PASS] = { "pass", "passed", "passes" },
	[OUTCOME_FAIL] = { "fail", "failed", "fails" },
};

/* Steps through the checks of two digests side by side. */
struct walk {
	const struct digest *before, *after;
	size_t next_before, next_after;
	const struct check *was, *is;		  /* either may be `absent` */
	const struct check *named;		  /* the one that is not */
	const struct check *whole_was, *whole_is; /* the experiment that they belong to */
};

struct change {
	bool outcome, share, count, meaning;
	enum gravity gravity;
};

static bool step(struct walk *walk)
{
	bool more_before = walk->next_before < walk->before->count;
	bool more_after = walk->next_after < walk->after->count;
	const char *experiment = walk->named ? walk->named->experiment : NULL;
	int order = more_after - more_before;

	if (!more_before && !more_after)
		return false;
	if (order == 0)
		order = check_order(&walk->before->checks[walk->next_before],
				    &walk->after->checks[walk->next_after]);
	walk->was = order <= 0 ? &walk->before->checks[walk->next_before++] : &absent;
	walk->is = order >= 0 ? &walk->after->checks[walk->next_after++] : &absent;
	walk->named = order <= 0 ? walk->was : walk->is;
	if (!experiment || walk->named->experiment != experiment) {
		bool whole = *walk->named->experiment && !*walk->named->role;

		walk->whole_was = whole ? walk->was : &absent;
		walk->whole_is = whole ? walk->is : &absent;
	}
	return true;
}

static bool ran(enum outcome outcome)
{
	return outcome > OUTCOME_SKIP;
}

static bool share_moved(const struct check *was, const struct check *is, double tolerance)
{
	double scale = fmax(1, fminf(was->share, is->share));

	return fabsf(is->share - was->share) > tolerance * scale + was->spread + is->spread;
}

static bool count_moved(const struct check *was, const struct check *is, double tolerance)
{
	double share = was->varies ? fmax(tolerance, VARYING_FACTOR - 1) : tolerance;

	return fabsf(is->count - was->count) >
	       fmax(STRAY_COUNTS, share * fminf(was->count, is->count));
}

static bool is_whole(const struct walk *walk)
{
	return *walk->named->experiment && !*walk->named->role;
}

static bool went_missing(const struct walk *walk)
{
	const struct check *was = walk->was, *is = walk->is;

	if (is_whole(walk))
		return ran(was->outcome) && !ran(is->outcome);
	if (!*walk->named->experiment)
		return was->outcome == OUTCOME_PASS && !ran(is->outcome);
	/* An experiment that fails or does not run is reported once, without its roles. */
	if (walk->whole_is->outcome == OUTCOME_FAIL || walk->whole_is->lost ||
	    (ran(walk->whole_was->outcome) && !ran(walk->whole_is->outcome)))
		return false;
	if (was->witness)
		return was->outcome == OUTCOME_PASS && !ran(is->outcome);
	/* A role that is counted but no longer judged still has its share to answer for it. */
	return check_has_figure(was) && !check_has_figure(is) &&
	       (was->outcome == OUTCOME_PASS || walk->before->of_program);
}

/* Whether something other than the machine may be why a check is missing. */
static bool was_disturbed(const struct walk *walk)
{
	const struct digest *after = walk->after;

	return walk->is->lost || after->of_program ||
	       (after->cut_short && walk->is->outcome == OUTCOME_NONE) ||
	       (after->witness_lost && walk->was->witness) ||
	       (after->lost_any && *walk->was->meaning);
}

/* An experiment that is new may find a fault that the earlier record already shows. */
static bool is_old_fault(const struct walk *walk)
{
	const struct digest *before = walk->before;

	if (ran(walk->was->outcome) || !*walk->named->experiment || before->of_program)
		return false;
	for (const struct check *old = before->checks; old < before->checks + before->count; old++)
		if (old->outcome == OUTCOME_FAIL && *old->cause && old->cause == walk->is->cause &&
		    old->role == walk->is->role)
			return true;
	return false;
}

static enum gravity weigh_share(const struct walk *walk)
{
	const struct check *was = walk->was, *is = walk->is;
	/* Stray traffic only ever adds to a count. */
	const struct digest *higher = is->share > was->share ? walk->after : walk->before;

	if (was->exact && !is->varies)
		return higher->noisy ? GRAVITY_SHOWN : GRAVITY_REGRESSION;
	return walk->before->of_program ? GRAVITY_INCONCLUSIVE : GRAVITY_SHOWN;
}

static struct change judge(const struct walk *walk, double tolerance)
{
	const struct check *was = walk->was, *is = walk->is;
	bool whole = !*walk->named->role;
	bool failed = was->outcome == OUTCOME_FAIL, fails = is->outcome == OUTCOME_FAIL;
	bool broke = fails && (!failed || was->cause != is->cause);
	bool mended =
		walk->whole_was->outcome == OUTCOME_FAIL && walk->whole_is->outcome != OUTCOME_FAIL;
	bool missing = went_missing(walk);
	/* The counts of a lost experiment mean nothing, unless they were found to fail. */
	bool sound = fails || !(walk->whole_was->lost || walk->whole_is->lost);
	struct change change = {
		.outcome = broke || missing || (whole && ran(is->outcome) && !ran(was->outcome)) ||
			   (failed && !fails && (whole || !*walk->named->experiment)),
		.share = sound && share_moved(was, is, tolerance),
		.count = sound && count_moved(was, is, tolerance),
		.meaning = ran(was->outcome) && ran(is->outcome) && was->meaning != is->meaning,
	};

	if (broke && !is_old_fault(walk))
		change.gravity = GRAVITY_REGRESSION;
	else if (missing)
		change.gravity = was_disturbed(walk) ? GRAVITY_INCONCLUSIVE : GRAVITY_REGRESSION;
	else if (change.count)
		change.gravity = GRAVITY_INCONCLUSIVE;
	else if (change.meaning && !mended)
		change.gravity = walk->before->lost_any || walk->after->lost_any
					 ? GRAVITY_INCONCLUSIVE
					 : GRAVITY_REGRESSION;
	else if (change.share && !mended)
		change.gravity = weigh_share(walk);
	else if (change.outcome || change.share || change.meaning)
		change.gravity = GRAVITY_SHOWN;
	return change;
}

enum gravity compare_gravest(const struct digest *before, const struct digest *after,
			     double tolerance)
{
	struct walk walk = { .before = before, .after = after };
	enum gravity gravest = GRAVITY_NONE;

	while (step(&walk)) {
		enum gravity gravity = judge(&walk, tolerance).gravity;

		gravest = MAX(gravest, gravity);
	}
	return gravest;
}

double compare_distance(const struct digest *one, const struct digest *other)
{
	struct walk walk = { .before = one, .after = other };
	double distance = 0;

	while (step(&walk)) {
		if (walk.was->outcome != walk.is->outcome || walk.was->meaning != walk.is->meaning)
			distance += 1;
		else if (!isnan(walk.was->share - walk.is->share))
			distance += fminf(1, fabsf(walk.was->share - walk.is->share));
		else
			distance += count_moved(walk.was, walk.is, COMPARE_TOLERANCE);
	}
	return distance;
}

static void describe(char *text, size_t size, const struct walk *walk, struct change change)
{
	const struct check *was = walk->was, *is = walk->is;

	text_append(text, size, "%.200s", *walk->named->role ? walk->named->role : "it");
	if (change.outcome && check_has_figure(was) && !check_has_figure(is)) {
		text_append(text, size, " was counted before and is not now");
	} else if (change.outcome) {
		text_append(text, size, " %s before and %s now", outcomes[was->outcome].was,
			    outcomes[is->outcome].is);
		if (*is->cause && is->cause != is->role)
			text_append(text, size, " (%.100s)", is->cause);
		if (change.share || change.count || change.meaning)
			text_append(text, size, ": it");
	}
	if (change.share)
		text_append(text, size, " moved from %.0f%% to %.0f%% of the true count",
			    100 * was->share, 100 * is->share);
	if (change.count)
		text_append(text, size,
			    " went from %.7g to %.7g; either the work or the counter changed, and "
			    "'pmuaudit run' tells which",
			    was->count, is->count);
	if (change.meaning)
		text_append(text, size, " counted %s and now counts %s",
			    *was->meaning ? was->meaning : "nothing",
			    *is->meaning ? is->meaning : "nothing");
}

static json_t *side(const struct check *check)
{
	return json_pack("{s:s?, s:s?, s:o}", "result", outcomes[check->outcome].name, "cause",
			 *check->cause ? check->cause : NULL, "share",
			 isnan(check->share) ? json_null()
					     : json_real(round(check->share * 1e5) / 1e5));
}

static json_t *add_change(json_t *record, const struct walk *walk, struct change change)
{
	static const struct {
		enum result result;
		const char *cause;
	} findings[] = {
		[GRAVITY_SHOWN] = { RESULT_KNOWN, CAUSE_CHANGED },
		[GRAVITY_INCONCLUSIVE] = { RESULT_SKIP, CAUSE_INCONCLUSIVE },
		[GRAVITY_REGRESSION] = { RESULT_FAIL, CAUSE_REGRESSION },
	};
	const struct check *named = walk->named;
	char text[2048] = "";

	describe(text, sizeof(text), walk, change);

	json_t *finding = record_add_finding(record, *named->experiment ? named->experiment : NULL,
					     findings[change.gravity].result,
					     findings[change.gravity].cause, "%s.", text);

	json_object_update_new(finding,
			       json_pack("{s:s*, s:o, s:o, s:b}", "role",
					 *named->role ? named->role : NULL, "before",
					 side(walk->was), "after", side(walk->is), "gate", true));
	return finding;
}

void compare_add_findings(json_t *record, const struct digest *before, const struct digest *after,
			  double tolerance)
{
	struct walk walk = { .before = before, .after = after };
	json_t *whole = NULL;

	while (step(&walk)) {
		struct change change = judge(&walk, tolerance);

		if (change.gravity == GRAVITY_NONE)
			continue;

		json_t *finding = add_change(record, &walk, change);

		/* "It fails" says nothing new once the failing role has been named. */
		if (!*walk.named->role)
			whole = finding;
		else if (walk.is->outcome == OUTCOME_FAIL && whole && change.outcome &&
			 field_is(whole, "experiment", walk.named->experiment))
			json_object_set_new(whole, "detail", json_true());
	}
}

int compare_check_alike(const struct digest *one, const struct digest *other, struct error *err)
{
	if (one->origin != other->origin)
		return error_set(err, ERROR_USAGE, "compare records of one origin",
				 "cannot mix origins: %s is %s and %s is %s", one->name,
				 one->origin, other->name, other->origin);
	if (one->command != other->command)
		return error_set(err, ERROR_USAGE, "compare records of one command",
				 "%s comes from '%s' and %s from '%s'", one->name, one->command,
				 other->name, other->command);
	return 0;
}

static void add_fact(json_t *changes, const char *key, const json_t *before, const json_t *after)
{
	json_t *was = value_shown(before), *is = value_shown(after);

	if (!json_equal(was, is))
		json_array_append_new(changes, json_pack("{s:s, s:O, s:O}", "key", key, "before",
							 was, "after", is));
	json_decref(was);
	json_decref(is);
}

json_t *compare_facts(const struct digest *before, const struct digest *after)
{
	json_t *changes = json_array();
	const json_t *value;
	const char *key;

	json_object_foreach (before->facts, key, value)
		add_fact(changes, key, value, json_object_get(after->facts, key));
	json_object_foreach (after->facts, key, value)
		if (!json_object_get(before->facts, key))
			add_fact(changes, key, NULL, value);
	return changes;
}

static json_t *summary(const struct digest *digest)
{
	return json_pack("{s:s, s:s*, s:s}", "file", digest->name, "host",
			 *digest->host ? digest->host : NULL, "verdict", digest->verdict);
}

void compare_pair(json_t *record, const struct digest *before, const struct digest *after,
		  double tolerance)
{
	size_t count = json_array_size(json_object_get(record, "findings"));
	json_t *last = NULL;

	json_object_set_new(record, "comparison",
			    json_pack("{s:o, s:o, s:f, s:o}", "before", summary(before), "after",
				      summary(after), "tolerance", tolerance, "machine",
				      compare_facts(before, after)));
	if (digest_checked_anything(before))
		compare_add_findings(record, before, after, tolerance);
	if (!digest_checked_anything(before))
		last = record_add_finding(
			record, NULL, RESULT_SKIP, CAUSE_NOT_EXERCISED,
			"%s checked nothing, so there is nothing to compare with.", before->name);
	else if (json_array_size(json_object_get(record, "findings")) == count)
		last = record_add_finding(record, NULL, RESULT_PASS, NULL,
					  "No verdict or share differs from %s beyond noise.",
					  before->name);
	json_object_set_new(last, "gate", json_true());
}
