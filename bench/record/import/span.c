#include "bench/record/import/span.h"

#include <strings.h>

bool span_ends(struct span span, const char *suffix)
{
	size_t length = strlen(suffix);

	return span.length >= length && strncasecmp(span_end(span) - length, suffix, length) == 0;
}

bool span_has(struct span span, const char *part)
{
	for (; span.length; span.at++, span.length--)
		if (span_starts(span, part))
			return true;
	return false;
}

bool span_is_digits(struct span span)
{
	for (size_t i = 0; i < span.length; i++)
		if (!is_digit(span.at[i]))
			return false;
	return span.length > 0;
}

static bool among(char c, const char *characters)
{
	while (*characters && *characters != c)
		characters++;
	return *characters;
}

struct span span_trim(struct span span, const char *characters)
{
	while (span.length && among(*span.at, characters))
		span.at++, span.length--;
	while (span.length && among(span.at[span.length - 1], characters))
		span.length--;
	return span;
}

static const char *skip_blanks(const char *at, const char *end)
{
	while (at < end && is_blank(*at))
		at++;
	return at;
}

struct span span_word(struct span *rest)
{
	const char *end = span_end(*rest), *first = skip_blanks(rest->at, end), *at = first;

	while (at < end && !is_blank(*at))
		at++;
	*rest = span_between(skip_blanks(at, end), end);
	return span_between(first, at);
}

struct span span_cell(struct span *rest, char separator)
{
	const char *end = span_end(*rest), *first = rest->at, *at = first;
	bool quoted = false;

	if (separator == ' ')
		return span_word(rest);
	for (; at < end && (quoted || *at != separator); at++)
		quoted ^= *at == '"';
	*rest = span_between(at + (at < end), end);
	return span_trim(span_between(first, at), " \t\"");
}
