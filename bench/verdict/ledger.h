/*
 * The audit's ledger: LLC_MISSES split by request and by source, with what is left of each
 * split.
 */
#pragma once

#include "bench/record/record.h"
#include "pmu/profile.h"

/* Adds "ledger" to a measured entry. A split that has no terms has a remainder of null. */
void ledger_add(json_t *entry, const struct profile *profile, double tolerance);
