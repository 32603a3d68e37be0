#include "bench/judge/expression.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NAME_CHARACTERS "_.:@"
#define MOST_NAMES	256
/* Each level of brackets holds at most a sum's, a product's and a function's left side. */
#define STACK_SIZE (3 * (EXPRESSION_MAX_DEPTH + 1))

/* In postfix order. */
struct operation {
	enum {
		PUSH_NUMBER,
		PUSH_NAME,
		NEGATE,
		LESSER,
		GREATER,
		FIRST_KNOWN,
		GREATER_KNOWN,
		ADD = '+',
		SUBTRACT = '-',
		MULTIPLY = '*',
		DIVIDE = '/',
	} kind;
	double number;
	size_t name;
};

struct parser {
	struct expression *expression;
	struct pool *pool;
	const char *text, *at;
	name_test *is_known;
	const void *context;
	struct error *err;
};

static int parse_sum(struct parser *parser, int depth);

static int complain(const struct parser *parser, const char *complaint)
{
	return error_set(parser->err, ERROR_USAGE, "correct the formula",
			 "%s at character %td of '%.200s'", complaint,
			 parser->at - parser->text + 1, parser->text);
}

static char peek(struct parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return *parser->at;
}

static bool take(struct parser *parser, const char *word)
{
	peek(parser);
	if (strncmp(parser->at, word, strlen(word)) != 0)
		return false;
	parser->at += strlen(word);
	return true;
}

static int emit(struct parser *parser, struct operation operation)
{
	list_add(parser->pool, parser->expression->operations, operation);
	return 0;
}

static bool is_in_name(char character)
{
	return isalnum((unsigned char)character) ||
	       (character && strchr(NAME_CHARACTERS, character));
}

static int emit_name(struct parser *parser, const char *name)
{
	struct expression *expression = parser->expression;
	size_t index = 0;

	while (index < expression->names.count && strcmp(expression->names.at[index], name) != 0)
		index++;
	if (index == MOST_NAMES)
		return complain(parser, "too many names");
	if (index == expression->names.count)
		list_add(parser->pool, expression->names, pool_text(parser->pool, name));
	parser->at += strlen(name);
	return emit(parser, (struct operation){ PUSH_NAME, .name = index });
}

/* The longest that is known: "LLC-loads" and "read.local_dram+remote_fwd" are single names. */
static int parse_name(struct parser *parser)
{
	char name[2 * EVENT_NAME_SIZE];
	size_t length = 0;

	while (length < sizeof(name) - 1 &&
	       (is_in_name(parser->at[length]) || parser->at[length] == '+' ||
		parser->at[length] == '-'))
		length++;
	for (memcpy(name, parser->at, length); length > 0; length--) {
		name[length] = '\0';
		if (!is_in_name(parser->at[length]) && is_in_name(name[length - 1]) &&
		    parser->is_known(name, parser->context))
			return emit_name(parser, name);
	}
	return complain(parser, "an unknown name");
}

static int parse_function(struct parser *parser, struct operation operation, int depth)
{
	if (parse_sum(parser, depth) < 0)
		return -1;
	if (!take(parser, ","))
		return complain(parser, "',' is missing");
	if (parse_sum(parser, depth) < 0)
		return -1;
	return take(parser, ")") ? emit(parser, operation) : complain(parser, "')' is missing");
}

static int parse_factor(struct parser *parser, int depth)
{
	char first = peek(parser), *end;

	if (depth > EXPRESSION_MAX_DEPTH)
		return complain(parser, "it is nested too deeply");
	if (take(parser, "-"))
		return parse_factor(parser, depth + 1) < 0
			       ? -1
			       : emit(parser, (struct operation){ .kind = NEGATE });
	if (take(parser, "min("))
		return parse_function(parser, (struct operation){ .kind = LESSER }, depth + 1);
	if (take(parser, "max("))
		return parse_function(parser, (struct operation){ .kind = GREATER }, depth + 1);
	if (take(parser, "first_known("))
		return parse_function(parser, (struct operation){ .kind = FIRST_KNOWN }, depth + 1);
	if (take(parser, "max_known("))
		return parse_function(parser, (struct operation){ .kind = GREATER_KNOWN },
				      depth + 1);
	if (take(parser, "(")) {
		if (parse_sum(parser, depth + 1) < 0)
			return -1;
		return take(parser, ")") ? 0 : complain(parser, "')' is missing");
	}
	if (isalpha((unsigned char)first) || first == '_')
		return parse_name(parser);

	double number = strtod(parser->at, &end);

	if (end == parser->at || !isfinite(number))
		return complain(parser, "a number or a name is missing");
	parser->at = end;
	return emit(parser, (struct operation){ PUSH_NUMBER, .number = number });
}

