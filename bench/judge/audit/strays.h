/* Stray traffic: what another event saw in the same windows, beyond the kernel's own lines. */
#pragma once

#include "bench/judge/audit/expectations.h"

/* Whether the two are different events, and not unit masks of one. */
bool are_independent(const struct expectations *all, const struct expectation *one,
		     const struct expectation *other);

/* The event that shows the stray traffic in the windows of `one`, or NULL. */
const struct expectation *stray_gauge(const struct expectations *all,
				      const struct expectation *one);

/* Its lowest repeat, less the strays in that same window. Without a gauge, minus infinity. */
double without_strays(const struct expectations *all, const struct expectation *one);
