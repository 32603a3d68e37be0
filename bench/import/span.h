/* A piece of a line, and ways to take a line apart without copying it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

#include "msr/base/util.h"

struct span {
	const char *at;
	size_t length;
};

#define DIGITS	 "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline struct span span_of(const char *text)
{
	return (struct span){ text, strlen(text) };
}

static inline struct span span_between(const char *first, const char *end)
{
	return (struct span){ first, end - first };
}

static inline const char *span_end(struct span span)
{
	return span.at + span.length;
}

/* What follows its first `count` characters. */
static inline struct span span_skip(struct span span, size_t count)
{
	return span_between(span.at + MIN(count, span.length), span_end(span));
}

/* Its first character, or 0. */
static inline char span_first(struct span span)
{
	return span.length ? *span.at : '\0';
}

static inline bool span_equal(struct span one, struct span other)
{
	return one.length == other.length && memcmp(one.at, other.at, one.length) == 0;
}

/* These comparisons ignore letter case. Two are inline, since every line meets dozens of them. */
static inline bool span_starts(struct span span, const char *prefix)
{
	if (!span.length || ((*span.at ^ *prefix) & ~0x20))
		return !*prefix;
	return span.length >= strlen(prefix) && strncasecmp(span.at, prefix, strlen(prefix)) == 0;
}

static inline bool span_is(struct span span, const char *text)
{
	return span_starts(span, text) && span.length == strlen(text);
}

bool span_ends(struct span span, const char *suffix);
bool span_has(struct span span, const char *part);

/* Whether all of it fits one of the patterns in "a|b". '*' stands for any text, '#' for digits. */
bool span_like(struct span span, const char *patterns);

/* Whether it is one or more of these characters, and nothing else. */
bool span_is_made_of(struct span span, const char *characters);

/* Without the suffix, if it has that; and without the digits at its end. */
struct span span_without(struct span span, const char *suffix);
struct span span_stem(struct span span);

/* Takes a final "[text]" off *span, and returns the text; else an empty span. */
struct span span_take_bracket(struct span *span);

/* Copies what fits into an array, and returns that. SPAN_TIDY makes one space of any blanks. */
#define SPAN_COPY(array, span) span_copy(array, sizeof(array), span, false)
#define SPAN_TIDY(array, span) span_copy(array, sizeof(array), span, true)
char *span_copy(char *text, size_t size, struct span span, bool tidy);

/* Without any of `characters` at either end. */
struct span span_trim(struct span span, const char *characters);

/* Takes the next word, and the blanks after it, off the front of *rest. */
struct span span_word(struct span *rest);

/*
 * Takes the next cell and its separator off the front of *rest. The cell comes without blanks and
 * quotes, within which nothing separates. A space as `separator` stands for any blanks.
 */
struct span span_cell(struct span *rest, char separator);
size_t span_count_cells(struct span rest, char separator);

/* The first of `marks` that the line has, or else a space. */
char separator_among(const char *line, const char *marks);
