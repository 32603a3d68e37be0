/* The expression parser, and the evaluator of checks. */
#include <math.h>

#include "bench/judge/expression.h"
#include "tests/unit/unit.h"

static const struct {
	const char *name;
	struct estimate counted;
} names[] = {
	{ "hits", { 70, 75, 80 } },
	{ "misses", { 20, 25, 30 } },
	{ "LLC-loads", { 8, 8, 8 } },
	{ "LLC", { 1, 1, 1 } },
	{ "read.local_dram+remote_fwd", { 5, 5, 5 } },
	{ "absent", { NAN, NAN, NAN } },
};

static struct estimate value_of(const char *name, const void *context)
{
	(void)context;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcmp(names[i].name, name) == 0)
			return names[i].counted;
	return exactly(INFINITY);
}

static bool is_known(const char *name, const void *context)
{
	return !isinf(value_of(name, context).value);
}

static struct error err;

/* Infinite if it does not parse. */
static struct estimate estimate(const char *text)
{
	struct pool *pool = pool_new();
	struct expression expression;
	struct estimate result = expression_parse(&expression, pool, text, is_known, NULL, &err) < 0
					 ? exactly(INFINITY)
					 : expression_estimate(&expression, value_of, NULL);

	pool_free(pool);
	return result;
}

static void arithmetic_is_as_usual(void **state)
{
	static const struct {
		const char *text;
		double value;
	} rows[] = {
		{ "1 + 2 * 3", 7 },
		{ "(1 + 2) * 3", 9 },
		{ "10 - 4 - 3", 3 },
		{ "24 / 4 / 2", 3 },
		{ "2 * -3", -6 },
		{ "1.0E-02*hits", 0.75 },
		{ "min(hits, misses) + max(1, 2)", 27 },
		{ "hits-misses", 50 },
		{ "LLC-loads-LLC", 7 },
		{ "read.local_dram+remote_fwd+hits", 80 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		assert_float_equal(estimate(rows[i].text).value, rows[i].value, 1e-9);
}

static void missing_is_never_zero(void **state)
{
	(void)state;
	assert_true(isnan(estimate("hits + absent").value));
	assert_true(isnan(estimate("max(hits, absent)").value));
	assert_true(isnan(estimate("hits / (misses - 25)").value));
}

static void a_name_has_one_value_throughout(void **state)
{
	struct estimate ratio = estimate("misses / (hits + misses)");

	(void)state;
	assert_float_equal(ratio.lowest, 0.2, 1e-9);
	assert_float_equal(ratio.value, 0.25, 1e-9);
	assert_float_equal(ratio.highest, 0.3, 1e-9);
}

static void an_error_names_its_place(void **state)
{
	static const char *const rows[][2] = {
		{ "hits + mises", "an unknown name at character 8" },
		{ "(hits", "')' is missing at character 6" },
		{ "hits misses", "an operator is missing at character 6" },
		{ "hits *", "a number or a name is missing at character 7" },
		{ "min(1)", "',' is missing" },
		{ "", "a number or a name is missing" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		assert_true(isinf(estimate(rows[i][0]).value));
		assert_contains(err.cause, rows[i][1]);
	}
}

/* The shape that needs the deepest stack. */
static const char *nested(int depth)
{
	static char text[EXPRESSION_MAX_LENGTH];

	*text = '\0';
	for (int i = 0; i < depth; i++)
		text_append(text, sizeof(text), "0+1*max(0,");
	text_append(text, sizeof(text), "0+1*1");
	for (int i = 0; i < depth; i++)
		text_append(text, sizeof(text), ")");
	return text;
}

static void nesting_has_a_limit(void **state)
{
	(void)state;
	assert_float_equal(estimate(nested(EXPRESSION_MAX_DEPTH)).value, 1, 0);
	assert_true(isinf(estimate(nested(EXPRESSION_MAX_DEPTH + 1)).value));
	assert_contains(err.cause, "nested too deeply");
}

static void a_deviation_must_be_in_every_repeat(void **state)
{
	static const struct {
		struct estimate counted;
		enum deviation deviation;
	} rows[] = {
		{ { 97, 100, 103 }, DEVIATION_NONE },
		{ { 50, 60, 97 }, DEVIATION_NONE },
		{ { 103, 150, 160 }, DEVIATION_NONE },
		{ { 50, 60, 96 }, DEVIATION_EXCUSED_SHORT },
		{ { 50, 60, 89 }, DEVIATION_SHORT },
		{ { 108, 150, 160 }, DEVIATION_EXCUSED_OVER },
		{ { 109, 150, 160 }, DEVIATION_OVER },
		{ { NAN, NAN, NAN }, DEVIATION_UNKNOWN },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		assert_int_equal(
			check_evaluate(&(struct check){ rows[i].counted, 100, 100, 3, 10, 5 }),
			rows[i].deviation);
}

static void other_tools_have_their_own_operators(void **state)
{
	static const struct {
		enum syntax syntax;
		const char *text;
		double value;
	} rows[] = {
		{ SYNTAX_LIKWID, "-2^3^2+7%4", -509 },
		{ SYNTAX_LIKWID, "avg(hits,misses,2)*1.E-01*sqrt(abs(-100))", 34 },
		{ SYNTAX_PERF, "hits if misses > 20 & 1 < 2 else absent", 75 },
		{ SYNTAX_PERF, "1 if 1 ^ 1 else 2 if 0 | 0 else 3", 3 },
		{ SYNTAX_PERF, "d_ratio(hits, 0) + d_ratio(hits, misses)", 3 },
		{ SYNTAX_POSTFIX, "hits|misses|2|*|-|", 25 },
	};
	struct pool *pool = pool_new();
	struct expression expression;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		assert_int_equal(expression_parse_as(&expression, pool, rows[i].syntax,
						     rows[i].text, NULL, NULL, &err),
				 0);
		assert_true(fabs(expression_estimate(&expression, value_of, NULL).value -
				 rows[i].value) < 1e-9);
	}
	assert_int_equal(
		expression_parse_as(&expression, pool, SYNTAX_POSTFIX, "1|+|", NULL, NULL, &err),
		-1);
	pool_free(pool);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arithmetic_is_as_usual),
		cmocka_unit_test(other_tools_have_their_own_operators),
		cmocka_unit_test(missing_is_never_zero),
		cmocka_unit_test(a_name_has_one_value_throughout),
		cmocka_unit_test(an_error_names_its_place),
		cmocka_unit_test(nesting_has_a_limit),
		cmocka_unit_test(a_deviation_must_be_in_every_repeat),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
