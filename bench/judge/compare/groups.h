/* Many records at once: which machines do not count like their equals. */
#pragma once

#include "bench/judge/compare/compare.h"

/*
 * Sorts the digests into groups of like machines. Gives the findings those groups, a failure for
 * each machine that fails or differs from its group's typical one, and a finding for each group.
 */
void compare_in_groups(struct findings *findings, struct digests *digests, double tolerance);
