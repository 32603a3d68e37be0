/* What something counts, if its name is set aside. */
#pragma once

#include "bench/judge/trust/evidence.h"

/*
 * The simplest sum of known quantities that has these counts in every sample, in words: "loads +
 * software prefetches". NULL if there is none.
 */
const char *fit_counts(const struct evidence *evidence, const struct estimate *counts);
