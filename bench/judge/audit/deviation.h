/* How each count stands against its bounds, once strays and errata are taken into account. */
#pragma once

#include "bench/judge/audit/bounds.h"

enum assessment {
	ASSESSED_NOT,
	ASSESSED_WITHIN,
	ASSESSED_EXCUSED, /* by an erratum */
	ASSESSED_NOISY,	  /* an excess that an independent event shares; from here on, no pass */
	ASSESSED_UNCONFIRMED, /* a deviation that no independent event can excuse or confirm */
	ASSESSED_SHORT,
	ASSESSED_EXCESS,
};

enum assessment assess(const struct expectations *all, const struct expectation *one);

/* Whether it counted its known answer, from both sides: a bound on one side proves nothing. */
bool counted_its_answer(const struct expectations *all, const struct expectation *one);

/* With prefetchers at work, the sum of requests that fits LLC_MISSES best; else NULL. */
const struct companion *fitting_sum(const struct expectations *all);

/* The event of its own windows that LLC_MISSES is judged by, or NULL if its bounds decide. */
const struct companion *deciding_companion(const struct expectations *all,
					   const struct expectation *one);
