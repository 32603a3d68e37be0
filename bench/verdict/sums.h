/*
 * The ledger: each sum that an experiment's totals take part in, with its terms and its remainder.
 * It is arithmetic only; bench/verdict/reconcile.h judges it.
 *
 * "sums" is an array of sums:
 *   {"kind": ..., "whole": {"role": ..., "value": ...}, "terms": [{"role": ..., "value": ...}],
 *    "missing": [role], "remainder": whole less terms}
 * where "missing" names the terms that were not counted, and "kind" is one of those below.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "pmu/role.h"
#include "pmu/uncore/uncore.h"

#define SUM_PARTITION	"partition"   /* the terms are the whole, by source */
#define SUM_SUBSET	"subset"      /* the one term is only known to lie within the whole */
#define SUM_OPEN	"open"	      /* the whole was not counted: no value, no remainder */
#define SUM_POPULATIONS "populations" /* the whole counts more kinds of request than the terms */
#define SUM_SCOPES	"scopes"      /* an uncore count against core counts */

/* Sets the experiment's "sums" from its "totals" alone. */
void sums_compute(json_t *experiment);

/* The sources of `population.source`, whatever the population; 0 for any other role. */
uint32_t role_sources(const char *role);

/* What stands before the dot of a role. Returns `population`. */
const char *role_population(const char *role, char population[ROLE_SIZE]);

/*
 * The widest totals of a population that lie within `sources` and do not overlap, appended to
 * `terms` if that is not NULL. Returns the sources that they cover, and their sum in *sum.
 */
uint32_t sums_cover(const json_t *experiment, const char *population, uint32_t sources,
		    json_t *terms, double *sum);

/* A count that keeps its fraction, as an average per operation has one. */
#define AMOUNT(value) amount_text(value, (char[GROUPED_SIZE]){ 0 })
const char *amount_text(double value, char *text);

/* The sum of a ledger entry's terms. */
double sum_of_terms(const json_t *sum);
