/* What `bench` found, as one figure against the values of the option that varies. */
#pragma once

#include "bench/judge/check.h"
#include "bench/report/report.h"

struct series {
	const char *name;
	const char *role;		    /* NULL unless it is an event that has one */
	struct estimate *values;	    /* one for each label; NAN where there is none */
	const struct judged_count **counts; /* likewise, of an event; NULL where there is none */
};

struct variation {
	const char *option; /* NULL if nothing varies */
	const char *unit;
	LIST(const char *) labels;
	LIST(double) places; /* on a linear axis; empty if the labels are evenly spaced */
	LIST(struct series) series;
	double least_change; /* that is worth a word: as a share of the figure, */
	double floor;	     /* or of this, if that is more */
};

/* Each event for each access. Without `all`, those that were not asked for and stay 0 are left out.
 */
struct variation variation_of_counts(struct pool *pool, const struct record *record, bool all);

/* The headline figure of a curve that has `varied`. */
struct variation variation_of_timing(struct pool *pool, const struct timing *timing);

/* Says which change moved what. */
void add_moves(struct page *page, const struct variation *variation);

/* The shape in words, leaving out the option that varies. */
const char *shape_words(struct pool *pool, const struct experiment *shape, const char *varied);

/* multiples.c: a small chart for each series. */
void chart_variation(const struct variation *variation, FILE *out);
