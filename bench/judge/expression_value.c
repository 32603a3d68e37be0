#include <math.h>

#include "bench/judge/operation.h"

static double apply(enum operation_kind kind, const double *operands)
{
	double left = operands[0], right = operation_operands(kind) > 1 ? operands[1] : 0;

	if (kind == FIRST_KNOWN)
		return isnan(left) ? right : left;
	if (kind == GREATER_KNOWN)
		return fmax(left, right);
	if (kind == CHOOSE && !isnan(right))
		return right != 0 ? left : operands[2];
	if (isnan(left) || isnan(right))
		return NAN;
	switch (kind) {
	case NEGATE:
		return -left;
	case ABSOLUTE:
		return fabs(left);
	case ROOT:
		return sqrt(left);
	case FLOOR:
		return floor(left);
	case CEILING:
		return ceil(left);
	case LESSER:
		return fmin(left, right);
	case GREATER:
		return fmax(left, right);
	case RATIO_OR_ZERO:
		return right == 0 ? 0 : left / right;
	case POWER:
		return pow(left, right);
	case ADD:
		return left + right;
	case SUBTRACT:
		return left - right;
	case MULTIPLY:
		return left * right;
	case DIVIDE:
		return right == 0 ? NAN : left / right;
	case REMAINDER:
		return fmod(left, right);
	case BELOW:
		return left < right;
	case ABOVE:
		return left > right;
	case BOTH:
		return left != 0 && right != 0;
	case ONE_OF:
		return (left != 0) != (right != 0);
	default:
		return left != 0 || right != 0;
	}
}

double expression_value(const struct expression *expression, const double *values)
{
	double stack[EXPRESSION_STACK + 3] = { 0 };
	size_t height = 0;

	for_each (operation, expression->operations) {
		height -= operation_operands(operation.kind);
		if (operation.kind == PUSH_NUMBER)
			stack[height] = operation.number;
		else if (operation.kind == PUSH_NAME)
			stack[height] = values[operation.name];
		else
			stack[height] = apply(operation.kind, &stack[height]);
		height++;
	}
	return stack[0];
}

struct estimate expression_range(const struct expression *expression,
				 const struct estimate *counted)
{
	double values[EXPRESSION_MAX_NAMES] = { 0 }, lowering[EXPRESSION_MAX_NAMES] = { 0 },
	       raising[EXPRESSION_MAX_NAMES] = { 0 };
	size_t count = expression->names.count;

	for (size_t i = 0; i < count; i++)
		values[i] = counted[i].value;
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

struct estimate expression_estimate(const struct expression *expression, name_value *value_of,
				    const void *context)
{
	struct estimate counted[EXPRESSION_MAX_NAMES] = { 0 };

	for_each (name, expression->names)
		counted[name_index] = value_of(name, context);
	return expression_range(expression, counted);
}
