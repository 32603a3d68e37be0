/* Each response bit of OFFCORE_RSP against what the profile says that it counts. */
#include <stdio.h>

#include "bench/judge/audit/expectations.h"
#include "bench/judge/cases/particulars.h"

#define MOST_LINES 0.5

/* For each line. */
static struct estimate bit_share(const struct measurement *measurement, unsigned bit)
{
	struct estimate share = exactly(NAN);
	double lines = measurement->accesses;
	char name[EVENT_NAME_SIZE];

	snprintf(name, sizeof(name), RESPONSE_BIT_EVENT, bit);
	for_each (count, measurement->counts) {
		if (!text_is(count->event, name) || count->status != COUNTED || !count->slot)
			continue;

		struct summary repeats = count_repeats(count);

		share = (struct estimate){ fmin(share.lowest, repeats.lowest / lines),
					   count->value / lines,
					   fmax(share.highest, repeats.highest / lines) };
	}
	return share;
}

/* A healthy machine may serve shared lines from memory, unless its controllers say it did not. */
static bool were_true_forwards(const struct case_judge *judge, const struct analysis *variant)
{
	return variant->measurement->conditions->stage.source == SOURCE_REMOTE_FWD &&
	       is_above(judge->noticeable, case_figure(judge, variant, "memory_reads")) ==
		       ANSWER_YES &&
	       case_condition(judge, "memory_reads@flushed > 1 - noticeable") == ANSWER_YES;
}

/* The most that LLC_MISSES counted beyond the lines in any window, for each line. */
static double most_strays(const struct case_judge *judge, const struct measurement *measurement)
{
	struct expectations all;

	expectations_gather(&all, judge->run, measurement, ALL_PASSES);

	const struct expectation *anchor = expectation_for(&all, ROLE(LLC_MISSES));

	return anchor ? fmax(anchor->counted.highest / all.lines - 1, 0) : NAN;
}

/*
 * How many lines a large set keeps in the L3 is not known, so a bit is held only to what its name
 * rules out: most of the lines where they cannot be its own, or none where they all must be.
 */
static void check_bits(const struct case_judge *judge, const struct measurement *measurement,
		       uint32_t sources)
{
	const struct profile *profile = judge->run->profile;
	double strays = most_strays(judge, measurement);
	unsigned busy = 0, misnamed = 0, silent = 0; /* the lowest such bit, or 0 */

	for (uint64_t bits = judge->forum_case->response_bits; bits; bits &= bits - 1) {
		unsigned bit = __builtin_ctzll(bits);
		struct estimate share = bit_share(measurement, bit);
		uint32_t claimed = profile->bits[bit].sources;
		bool is_busy = is_above(share.lowest - strays, MOST_LINES) == ANSWER_YES;

		if (is_busy && !busy)
			busy = bit;
		if (is_busy && !misnamed && profile->bits[bit].name &&
		    !((claimed | profile->bits[bit].maybe) & sources))
			misnamed = bit;
		if (!silent && (claimed & sources) == sources &&
		    is_above(judge->noticeable, share.highest) == ANSWER_YES)
			silent = bit;
	}
	if (misnamed)
		findings_add(judge->findings, measurement->name, RESULT_FAIL, CAUSE_WRONG_SOURCE,
			     "bit %u, which profile %s calls %s, counts lines from %s.", misnamed,
			     profile->name, profile->bits[misnamed].name, SOURCES_WORDS(sources));
	else if (silent &&
		 is_above(share_of(measurement, ROLE(LLC_MISSES)), MOST_LINES) == ANSWER_YES)
		findings_add(judge->findings, measurement->name, RESULT_FAIL,
			     busy ? CAUSE_WRONG_SOURCE : CAUSE_DEAD_EVENT,
			     "bit %u, which profile %s calls %s, does not count lines from %s%s.",
			     silent, profile->name, profile->bits[silent].name,
			     SOURCES_WORDS(sources),
			     busy ? pool_format(judge->findings->pool, "; bit %u does", busy) : "");
}

void judge_remote_cache_fwd(struct case_judge *judge)
{
	struct pool *pool = judge->findings->pool;

	for_each (variant, judge->variants) {
		const struct measurement *measurement = variant->measurement;
		bool forwarded = were_true_forwards(judge, variant);

		for (uint64_t bits = judge->forum_case->response_bits; bits; bits &= bits - 1)
			numbers_set(pool, &variant->figures,
				    pool_format(pool, "bit_%d", __builtin_ctzll(bits)),
				    bit_share(measurement, __builtin_ctzll(bits)).value);
		/* Memory may be read beside the snoop, so its reads do not disprove a forward. */
		numbers_set(pool, &variant->figures, "true_forwards", forwarded ? 1 : NAN);
		check_bits(judge, measurement,
			   measurement->conditions->stage.source |
				   (forwarded ? 0 : variant->outcomes.alternatives));
	}
}
