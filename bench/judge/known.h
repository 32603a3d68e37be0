/* The true number of something in an experiment, from its kernel and its conditions alone. */
#pragma once

#include "bench/judge/expression.h"

struct known_name {
	const char *name;  /* as expressions spell it: "software_prefetches" */
	const char *words; /* for a sentence: "software prefetches" */
};

/* NULL past the last. The more basic come first. */
const struct known_name *known_at(size_t index);

/* NULL if there is no such name. */
const struct known_name *known_named(const char *name);

/* A name_test for expression_parse(). It ignores `context`. */
bool known_is_name(const char *name, const void *context);

/*
 * For each of the measurement's `accesses`: the least and the most on a healthy machine, which are
 * equal where the answer is exact, and as `value` the usual one. The most may be infinite. All are
 * NAN where nothing is known, as for a program or imported counts.
 */
struct estimate known_value(const struct run *run, const struct measurement *measurement,
			    const char *name);

/* The same for an expression over the names. */
struct estimate known_estimate(const struct run *run, const struct measurement *measurement,
			       const struct expression *expression);

/* The same from its text; NAN if that does not parse. */
struct estimate known_answer(const struct run *run, const struct measurement *measurement,
			     const char *text);
