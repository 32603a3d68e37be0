/* What each role may count on a healthy machine. */
#pragma once

#include "bench/judge/audit/expectations.h"

/* For a measurement that has counts: gathers them, and works out the bounds of each role. */
void expectations_of(struct expectations *all, const struct run *run,
		     const struct measurement *measurement, int pass);
