/* From JSON to a struct, refusing whatever does not fit its table. */
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "bench/record/field.h"
#include "msr/base/text.h"

static int read_field(struct field_reader *reader, const struct field *field, char *owner,
		      const json_t *value, struct error *err);

size_t field_item_size(const struct field *field)
{
	switch (field->type) {
	case TYPE_STRUCT:
		return field->table->size;
	case TYPE_FLAG:
		return sizeof(bool);
	case TYPE_INT:
	case TYPE_UNSIGNED:
	case TYPE_SOURCES:
	case TYPE_WORD:
	case TYPE_WORDS:
	case TYPE_ANSWER:
		return sizeof(int);
	default:
		return sizeof(uint64_t);
	}
}

bool table_has_key(const struct table *table, const char *key)
{
	for (const struct field *field = table->fields; field < table->fields + table->count;
	     field++)
		if (field->flags & FLAT
			    ? !(field->flags & KEYED) && table_has_key(field->table, key)
			    : strcmp(field->key, key) == 0)
			return true;
	return false;
}

static int must_be(const char *what, struct error *err)
{
	return error_set(err, ERROR_USAGE, "", " must be %s", what);
}

/* A complaint gains its path on the way back up. */
static int within_key(const char *key, struct error *err)
{
	return error_set(err, ERROR_USAGE, "", ".%.100s%s", key, err->cause);
}

static int within_item(size_t index, struct error *err)
{
	return error_set(err, ERROR_USAGE, "", "[%zu]%s", index, err->cause);
}

static int read_word(const char *const *words, const char *text, int *index, struct error *err)
{
	char list[512] = "";

	for (*index = 0; text && words[*index]; ++*index)
		if (strcmp(words[*index], text) == 0)
			return 0;
	for (; *words; words++)
		if (**words)
			text_join(list, sizeof(list), words[1] ? ", " : " or ", *words);
	return must_be(list, err);
}

static int read_words(const char *const *words, const json_t *list, uint32_t *set,
		      struct error *err)
{
	const json_t *word;
	size_t i;
	int bit;

	json_array_foreach (list, i, word) {
		if (read_word(words, json_string_value(word), &bit, err) < 0)
			return within_item(i, err);
		*set |= BIT(bit);
	}
	return json_is_array(list) ? 0 : must_be("a list", err);
}

static int read_whole(const json_t *value, double least, double most, json_int_t *whole,
		      struct error *err)
{
	double number = json_number_value(value);

	if (!json_is_number(value) || number != floor(number) || number < least || number > most)
		return must_be(least < 0 ? "a whole number" : "a whole number from 0 up", err);
	*whole = json_is_integer(value) ? json_integer_value(value)
					: (json_int_t)fmin(number, 0x1p62);
	return 0;
}

static int read_rows(struct field_reader *reader, const struct table *table, char *object,
		     const json_t *value, struct error *err);

static int read_tuple(struct field_reader *reader, const struct table *table, char *object,
		      const json_t *value, struct error *err)
{
	for (size_t i = 0; i < table->count; i++)
		if (read_field(reader, &table->fields[i], object, json_array_get(value, i), err) <
		    0)
			return within_item(i, err);
	return !value || json_is_array(value) ? 0 : must_be("a list", err);
}

/* `value` is NULL for an absent key or null, which leaves every field empty. */
static int read_struct(struct field_reader *reader, const struct field *field, char *object,
		       const json_t *value, struct error *err)
{
	if (field->flags & TUPLE)
		return read_tuple(reader, field->table, object, value, err);
	return field->flags & FLAT ? read_rows(reader, field->table, object, value, err)
				   : fields_read(reader, field->table, object, value, err);
}

static void *new_target(struct field_reader *reader, const struct field *field, void *slot)
{
	return *(void **)slot = pool_alloc(reader->pool, 1, field->table->size);
}

static int read_text(struct field_reader *reader, const struct field *field, void *slot,
		     const char *text, struct error *err)
{
	switch (field->type) {
	case TYPE_WORD:
		return read_word(field->words, text, slot, err);
	case TYPE_HEX:
		return text && text_to_u64(text, slot) ? 0 : must_be("text such as \"0x1a6\"", err);
	case TYPE_SOURCES:
		*(uint32_t *)slot = text ? sources_parse(text) : 0;
		return *(uint32_t *)slot ? 0 : must_be("sources such as \"local_dram\"", err);
	case TYPE_ROLE:
		*(const struct role **)slot = role_named(text);
		return text && *text ? 0 : must_be("a role's name", err);
	default:
		*(const char **)slot = text ? or_empty(pool_text(reader->pool, text)) : NULL;
	}
	return text ? 0 : must_be("text", err);
}

static int read_item(struct field_reader *reader, const struct field *field, void *slot,
		     const json_t *value, struct error *err)
{
	json_int_t whole = 0;
	int status = 0;

	if (!value || json_is_null(value)) {
		if (field->type == TYPE_INT)
			*(int *)slot = -1;
		if (field->type == TYPE_NUMBER && (field->flags & NULLABLE))
			*(double *)slot = NAN;
		return field->type == TYPE_STRUCT ? read_struct(reader, field, slot, NULL, err) : 0;
	}
	switch (field->type) {
	case TYPE_NUMBER:
		*(double *)slot = json_number_value(value);
		return json_is_number(value) ? 0 : must_be("a number", err);
	case TYPE_INT:
	case TYPE_UNSIGNED:
		status = read_whole(value, field->type == TYPE_INT ? -1 : 0, INT_MAX, &whole, err);
		*(int *)slot = (int)whole;
		return status;
	case TYPE_U64:
		status = read_whole(value, 0, INFINITY, &whole, err);
		*(uint64_t *)slot = whole;
		return status;
	case TYPE_FLAG:
		*(bool *)slot = json_is_true(value);
		return json_is_boolean(value) ? 0 : must_be("true or false", err);
	case TYPE_ANSWER:
		*(enum answer *)slot = json_is_true(value) ? ANSWER_YES : ANSWER_NO;
		return json_is_boolean(value) ? 0 : must_be("true, false or null", err);
	case TYPE_WORDS:
		return read_words(field->words, value, slot, err);
	case TYPE_PROFILE:
		return json_is_object(value) ? 0 : must_be("an object", err);
	case TYPE_POINTER:
		return read_struct(reader, field, new_target(reader, field, slot), value, err);
	case TYPE_STRUCT:
		return read_struct(reader, field, slot, value, err);
	default:
		if ((field->flags & OR_NUMBER) && json_is_number(value))
			return read_text(
				reader, field, slot,
				pool_format(reader->pool, "%.15g", json_number_value(value)), err);
		return read_text(reader, field, slot, json_string_value(value), err);
	}
}

