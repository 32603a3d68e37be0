#include "bench/judge/reconcile/peers.h"

#include <math.h>

static bool same_series(const struct import *one, const struct import *other)
{
	return one && other && text_is(one->file, other->file) && text_is(one->group, other->group);
}

static bool is_region_of(const struct import *region, const struct import *total)
{
	return same_series(region, total) && region->run == total->run &&
	       region->part == PART_REGION && total->part == PART_TOTAL;
}

struct peers peers_of(struct pool *pool, const struct findings *findings,
		      const struct analysis *analysis)
{
	const struct import *own = analysis->measurement->import;
	struct peers runs = { 0 }, regions = { 0 };

	for_each (other, findings->analyses) {
		const struct import *import = other->measurement->import;

		if (is_region_of(import, own))
			list_add(pool, regions, other);
		else if (same_series(import, own) && own->run == 0 &&
			 text_is(import->region, own->region))
			list_add(pool, runs, other);
	}
	return runs.count > 1 ? runs : regions.count > 1 ? regions : (struct peers){ 0 };
}

const char *peer_name(struct pool *pool, const struct peers *peers, size_t index)
{
	const struct import *import = peers->at[index]->measurement->import;

	if (peers->at[0]->measurement->import->run != peers->at[1]->measurement->import->run)
		return pool_format(pool, "run %u", import->run + 1);
	return pool_format(pool, "region %s", or_empty(import->region));
}

const struct measurement *total_over(const struct findings *findings,
				     const struct measurement *region)
{
	for_each (analysis, findings->analyses)
		if (is_region_of(region->import, analysis->measurement->import))
			return analysis->measurement;
	return NULL;
}

double ratio_named(const struct analysis *analysis, const char *name)
{
	for_each (ratio, analysis->ratios)
		if (text_is(ratio->name, name))
			return ratio->value;
	return NAN;
}
