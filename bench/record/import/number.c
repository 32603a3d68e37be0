#include "bench/record/import/number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "msr/base/util.h"

#define MOST_DIGITS 48
#define WORD_DIGITS 19 /* so many always fit in 64 bits */
#define MOST_MARKS  16
#define LARGEST	    1e30 /* so that no sum of them overflows */

/* A number's digits, in the groups that its marks make of them. */
struct groups {
	char digits[MOST_DIGITS + 1];
	size_t digit_count;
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
		return following == 3 && groups->sizes[0] <= 3 && groups->digits[0] != '0' &&
		       (!groups->mark_count || groups->marks[groups->mark_count - 1] == ' ');
	return is_decimal_mark(*at) || *at == '\'' || *at == '_';
}

/* Returns the end of the groups, or NULL if they are too long to be a number. */
static const char *gather(const char *at, const char *end, struct groups *groups)
{
	groups->digit_count = groups->mark_count = 0;
	for (;;) {
		size_t size = count_digits(at, end);

		if (!size || groups->digit_count + size > MOST_DIGITS)
			return NULL;
		memcpy(groups->digits + groups->digit_count, at, size);
		groups->digit_count += size;
		groups->sizes[groups->mark_count] = size;
		at += size;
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
	if (groups->digits[0] == '0' || groups->sizes[0] > inner)
		return false;
	return (last == 3 && (inner == 2 || inner == 3)) || (last == 4 && inner == 4);
}

static const char *take_exponent(const char *at, const char *end, int *exponent)
{
	*exponent = 0;
	if (end - at < 2 || (*at | 0x20) != 'e')
		return at;

	const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');
	size_t count = count_digits(digits, end);

	if (!count || count > 3)
		return at;
	for (size_t i = 0; i < count; i++)
		*exponent = 10 * *exponent + digits[i] - '0';
	if (at[1] == '-')
		*exponent = -*exponent;
	return digits + count;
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

/* Powers of ten up to 10^22 are exact, so a count of up to 15 digits is rounded only once. */
static double scaled(struct groups *groups, int exponent)
{
	uint64_t whole = 0;
	double power = 1;

	/* perf's JSON gives every count six decimals. */
	for (;
	     exponent < 0 && groups->digit_count && groups->digits[groups->digit_count - 1] == '0';
	     exponent++)
		groups->digit_count--;
	for (size_t i = 0; i < MIN(groups->digit_count, WORD_DIGITS); i++)
		whole = 10 * whole + (groups->digits[i] - '0');

	double digits = (double)whole;

	if (groups->digit_count > WORD_DIGITS) {
		groups->digits[groups->digit_count] = '\0';
		digits = strtod(groups->digits, NULL);
	}
	for (int i = abs(exponent); i > 0; i--)
		power *= 10;
	return exponent < 0 ? digits / power : digits * power;
}

static const char *take_hex(const char *at, const char *end, struct number *number)
{
	for (at += 2; at < end && isxdigit((unsigned char)*at); at++)
		number->value =
			16 * number->value + (is_digit(*at) ? *at - '0' : (*at | 0x20) - 'a' + 10);
	return at;
}

static const char *take_decimal(const char *at, const char *end, struct number *number)
{
	struct groups groups;
	int exponent;

	at = gather(at, end, &groups);
	if (!at)
		return NULL;

	const char *after = take_exponent(at, end, &exponent);
	int decimals = interpret_marks(&groups, after > at, number);

	if (decimals < 0)
		return NULL;
	number->value = scaled(&groups, exponent - decimals);
	return after;
}

bool number_take(struct span *text, struct number *number)
{
	bool negative = span_first(*text) == '-';
	const char *at = text->at + (negative || span_first(*text) == '+'), *end = span_end(*text);

	*number = (struct number){ 0 };
	if (end - at > 2 && at[0] == '0' && at[1] == 'x' && isxdigit((unsigned char)at[2]))
		at = take_hex(at, end, number);
	else
		at = take_decimal(at, end, number);
	if (!at || !(number->value < LARGEST))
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
