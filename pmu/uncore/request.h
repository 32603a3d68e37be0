/* An uncore event's name, resolved against one machine. */
#pragma once

#include "pmu/uncore/sysfs.h"
#include "pmu/uncore/tables.h"

struct request {
	struct uncore_row row; /* as if it had been in the family's tables */
	uint64_t config2;
	struct unit_kind kind;	  /* its `pmu` is not kept: see `stem` */
	char stem[PMU_NAME_SIZE]; /* the kind of unit: "uncore_imc" */
	char pmu[PMU_NAME_SIZE];  /* the same, or one of them: "uncore_imc_2" */
	bool needs_kernel;
};

/* The request keeps `name`. */
int request_resolve(struct request *request, const struct uncore_site *site, const char *name,
		    struct error *err);

/* How many counters it takes in each unit. */
unsigned request_parts(const struct request *request);

/* Whether units of this kind belong to an L3 rather than to a socket. */
bool request_is_per_l3(const struct request *request);
