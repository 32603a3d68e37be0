/* The forum cases of bench/experiments/cases/, which are compiled in. */
#pragma once

#include "bench/model/forum_case.h"
#include "bench/record/field.h"

struct forum_cases {
	struct forum_case *at;
	size_t count;
};

/* Of struct forum_cases: what `reproduce` lists. */
extern const struct table case_listing_table;

/* In order of rank. Each variant has the case's roles among its own, so it can run by itself. */
int cases_load(struct pool *pool, struct forum_cases *cases, struct error *err);

/* ERROR_USAGE lists the names that there are. */
int cases_find(struct pool *pool, const char *name, const struct forum_case **found,
	       struct error *err);
