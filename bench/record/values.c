#include "bench/record/values.h"

#include <stdio.h>
#include <stdlib.h>

#include "msr/base/memory.h"

struct shown {
	char *bytes;
	size_t length;
};

static void put(struct shown *shown, const char *text)
{
	for (; *text; text++) {
		shown->bytes = must_grow(shown->bytes, shown->length, 1);
		shown->bytes[shown->length++] = *text;
	}
}

const char *value_scalar(const json_t *value, char text[SCALAR_SIZE])
{
	if (json_is_string(value))
		return json_string_value(value);
	if (json_is_integer(value))
		snprintf(text, SCALAR_SIZE, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
	else if (json_is_real(value))
		snprintf(text, SCALAR_SIZE, "%.9g", json_real_value(value));
	else
		return json_is_true(value) ? "true" : json_is_false(value) ? "false" : "";
	return text;
}

static void show(const json_t *value, struct shown *shown)
{
	const char *separator = "", *key;
	char text[SCALAR_SIZE];
	const json_t *item;
	size_t i;

	put(shown, value_scalar(value, text));
	json_array_foreach (value, i, item) {
		put(shown, i ? ", " : "");
		show(item, shown);
	}
	json_object_foreach ((json_t *)value, key, item) {
		put(shown, separator);
		put(shown, key);
		put(shown, "=");
		show(item, shown);
		separator = " ";
	}
}

json_t *value_shown(const json_t *value)
{
	struct shown shown = { NULL, 0 };

	show(value, &shown);

	json_t *text = json_stringn_nocheck(shown.length ? shown.bytes : "", shown.length);

	free(shown.bytes);
	return text;
}
