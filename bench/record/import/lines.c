#include "bench/record/import/lines.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define CHUNK (64 * KIB)

struct lines {
	FILE *file;
	const char *label;
	iconv_t from_utf16; /* NULL unless the input starts with that BOM */
	char raw[CHUNK];
	size_t raw_used; /* half a character, left from the last chunk */
	char *text;
	size_t start, end, number;
	uint64_t bytes;
	bool ended, after_cr;
};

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

int lines_open(struct lines **lines, FILE *file, const char *label, struct error *err)
{
	struct stat status;

	*lines = NULL;
	if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
	    (uint64_t)status.st_size > INPUT_LIMIT)
		return too_large(label, err);
	*lines = calloc(1, sizeof(**lines));
	if (!*lines)
		return error_no_memory(err);
	(*lines)->file = file;
	(*lines)->label = label;
	/* A whole line, a chunk that grew by half in becoming UTF-8, and a terminator. */
	(*lines)->text = malloc(LINE_LIMIT + 2 * CHUNK);
	return (*lines)->text ? 0 : error_no_memory(err);
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	if (lines->from_utf16)
		iconv_close(lines->from_utf16);
	free(lines->text);
	free(lines);
}

size_t lines_number(const struct lines *lines)
{
	return lines->number;
}

uint64_t lines_bytes(const struct lines *lines)
{
	return lines->bytes;
}

/* Appends the raw bytes to the text. Returns false if they are no text. */
static bool decode(struct lines *lines)
{
	char *in = lines->raw, *first = lines->text + lines->end, *out = first;
	size_t room = 2 * CHUNK - 1;

	if (!lines->from_utf16) {
		out = mempcpy(out, in, lines->raw_used);
		lines->raw_used = 0;
	} else if (iconv(lines->from_utf16, &in, &lines->raw_used, &out, &room) == (size_t)-1 &&
		   errno != EINVAL) {
		return false;
	}
	memmove(lines->raw, in, lines->raw_used);
	lines->end += out - first;
	return !memchr(first, '\0', out - first);
}

static int refill(struct lines *lines, struct error *err)
{
	size_t got = fread(lines->raw + lines->raw_used, 1, CHUNK - lines->raw_used, lines->file);

	if (ferror(lines->file))
		return error_set(err, ERROR_USAGE, "give a file of text that can be read",
				 "cannot read %s: %s", lines->label, strerror(errno));
	/* PowerShell saves what it redirects as UTF-16. */
	if (lines->bytes == 0 && got >= 2 &&
	    (memcmp(lines->raw, "\xff\xfe", 2) == 0 || memcmp(lines->raw, "\xfe\xff", 2) == 0)) {
		iconv_t converter = iconv_open("UTF-8", "UTF-16");

		lines->from_utf16 = (intptr_t)converter == -1 ? NULL : converter;
	}
	lines->ended = got == 0;
	lines->raw_used += got;
	lines->bytes += got;
	if (lines->bytes > INPUT_LIMIT)
		return too_large(lines->label, err);
	memmove(lines->text, lines->text + lines->start, lines->end - lines->start);
	lines->end -= lines->start;
	lines->start = 0;
	if (!decode(lines))
		return not_text(lines->label, err);
	lines->text[lines->end] = '\0';
	return 0;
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

int lines_next(struct lines *lines, const char **line, struct error *err)
{
	size_t length = 0;

	for (;;) {
		if (lines->after_cr && lines->start < lines->end) {
			lines->start += lines->text[lines->start] == '\n';
			lines->after_cr = false;
		}
		if (lines->start < lines->end)
			length += strcspn(lines->text + lines->start + length, "\r\n");
		if (length > LINE_LIMIT)
			return error_set(err, ERROR_USAGE, "give the tool's output, line by line",
					 "%s: line %zu is longer than the limit of 1 MiB",
					 lines->label, lines->number + 1);
		if (lines->start + length < lines->end || lines->ended)
			break;
		if (refill(lines, err) < 0)
			return -1;
	}
	if (lines->start == lines->end)
		return 0;

	char *first = lines->text + lines->start;

	lines->after_cr = first[length] == '\r';
	lines->start = MIN(lines->start + length + 1, lines->end);
	lines->number++;
	first[length] = '\0';
	*line = clean(first);
	return 1;
}
