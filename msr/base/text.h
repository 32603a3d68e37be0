/* Text in fixed buffers, and the one-line files of /proc and /sys. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "msr/base/util.h"

static inline const char *or_empty(const char *text)
{
	return text ? text : "";
}

/* NULL is like an empty text. */
bool text_is(const char *text, const char *other);

/* Appends to the string in `buffer`, cutting off what does not fit. */
void text_append(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

/* Appends `item`, after `separator` unless the buffer is empty. */
void text_join(char *buffer, size_t size, const char *separator, const char *item);

/* 1234567 as "1,234,567", in a buffer that lasts until the end of the enclosing block. */
#define GROUPED_SIZE   40
#define GROUPED(value) group_digits(value, (char[GROUPED_SIZE]){ 0 })
const char *group_digits(double value, char text[GROUPED_SIZE]);

/* The same, but a small count keeps its fraction, as an average per operation has one. */
#define AMOUNT(value) amount_text(value, (char[GROUPED_SIZE]){ 0 })
const char *amount_text(double value, char text[GROUPED_SIZE]);

/* A share as "36.3%", or as "0.089%" where one decimal would hide it. */
#define PERCENT(share) percent_text(share, (char[GROUPED_SIZE]){ 0 })
const char *percent_text(double share, char text[GROUPED_SIZE]);

/* The whole of `text` as a decimal or 0x number: no sign, no spaces, no overflow. */
bool text_to_u64(const char *text, uint64_t *value);

/* The whole of `text` as a finite number. */
bool text_to_double(const char *text, double *value);

/* Reads a small file, less its trailing white space. Returns 0, or -errno. */
int text_read_file(const char *path, char *buffer, size_t size);

/* Reads a file that holds one integer. Returns 0, or -errno. */
int text_read_long(const char *path, long *value);
