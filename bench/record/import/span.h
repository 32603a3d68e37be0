/* A piece of a line, and ways to take a line apart without copying it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

struct span {
	const char *at;
	size_t length;
};

#define DIGITS "0123456789"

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

/* Its first character, or 0. */
static inline char span_first(struct span span)
{
	return span.length ? *span.at : '\0';
}

/* Comparisons ignore letter case. These two are inline, since every line meets dozens of them. */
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

/* Whether it is one or more digits, and nothing else. */
bool span_is_digits(struct span span);

/* Without any of `characters` at either end. */
struct span span_trim(struct span span, const char *characters);

/* Takes the next word, and the blanks after it, off the front of *rest. */
struct span span_word(struct span *rest);

/*
 * Takes the next cell and its separator off the front of *rest. The cell comes without blanks and
 * quotes, within which nothing separates. A space as `separator` stands for any blanks.
 */
struct span span_cell(struct span *rest, char separator);
