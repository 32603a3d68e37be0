/* Two records, the earlier first. */
#pragma once

#include "bench/judge/compare/compare.h"

/*
 * Gives the findings their comparison and each change, or a pass if there is none. `ignored` has a
 * bit for each enum trait that is left out.
 */
void compare_pair(struct findings *findings, const struct digest *before,
		  const struct digest *after, double tolerance, uint32_t ignored);
