/* The files in bench/experiments/trust/. */
#pragma once

#include "bench/model/trust.h"
#include "bench/record/field.h"

/* What `trust --quantities` lists. */
struct quantity_list {
	struct synonyms quantities;
};

extern const struct table quantity_list_table;

int claims_load(struct pool *pool, struct claim_file *file, struct error *err);

/* In the order in which they are run. */
int trust_experiments_load(struct pool *pool, struct experiments *experiments, struct error *err);
