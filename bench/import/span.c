#include "bench/import/span.h"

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

static inline bool stands_for(char sign, char c)
{
	if (is_letter(sign))
		return (sign | 0x20) == (c | 0x20);
	return sign == '#' ? is_digit(c) : sign == c && sign != '|';
}

static bool fits(const char *at, const char *end, const char *pattern)
{
	const char *star = NULL, *resume = NULL; /* where the last '*' takes one character more */

	while (at < end) {
		if (*pattern == '*') {
			star = ++pattern, resume = at;
			if (!*pattern || *pattern == '|')
				return true;
		} else if (stands_for(*pattern, *at)) {
			at++;
			pattern += *pattern != '#' || at == end || !is_digit(*at);
		} else if (star) {
			for (resume++; resume < end && !stands_for(*star, *resume);)
				resume++;
			pattern = star, at = resume;
		} else {
			return false;
		}
	}
	pattern += *pattern == '*';
	return !*pattern || *pattern == '|';
}

bool span_like(struct span span, const char *patterns)
{
	while (!fits(span.at, span_end(span), patterns)) {
		patterns = strchrnul(patterns, '|');
		if (!*patterns++)
			return false;
	}
	return true;
}

bool span_is_made_of(struct span span, const char *characters)
{
	return span.length && !span_trim(span, characters).length;
}

struct span span_without(struct span span, const char *suffix)
{
	span.length -= span_ends(span, suffix) ? strlen(suffix) : 0;
	return span;
}

struct span span_stem(struct span span)
{
	while (span.length && is_digit(span.at[span.length - 1]))
		span.length--;
	return span;
}

struct span span_take_bracket(struct span *span)
{
	const char *end = span_end(*span);
	const char *open = span_ends(*span, "]") ? memrchr(span->at, '[', span->length) : NULL;

	if (open)
		*span = span_trim(span_between(span->at, open), " \t");
	return open ? span_between(open + 1, end - 1) : span_of("");
}

char *span_copy(char *text, size_t size, struct span span, bool tidy)
{
	size_t used = 0;

	for (size_t i = 0; i < span.length && used + 1 < size; i++)
		if (!tidy || !is_blank(span.at[i]))
			text[used++] = span.at[i];
		else if (used && text[used - 1] != ' ')
			text[used++] = ' ';
	text[used] = '\0';
	return text;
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

size_t span_count_cells(struct span rest, char separator)
{
	size_t count = 0;

	for (; rest.length; count++)
		span_cell(&rest, separator);
	return count;
}

char separator_among(const char *line, const char *marks)
{
	const char *mark = strpbrk(line, marks);

	return mark ? *mark : ' ';
}
