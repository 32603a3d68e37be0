/* The quantities that a name can claim: those of known.h, sums of them, and lines by source. */
#pragma once

#include "bench/judge/known.h"

enum truth_flag {
	/* A count may have it twice, or lack it, and still be of the claimed kind. */
	COUNTED_AGAIN = 1 << 0,
	COUNTED_APART = 1 << 1,
	STRAYS_ADD = 1 << 2, /* other traffic of the core may add to it */
};

struct truth_name {
	const char *name, *words;
	unsigned flags;
	const char *rival; /* what it is easily mistaken for; or NULL */
};

/* For each access. What is not known lies between 0 and infinity. */
struct truth {
	struct estimate strict;
	struct estimate lenient; /* whether or not hardware prefetches are taken for it */
};

/* NULL past the last. The more basic come first. */
const char *truth_name_at(size_t index);

/* A name_test for expression_parse(). It ignores `context`. */
bool truth_is_name(const char *name, const void *context);

struct truth_name truth_describe(struct pool *pool, const char *name);

struct truth truth_of(const struct run *run, const struct measurement *measurement,
		      const char *name);

/* What the profile claims of an event with that role. False if it is nothing that is known. */
bool truth_of_role(struct pool *pool, const struct role *role, uint32_t maybe, const char **claims,
		   const char **may_add);
