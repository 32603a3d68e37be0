/* From a struct to JSON text, as it goes: an hour of intervals never becomes a tree. */
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/record/field.h"
#include "msr/base/memory.h"
#include "msr/base/text.h"
#include "pmu/profile.h"

#define VALUE_SIZE 256
/* From this depth on, as for a count, an item of a list takes one line. */
#define ONE_LINE_DEPTH 3

/* An object or an array that is being written. */
struct brackets {
	FILE *out;
	int depth;
	bool one_line, started;
};

static void write_field(const struct brackets *around, const struct field *field, const char *owner,
			const json_t *loaded);

static struct brackets open_brackets(const struct brackets *around, char opener, bool one_line)
{
	fputc(opener, around->out);
	return (struct brackets){ around->out, around->depth + 1, around->one_line || one_line,
				  false };
}

static void close_brackets(const struct brackets *brackets, char closer)
{
	if (brackets->started && !brackets->one_line)
		fprintf(brackets->out, "\n%*s", brackets->depth - 1, "");
	fputc(closer, brackets->out);
}

static void write_json(const json_t *value, FILE *out)
{
	json_dumpf(value, out,
		   JSON_ENCODE_ANY | JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
}

/* Text that is not UTF-8, as a file's name may be, keeps its ASCII. */
static void write_text(const char *text, FILE *out)
{
	json_t *string = json_string(text);

	if (!string) {
		char *ascii = must_have(strdup(text));

		for (char *at = ascii; *at; at++)
			*at = *at & 0x80 ? '?' : *at;
		string = json_string(ascii);
		free(ascii);
	}
	write_json(string, out);
	json_decref(string);
}

/* `key` is NULL in an array. */
static void start_member(struct brackets *brackets, const char *key)
{
	if (brackets->started)
		fputc(',', brackets->out);
	if (!brackets->one_line)
		fprintf(brackets->out, "\n%*s", brackets->depth, "");
	brackets->started = true;
	if (key) {
		write_text(key, brackets->out);
		fputs(brackets->one_line ? ":" : ": ", brackets->out);
	}
}

static const char *spell_number(double number, char text[VALUE_SIZE])
{
	bool whole = number == rint(number) && fabs(number) < 0x1p63;

	/* Adding zero turns -0 into 0. */
	snprintf(text, VALUE_SIZE,
		 whole		      ? "%.0f"
		 : fabs(number) < 1e6 ? "%.9g"
				      : "%.15g",
		 number + 0.0);
	return isfinite(number) ? text : NULL;
}

/* A plain value as text, or NULL for null. */
static const char *spell(const struct field *field, const void *slot, char text[VALUE_SIZE])
{
	uint64_t wide = 0;

	switch (field->type) {
	case TYPE_TEXT:
		return *(const char *const *)slot;
	case TYPE_ROLE:
		return *(const void *const *)slot ? (*(const struct role *const *)slot)->name
						  : NULL;
	case TYPE_NUMBER:
		return spell_number(*(const double *)slot, text);
	case TYPE_INT:
		return *(const int *)slot < 0 ? NULL : spell_number(*(const int *)slot, text);
	case TYPE_FLAG:
		return *(const bool *)slot ? "true" : "false";
	case TYPE_ANSWER:
		return (const char *[]){ "false", NULL, "true" }[*(const int *)slot - ANSWER_NO];
	case TYPE_WORD:
		return *field->words[*(const int *)slot] ? field->words[*(const int *)slot] : NULL;
	case TYPE_SOURCES:
		return *sources_name(*(const uint32_t *)slot, text, VALUE_SIZE) ? text : NULL;
	case TYPE_UNSIGNED:
		wide = *(const unsigned *)slot;
		break;
	case TYPE_U64:
	case TYPE_HEX:
		wide = *(const uint64_t *)slot;
		break;
	default:
		return NULL;
	}
	snprintf(text, VALUE_SIZE, field->type == TYPE_HEX ? "0x%" PRIx64 : "%" PRIu64, wide);
	return wide || !(field->flags & NULLABLE) ? text : NULL;
}

static size_t count_of(const struct field *field, const char *owner)
{
	return *(const size_t *)(owner + field->count_offset);
}

static const char *item_at(const struct field *field, const char *owner, size_t index)
{
	const char *items = owner + field->offset;

	return (field->capacity ? items : *(const char *const *)items) +
	       index * field_item_size(field);
}

static const char *struct_in(const struct field *field, const char *slot)
{
	return field->type == TYPE_POINTER ? *(const char *const *)slot : slot;
}

static bool is_empty(const struct field *field, const char *owner)
{
	static const char zeros[sizeof(uint64_t)];
	const char *slot = owner + field->offset;

	if (field->count_offset)
		return count_of(field, owner) == 0;
	if (field->type == TYPE_INT)
		return *(const int *)slot < 0;
	if (field->type == TYPE_NUMBER && (field->flags & NULLABLE))
		return !isfinite(*(const double *)slot);
	if (field->type != TYPE_STRUCT || !field->table)
		return memcmp(slot, zeros, field_item_size(field)) == 0;
	for (size_t i = 0; i < field->table->count; i++)
		if (!is_empty(&field->table->fields[i], slot))
			return false;
	return true;
}

static void write_rows(struct brackets *object, const struct table *table, const char *owner,
		       const json_t *loaded);

static void write_struct(const struct brackets *around, const struct table *table,
			 const char *owner, const json_t *loaded, bool one_line)
{
	struct brackets object = open_brackets(around, '{', one_line);
	bool takes_any_key = false;
	const json_t *value;
	const char *key;

	for (size_t i = 0; i < table->count; i++)
		takes_any_key |= (table->fields[i].flags & (FLAT | KEYED)) == (FLAT | KEYED);
	write_rows(&object, table, owner, loaded);
	json_object_foreach ((json_t *)(takes_any_key ? NULL : loaded), key, value) {
		if (table_has_key(table, key))
			continue;
		start_member(&object, key);
		write_json(value, object.out);
	}
	close_brackets(&object, '}');
}

static void write_tuple(const struct brackets *around, const struct table *table, const char *owner)
{
	struct brackets array = open_brackets(around, '[', true);

	for (size_t i = 0; i < table->count; i++) {
		start_member(&array, NULL);
		write_field(&array, &table->fields[i], owner, NULL);
	}
	close_brackets(&array, ']');
}

static void write_words(const struct brackets *around, const char *const *words, uint32_t set)
{
	struct brackets array = open_brackets(around, '[', true);

	for (; set; set &= set - 1) {
		start_member(&array, NULL);
		write_text(words[__builtin_ctz(set)], array.out);
	}
	close_brackets(&array, ']');
}

static void write_item(const struct brackets *around, const struct field *field, const char *slot,
		       const json_t *loaded)
{
	const uint32_t quoted = BIT(TYPE_TEXT) | BIT(TYPE_ROLE) | BIT(TYPE_HEX) |
				BIT(TYPE_SOURCES) | BIT(TYPE_WORD);
	char buffer[VALUE_SIZE];
	const char *text = spell(field, slot, buffer);

	if (field->type == TYPE_WORDS)
		write_words(around, field->words, *(const uint32_t *)slot);
	else if (field->type == TYPE_PROFILE)
		write_json(loaded ? loaded : (*(const struct profile *const *)slot)->document,
			   around->out);
	else if (field->flags & TUPLE)
		write_tuple(around, field->table, struct_in(field, slot));
	else if (field->table && struct_in(field, slot))
		write_struct(around, field->table, struct_in(field, slot), loaded,
			     field->count_offset && around->depth >= ONE_LINE_DEPTH);
	else if (text && (quoted & BIT(field->type)))
		write_text(text, around->out);
	else
		fputs(text ? text : "null", around->out);
}

static void write_keyed(struct brackets *object, const struct field *field, const char *owner,
			const json_t *loaded)
{
	const struct table *table = field->table;
	const struct table rest = { table->fields + 1, table->count - 1, table->size };
	char buffer[VALUE_SIZE];

	for (size_t i = 0; i < count_of(field, owner); i++) {
		const char *item = struct_in(field, item_at(field, owner, i));
		const char *key = spell(table->fields, item + table->fields->offset, buffer);

		start_member(object, key);
		if (rest.count == 1)
			write_field(object, rest.fields, item, json_object_get(loaded, key));
		else
			write_struct(object, &rest, item, json_object_get(loaded, key), true);
	}
}

static void write_field(const struct brackets *around, const struct field *field, const char *owner,
			const json_t *loaded)
{
	if (!field->count_offset) {
		write_item(around, field, owner + field->offset, loaded);
		return;
	}

	bool keyed = field->flags & KEYED;
	struct brackets list = open_brackets(around, keyed ? '{' : '[', !field->table);

	if (keyed)
		write_keyed(&list, field, owner, loaded);
	for (size_t i = 0; !keyed && i < count_of(field, owner); i++) {
		start_member(&list, NULL);
		write_item(&list, field, item_at(field, owner, i), json_array_get(loaded, i));
	}
	close_brackets(&list, keyed ? '}' : ']');
}

/* What was loaded comes back as it was, empty values too. Only a text can have been cleared. */
static bool is_due(const struct field *field, const char *owner, const json_t *loaded)
{
	const json_t *value = json_object_get(loaded, field->key);

	if (!is_empty(field, owner))
		return true;
	if (!loaded)
		return field->flags & (ALWAYS | REQUIRED) ||
		       (field->flags & WITH_PREVIOUS && is_due(field - 1, owner, NULL));
	return value && !(field->type == TYPE_TEXT && json_is_string(value));
}

static void write_rows(struct brackets *object, const struct table *table, const char *owner,
		       const json_t *loaded)
{
	bool due = false;

	for (const struct field *field = table->fields; field < table->fields + table->count;
	     field++) {
		due = is_due(field, owner, loaded) || (due && (field->flags & ALONG) && !loaded);
		if ((field->flags & (FLAT | KEYED)) == (FLAT | KEYED)) {
			write_keyed(object, field, owner, loaded);
		} else if (field->flags & FLAT) {
			if (struct_in(field, owner + field->offset))
				write_rows(object, field->table,
					   struct_in(field, owner + field->offset), loaded);
		} else if (due) {
			const json_t *value = json_object_get(loaded, field->key);

			start_member(object, field->key);
			if ((json_is_null(value) || (field->flags & OR_NULL)) &&
			    is_empty(field, owner))
				fputs("null", object->out);
			else
				write_field(object, field, owner, value);
		}
	}
}

void fields_write(const struct table *table, const void *object, const json_t *loaded, FILE *out)
{
	write_struct(&(struct brackets){ .out = out }, table, object, loaded, false);
	fputc('\n', out);
}

void fields_describe(struct pool *pool, const struct table *table, const void *object,
		     struct facts *facts)
{
	for (const struct field *field = table->fields; field < table->fields + table->count;
	     field++) {
		const char *slot = (const char *)object + field->offset, *text = NULL;
		char buffer[VALUE_SIZE];

		if (field->table && !field->count_offset && (field->flags & FLAT) &&
		    struct_in(field, slot))
			fields_describe(pool, field->table, struct_in(field, slot), facts);
		if (field->table || !is_due(field, object, NULL))
			continue;
		if (!field->count_offset)
			text = pool_text(pool, spell(field, slot, buffer));
		for (size_t i = 0; field->count_offset && i < MIN(count_of(field, object), 1024);
		     i++)
			text = pool_format(
				pool, "%s%s%s", i ? text : "", i ? ", " : "",
				or_empty(spell(field, item_at(field, object, i), buffer)));
		if (text)
			list_add(pool, *facts, (struct fact){ field->key, text });
	}
}
