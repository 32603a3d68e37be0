/* One counted window: a pass of events around a trial's kernel. */
#pragma once

#include "bench/measure/trial.h"

/* Once, whatever disturbs it. */
int window_count(struct trial *trial, const struct pmu_pass *pass, struct pmu_reading *reading,
		 struct trial_timing *timing, struct error *err);

/* Where windows are kept: under this pass of a measurement. */
struct window_log {
	struct measurement *measurement;
	unsigned pass;
};

/*
 * Repeats each round, a bounded number of times, until nothing disturbs it; then
 * ERROR_COUNTERS_TAKEN, ERROR_PLACEMENT or ERROR_NOISE. With `timing` NULL, the kernel is left out.
 * `log`, unless NULL, gains each round that was thrown away, and then the window.
 */
int window_count_quiet(struct trial *trial, const struct pmu_pass *pass,
		       struct pmu_reading *reading, struct trial_timing *timing,
		       const struct window_log *log, struct error *err);
