/* A run as a table: for each experiment that was counted, the true numbers and the counts. */
#pragma once

#include "bench/judge/trust/truth.h"
#include "bench/model/trust.h"
#include "msr/base/groups.h"

struct sample {
	const struct measurement *measurement;
	struct groups *counts; /* those without a role, by event */
	double seconds;
	double strays; /* by how much LLC_MISSES differed between windows */
};

/* One quantity in every sample. Here and below, numbers are for a whole window. */
struct column {
	struct truth_name is;
	struct truth *truths;
};

struct evidence {
	const struct run *run;
	struct pool *pool;
	double tolerance;
	LIST(struct sample) samples;
	LIST(const struct column *) columns;
	size_t listed; /* the first columns are those of truth_name_at() */
};

/* From the findings' analyses, so that an experiment whose lines were elsewhere is left out. */
struct evidence *evidence_gather(struct pool *pool, const struct run *run,
				 const struct findings *findings);

/* For any name that truth_is_name() accepts. */
const struct column *evidence_column(struct evidence *evidence, const char *name);

/* An event's or some channels' count in each sample; NAN where there is none. */
struct estimate *evidence_counts(const struct evidence *evidence, const struct term *term);

/* Whether strays are so many that they could hide a miscount. */
bool sample_is_noisy(const struct evidence *evidence, const struct sample *sample);

/* Whether it is nowhere more than strays. */
bool evidence_is_silent(const struct evidence *evidence, const struct estimate *counts);

/* Adds the tolerance to a true number: a share of it, but at least of `accesses`. */
struct estimate evidence_widen(const struct evidence *evidence, struct estimate truth,
			       double accesses, double strays);

/* Whether a dead counter, or one that counts several times over, would miss these bounds. */
bool bounds_are_firm(struct estimate bounds);
