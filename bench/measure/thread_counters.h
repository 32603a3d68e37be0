/* The registers of an experiment's further threads. */
#pragma once

#include "bench/measure/trial.h"

/* Switches their prefetchers as the reader's are. */
int threads_set_prefetch(const struct stage *stage, struct session *session, struct error *err);

/* Claims their counters, and makes the trial's the sum of all. */
int threads_count(struct trial *trial, struct error *err);
