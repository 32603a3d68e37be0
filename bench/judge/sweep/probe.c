#include "bench/judge/sweep/probe.h"

#include <math.h>

#include "bench/judge/audit/expectations.h"
#include "bench/kernels/kernel.h"

/* No stream prefetcher follows a longer stride. */
#define PREFETCH_REACH 4096

enum probe_kind probe_kind(const struct experiment *experiment)
{
	if (!experiment)
		return PROBE_NONE;
	if (kernel_does(experiment->kernel, ACCESS_CHASE))
		return PROBE_CHASE;

	bool loads = kernel_does(experiment->kernel, ACCESS_LOAD);
	bool stores = kernel_does(experiment->kernel, ACCESS_STORE);
	bool non_temporal = kernel_does(experiment->kernel, ACCESS_STORE_NT);

	if (loads + stores + non_temporal != 1)
		return PROBE_NONE;
	if (non_temporal)
		return PROBE_STORES_NT;
	if (experiment->stride > PREFETCH_REACH)
		return loads ? PROBE_READS : PROBE_RFOS;
	if (experiment->prefetch == PREFETCH_ON)
		return loads ? PROBE_PREFETCHED_LOADS : PROBE_PREFETCHED_STORES;
	return loads ? PROBE_LOADS : PROBE_STORES;
}

double probe_share(const struct measurement *measurement, const struct subject *subject)
{
	if (!measurement)
		return NAN;
	/* A count that has a role is the audit's, even if it has the same name. */
	for_each (count, measurement->counts)
		if (!count->role && count->status == COUNTED &&
		    text_is(count->event, subject->event))
			return count->value / measurement->accesses;
	return NAN;
}

/* Retired-load events and LLC_MISSES say which of the legitimate outcomes occurred. */
static uint32_t narrow_outcomes(const struct expectations *all, const struct expectation *anchor)
{
	uint32_t alternatives = all->outcomes.alternatives;
	uint32_t possible = all->source | alternatives | (all->held ? all->nearer : 0);
	bool hits_llc = all->source & SOURCE_LLC_HIT;

	/* Who holds a line decides the kind of L3 hit, unless a prefetcher moved the line first. */
	if (hits_llc && !all->prefetching && alternatives != (SOURCE_ANY & ~all->source))
		possible &= ~SOURCE_LLC_HIT | all->source;
	if (hits_llc && anchor && (possible & SOURCE_ANY_MISS)) {
		if (anchor->counted.value < SHARE_SOME * all->lines)
			possible &= ~SOURCE_ANY_MISS;
		else if (!all->prefetching)
			possible &= SOURCE_ANY_MISS;
	}
	for_each_expectation (one, all)
		if (one->quantity == QUANTITY_LOAD &&
		    one->counted.value >= (1 - SHARE_SOME) * all->lines &&
		    (possible & (one->sources | one->maybe)))
			possible &= one->sources | one->maybe;
	return possible;
}

static bool examine(const struct run *run, struct findings *findings, struct analysis *analysis)
{
	const struct measurement *measurement = analysis->measurement;
	const struct experiment *experiment = measurement->experiment;
	struct expectations all;

	expectations_gather(&all, run, measurement, ALL_PASSES);

	const struct expectation *anchor = expectation_for(&all, ROLE(LLC_MISSES));
	struct estimate misses = anchor ? anchor->counted : exactly(NAN);
	bool chases_memory = all.chase && !experiment_cache_source(experiment);

	analysis->possible = narrow_outcomes(&all, anchor);

	/* With memory interleaved over sockets, or behind MCDRAM, the wrong bits would seem local.
	 */
	bool mixes_memories = findings->sweep->bits.count && chases_memory &&
			      experiment->home == HOME_LOCAL && analysis->possible != all.source;

	if (!(analysis->possible & all.source) || mixes_memories) {
		findings_add(findings, measurement->name, RESULT_KNOWN, CAUSE_OTHER_OUTCOME,
			     "the lines came from %s, as on a healthy CPU they may, so nothing is "
			     "inferred from it.",
			     SOURCES_WORDS(analysis->possible));
		return false;
	}
	/* If the lines were evicted, the bits for memory would seem to count cache hits. */
	if (!all.prefetching && !(analysis->possible & SOURCE_ANY_MISS) &&
	    misses.value >= SHARE_SOME * all.lines) {
		findings_add(findings, measurement->name, RESULT_SKIP, CAUSE_NOISE,
			     "many of the lines that were to hit a cache missed the L3; stop "
			     "whatever else fills it.");
		return false;
	}
	/* LLC_MISSES is in every pass, so it shows whether the windows were alike. */
	if (measurement->conditions->prefetch != PREFETCH_ON &&
	    misses.value - misses.lowest > SHARE_SILENT * all.lines) {
		findings_add(findings, measurement->name, RESULT_SKIP, CAUSE_NOISE,
			     "stray misses differ from window to window by over %.0f%% of "
			     "the lines; choose a quieter --cpu.",
			     100 * SHARE_SILENT);
		return false;
	}
	/* Where another cluster's memory has no source of its own, it may count as local or remote.
	 */
	return !chases_memory || experiment->home != HOME_OTHER_NODE ||
	       !(all.source & (SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM));
}

void probes_examine(const struct run *run, struct findings *findings)
{
	for_each (analysis, findings->analyses)
		if (analysis->measurement->status == STATUS_MEASURED)
			analysis->usable = analysis->staging != STAGING_REFUTED &&
							   examine(run, findings, analysis)
						   ? ANSWER_YES
						   : ANSWER_NO;
}

struct source_probes usable_chases(const struct findings *findings)
{
	struct source_probes chases = { 0 };

	for_each (analysis, findings->analyses) {
		const struct measurement *measurement = analysis->measurement;

		if (analysis->usable == ANSWER_YES &&
		    probe_kind(measurement->experiment) == PROBE_CHASE)
			list_add(findings->pool, chases,
				 (struct source_probe){ measurement,
							measurement->conditions->stage.source,
							analysis->possible,
							!analysis->outcomes.alternatives &&
								!analysis->outcomes.spill });
	}
	return chases;
}
