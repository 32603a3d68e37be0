#include "bench/import/number.h"

#include <ctype.h>
#include <stdlib.h>

#define MOST_DIGITS 48

#define MOST_MARKS 16
#define LARGEST	   1e30 /* so that no sum of them overflows */

/* A number's digits, in the groups that its marks make of them. */
struct groups {
	uint64_t digits; /* as one number, but for the last few of a very long one */
	int dropped;
	bool leading_zero;
	size_t sizes[MOST_MARKS + 1];
	char marks[MOST_MARKS];
	size_t mark_count;
};

static size_t count_digits(const char *at, const char *end)
{
	const char *first = at;

	while (at < end && is_digit(*at))
		at++;
	return at - first;
}

static bool is_decimal_mark(char mark)
{
	return mark == '.' || mark == ',';
}

/* A space may also stand between two numbers, so it is a mark only where it fits in every way. */
static bool is_mark(const struct groups *groups, const char *at, const char *end)
{
	size_t following = at < end ? count_digits(at + 1, end) : 0;

	if (!following)
		return false;
	if (*at == ' ')
		return following == 3 && groups->sizes[0] <= 3 && !groups->leading_zero &&
		       (!groups->mark_count || groups->marks[groups->mark_count - 1] == ' ');
	return is_decimal_mark(*at) || *at == '\'' || *at == '_';
}

/* Returns the end of the groups, or NULL if they are too long to be a number. */
static const char *gather(const char *at, const char *end, struct groups *groups)
{
	groups->digits = groups->mark_count = groups->dropped = 0;
	groups->leading_zero = at < end && *at == '0';
	for (;;) {
		size_t size = count_digits(at, end);

		if (!size || size > MOST_DIGITS)
			return NULL;
		for (groups->sizes[groups->mark_count] = size; size--; at++)
			if (groups->digits < UINT64_MAX / 10)
				groups->digits = 10 * groups->digits + (*at - '0');
			else
				groups->dropped++;
		if (!is_mark(groups, at, end))
			return at;
		if (groups->mark_count == MOST_MARKS)
			return NULL;
		groups->marks[groups->mark_count++] = *at++;
	}
}

/* Whether the first `count` marks group a whole number: by threes, or as India or Taiwan do. */
static bool groups_well(const struct groups *groups, size_t count)
{
	size_t last = groups->sizes[count], inner = count > 1 ? groups->sizes[1] : 3;

	if (count == 0)
		return true;
	for (size_t i = 1; i < count; i++)
		if (groups->marks[i] != groups->marks[0] || groups->sizes[i] != inner)
			return false;
	if (groups->leading_zero || groups->sizes[0] > inner)
		return false;
	return (last == 3 && (inner == 2 || inner == 3)) || (last == 4 && inner == 4);
}

/* Returns how many digits follow the decimal mark, or -1 if the marks make no number. */
static int interpret_marks(const struct groups *groups, bool has_exponent, struct number *number)
{
	size_t count = groups->mark_count;

	if (count == 0)
		return 0;

	char first = groups->marks[0], last = groups->marks[count - 1];

	if (!(has_exponent && count == 1) && groups_well(groups, count)) {
		if (is_decimal_mark(first) && count == 1)
			number->doubt = first;
		else if (is_decimal_mark(first))
			number->decimal = first == '.' ? ',' : '.';
		return 0;
	}
	if (!is_decimal_mark(last) || (count > 1 && last == first) ||
	    !groups_well(groups, count - 1))
		return -1;
	number->decimal = last;
	return (int)groups->sizes[count];
}

static const char *take_decimal(const char *at, const char *end, struct number *number)
{
	struct groups groups;
	long double power = 1;
	long exponent = 0;

	at = gather(at, end, &groups);
	if (!at)
		return NULL;

	bool has_exponent =
		(*at | 0x20) == 'e' && span_like(span_between(at, end), "e#*|e+#*|e-#*");
	int decimals = interpret_marks(&groups, has_exponent, number);

	if (has_exponent)
		exponent = strtol(at + 1, (char **)&at, 10);
	if (decimals < 0 || exponent > 999 || exponent < -999)
		return NULL;
	exponent += groups.dropped - decimals;
	for (long i = labs(exponent); i > 0; i--)
		power *= 10;
	number->value =
		(double)MIN(exponent < 0 ? groups.digits / power : groups.digits * power, LARGEST);
	return at;
}

bool number_take(struct span *text, struct number *number)
{
	bool negative = span_first(*text) == '-';
	const char *at = text->at + (negative || span_first(*text) == '+'), *end = span_end(*text);

	*number = (struct number){ 0 };
	if (end - at > 2 && at[0] == '0' && at[1] == 'x' && isxdigit((unsigned char)at[2]))
		number->value = strtod(at, (char **)&at);
	else
		at = take_decimal(at, end, number);
	if (!at || at > end || !(number->value < LARGEST))
		return false;
	if (negative && number->value > 0)
		number->value = -number->value;
	*text = span_between(at, end);
	return true;
}

bool number_read(struct span text, struct number *number)
{
	return number_take(&text, number) && text.length == 0;
}

double number_as_fraction(const struct number *number)
{
	return number->doubt ? number->value / 1000 : number->value;
}

double number_leading(struct span text)
{
	struct number number;

	return number_take(&text, &number) ? number_as_fraction(&number) : 0;
}

double number_unit_bytes(struct span unit)
{
	static const struct {
		const char *name;
		double bytes;
	} units[] = {
		{ "MiB", MIB },	   { "KiB", KIB },    { "GiB", GIB },	 { "Bytes", 1 },
		{ "B", 1 },	   { "kB", 1e3 },     { "MB", 1e6 },	 { "GB", 1e9 },
		{ "kBytes", 1e3 }, { "MBytes", 1e6 }, { "GBytes", 1e9 },
	};

	for (size_t i = 0; unit.length <= strlen("GBytes") && i < ARRAY_SIZE(units); i++)
		if (span_is(unit, units[i].name))
			return units[i].bytes;
	return 0;
}
