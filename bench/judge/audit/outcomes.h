/* What coherence and the kernel let a healthy machine count in one experiment. */
#pragma once

#include "bench/judge/check.h"

#define ANY_DRAM (SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM | SOURCE_SNC_DRAM | SOURCE_MCDRAM)

/* For a measurement that has conditions. */
struct outcomes outcomes_of(const struct run *run, const struct measurement *measurement);

/* Whether the lines are meant to come from several kinds of memory, each for a known share. */
bool homes_are_mixed(const struct stage *stage);

/* For such a stage: the share of the accesses whose memory counts as one of `sources`. */
struct estimate share_homed_in(const struct run *run, const struct stage *stage, uint32_t sources);
