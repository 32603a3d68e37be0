#include "pmu/profile_keys.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "msr/base/text.h"

void key_fail(const struct key *key, const char *format, ...)
{
	struct key_faults *faults = key->faults;
	char cause[400];
	va_list args;

	if (faults->failed)
		return;
	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	faults->failed = true;
	error_set(faults->err, ERROR_USAGE, "docs/profiles.md describes every key",
		  "profile %s: %s %s", faults->label, *key->path ? key->path : "the top level",
		  cause);
}

struct key key_optional(const struct key *object, const char *name)
{
	struct key key = *object;

	key.value = json_object_get(object->value, name);
	text_join(key.path, sizeof(key.path), "/", name);
	return key;
}

struct key key_required(const struct key *object, const char *name)
{
	struct key key = key_optional(object, name);

	if (!key.value)
		key_fail(&key, "is missing");
	return key;
}

struct key key_item(const struct key *array, size_t index)
{
	struct key key = *array;

	key.value = json_array_get(array->value, index);
	text_append(key.path, sizeof(key.path), "[%zu]", index);
	return key;
}

/* Whether the key is there and `fits`; it is a fault to be there and not fit. */
static bool expect(const struct key *key, bool fits, const char *wanted)
{
	if (key->value && !fits)
		key_fail(key, "must be %s", wanted);
	return key->value && fits;
}

static bool is_listed(const char *name, const char *names)
{
	for (const char *word = names; *word; word += strspn(word, " ")) {
		size_t length = strcspn(word, " ");

		if (strlen(name) == length && strncmp(word, name, length) == 0)
			return true;
		word += length;
	}
	return false;
}

bool key_object(const struct key *key, const char *names)
{
	const char *name;
	json_t *value;

	if (!expect(key, json_is_object(key->value), "an object"))
		return false;
	json_object_foreach (key->value, name, value) {
		if (names && !is_listed(name, names)) {
			struct key stray = key_optional(key, name);

			key_fail(&stray, "is not a known key (known here: %s)", names);
		}
	}
	return true;
}

size_t key_length(const struct key *key, size_t limit)
{
	if (!expect(key, json_is_array(key->value), "a list"))
		return 0;
	if (json_array_size(key->value) > limit)
		key_fail(key, "has more than the limit of %zu items", limit);
	return MIN(json_array_size(key->value), limit);
}

const char *key_text(const struct key *key)
{
	const char *text = json_string_value(key->value);
	bool printable = text && *text;

	for (const char *at = text; printable && *at; at++)
		printable = !iscntrl((unsigned char)*at);
	return expect(key, printable, "one line of text") ? text : NULL;
}

/* Anything else would be read as a modifier, a list or a pattern where users name events. */
const char *key_name(const struct key *key, size_t limit)
{
	const char *text = key_text(key);

	for (const char *at = text; at && *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("_.-", *at))
			key_fail(key, "may hold only letters, digits, '_', '.' and '-'");
	if (text && strlen(text) > limit)
		key_fail(key, "is longer than %zu characters", limit);
	return text;
}

bool key_flag(const struct key *key)
{
	return expect(key, json_is_boolean(key->value), "true or false") &&
	       json_is_true(key->value);
}

double key_share(const struct key *key)
{
	double share = json_number_value(key->value);

	expect(key, json_is_number(key->value) && share >= 0 && share <= 1, "a number from 0 to 1");
	return share;
}

uint64_t key_hex(const struct key *key, uint64_t valid_bits)
{
	const char *text = json_string_value(key->value);
	uint64_t value = 0;

	/* Without the prefix, "41" could be meant either way. */
	if (!expect(key, text && strncasecmp(text, "0x", 2) == 0 && text_to_u64(text, &value),
		    "a hex string such as \"0x41\""))
		return 0;
	if (value & ~valid_bits)
		key_fail(key, "sets bits 0x%" PRIx64 ", outside the valid 0x%" PRIx64,
			 value & ~valid_bits, valid_bits);
	return value & valid_bits;
}

uint32_t key_sources(const struct key *key)
{
	const char *text = key_text(key);
	uint32_t sources = text ? sources_parse(text) : 0;

	if (text && !sources && strcmp(text, "none") != 0)
		key_fail(key, "names an unknown source in \"%s\"", text);
	return sources;
}

struct pmu_event *profile_add_event(struct profile *profile, const struct key *key)
{
	if (profile->event_count < PROFILE_EVENTS)
		return &profile->events[profile->event_count++];
	key_fail(key, "is past the limit of %d events", PROFILE_EVENTS);
	return NULL;
}
