/*
 * Arithmetic over names: numbers, + - * /, brackets, min(a, b) and max(a, b). Whatever depends on a
 * NAN is NAN, but first_known(a, b) and max_known(a, b) pass over one.
 */
#pragma once

#include "bench/judge/check.h"
#include "bench/model/syntax.h"

#define EXPRESSION_MAX_LENGTH 4096
#define EXPRESSION_MAX_DEPTH  32
#define EXPRESSION_MAX_NAMES  256

struct expression {
	LIST(const char *) names; /* each once, in order of appearance */
	LIST(struct operation) operations;
};

/* Whether a name means anything. It decides where a name with '+' or '-' in it ends. */
typedef bool name_test(const char *name, const void *context);

/* ERROR_USAGE names the place and the cause. */
int expression_parse(struct expression *expression, struct pool *pool, const char *text,
		     name_test *is_known, const void *context, struct error *err);

/* The same in another tool's syntax. Without `is_known` any name will do, and none has '+' or '-'.
 */
int expression_parse_as(struct expression *expression, struct pool *pool, enum syntax syntax,
			const char *text, name_test *is_known, const void *context,
			struct error *err);

/* `values` go with the expression's names. */
double expression_value(const struct expression *expression, const double *values);

typedef struct estimate name_value(const char *name, const void *context);

/* Its ends have each name at whichever of its own ends moves the result that way. */
struct estimate expression_estimate(const struct expression *expression, name_value *value_of,
				    const void *context);

/* The same from `values` that go with the expression's names. */
struct estimate expression_range(const struct expression *expression,
				 const struct estimate *values);
