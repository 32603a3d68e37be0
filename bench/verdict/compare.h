/* What changed between two records, and which of it is a regression. */
#pragma once

#include "bench/verdict/digest.h"

#define CAUSE_REGRESSION "regression"
#define CAUSE_CHANGED	 "changed"

/* The share of the true count by which two runs may differ, beyond their own spreads. */
#define COMPARE_TOLERANCE 0.03

/* What a difference amounts to. Only evidence is a regression. */
enum gravity {
	GRAVITY_NONE,
	GRAVITY_SHOWN,
	GRAVITY_INCONCLUSIVE,
	GRAVITY_REGRESSION,
};

/* Refuses records of different origins or commands. */
int compare_check_alike(const struct digest *one, const struct digest *other, struct error *err);

/* Adds a finding for each change: a failure, a skip if it is inconclusive, or else `known`. */
void compare_add_findings(json_t *record, const struct digest *before, const struct digest *after,
			  double tolerance);

enum gravity compare_gravest(const struct digest *before, const struct digest *after,
			     double tolerance);

/* How far apart two records are: at most 1 for each check. */
double compare_distance(const struct digest *one, const struct digest *other);

/* The facts that differ, as [{"key", "before", "after"}] with text values. A new reference. */
json_t *compare_facts(const struct digest *before, const struct digest *after);

/* Adds all of the above to a record, as findings and "comparison", and a pass if none regressed. */
void compare_pair(json_t *record, const struct digest *before, const struct digest *after,
		  double tolerance);
