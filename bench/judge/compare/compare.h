/* What changed between two records, and which of it is a regression. */
#pragma once

#include "bench/judge/compare/digest.h"

/* What a difference amounts to. Only evidence is a regression. */
enum gravity {
	GRAVITY_NONE,
	GRAVITY_SHOWN,
	GRAVITY_INCONCLUSIVE,
	GRAVITY_REGRESSION,
};

/* Refuses a run of another origin or command than the digest's. Errors call it `name`. */
int compare_check_alike(const struct digest *digest, const struct run *run, const char *name,
			struct error *err);

/*
 * Adds a finding for each change: a failure, a skip if it is inconclusive, or else `known`. Shares
 * may differ by `tolerance`, beyond their own spreads.
 */
void compare_add_findings(struct findings *findings, const struct digest *before,
			  const struct digest *after, double tolerance);

/* A change as a finding. `experiment` may be NULL; the text gets a full stop. */
struct finding *compare_add_change(struct findings *findings, enum gravity gravity,
				   const char *experiment, const char *text);

/* Of the differences between two like machines. */
enum gravity compare_gravest(const struct digest *before, const struct digest *after,
			     double tolerance);

/* How far apart two records are: at most 1 for each row. */
double compare_distance(const struct digest *one, const struct digest *other);

struct fact_changes compare_facts(struct pool *pool, const struct digest *before,
				  const struct digest *after);
