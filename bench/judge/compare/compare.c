#include "bench/judge/compare/compare.h"

#include <math.h>

/* Counts without a known answer: fewer than these are strays, and varying ones may double. */
#define STRAY_COUNTS   1000
#define VARYING_FACTOR 2

static const struct row absent = { row_no_text, row_no_text,  row_no_text,
				   row_no_text, .share = NAN, .count = NAN };

static const struct {
	const char *was, *is;
} phrases[] = {
	[COMPARED_NONE] = { "was not checked", "is not checked" },
	[COMPARED_SKIP] = { "was skipped", "is skipped" },
	[COMPARED_KNOWN] = { "was a known case", "is a known case" },
	[COMPARED_PASS] = { "passed", "passes" },
	[COMPARED_FAIL] = { "failed", "fails" },
};

/* Steps through the rows of two digests side by side. */
struct walk {
	const struct digest *before, *after;
	bool peers; /* of two machines, and not of one at two times */
	size_t next_before, next_after;
	const struct row *was, *is;		/* either may be `absent` */
	const struct row *named;		/* the one that is not */
	const struct row *whole_was, *whole_is; /* the experiment that they belong to */
};

struct change {
	bool result, share, count, meaning;
	enum gravity gravity;
};

static bool is_whole(const struct walk *walk)
{
	return *walk->named->experiment && !*walk->named->role;
}

static bool step(struct walk *walk)
{
	bool more_before = walk->next_before < walk->before->rows.count;
	bool more_after = walk->next_after < walk->after->rows.count;
	const char *experiment = walk->named ? walk->named->experiment : NULL;
	int order = more_after - more_before;

	if (!more_before && !more_after)
		return false;
	if (order == 0)
		order = row_order(&walk->before->rows.at[walk->next_before],
				  &walk->after->rows.at[walk->next_after]);
	walk->was = order <= 0 ? &walk->before->rows.at[walk->next_before++] : &absent;
	walk->is = order >= 0 ? &walk->after->rows.at[walk->next_after++] : &absent;
	walk->named = order <= 0 ? walk->was : walk->is;
	if (!experiment || walk->named->experiment != experiment) {
		walk->whole_was = is_whole(walk) ? walk->was : &absent;
		walk->whole_is = is_whole(walk) ? walk->is : &absent;
	}
	return true;
}

static bool ran(enum compared_result result)
{
	return result > COMPARED_SKIP;
}

static bool share_moved(const struct row *was, const struct row *is, double tolerance)
{
	double scale = fmax(1, fminf(was->share, is->share));

	return fabsf(is->share - was->share) > tolerance * scale + was->spread + is->spread;
}

static bool count_moved(const struct row *was, const struct row *is, double tolerance)
{
	double share = was->varies ? fmax(tolerance, VARYING_FACTOR - 1) : tolerance;

	return fabsf(is->count - was->count) >
	       fmax(STRAY_COUNTS, share * fminf(was->count, is->count));
}

static bool went_missing(const struct walk *walk)
{
	const struct row *was = walk->was, *is = walk->is;

	if (is_whole(walk))
		return ran(was->result) && !ran(is->result);
	if (!*walk->named->experiment)
		return was->result == COMPARED_PASS && !ran(is->result);
	/* An experiment that fails or does not run is reported once, without its roles. */
	if (walk->whole_is->result == COMPARED_FAIL || walk->whole_is->lost ||
	    (ran(walk->whole_was->result) && !ran(walk->whole_is->result)))
		return false;
	if (was->uncore)
		return was->result == COMPARED_PASS && !ran(is->result);
	/* A role that is still counted, though no longer judged, is compared by its share. */
	return row_has_figure(was) && !row_has_figure(is) &&
	       (was->result == COMPARED_PASS || walk->before->of_program);
}

/* Whether something other than the machine may be why a row is missing. */
static bool was_disturbed(const struct walk *walk)
{
	const struct digest *after = walk->after;

	return walk->is->lost || after->of_program ||
	       (after->cut_short && walk->is->result == COMPARED_NONE) ||
	       (after->uncore_taken && walk->was->uncore) ||
	       (after->lost_any && (*walk->was->meaning || after->of_names));
}

/* An experiment that is new may find a fault that the earlier record already shows. */
static bool is_old_fault(const struct walk *walk)
{
	const struct digest *before = walk->before;

	if (ran(walk->was->result) || !*walk->named->experiment || before->of_program ||
	    before->of_names)
		return false;
	for_each (old, before->rows)
		if (old.result == COMPARED_FAIL && *old.cause && old.cause == walk->is->cause &&
		    old.role == walk->is->role)
			return true;
	return false;
}

static enum gravity weigh_share(const struct walk *walk)
{
	const struct row *was = walk->was, *is = walk->is;
	/* Stray traffic only ever adds to a count. */
	const struct digest *higher = is->share > was->share ? walk->after : walk->before;

	/* An erratum that the judge has accepted bites on one healthy machine, and not on the next.
	 */
	if (walk->peers && is->result == COMPARED_KNOWN)
		return GRAVITY_SHOWN;
	if (was->exact && !is->varies)
		return higher->noisy ? GRAVITY_SHOWN : GRAVITY_REGRESSION;
	return walk->before->of_program ? GRAVITY_INCONCLUSIVE : GRAVITY_SHOWN;
}

