#include "bench/judge/expression.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/judge/operation.h"

#define NAME_CHARACTERS "_.:@=#"

/* Those that take `many` fold any number of arguments into one. */
static const struct function {
	const char *opening;
	enum operation_kind kind;
	enum {
		ONE,
		TWO,
		MANY
	} takes;
} functions[] = {
	{ "min(", LESSER, MANY },
	{ "max(", GREATER, MANY },
	{ "sum(", ADD, MANY },
	{ "avg(", ADD, MANY },
	{ "first_known(", FIRST_KNOWN, TWO },
	{ "max_known(", GREATER_KNOWN, TWO },
	{ "d_ratio(", RATIO_OR_ZERO, TWO },
	{ "abs(", ABSOLUTE, ONE },
	{ "sqrt(", ROOT, ONE },
	{ "floor(", FLOOR, ONE },
	{ "ceil(", CEILING, ONE },
};

/* By syntax: the operators of each level, the loosest first. */
static const char *const levels[][7] = {
	[SYNTAX_OWN] = { "+-", "*/" },
	[SYNTAX_LIKWID] = { "+-", "*/%" },
	[SYNTAX_PERF] = { "|", "^", "&", "<>", "+-", "*/%" },
};

struct parser {
	struct expression *expression;
	struct pool *pool;
	const char *text, *at;
	name_test *is_known;
	const void *context;
	struct error *err;
	enum syntax syntax;
	int height; /* of the stack, after the operations so far */
};

static int parse_whole(struct parser *parser, int depth);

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
	int operands = operation_operands(operation.kind);

	if (parser->height < operands)
		return complain(parser, "an operand is missing");
	parser->height += 1 - operands;
	if (parser->height > EXPRESSION_STACK)
		return complain(parser, "it is nested too deeply");
	list_add(parser->pool, parser->expression->operations, operation);
	return 0;
}

static int emit_kind(struct parser *parser, enum operation_kind kind)
{
	return emit(parser, (struct operation){ .kind = kind });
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
	if (index == EXPRESSION_MAX_NAMES)
		return complain(parser, "too many names");
	if (index == expression->names.count)
		list_add(parser->pool, expression->names, pool_text(parser->pool, name));
	parser->at += strlen(name);
	return emit(parser, (struct operation){ PUSH_NAME, .name = index });
}

/* In perf's syntax a backslash escapes a character, and source_count(X) is a name like any other.
 */
static int parse_any_name(struct parser *parser)
{
	const char *at = parser->at;
	size_t length = 0;

	while (is_in_name(at[length]) || (at[length] == '\\' && at[length + 1]))
		length += at[length] == '\\' ? 2 : 1;
	if (at[length] == '(') {
		length += strcspn(at + length, ")");
		if (!at[length++])
			return complain(parser, "')' is missing");
	}
	return emit_name(parser, pool_format(parser->pool, "%.*s", (int)length, at));
}

/* The longest that is known: "LLC-loads" and "read.local_dram+remote_fwd" are single names. */
static int parse_known_name(struct parser *parser)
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

static int parse_operand(struct parser *parser)
{
	char first = peek(parser), *end;

	if (isalpha((unsigned char)first) || first == '_' || first == '#')
		return parser->is_known ? parse_known_name(parser) : parse_any_name(parser);

	double number = strtod(parser->at, &end);

	if (end == parser->at || !isfinite(number))
		return complain(parser, "a number or a name is missing");
	parser->at = end;
	return emit(parser, (struct operation){ PUSH_NUMBER, .number = number });
}

static int parse_function(struct parser *parser, const struct function *function, int depth)
{
	int arguments = 0;

	do {
		if (parse_whole(parser, depth) < 0)
			return -1;
		if ((arguments++ || function->takes == ONE) &&
		    emit_kind(parser, function->kind) < 0)
			return -1;
	} while ((function->takes == MANY || (function->takes == TWO && arguments < 2)) &&
		 take(parser, ","));
	if (function->takes != ONE && arguments < 2)
		return complain(parser, "',' is missing");
	if (!take(parser, ")"))
		return complain(parser, "')' is missing");
	if (strcmp(function->opening, "avg(") != 0)
		return 0;
	return emit(parser, (struct operation){ PUSH_NUMBER, .number = arguments }) < 0
		       ? -1
		       : emit_kind(parser, DIVIDE);
}

