/* The parts of one input that are worth setting side by side. */
#pragma once

#include "bench/model/findings.h"

struct peers {
	const struct analysis **at;
	size_t count;
};

/* For a part of the first run, that part of every run; else for a total, its regions; else none. */
struct peers peers_of(struct pool *pool, const struct findings *findings,
		      const struct analysis *analysis);

/* "run 2" or "region solve": what tells one of them from the others. */
const char *peer_name(struct pool *pool, const struct peers *peers, size_t index);

/* The total that a region is part of, or NULL. */
const struct measurement *total_over(const struct findings *findings,
				     const struct measurement *region);

/* NAN if the analysis has no ratio of that name. */
double ratio_named(const struct analysis *analysis, const char *name);