static struct change weigh(const struct walk *walk, double tolerance)
{
	const struct row *was = walk->was, *is = walk->is;
	bool whole = !*walk->named->role;
	bool failed = was->result == COMPARED_FAIL, fails = is->result == COMPARED_FAIL;
	/* A good name that gains a caveat counts something else than it did. */
	bool broke = (fails && (!failed || was->cause != is->cause)) ||
		     (walk->before->of_names && was->result == COMPARED_PASS &&
		      is->result == COMPARED_KNOWN);
	bool mended =
		walk->whole_was->result == COMPARED_FAIL && walk->whole_is->result != COMPARED_FAIL;
	bool missing = went_missing(walk);
	/* The counts of a lost experiment mean nothing, unless they were found to fail. */
	bool sound = fails || !(walk->whole_was->lost || walk->whole_is->lost);
	struct change change = {
		.result = broke || missing || (whole && ran(is->result) && !ran(was->result)) ||
			  (failed && !fails && (whole || !*walk->named->experiment)),
		.share = sound && share_moved(was, is, tolerance),
		.count = sound && count_moved(was, is, tolerance),
		.meaning = ran(was->result) && ran(is->result) && was->meaning != is->meaning,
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
	else if (change.result || change.share || change.meaning)
		change.gravity = GRAVITY_SHOWN;
	return change;
}

enum gravity compare_gravest(const struct digest *before, const struct digest *after,
			     double tolerance)
{
	struct walk walk = { .before = before, .after = after, .peers = true };
	enum gravity gravest = GRAVITY_NONE;

	while (step(&walk)) {
		enum gravity gravity = weigh(&walk, tolerance).gravity;

		gravest = MAX(gravest, gravity);
	}
	return gravest;
}

double compare_distance(const struct digest *one, const struct digest *other)
{
	struct walk walk = { .before = one, .after = other };
	double distance = 0;

	while (step(&walk)) {
		if (walk.was->result != walk.is->result || walk.was->meaning != walk.is->meaning)
			distance += 1;
		else if (!isnan(walk.was->share - walk.is->share))
			distance += fminf(1, fabsf(walk.was->share - walk.is->share));
		else
			distance += count_moved(walk.was, walk.is, DEFAULT_TOLERANCE);
	}
	return distance;
}

static void describe(char *text, size_t size, const struct walk *walk, struct change change)
{
	const struct row *was = walk->was, *is = walk->is;

	text_append(text, size, "%.200s", *walk->named->role ? walk->named->role : "it");
	if (change.result && row_has_figure(was) && !row_has_figure(is)) {
		text_append(text, size, " was counted before and is not now");
	} else if (change.result) {
		text_append(text, size, " %s before and %s now", phrases[was->result].was,
			    phrases[is->result].is);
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

static const char *unless_empty(const char *text)
{
	return *text ? text : NULL;
}

static struct side *side_of(struct pool *pool, const struct row *row)
{
	return POOL_COPY(pool, (struct side){ row->result, unless_empty(row->cause),
					      round(row->share * 1e5) / 1e5 });
}

struct finding *compare_add_change(struct findings *findings, enum gravity gravity,
				   const char *experiment, const char *text)
{
	static const struct {
		enum result result;
		const char *cause;
	} kinds[] = {
		[GRAVITY_SHOWN] = { RESULT_KNOWN, CAUSE_CHANGED },
		[GRAVITY_INCONCLUSIVE] = { RESULT_SKIP, CAUSE_INCONCLUSIVE },
		[GRAVITY_REGRESSION] = { RESULT_FAIL, CAUSE_REGRESSION },
	};
	struct finding *finding = findings_add(findings, experiment, kinds[gravity].result,
					       kinds[gravity].cause, "%s.", text);

	finding->gate = true;
	return finding;
}

static struct finding *add_change(struct findings *findings, const struct walk *walk,
				  struct change change)
{
	char text[2048] = "";

	describe(text, sizeof(text), walk, change);

	struct finding *finding = compare_add_change(findings, change.gravity,
						     unless_empty(walk->named->experiment), text);

	finding->role = unless_empty(walk->named->role);
	finding->before = side_of(findings->pool, walk->was);
	finding->after = side_of(findings->pool, walk->is);
	return finding;
}

void compare_add_findings(struct findings *findings, const struct digest *before,
			  const struct digest *after, double tolerance)
{
	struct walk walk = { .before = before, .after = after };
	struct finding *whole = NULL;

	while (step(&walk)) {
		struct change change = weigh(&walk, tolerance);

		if (change.gravity == GRAVITY_NONE)
			continue;

		struct finding *finding = add_change(findings, &walk, change);

		/* "It fails" says nothing new once the failing role has been named. */
		if (!finding->role)
			whole = finding;
		else if (walk.is->result == COMPARED_FAIL && change.result && whole &&
			 whole->experiment == finding->experiment)
			whole->detail = true;
	}
}

int compare_check_alike(const struct digest *digest, const struct run *run, const char *name,
			struct error *err)
{
	if (digest->origin != run->origin)
		return error_set(err, ERROR_USAGE, "compare records of one origin",
				 "cannot mix origins: %s is %s and %s is %s", digest->name,
				 origin_names[digest->origin], name, origin_names[run->origin]);
	if (!text_is(digest->command, run->command))
		return error_set(err, ERROR_USAGE, "compare records of one command",
				 "%s comes from '%s' and %s from '%s'", digest->name,
				 digest->command, name, run->command);
	return 0;
}

struct fact_changes compare_facts(struct pool *pool, const struct digest *before,
				  const struct digest *after)
{
	struct fact_changes changes = { 0 };

	for_each (fact, before->facts)
		if (!text_is(fact.text, digest_fact(after, fact.key)))
			list_add(pool, changes,
				 (struct fact_change){ fact.key, fact.text,
						       or_empty(digest_fact(after, fact.key)) });
	for_each (fact, after->facts)
		if (!digest_fact(before, fact.key))
			list_add(pool, changes, (struct fact_change){ fact.key, "", fact.text });
	return changes;
}
