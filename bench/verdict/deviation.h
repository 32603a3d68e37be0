/* Claims that left their bounds: whose fault is it, and how to say so. */
#pragma once

#include "bench/verdict/claims.h"

enum standing {
	STANDING_UNJUDGED,
	STANDING_WITHIN,
	STANDING_EXCUSED, /* by an erratum */
	STANDING_NOISY,	  /* an excess that an independent event shares; from here on, no pass */
	STANDING_UNWITNESSED, /* a deviation that no independent event can excuse or confirm */
	STANDING_SHORT,
	STANDING_EXCESS,
};

enum standing standing_of(const struct claims *claims, const struct claim *claim);

/* Whether it counted its known answer, from both sides: a bound on one side proves nothing. */
bool claim_held(const struct claims *claims, const struct claim *claim);

/* With prefetchers at work, the sum of requests that fits LLC_MISSES best; else NULL. */
const struct sum *fitting_sum(const struct claims *claims);

/* Adds a finding for each failed or excused claim. Returns how many failed. */
size_t report_deviations(json_t *record, const struct claims *claims);
