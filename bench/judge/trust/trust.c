#include "bench/judge/trust/trust.h"

#include "bench/judge/trust/rate.h"

/* A role with an answer of its own may have the same counts here, and others in a program. */
static const char *profile_event_for(struct evidence *evidence, const char *subject)
{
	const struct profile *profile = evidence->run->profile;

	for (size_t i = 0; profile && i < profile->event_count; i++) {
		const struct pmu_event *event = &profile->events[i];

		if ((!role_answer(event->role) || text_is(role_answer(event->role), subject)) &&
		    event_is_good_for(evidence, &(struct term){ .event = event->name }, subject,
				      NULL))
			return pool_text(evidence->run->pool, event->name);
	}
	return NULL;
}

/* One of the profile's events, or else another event on trial, that is good for the same. */
static const char *find_better(struct evidence *evidence, const struct findings *findings,
			       struct groups *answers, const struct candidate *candidate)
{
	const char *subject = claim_subject(evidence, candidate);

	if (!subject)
		return NULL;
	if (groups_find(answers, subject))
		return groups_find(answers, subject)->members.at[0];

	const char *better = profile_event_for(evidence, subject);

	for_each (other, findings->ratings)
		if (!better && other->status == TRUST_GOOD && other->candidate->terms.count == 1 &&
		    text_is(other->candidate->claims, subject))
			better = other->candidate->terms.at[0]->event;
	return groups_add(answers, subject, better)->members.at[0];
}

static void add_finding(struct findings *findings, const struct rating *rating)
{
	static const struct {
		enum result result;
		const char *cause;
	} kinds[] = {
		[TRUST_UNTESTED] = { RESULT_SKIP, CAUSE_NOT_EXERCISED },
		[TRUST_GOOD] = { RESULT_PASS, NULL },
		[TRUST_CAVEAT] = { RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS },
		[TRUST_WRONG] = { RESULT_FAIL, CAUSE_MISCOUNT },
	};

	findings_add(findings, candidate_label(findings->pool, rating->candidate),
		     kinds[rating->status].result, kinds[rating->status].cause, "%s", rating->text)
		->detail = true;
}

void judge_trust(const struct run *run, struct findings *findings)
{
	struct pool *scratch = pool_new();
	struct evidence *evidence = evidence_gather(scratch, run, findings);
	struct groups *answers = groups_new(scratch);

	for_each (candidate, run->candidates)
		list_add(run->pool, findings->ratings,
			 POOL_COPY(run->pool, rate_candidate(evidence, candidate)));
	for_each (rating, findings->ratings) {
		if (rating->status >= TRUST_CAVEAT)
			rating->better =
				find_better(evidence, findings, answers, rating->candidate);
		if (rating->better)
			rating->text = pool_format(run->pool, "%s Better: %s.", rating->text,
						   rating->better);
		add_finding(findings, rating);
	}
	pool_free(scratch);
}
