/* What coherence and the kernel let a healthy machine count in one experiment. */
#pragma once

#include "bench/model/findings.h"

/* For a measurement that has conditions. */
struct outcomes outcomes_of(const struct run *run, const struct measurement *measurement);
