/* One counted window: a pass of events around a trial's kernel. */
#pragma once

#include "bench/suite/trial.h"

/* Once, whatever disturbs it. */
int window_count(struct trial *trial, const struct pmu_pass *pass, struct pmu_reading *reading,
		 struct trial_timing *timing, struct error *err);

/*
 * Repeats each round, a bounded number of times, until nothing disturbs it; then
 * ERROR_COUNTERS_TAKEN, ERROR_PLACEMENT or ERROR_NOISE. Adds the rounds that it threw away to
 * *retries. With `timing` NULL, the kernel is left out.
 */
int window_count_quiet(struct trial *trial, const struct pmu_pass *pass,
		       struct pmu_reading *reading, struct trial_timing *timing, unsigned *retries,
		       struct error *err);
