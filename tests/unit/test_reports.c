/* The reference records, damaged at random: nothing that the loader accepts may upset a format. */
#include <glob.h>
#include <jansson.h>
#include <stdlib.h>

#include "bench/commands/command.h"
#include "bench/commands/record_digest.h"
#include "bench/judge/compare/groups.h"
#include "bench/judge/compare/pair.h"
#include "bench/record/load.h"
#include "msr/base/rng.h"
#include "tests/unit/unit.h"

#define ENTRY(name) extern const struct command command_##name;
#include "commands.inc"
#undef ENTRY

#define ROUNDS 40

static struct error err;

static int find_records(void **state)
{
	static glob_t found;

	*state = &found;
	return glob("results/*/*.json", 0, NULL, &found);
}

static int forget_records(void **state)
{
	globfree(*state);
	return 0;
}

static const char *const odd_values[] = {
	"null", "0",	    "-1", "1e308", "-1e308", "1e-300", "9223372036854775807",
	"\"\"", "\"%s%n\"", "[]", "{}",	   "[null]", "[[]]",   "{\"\": {}}",
	"true",
};

struct damage {
	json_t *document;
	json_t *accepted; /* whether the loader takes a value at a path, since asking it is slow */
	uint64_t rng;
};

static bool is_accepted(struct damage *damage, const char *change)
{
	if (!json_object_get(damage->accepted, change)) {
		struct record *record = record_from_json(json_incref(damage->document), &err);

		json_object_set_new(damage->accepted, change, json_boolean(record));
		record_free(record);
	}
	return json_is_true(json_object_get(damage->accepted, change));
}

/* Replaces about one value in twelve, wherever the loader has nothing against it. */
static void damage_within(struct damage *damage, json_t *value, const char *path)
{
	const char *key;
	json_t *item;
	size_t i;

	json_array_foreach (value, i, item)
		damage_within(damage, item, path);
	json_object_foreach (value, key, item) {
		const char *odd = odd_values[rng_next(&damage->rng) % ARRAY_SIZE(odd_values)];
		char change[512] = "";

		text_append(change, sizeof(change), "%s.%s", path, key);
		if (rng_next(&damage->rng) % 12) {
			damage_within(damage, item, change);
			continue;
		}
		text_append(change, sizeof(change), " = %s", odd);
		json_incref(item);
		json_object_set_new(value, key, json_loads(odd, JSON_DECODE_ANY, NULL));
		if (!is_accepted(damage, change))
			json_object_set(value, key, item);
		json_decref(item);
	}
}

static struct record *record_of(const json_t *document)
{
	struct record *record = record_from_json(json_deep_copy(document), &err);

	assert_ok(record ? 0 : -1);
	return record;
}

static const struct view *view_of(const char *command)
{
#define ENTRY(name)                                                                                \
	if (text_is(command, #name))                                                               \
		return command_##name.view;
#include "commands.inc"
#undef ENTRY
	return NULL;
}

static void render_all(const struct record *record, const char *command)
{
	const struct report report = { record, view_of(command), .verbose = true };

	assert_non_null(report.view);
	for (size_t i = 0; format_at(i); i++) {
		char *bytes;
		size_t size;
		FILE *out = open_memstream(&bytes, &size);

		format_at(i)->write(&report, out);
		assert_int_equal(fclose(out), 0);
		assert_true(size > 0 && bytes[size - 1] == '\n' && strlen(bytes) == size);
		free(bytes);
	}
}

static void compare_all(const struct record *original, const struct record *changed)
{
	struct record *result = record_new("compare", ORIGIN_SIMULATED);
	struct digests *digests = digests_new(result->run.pool);
	const struct digest *before = digests_add_record(digests, original, "name");
	const struct digest *after = digests_add_record(digests, changed, "name");
	const struct digest *again = digests_add_record(digests, changed, "name");

	assert_true(compare_gravest(after, again, DEFAULT_TOLERANCE) < GRAVITY_REGRESSION);
	compare_pair(&result->findings, before, after, DEFAULT_TOLERANCE, 0);
	compare_in_groups(&result->findings, digests, DEFAULT_TOLERANCE, 0);
	render_all(result, "compare");
	record_free(result);
}

static void damaged_records_render_and_compare(void **state)
{
	const glob_t *found = *state;
	struct damage damage = { .rng = 1 };

	for (size_t i = 0; i < found->gl_pathc; i++) {
		json_t *document = json_load_file(found->gl_pathv[i], 0, NULL);
		struct record *original = record_of(document);

		damage.accepted = json_object();
		for (int round = 0; round < ROUNDS; round++) {
			damage.document = json_deep_copy(document);
			damage_within(&damage, damage.document, "");

			struct record *changed = record_of(damage.document);

			render_all(changed, original->run.command);
			compare_all(original, changed);
			record_free(changed);
			json_decref(damage.document);
		}
		json_decref(damage.accepted);
		record_free(original);
		json_decref(document);
	}
}

static void a_record_cut_anywhere_is_called_truncated(void **state)
{
	static const char text[] =
		"{\"format\": 1, \"origin\": \"measured\", \"machine\": {\"turbo\": null},\n"
		" \"experiments\": [{\"name\": \"counts\", \"totals\": {\"a\": -1.5e3}, "
		"\"counts\": [\n"
		"  {\"event\": \"]\\\"}\\\\\", \"status\": \"counted\", \"unit\": "
		"\"\\u00e9\xc3\xa9\", \"b\": "
		"[true]}]}],\n"
		" \"findings\": [], \"verdict\": \"pass\"}";

	(void)state;
	for (size_t size = 1; size < sizeof(text); size++) {
		struct record *record = record_parse(text, size, "it", &err);

		assert_int_equal(record != NULL, size == strlen(text));
		if (!record)
			assert_contains(err.cause, "it is truncated");
		record_free(record);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(damaged_records_render_and_compare),
		cmocka_unit_test(a_record_cut_anywhere_is_called_truncated),
	};

	return cmocka_run_group_tests(tests, find_records, forget_records);
}
