/* What coherence and the kernel let a healthy machine count in one experiment. */
#pragma once

#include "bench/model/findings.h"

#define ANY_DRAM (SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM | SOURCE_SNC_DRAM | SOURCE_MCDRAM)

/* For a measurement that has conditions. */
struct outcomes outcomes_of(const struct run *run, const struct measurement *measurement);
