/* A part's rows as the counts and totals of a measurement. */
#pragma once

#include "bench/import/events.h"
#include "bench/import/parts.h"

void counts_add(struct pool *pool, struct measurement *measurement, const struct part *part,
		const struct imported_events *events);
