/* Short trials that settle how a kernel is timed. */
#pragma once

#include "bench/measure/trial.h"

/* Sets the job's laps to as many as make one sample. */
int tune_laps(struct trial *trial, struct job *job, struct error *err);

/* Makes the trial's job the fastest of the variants that its experiment leaves open. */
int tune_variant(struct trial *trial, double budget_ns, bool any_stores, struct error *err);
