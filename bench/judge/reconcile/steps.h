/* The steps of judge_counts(), in their order. Each is the file of its name. */
#pragma once

#include "bench/judge/reconcile/accuracy.h"

void reconcile_counts(const struct context *context);
void reconcile_sums(const struct context *context);
void reconcile_truth(const struct context *context);
void reconcile_units(const struct context *context);

/* Only for another tool's counts. */
void reconcile_ratios(const struct context *context);
void reconcile_imported(const struct context *context);

/* Once every measurement has been through those. */
void reconcile_answer(const struct context *context);
