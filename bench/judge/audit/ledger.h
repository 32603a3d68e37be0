/* An experiment's LLC_MISSES split by request and by source, and its miss ratios. */
#pragma once

#include "bench/judge/audit/deviation.h"

struct ledger *ledger_of(struct pool *pool, const struct expectations *all);

/*
 * Tries the profile's formulas where the true ratio is 0 or 1, and notes that beside each. Every
 * count must be within its bounds, so that only a formula can be at fault. Returns how many failed.
 */
size_t ledger_check_ratios(struct findings *findings, struct analysis *analysis,
			   const struct expectations *all);
