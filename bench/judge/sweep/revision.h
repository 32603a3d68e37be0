/* What a sweep of the bits shows to be wrong with its profile. */
#pragma once

#include "bench/model/sweep.h"
#include "pmu/profile_write.h"

/* Fills in the masks, bits and events of a revision whose `family` is set and the rest zeroed. */
void revise_by_sweep(struct profile_revision *revision, const struct run *run,
		     const struct findings *findings);
