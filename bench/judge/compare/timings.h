/* The latencies and bandwidths of one record, in one form for an audit and for `bench`. */
#pragma once

#include "bench/model/run.h"

struct timed {
	const char *name;	/* equal wherever the same work was timed */
	const char *conditions; /* what else bears on it, and may differ between healthy machines */
	const char *check;	/* the experiment or kernel that it belongs to */
	float ns;		/* the median, for a load or for a byte: more is always slower */
	float undisturbed_ns;	/* the same in the fastest quarter of its samples */
	float healthy_ratio;	/* by which healthy machines may differ, however few show it */
	bool bandwidth;
};

struct timings {
	struct timed *at;
	size_t count;
};

/* Whether firmware's prefetcher into the L3, which no register shows, fetched a stream's lines. */
enum answer llc_prefetcher_of(const struct run *run);

struct timings timings_of(struct pool *pool, const struct run *run);
