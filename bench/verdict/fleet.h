/* Many records at once: which machines do not count like their equals. */
#pragma once

#include "bench/verdict/compare.h"

#define CAUSE_ODD_ONE_OUT "odd-one-out"
#define CAUSE_OWN_VERDICT "own-verdict"

/*
 * Sorts the digests into groups of like machines. Adds "groups" to the record, a failure for each
 * machine that fails or differs from its group's typical one, and a finding for each group.
 */
void fleet_compare(json_t *record, struct digest *digests, size_t count, double tolerance);
