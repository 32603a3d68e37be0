/* Ratios of a measurement's totals: a profile's miss ratios, and any other row. */
#pragma once

#include "bench/judge/expression.h"

/* Each side is an expression over roles. */
struct ratio_row {
	const char *name;
	const char *above, *below;
	bool of_hits; /* `above` is the hits, so the ratio is one less their share */
	const char *note;
};

/* Without a value it has a reason, which names each role that was not counted. */
struct ratio *ratio_compute(struct pool *pool, const struct ratio_row *row,
			    const struct measurement *measurement);

/* The same for one of a profile's. */
struct ratio *ratio_of_metric(struct pool *pool, const struct metric *metric,
			      const struct measurement *measurement);

/* Gives the analysis each of the profile's ratios, with a value or without. */
void ratios_add(struct pool *pool, struct analysis *analysis, const struct profile *profile);

/* A formula over roles, such as a ratio's. It is the program's own, so it parses. */
struct expression formula_of(struct pool *pool, const char *text);
