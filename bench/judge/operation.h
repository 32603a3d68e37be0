/* What the parser of expressions hands to their evaluation: operations in postfix order. */
#pragma once

#include "bench/judge/expression.h"

/* Each level of brackets holds at most a sum's, a product's and a function's left side. */
#define EXPRESSION_STACK (3 * (EXPRESSION_MAX_DEPTH + 1) + 1)

/* In order of the number of operands. An operator is its own character. */
enum operation_kind {
	PUSH_NUMBER,
	PUSH_NAME,
	NEGATE,
	ABSOLUTE,
	ROOT,
	FLOOR,
	CEILING,
	LESSER,
	GREATER,
	FIRST_KNOWN,
	GREATER_KNOWN,
	RATIO_OR_ZERO,
	POWER,
	ADD = '+',
	SUBTRACT = '-',
	MULTIPLY = '*',
	DIVIDE = '/',
	REMAINDER = '%',
	BELOW = '<',
	ABOVE = '>',
	BOTH = '&',
	ONE_OF = '^',
	EITHER = '|',
	CHOOSE,
};

struct operation {
	enum operation_kind kind;
	double number;
	size_t name;
};

static inline int operation_operands(enum operation_kind kind)
{
	return (kind >= NEGATE) + (kind >= LESSER) + (kind >= CHOOSE);
}