static int parse_chain(struct parser *parser, const char *operators,
		       int (*operand)(struct parser *parser, int depth), int depth)
{
	if (operand(parser, depth) < 0)
		return -1;
	while (peek(parser) && strchr(operators, *parser->at)) {
		struct operation operation = { .kind = (unsigned char)*parser->at++ };

		if (operand(parser, depth) < 0)
			return -1;
		emit(parser, operation);
	}
	return 0;
}

static int parse_product(struct parser *parser, int depth)
{
	return parse_chain(parser, "*/", parse_factor, depth);
}

static int parse_sum(struct parser *parser, int depth)
{
	return parse_chain(parser, "+-", parse_product, depth);
}

int expression_parse(struct expression *expression, struct pool *pool, const char *text,
		     name_test *is_known, const void *context, struct error *err)
{
	struct parser parser = { expression, pool, text, text, is_known, context, err };

	*expression = (struct expression){ 0 };
	if (strlen(text) > EXPRESSION_MAX_LENGTH)
		return error_set(err, ERROR_USAGE, "shorten it",
				 "a formula is longer than the limit of %d characters",
				 EXPRESSION_MAX_LENGTH);
	if (parse_sum(&parser, 0) < 0)
		return -1;
	return peek(&parser) ? complain(&parser, "an operator is missing") : 0;
}

static double combine(const struct operation *operation, double left, double right)
{
	switch (operation->kind) {
	case ADD:
		return left + right;
	case SUBTRACT:
		return left - right;
	case MULTIPLY:
		return left * right;
	case DIVIDE:
		return right == 0 ? NAN : left / right;
	case FIRST_KNOWN:
		return isnan(left) ? right : left;
	case GREATER_KNOWN:
		return fmax(left, right);
	default:
		if (isnan(left) || isnan(right))
			return NAN;
		return operation->kind == LESSER ? fmin(left, right) : fmax(left, right);
	}
}

double expression_value(const struct expression *expression, const double *values)
{
	double stack[STACK_SIZE + 2] = { 0 }, *top = stack + 1;

	for_each (operation, expression->operations) {
		if (operation.kind == PUSH_NUMBER || operation.kind == PUSH_NAME) {
			*++top = operation.kind == PUSH_NAME ? values[operation.name]
							     : operation.number;
		} else if (operation.kind == NEGATE) {
			*top = -*top;
		} else {
			top--;
			*top = combine(&operation, top[0], top[1]);
		}
	}
	return *top;
}

struct estimate expression_estimate(const struct expression *expression, name_value *value_of,
				    const void *context)
{
	double values[MOST_NAMES] = { 0 }, lowering[MOST_NAMES] = { 0 },
	       raising[MOST_NAMES] = { 0 };
	struct estimate counted[MOST_NAMES];
	size_t count = expression->names.count;

	for (size_t i = 0; i < count; i++) {
		counted[i] = value_of(expression->names.at[i], context);
		values[i] = counted[i].value;
	}
	for (size_t i = 0; i < count; i++) {
		values[i] = counted[i].lowest;

		double at_lowest = expression_value(expression, values);

		values[i] = counted[i].highest;

		bool rises = expression_value(expression, values) >= at_lowest;

		values[i] = counted[i].value;
		lowering[i] = rises ? counted[i].lowest : counted[i].highest;
		raising[i] = rises ? counted[i].highest : counted[i].lowest;
	}

	double value = expression_value(expression, values);

	if (isnan(value))
		return exactly(NAN);
	return (struct estimate){ fmin(value, expression_value(expression, lowering)), value,
				  fmax(value, expression_value(expression, raising)) };
}
