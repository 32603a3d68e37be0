/*
 * A mask keeps its documented bits, since this machine may not reach them all. It loses those that
 * were seen to mean something else, and gains those that were seen to mean it.
 */
#include "bench/judge/sweep/revision.h"

#include <ctype.h>

#include "bench/judge/audit/deviation.h"
#include "bench/judge/sweep/probe.h"

struct draft {
	struct profile_revision *revision;
	const struct run *run;
	struct observations bits;
	struct source_probes chases;
	uint64_t *counted_by; /* for each chase, the response bits that counted its lines */
	uint64_t wrong;	      /* the bits that disagree with the profile */
	LIST(struct offcore_part) responses;
};

static void read_bits(struct draft *draft)
{
	draft->counted_by = pool_alloc(draft->run->pool, draft->chases.count, sizeof(uint64_t));
	for_each (bit, draft->bits) {
		const struct subject *subject = bit->subject;

		if (bit->agrees == ANSWER_NO)
			draft->wrong |= BIT(subject->bit);
		for_each (chase, draft->chases)
			if (subject->field != SUBJECT_ANY &&
			    probe_share(chase.measurement, subject) >= SHARE_SOME)
				draft->counted_by[chase_index] |= BIT(subject->bit);
	}
}

/* The bits seen to count a kind of request, less those that count both reads and RFOs. */
static uint64_t request_bits(const struct draft *draft, enum request_kind kind)
{
	const uint32_t demand = REQUEST_READ | REQUEST_RFO;
	uint64_t found = 0;

	for_each (bit, draft->bits)
		if ((bit->observed & kind) && (bit->observed & demand) != demand)
			found |= BIT(bit->subject->bit);
	return found;
}

static void revise_requests(const struct draft *draft)
{
	const struct profile *profile = draft->run->profile;
	struct profile_revision *revision = draft->revision;

	revision->llc_misses_requests = profile->llc_misses_requests & ~draft->wrong;
	for (enum quantity each = 0; each < REQUEST_KINDS; each++) {
		uint64_t old = profile->requests[each].mask;
		uint64_t seen = request_bits(draft, request_kinds[each]);
		/* Which prefetches LLC_MISSES includes is the profile's choice: only mend it. */
		uint64_t gained = each == QUANTITY_PREFETCH ? seen & draft->wrong : seen;

		revision->requests[each] = (old & ~draft->wrong) | gained;
		if (old & profile->llc_misses_requests)
			revision->llc_misses_requests |= gained;
	}
}

static bool is_group(uint32_t sources)
{
	return sources == SOURCE_ANY_MISS || (sources & SOURCE_LLC_HIT);
}

/* The profile's responses, and an empty one for each source of misses that has none yet. */
static void list_responses(struct draft *draft)
{
	const struct profile *profile = draft->run->profile;
	uint32_t covered = 0;

	for (size_t i = 0; i < profile->response_count; i++) {
		list_add(draft->run->pool, draft->responses, profile->responses[i]);
		if (!is_group(profile->responses[i].sources))
			covered |= profile->responses[i].sources;
	}
	for_each (chase, draft->chases)
		if (chase.source & SOURCE_ANY_MISS & ~covered)
			list_add(draft->run->pool, draft->responses,
				 (struct offcore_part){ .sources = chase.source });
}

/* Returns the sources that it still gets wrong: others that it counts, or its own that it lacks. */
static uint32_t correct_mask(const struct draft *draft, struct offcore_part *response)
{
	uint64_t mask = response->mask & ~draft->wrong;
	uint32_t wrong = 0;

	for_each (chase, draft->chases)
		if (chase.source & response->sources & ~response->maybe)
			mask |= draft->counted_by[chase_index];
	for_each (chase, draft->chases) {
		bool counts = family_response_matches(draft->revision->family,
						      mask & draft->counted_by[chase_index]);
		bool may = chase.possible & response->sources;
		bool must = !(chase.possible & ~response->sources);

		if (!(chase.source & response->maybe) && (counts ? !may : must))
			wrong |= chase.source;
	}
	if (mask != response->mask)
		response->narrow = 0;
	response->mask = mask;
	return wrong;
}

