/* What Linux 6.12 programs for perf's cache events, for counting them through the registers. */
#pragma once

#include "pmu/profile.h"

/*
 * Makes `event` the cache event with that key of meaning_alias_key(). False if Linux has none on
 * this CPU. On a CPU that the table lacks, only perf can count it.
 */
bool linux_cache_event(struct pmu_event *event, const struct profile *profile, const char *key);
