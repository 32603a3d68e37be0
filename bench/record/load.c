#include "bench/record/load.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define RECORD_REMEDY	"a record is what pmuaudit writes with --format json"

static bool starts_with(const char *bytes, size_t size, const char *prefix)
{
	return size >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static bool nests_deeper(json_t *value, int levels)
{
	json_t *item;

	if (!json_is_array(value) && !json_is_object(value))
		return false;
	for (size_t i = 0; json_is_array(value) && (item = json_array_get(value, i)); i++)
		if (nests_deeper(item, levels - 1))
			return true;
	for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
		if (nests_deeper(json_object_iter_value(at), levels - 1))
			return true;
	return levels <= 0;
}

static void explain_depth(const char *name, struct error *err)
{
	error_set(err, ERROR_USAGE, RECORD_REMEDY,
		  "%s is nested too deeply for a record: more than %d levels", name,
		  RECORD_MAX_DEPTH);
}

static void explain_syntax(const json_error_t *error, size_t size, const char *name,
			   struct error *err)
{
	enum json_error_code code = json_error_code(error);
	size_t unread = code == json_error_invalid_utf8 ? 3 : 0; /* part of a character */

	if (code == json_error_stack_overflow)
		explain_depth(name, err);
	else if (code == json_error_null_character)
		error_set(err, ERROR_USAGE, RECORD_REMEDY,
			  "%s has a NUL character in a text, on line %d", name, error->line);
	else if (code == json_error_end_of_input_expected)
		error_set(err, ERROR_USAGE, "keep one record in a file, and nothing else",
			  "%s goes on after the record ends, on line %d", name, error->line);
	else if (code == json_error_premature_end_of_input ||
		 (size_t)error->position + unread >= size)
		error_set(err, ERROR_USAGE, "copy or save the record again",
			  "%s is truncated: it ends on line %d, inside the record", name,
			  error->line);
	else
		error_set(err, ERROR_USAGE, RECORD_REMEDY, "%s is not valid JSON: line %d: %s",
			  name, error->line, error->text);
}

static int check_start(const char *bytes, size_t size, const char *name, struct error *err)
{
	size_t first = 0;

	if (starts_with(bytes, size, "\xff\xfe") || starts_with(bytes, size, "\xfe\xff"))
		return error_set(err, ERROR_USAGE, "convert it with 'iconv -f UTF-16 -t UTF-8'",
				 "%s is in UTF-16, and records are in UTF-8", name);
	while (first < size && bytes[first] && strchr(" \t\r\n", bytes[first]))
		first++;
	if (first == size)
		return error_set(err, ERROR_USAGE, RECORD_REMEDY, "%s is empty", name);
	if (bytes[first] == '{' || bytes[first] == '[')
		return 0;
	return error_set(err, ERROR_USAGE,
			 RECORD_REMEDY "; 'pmuaudit explain' reads the output of other tools",
			 "%s is not a pmuaudit record: it does not start with '{'", name);
}

static int check_document(json_t *document, const char *name, struct error *err)
{
	double format = json_number_value(json_object_get(document, "format"));

	if (nests_deeper(document, RECORD_MAX_DEPTH)) {
		explain_depth(name, err);
		return -1;
	}
	if (format > RECORD_FORMAT)
		return error_set(
			err, ERROR_USAGE, "read it with a newer pmuaudit",
			"%s is a record of the newer format %g, and this version reads format %d",
			name, format, RECORD_FORMAT);
	if (format != RECORD_FORMAT)
		return error_set(err, ERROR_USAGE, RECORD_REMEDY,
				 "%s is not a pmuaudit record: it lacks \"format\": %d", name,
				 RECORD_FORMAT);
	return 0;
}

/* A verdict edited by hand must not turn a failure green. */
static bool hides_a_failure(const struct findings *findings)
{
	for_each (finding, findings->all)
		if (finding->result == RESULT_FAIL)
			return findings->verdict == VERDICT_PASS;
	return false;
}

static struct record *read_document(json_t *document, const char *name, struct error *err)
{
	struct record *record = record_from_json(document, err);

	if (!record) {
		error_set(err, ERROR_USAGE, RECORD_REMEDY, "%s is not a valid record: %s", name,
			  err->cause);
		return NULL;
	}
	if (!hides_a_failure(&record->findings))
		return record;
	error_set(err, ERROR_USAGE, "use the record as pmuaudit wrote it",
		  "%s contradicts itself: its verdict is pass, but a finding failed", name);
	record_free(record);
	return NULL;
}

struct record *record_parse(const char *bytes, size_t size, const char *name, struct error *err)
{
	size_t mark = starts_with(bytes, size, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	json_error_t error;

	if (check_start(bytes + mark, size - mark, name, err) < 0)
		return NULL;

	json_t *document = json_loadb(bytes + mark, size - mark, JSON_REJECT_DUPLICATES, &error);

	if (!document)
		explain_syntax(&error, size - mark, name, err);
	else if (check_document(document, name, err) == 0)
		return read_document(document, name, err);
	json_decref(document);
	return NULL;
}

/* Reads to the end, or to just past the limit. Returns 0, or an errno. */
static int read_stream(FILE *file, char **bytes, size_t *size)
{
	for (size_t room = 256 * KIB; !feof(file); room = MIN(2 * room, RECORD_MAX_MIB * MIB + 1)) {
		*bytes = must_have(realloc(*bytes, room));
		*size += fread(*bytes + *size, 1, room - *size, file);
		if (ferror(file))
			return errno;
		if (*size > RECORD_MAX_MIB * MIB)
			return EFBIG;
	}
	return 0;
}

/*
 * Empties the lines of each experiment's `counts`, which are half of a record, and returns the size
 * left. No JSON string spans lines, so our own indentation finds them; any other layout stays
 * whole.
 */
static size_t drop_counts(char *bytes, size_t size)
{
	static const char opening[] = "\n   \"counts\": [\n";
	char *end = bytes + size, *from = bytes, *to = bytes;

	for (char *found; (found = memmem(from, end - from, opening, strlen(opening)));) {
		char *first = found + strlen(opening), *line = first, *newline;
		size_t lines = 0;

		to = (char *)memmove(to, from, first - from) + (first - from);
		for (; starts_with(line, end - line, "    ") &&
		       (newline = memchr(line, '\n', end - line));
		     lines++)
			line = newline + 1;
		from = starts_with(line, end - line, "   ]") ? line : first;
		if (from == line)
			to = (char *)memset(to, '\n', lines) + lines;
	}
	memmove(to, from, end - from);
	return size - (from - to);
}

/* `file` is NULL if it could not be opened. */
static struct record *read_file(FILE *file, const char *name, bool with_counts, struct error *err)
{
	struct record *record = NULL;
	char *bytes = NULL;
	size_t size = 0;
	int errnum = file ? read_stream(file, &bytes, &size) : errno;

	if (errnum == EFBIG)
		error_set(err, ERROR_USAGE, "record less at a time, such as fewer intervals",
			  "%s is larger than a record may be: the limit is %d MiB", name,
			  RECORD_MAX_MIB);
	else if (errnum == ENOMEM)
		error_no_memory(err);
	else if (errnum)
		error_set(err, ERROR_USAGE, "name a file saved with --format json",
			  "cannot read %s: %s", name, strerror(errnum));
	else
		record = record_parse(
			bytes, with_counts || !bytes ? size : drop_counts(bytes, size), name, err);
	free(bytes);
	return record;
}

struct record *record_read(FILE *file, const char *name, struct error *err)
{
	return read_file(file, name, true, err);
}

static struct record *load(const char *path, bool with_counts, struct error *err)
{
	if (strcmp(path, "-") == 0)
		return read_file(stdin, "standard input", with_counts, err);

	FILE *file = fopen(path, "re");
	struct record *record = read_file(file, path, with_counts, err);

	if (file)
		fclose(file);
	return record;
}

struct record *record_load(const char *path, struct error *err)
{
	return load(path, true, err);
}

struct record *record_load_to_compare(const char *path, struct error *err)
{
	return load(path, false, err);
}

bool record_is_next(FILE *file)
{
	char head[256] = "", key[64];
	size_t size = 0;
	int c, quotes = 0;

	/* No further than the first key, or what shows that there is none: it may be typed. */
	while (size < sizeof(head) - 1 && quotes < 2 && (c = getc(file)) != EOF) {
		head[size++] = (char)c;
		quotes += c == '"';
		if (!quotes && !strchr(BYTE_ORDER_MARK " \t\r\n{", c))
			break;
	}
	while (size)
		ungetc((unsigned char)head[--size], file); /* glibc takes back any number */
	return sscanf(head + strspn(head, BYTE_ORDER_MARK), " { \"%63[^\"]", key) == 1 &&
	       record_has_key(key);
}