static void absorb(struct draft *draft, struct offcore_part *response, uint32_t sources)
{
	for_each (other, draft->responses) {
		if (&draft->responses.at[other_index] == response || is_group(other.sources) ||
		    !(other.sources & sources))
			continue;
		response->sources |= other.sources;
		response->mask |= other.mask;
		draft->responses.at[other_index].sources = 0;
	}
	response->sources |= sources;
	response->name = NULL;
}

/* Sources that no mask tells apart become one response. A mask that cannot be right is cleared. */
static void correct_response(struct draft *draft, struct offcore_part *response)
{
	uint32_t wrong;

	while (response->sources && (wrong = correct_mask(draft, response))) {
		if (is_group(response->sources) || (wrong & (response->sources | SOURCE_LLC_HIT))) {
			response->mask = 0;
			return;
		}
		absorb(draft, response, wrong);
	}
}

/* "local_dram+remote_fwd" as "LOCAL_DRAM_OR_REMOTE_FWD". */
static const char *name_for(struct pool *pool, const char *meaning)
{
	char name[PART_NAME_LIMIT + 1] = "";

	for (; *meaning; meaning++)
		text_append(name, sizeof(name), *meaning == '+' ? "_OR_" : "%c",
			    toupper((unsigned char)*meaning));
	return pool_text(pool, name);
}

static void revise_responses(struct draft *draft)
{
	struct profile_revision *revision = draft->revision;

	list_responses(draft);
	for (size_t i = 0; i < draft->responses.count; i++)
		correct_response(draft, &draft->responses.at[i]);
	for_each (response, draft->responses) {
		if (!response.sources || !family_response_matches(revision->family, response.mask))
			continue;
		if (!response.name)
			response.name = name_for(draft->run->pool, SOURCES_NAME(response.sources));
		list_add(draft->run->pool, revision->responses, response);
	}
}

static void revise_bit(const struct draft *draft, const struct observation *bit)
{
	const struct subject *subject = bit->subject;
	struct pool *pool = draft->run->pool;
	char counts[ROLE_SIZE];

	sources_name(bit->observed & SOURCE_ANY, counts, sizeof(counts));
	for (enum quantity each = 0; each < REQUEST_KINDS; each++)
		if (bit->observed & request_kinds[each])
			text_join(counts, sizeof(counts), "+", quantities[each].name);
	draft->revision->bits[subject->bit] = (struct revised_bit){
		.name = name_for(pool, *counts ? counts : "unnamed"),
		.counts = pool_text(pool, counts),
		.note = pool_format(pool, "by a sweep; it was documented as %s",
				    subject->name ? subject->name : "nothing"),
	};
}

/* An event for one source of misses that counts others takes their role. NULL for any other. */
static const struct role *role_observed(const struct draft *draft, const struct expectation *one)
{
	uint32_t seen = 0;

	for_each (chase, draft->chases)
		if (share_of(chase.measurement, one->count->role) >= SHARE_MOST)
			seen |= chase.source;
	if (((one->sources | seen) & ~SOURCE_ANY_MISS) || !(seen & ~(one->sources | one->maybe)))
		return NULL;
	return role_from(ROLE(LOAD), seen);
}

/* A sweep cannot find a better encoding for a retired-load event, only see what it counts. */
static void revise_events(const struct draft *draft)
{
	struct expectations all;

	for_each (chase, draft->chases) {
		expectations_of(&all, draft->run, chase.measurement, ALL_PASSES);
		for_each_expectation (one, &all)
			if (one->quantity == QUANTITY_LOAD && assess(&all, one) >= ASSESSED_SHORT)
				list_add(draft->run->pool, draft->revision->events,
					 (struct revised_event){ one->count->role,
								 role_observed(draft, one) });
	}
}

void revise_by_sweep(struct profile_revision *revision, const struct run *run,
		     const struct findings *findings)
{
	struct draft draft = { revision, run, findings->sweep->bits, usable_chases(findings),
			       .wrong = 0 };

	revision->swept_bits = true;
	read_bits(&draft);
	revise_requests(&draft);
	revise_responses(&draft);
	for_each (bit, draft.bits)
		if (bit->agrees == ANSWER_NO || (!bit->subject->name && bit->observed))
			revise_bit(&draft, bit);
	revise_events(&draft);
}
