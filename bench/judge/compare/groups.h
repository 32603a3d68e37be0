/* Many records at once: which machines count, run or are set up unlike their equals. */
#pragma once

#include "bench/judge/compare/compare.h"

/*
 * Sorts the digests into groups of like machines. Gives the findings those groups, a failure for
 * each machine that fails or differs from its peers, and a finding for each group. `ignored` has a
 * bit for each enum trait that is left out.
 */
void compare_in_groups(struct findings *findings, struct digests *digests, double tolerance,
		       uint32_t ignored);