static int parse_primary(struct parser *parser, int depth)
{
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (take(parser, functions[i].opening))
			return parse_function(parser, &functions[i], depth + 1);
	if (!take(parser, "("))
		return parse_operand(parser);
	if (parse_whole(parser, depth + 1) < 0)
		return -1;
	return take(parser, ")") ? 0 : complain(parser, "')' is missing");
}

static int parse_factor(struct parser *parser, int depth)
{
	if (depth > EXPRESSION_MAX_DEPTH)
		return complain(parser, "it is nested too deeply");
	if (take(parser, "-"))
		return parse_factor(parser, depth + 1) < 0 ? -1 : emit_kind(parser, NEGATE);
	if (parse_primary(parser, depth) < 0)
		return -1;
	if (parser->syntax != SYNTAX_LIKWID || !take(parser, "^"))
		return 0;
	return parse_factor(parser, depth + 1) < 0 ? -1 : emit_kind(parser, POWER);
}

static int parse_level(struct parser *parser, const char *const *level, int depth)
{
	if (!*level)
		return parse_factor(parser, depth);
	if (parse_level(parser, level + 1, depth) < 0)
		return -1;
	while (peek(parser) && strchr(*level, *parser->at)) {
		enum operation_kind kind = (unsigned char)*parser->at++;

		if (parse_level(parser, level + 1, depth) < 0 || emit_kind(parser, kind) < 0)
			return -1;
	}
	return 0;
}

static bool take_word(struct parser *parser, const char *word)
{
	return peek(parser) && strncmp(parser->at, word, strlen(word)) == 0 &&
	       !is_in_name(parser->at[strlen(word)]) && take(parser, word);
}

static int parse_whole(struct parser *parser, int depth)
{
	if (parse_level(parser, levels[parser->syntax], depth) < 0)
		return -1;
	if (parser->syntax != SYNTAX_PERF || !take_word(parser, "if"))
		return 0;
	if (parse_level(parser, levels[parser->syntax], depth) < 0)
		return -1;
	if (!take_word(parser, "else"))
		return complain(parser, "'else' is missing");
	return parse_whole(parser, depth + 1) < 0 ? -1 : emit_kind(parser, CHOOSE);
}

static int parse_postfix(struct parser *parser)
{
	while (peek(parser)) {
		if (strchr("+-*/", *parser->at)
			    ? emit_kind(parser, (unsigned char)*parser->at++) < 0
			    : parse_operand(parser) < 0)
			return -1;
		if (peek(parser) && !take(parser, "|"))
			return complain(parser, "'|' is missing");
	}
	if (parser->height == 1)
		return 0;
	return complain(parser,
			parser->height ? "an operator is missing" : "an operand is missing");
}

int expression_parse_as(struct expression *expression, struct pool *pool, enum syntax syntax,
			const char *text, name_test *is_known, const void *context,
			struct error *err)
{
	struct parser parser = { expression, pool, text, text, is_known, context, err, syntax, 0 };

	*expression = (struct expression){ 0 };
	if (strlen(text) > EXPRESSION_MAX_LENGTH)
		return error_set(err, ERROR_USAGE, "shorten it",
				 "a formula is longer than the limit of %d characters",
				 EXPRESSION_MAX_LENGTH);
	if ((syntax == SYNTAX_POSTFIX ? parse_postfix(&parser) : parse_whole(&parser, 0)) < 0)
		return -1;
	return peek(&parser) ? complain(&parser, "an operator is missing") : 0;
}

int expression_parse(struct expression *expression, struct pool *pool, const char *text,
		     name_test *is_known, const void *context, struct error *err)
{
	return expression_parse_as(expression, pool, SYNTAX_OWN, text, is_known, context, err);
}
