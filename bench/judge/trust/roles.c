#include "bench/judge/trust/roles.h"

#include "bench/judge/trust/rate.h"
#include "pmu/catalog/entry.h"

/* Each single source comes before the merged ones that have it. */
static const uint32_t sought_sources[] = {
	SOURCE_L1_HIT,	    SOURCE_L2_HIT,	 SOURCE_LLC_HIT,
	SOURCE_LOCAL_DRAM,  SOURCE_REMOTE_DRAM,	 SOURCE_REMOTE_FWD,
	SOURCE_REMOTE_HITM, SOURCE_NEAR_CACHE,	 SOURCE_SNC_DRAM,
	SOURCE_ANY_MISS,    SOURCE_REMOTE_CACHE, SOURCE_LOCAL_DRAM | SOURCE_REMOTE_FWD,
};

struct search {
	struct profile_revision *revision;
	struct evidence *evidence;
	const struct pmu_event *events;
	size_t count;
	bool *taken; /* by event: it has a role, or is of no use for one */
};

static bool was_removed(const struct search *search, const struct role *role)
{
	for_each (change, search->revision->events)
		if (change.role == role)
			return true;
	return false;
}

static size_t events_with(const struct profile *profile, const struct role *role)
{
	size_t count = 0;

	for (size_t i = 0; i < profile->event_count; i++)
		count += profile->events[i].role == role;
	return count;
}

static void check_own(struct search *search, const struct pmu_event *own)
{
	const struct run *run = search->evidence->run;
	struct candidate candidate = { .scale = 1 };
	bool claims = events_with(run->profile, own->role) == 1 &&
		      truth_of_role(run->pool, own->role, own->maybe, &candidate.claims,
				    &candidate.may_add);

	for (size_t i = 0; i < search->count; i++) {
		struct term term = { .event = search->events[i].name, .role = own->role },
			    *only = &term;

		if (search->taken[i] || !event_same_encoding(own, &search->events[i]))
			continue;
		candidate.terms.at = &only;
		candidate.terms.count = 1;
		search->taken[i] = !claims || rate_candidate(search->evidence, &candidate).status !=
						      TRUST_WRONG;
		if (!search->taken[i] && !was_removed(search, own->role))
			list_add(run->pool, search->revision->events,
				 (struct revised_event){ own->role, NULL });
	}
}

static bool covers(const struct role *one, const struct role *other)
{
	return one == other ||
	       (one->quantity == other->quantity && other->sources != SOURCE_ANY_MISS &&
		(one->sources & other->sources) && !(one->sources & ~other->sources) &&
		other->sources != quantities[other->quantity].sources);
}

static bool is_vacant(const struct search *search, const struct role *role)
{
	const struct profile *profile = search->evidence->run->profile;

	for (size_t i = 0; i < profile->event_count; i++)
		if (covers(profile->events[i].role, role) &&
		    !was_removed(search, profile->events[i].role))
			return false;
	for_each (found, search->revision->found)
		if (covers(found.role, role))
			return false;
	return true;
}

static bool has_found_code(const struct search *search, const struct pmu_event *event)
{
	for_each (found, search->revision->found)
		if (found.event->code == event->code)
			return true;
	return false;
}

static void seek(struct search *search, const struct role *role)
{
	struct pool *pool = search->evidence->run->pool;
	const char *claims, *may_add;

	if (!is_vacant(search, role) || !truth_of_role(pool, role, 0, &claims, &may_add) ||
	    text_is(claims, may_add))
		return;
	/* Of events that count alike here, one with the code of a role that was found comes first.
	 */
	for (size_t turn = 0; turn < 2 * search->count; turn++) {
		size_t i = turn % search->count;
		const struct pmu_event *event = &search->events[i];

		if (search->taken[i] || has_found_code(search, event) != (turn < search->count) ||
		    !event_is_good_for(search->evidence, &(struct term){ .event = event->name },
				       claims, may_add))
			continue;
		search->taken[i] = true;
		list_add(pool, search->revision->found, (struct found_event){ role, event });
		return;
	}
}

void revise_by_counts(struct profile_revision *revision, const struct run *run,
		      const struct findings *findings, const struct pmu_event *events, size_t count)
{
	struct pool *scratch = pool_new();
	struct search search = { revision, evidence_gather(scratch, run, findings), events, count,
				 pool_alloc(scratch, count, sizeof(bool)) };
	const struct role *population = run_is_amd(run) ? ROLE(FILL) : ROLE(LOAD);

	for (size_t i = 0; i < count; i++) {
		const struct pmu_event plain = { .code = events[i].code, .umask = events[i].umask };
		const struct term term = { .event = events[i].name };

		search.taken[i] = !event_same_encoding(&events[i], &plain) ||
				  evidence_is_silent(search.evidence,
						     evidence_counts(search.evidence, &term));
	}
	for (size_t i = 0; i < run->profile->event_count; i++)
		check_own(&search, &run->profile->events[i]);
	for (size_t i = 0; i < ARRAY_SIZE(sought_sources); i++)
		if (!(sought_sources[i] & ~quantities[population->quantity].sources))
			seek(&search, role_from(population, sought_sources[i]));
	for (enum quantity each = 0; each < QUANTITY_UNLISTED; each++) {
		const struct role *role = role_named(quantities[each].name);

		/* Whether a count is taken at dispatch is a vendor's word, which no count shows. */
		if (quantities[each].answer && !role_has(role, SPECULATIVE))
			seek(&search, role_has(role, BY_SOURCE)
					      ? role_from(role, quantities[each].sources)
					      : role);
	}
	pool_free(scratch);
}
