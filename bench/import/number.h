/* The one place that reads numbers, as any locale writes them. */
#pragma once

#include "bench/import/span.h"

struct number {
	double value;
	/*
	 * ',' or '.' if that mark stands once, before three digits, and so could be either kind.
	 * `value` then takes it as a mark between thousands.
	 */
	char doubt;
	char decimal; /* ',' or '.' if this number proves that to be the decimal mark; else 0 */
};

/* Takes the longest number off the front of *text. If there is none, returns false. */
bool number_take(struct span *text, struct number *number);

/* The whole of `text` as a number. */
bool number_read(struct span text, struct number *number);

/* Its value where a lone mark can only be a decimal one: in a time or a percentage. */
double number_as_fraction(const struct number *number);

/* The same for the number at the front of `text`; 0 if there is none. */
double number_leading(struct span text);

/* Bytes in one of a unit such as "MiB" or "GBytes"; 0 if it is no unit of size. */
double number_unit_bytes(struct span unit);
