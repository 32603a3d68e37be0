/* Choosing totals of one population that add up without counting a line twice. */
#pragma once

#include "bench/model/measurement.h"

enum grain {
	GRAIN_WIDEST, /* as few terms as will do */
	GRAIN_PARTS,  /* the same, but never one total of exactly these sources */
	GRAIN_FINEST, /* as many as were counted, and never that one either */
};

/*
 * Appends the totals of `population` that lie within `sources` to `terms`, nearest source first.
 * Returns the sources that they cover.
 */
uint32_t cover(struct pool *pool, const struct totals *totals, const struct role *population,
	       uint32_t sources, enum grain grain, struct totals *terms);

double sum_of(const struct totals *terms);