/* NULL if the list is an array within the struct, and full. */
static void *append_item(struct field_reader *reader, const struct field *field, char *owner)
{
	size_t *count = (size_t *)(owner + field->count_offset), size = field_item_size(field);
	char *items = owner + field->offset;

	if (field->capacity && *count == field->capacity)
		return NULL;
	if (!field->capacity)
		items = *(char **)items =
			pool_make_room(reader->pool, *(char **)items, *count, size);
	return items + size * (*count)++;
}

static int read_list(struct field_reader *reader, const struct field *field, char *owner,
		     const json_t *list, struct error *err)
{
	bool takes_null = field->type == TYPE_NUMBER && (field->flags & NULLABLE);
	const json_t *value;
	size_t i;

	json_array_foreach (list, i, value) {
		void *slot = append_item(reader, field, owner);

		if (!slot)
			return error_set(err, ERROR_USAGE, "", " has more than %zu items", i);
		if (json_is_null(value) && !takes_null)
			return error_set(err, ERROR_USAGE, "", "[%zu] must not be null", i);
		if (read_item(reader, field, slot, value, err) < 0)
			return within_item(i, err);
	}
	return json_is_array(list) ? 0 : must_be("a list", err);
}

/* Keys that `siblings` has are not the list's. */
static int read_keyed(struct field_reader *reader, const struct field *field, char *owner,
		      const json_t *object, const struct table *siblings, struct error *err)
{
	const struct table *table = field->table;
	const struct table rest = { table->fields + 1, table->count - 1, table->size };
	const json_t *value;
	const char *key;

	json_object_foreach ((json_t *)object, key, value) {
		if (siblings && table_has_key(siblings, key))
			continue;

		char *item = append_item(reader, field, owner);

		if (field->type == TYPE_POINTER)
			item = new_target(reader, field, item);
		if (!*key)
			return error_set(err, ERROR_USAGE, "", " has an empty key");
		if (read_text(reader, table->fields, item + table->fields->offset, key, err) < 0 ||
		    (rest.count == 1 ? read_field(reader, rest.fields, item, value, err)
				     : fields_read(reader, &rest, item, value, err)) < 0)
			return within_key(key, err);
	}
	return json_is_object(object) ? 0 : must_be("an object", err);
}

static int read_field(struct field_reader *reader, const struct field *field, char *owner,
		      const json_t *value, struct error *err)
{
	bool absent = !value || json_is_null(value);

	if (absent && (field->flags & REQUIRED))
		return error_set(err, ERROR_USAGE, "", value ? " must not be null" : " is missing");
	if (!field->count_offset)
		return read_item(reader, field, owner + field->offset, value, err);
	if (absent)
		return 0;
	return field->flags & KEYED ? read_keyed(reader, field, owner, value, NULL, err)
				    : read_list(reader, field, owner, value, err);
}

static uint64_t key_bit(const char *key)
{
	return *key ? BIT((unsigned)(key[0] + 7 * key[1]) % 64) : 0;
}

/* A count has a dozen of its table's fifty keys, and jansson would hash each of the others. */
static const json_t *member_of(const struct field_reader *reader, const json_t *object,
			       const char *key)
{
	return reader->keys & key_bit(key) ? json_object_get(object, key) : NULL;
}

static int read_flat(struct field_reader *reader, const struct table *table,
		     const struct field *field, char *object, const json_t *value,
		     struct error *err)
{
	if (field->flags & KEYED)
		return value ? read_keyed(reader, field, object, value, table, err) : 0;
	if (field->type == TYPE_POINTER && !(field->flags & REQUIRED) &&
	    !member_of(reader, value, field->table->fields->key))
		return 0;
	return read_item(reader, field, object + field->offset, value, err);
}

static int read_rows(struct field_reader *reader, const struct table *table, char *object,
		     const json_t *value, struct error *err)
{
	for (const struct field *field = table->fields; field < table->fields + table->count;
	     field++) {
		if (field->flags & FLAT) {
			if (read_flat(reader, table, field, object, value, err) < 0)
				return -1;
		} else if (read_field(reader, field, object, member_of(reader, value, field->key),
				      err) < 0) {
			return within_key(field->key, err);
		}
	}
	return 0;
}

int fields_read(struct field_reader *reader, const struct table *table, void *object,
		const json_t *value, struct error *err)
{
	struct field_reader inner = *reader;
	json_t *members = (json_t *)value;

	if (value && !json_is_object(value))
		return must_be("an object", err);
	inner.keys = 0;
	for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at)) {
		const char *key = json_object_iter_key(at);

		if (reader->strict && !table_has_key(table, key))
			return error_set(err, ERROR_USAGE, "", ".%.100s is not a known key", key);
		inner.keys |= key_bit(key);
	}
	return read_rows(&inner, table, object, value, err);
}
