#include "bench/import/lines.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "msr/base/memory.h"

#define INPUT_LIMIT GIB
#define LINE_LIMIT  MIB

/* What stands for each of these; between two digits, a space or a quote becomes an apostrophe. */
static const struct {
	const char *bytes;
	char plain; /* 0 for nothing */
} typography[] = {
	{ "\xef\xbb\xbf", 0 },	  { "\xe2\x80\x8b", 0 },    /* BOM, zero-width space */
	{ "\xc2\xa0", ' ' },	  { "\xe2\x80\xaf", ' ' },  /* no-break spaces */
	{ "\xe2\x80\x89", ' ' },  { "\xe2\x80\x87", ' ' },  /* thin and figure spaces */
	{ "\xe2\x80\x99", '\'' }, { "\xe2\x80\x98", '\'' }, /* single quotes */
	{ "\xe2\x80\x9c", '"' },  { "\xe2\x80\x9d", '"' },  /* double quotes */
	{ "\xe2\x80\x93", '-' },  { "\xe2\x80\x91", '-' },  /* en dash, no-break hyphen */
	{ "\xe2\x88\x92", '-' },			    /* minus */
	{ "\xe2\x94\x82", '|' },			    /* a table's rule */
};

static int too_large(const char *label, struct error *err)
{
	return error_set(err, ERROR_USAGE, "split it, or count in longer intervals",
			 "%s is larger than the limit of 1 GiB", label);
}

static int not_text(const char *label, struct error *err)
{
	return error_set(err, ERROR_USAGE,
			 "give the text that the tool printed, unpacked; for perf.data, that of "
			 "'perf stat report'",
			 "%s is binary, not text", label);
}

int lines_open(struct lines *lines, FILE *file, const char *label, struct error *err)
{
	struct stat status;
	int first = getc(file);

	/* A line as it was read, and behind it the same in UTF-8, which may be longer by half. */
	*lines = (struct lines){ .file = file,
				 .label = label,
				 .raw = must_have(malloc(3 * LINE_LIMIT)) };
	if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
	    (uint64_t)status.st_size > INPUT_LIMIT)
		return too_large(label, err);
	if (first < 0xfe) {
		ungetc(first, file);
		return 0;
	}
	/* No UTF-8 has these two bytes. PowerShell saves what it redirects as UTF-16. */
	iconv_t converter = iconv_open("UTF-8", first == 0xff ? "UTF-16LE" : "UTF-16BE");

	lines->from_utf16 = (intptr_t)converter == -1 ? NULL : converter;
	return lines->from_utf16 && getc(file) == (first ^ 1) ? 0 : not_text(label, err);
}

void lines_close(struct lines *lines)
{
	if (lines->from_utf16)
		iconv_close(lines->from_utf16);
	free(lines->raw);
}

/* Rewrites the character at `in`, which is not printable ASCII. Returns what follows it. */
static char *simplify(char *in, char **out, bool after_digit)
{
	size_t length = 1;

	if (in[0] == '\033' && in[1] == '[' && in[2 + strspn(in + 2, "0123456789;")] == 'm')
		return in + 3 + strspn(in + 2, "0123456789;");
	for (size_t i = 0; (*in & 0x80) && i < ARRAY_SIZE(typography); i++) {
		size_t size = strlen(typography[i].bytes);
		char plain = typography[i].plain;

		if (strncmp(in, typography[i].bytes, size) != 0)
			continue;
		if (plain == ' ' && after_digit && strspn(in + size, "0123456789") == 3)
			plain = '\'';
		if (plain)
			*(*out)++ = plain;
		return in + size;
	}
	while ((*in & 0xc0) == 0xc0 && (in[length] & 0xc0) == 0x80)
		length++;
	/* The full-width forms of ASCII, U+FF01 to U+FF5E, as East Asian keyboards type them. */
	if (length == 3 && in[0] == '\xef' && (in[1] & 0xfe) == 0xbc) {
		int plain = ' ' + ((in[1] & 1) << 6 | (in[2] & 0x3f));

		*(*out)++ = (char)(plain <= '~' ? plain : '?');
		return in + length;
	}
	if (length == 1 || (in[0] == '\xc2' && (unsigned char)in[1] < 0xa0)) {
		*(*out)++ = *in == '\f' ? ' ' : '?';
		return in + length;
	}
	memmove(*out, in, length);
	*out += length;
	return in + length;
}

static bool is_plain(char c)
{
	return (c >= ' ' && c <= '~') || c == '\t';
}

static const char *clean(char *line)
{
	char *in = line, *out;

	while (is_plain(*in))
		in++;
	for (out = in; *in;) {
		if (is_plain(*in))
			*out++ = *in++;
		else
			in = simplify(in, &out, out > line && isdigit((unsigned char)out[-1]));
	}
	while (out > line && (out[-1] == ' ' || out[-1] == '\t'))
		out--;
	*out = '\0';
	return line + strspn(line, " \t>");
}

/* Reads to the end of a line. Returns what ended it: CR, LF, NUL, EOF, or the limit. */
static int read_raw(struct lines *lines, size_t *length)
{
	FILE *file = lines->file;
	char *raw = lines->raw;
	size_t used = 0, width = lines->from_utf16 ? 2 : 1;
	int c;

	for (; (c = getc_unlocked(file)) != EOF; used += width) {
		raw[used] = (char)c;
		if (width == 2) {
			raw[used + 1] = (char)getc_unlocked(file);
			c = c && raw[used + 1] ? '?' : c | (unsigned char)raw[used + 1];
		}
		if (c == '\n' || c == '\r' || !c || used > LINE_LIMIT)
			break;
	}
	lines->bytes += used + width;
	*length = used;
	return c;
}

int lines_next(struct lines *lines, const char **line, struct error *err)
{
	char *raw = lines->raw, *text = lines->from_utf16 ? raw + LINE_LIMIT + 4 : raw, *end = text;
	size_t length, room = 3 * LINE_LIMIT / 2;
	int last = read_raw(lines, &length);

	if (last == '\n' && !length && lines->after_cr)
		last = read_raw(lines, &length);
	lines->after_cr = last == '\r';
	lines->number++;
	if (last == EOF && ferror(lines->file))
		return error_set(err, ERROR_USAGE, "give a file of text that can be read",
				 "cannot read %s: %s", lines->label, strerror(errno));
	if (length > LINE_LIMIT)
		return error_set(err, ERROR_USAGE, "give the tool's output, line by line",
				 "%s: line %zu is longer than the limit of 1 MiB", lines->label,
				 lines->number);
	if (last != EOF && lines->bytes > INPUT_LIMIT)
		return too_large(lines->label, err);
	if (!last || (lines->from_utf16 &&
		      iconv(lines->from_utf16, &raw, &length, &end, &room) == (size_t)-1))
		return not_text(lines->label, err);
	end[length] = '\0';
	*line = clean(text);
	return last != EOF || end + length > text;
}
