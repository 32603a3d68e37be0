#include "bench/report/escape.h"

#include <stdbool.h>
#include <string.h>

#include "msr/base/util.h"

/* Returns the length of the UTF-8 character at `text`. An invalid byte reads as a NUL. */
static size_t decode(const char *text, size_t left, uint32_t *code)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	unsigned char first = *text;
	size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4, i = 1;

	*code = first;
	if (first < 0x80)
		return 1;
	for (*code &= 0xff >> length; i < MIN(length, left) && (text[i] & 0xc0) == 0x80; i++)
		*code = *code << 6 | (text[i] & 0x3f);
	if (first >= 0xc0 && i == length && *code >= least[length] && *code <= 0x10ffff)
		return length;
	*code = 0;
	return 1;
}

/* XML forbids surrogates, U+FFFE and U+FFFF too. */
static bool is_printable(uint32_t code)
{
	if (code < 0xa0)
		return code >= ' ' && code < 0x7f;
	return !(code >= 0x2028 && code <= 0x202e) && !(code >= 0x2066 && code <= 0x2069) &&
	       !(code >= 0xd800 && code <= 0xdfff) && code != 0xfffe && code != 0xffff;
}

void write_printable(const char *text, size_t length, escaper *escape, FILE *out)
{
	size_t written = 0;
	uint32_t code;

	for (size_t i = 0, size; i < length; i += size) {
		size = decode(text + i, length - i, &code);

		const char *instead = !is_printable(code) ? "?"
				      : escape		  ? escape(text, text + i)
							  : NULL;

		if (instead) {
			fwrite_unlocked(text + written, 1, i - written, out);
			fputs_unlocked(instead, out);
			written = i + size;
		}
	}
	fwrite_unlocked(text + written, 1, length - written, out);
}

void write_escaped(const char *text, escaper *escape, FILE *out)
{
	write_printable(text, strlen(text), escape, out);
}

const char *escape_markup(const char *text, const char *at)
{
	(void)text;
	switch (*at) {
	case '&':
		return "&amp;";
	case '<':
		return "&lt;";
	case '>':
		return "&gt;";
	case '"':
		return "&quot;";
	default:
		return NULL;
	}
}

void write_markup(const char *text, FILE *out)
{
	write_escaped(text, escape_markup, out);
}

void write_element(const char *tag, const char *text, FILE *out)
{
	fprintf(out, "<%s>", tag);
	write_markup(text, out);
	fprintf(out, "</%s>", tag);
}
