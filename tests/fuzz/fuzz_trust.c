/* Any bytes, through the readers of other tools' definitions and every syntax of expressions. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/import/definitions.h"
#include "bench/judge/expression.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct estimate around_one(const char *name, const void *context)
{
	(void)name, (void)context;
	return (struct estimate){ 0, 1, 2 };
}

static bool evaluates(struct pool *pool, enum syntax syntax, const char *text)
{
	struct expression expression;
	struct error err;

	if (expression_parse_as(&expression, pool, syntax, text, NULL, NULL, &err) < 0)
		return false;

	struct estimate result = expression_estimate(&expression, around_one, NULL);

	if (result.lowest > result.value || result.highest < result.value)
		abort();
	return true;
}

static void read_as(struct pool *pool, enum tool_kind tool, const uint8_t *data, size_t size)
{
	struct candidates candidates = { 0 };
	const struct definitions into = { pool, &candidates, "input", &(struct hardware){ 0 } };
	FILE *file = fmemopen((void *)data, size, "r");
	struct error err;
	int status = tool == TOOL_LIKWID ? likwid_group_read(&into, file, "GROUP", &err)
		     : tool == TOOL_PAPI ? papi_presets_read(&into, file, "skx", &err)
					 : perf_metrics_read(&into, file, &err);

	fclose(file);
	if (status < 0 && (!*err.cause || !*err.remedy))
		abort();
	for_each (candidate, candidates)
		if (status == 0 && !candidate->obstacle &&
		    (candidate->terms.count > MOST_TERMS ||
		     !evaluates(pool, candidate->syntax, candidate->formula)))
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pool *pool = pool_new();
	const char *text = memcpy(pool_alloc(pool, size + 1, 1), data, size);

	for (enum tool_kind tool = TOOL_LIKWID; size && tool <= TOOL_METRIC; tool++)
		read_as(pool, tool, data, size);
	for (enum syntax syntax = SYNTAX_OWN; syntax <= SYNTAX_POSTFIX; syntax++)
		evaluates(pool, syntax, text);
	pool_free(pool);
	return 0;
}
