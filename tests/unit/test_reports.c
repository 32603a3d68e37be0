/* The reference records, damaged at random: nothing that the loader accepts may upset a format. */
#include <glob.h>
#include <stdlib.h>

#include "bench/record/load.h"
#include "bench/record/validate.h"
#include "bench/report/report.h"
#include "bench/verdict/fleet.h"
#include "msr/base/rng.h"
#include "tests/unit/unit.h"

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

static json_t *load(const char *path)
{
	json_t *record = record_load(path, &err);

	assert_ok(record ? 0 : -1);
	return record;
}

static json_t *odd_value(uint64_t *rng)
{
	static const char *const values[] = {
		"null", "0",	    "-1", "1e308", "-1e308", "1e-300", "9223372036854775807",
		"\"\"", "\"%s%n\"", "[]", "{}",	   "[null]", "[[]]",   "{\"\": {}}",
		"true",
	};

	return json_loads(values[rng_next(rng) % ARRAY_SIZE(values)], JSON_DECODE_ANY, NULL);
}

/* Replaces about one value in twelve, wherever the loader has nothing against it. */
static void damage(json_t *record, json_t *value, uint64_t *rng)
{
	const char *key;
	json_t *item;
	size_t i;

	json_array_foreach (value, i, item)
		damage(record, item, rng);
	json_object_foreach (value, key, item) {
		if (rng_next(rng) % 12) {
			damage(record, item, rng);
			continue;
		}
		json_incref(item);
		json_object_set_new(value, key, odd_value(rng));
		if (record_validate(record, "", &err) < 0)
			json_object_set(value, key, item);
		json_decref(item);
	}
}

static void render_all(const json_t *record)
{
	for (size_t i = 0; format_at(i); i++) {
		char *bytes;
		size_t size;
		FILE *out = open_memstream(&bytes, &size);

		format_at(i)->write(record, &(struct report_style){ .verbose = true }, out);
		assert_int_equal(fclose(out), 0);
		assert_true(size > 0 && bytes[size - 1] == '\n' && strlen(bytes) == size);
		free(bytes);
	}
}

static void compare_all(const json_t *original, const json_t *changed)
{
	json_t *names = json_object(), *result = record_new("compare", ORIGIN_SIMULATED);
	struct digest digests[3];

	for (size_t i = 0; i < ARRAY_SIZE(digests); i++)
		assert_ok(digest_record(&digests[i], i ? changed : original, "name", names, NULL,
					&err));
	assert_true(compare_gravest(&digests[1], &digests[2], COMPARE_TOLERANCE) <
		    GRAVITY_REGRESSION);
	compare_pair(result, &digests[0], &digests[1], COMPARE_TOLERANCE);
	fleet_compare(result, digests, ARRAY_SIZE(digests), COMPARE_TOLERANCE);
	render_all(result);
	for (size_t i = 0; i < ARRAY_SIZE(digests); i++)
		digest_free(&digests[i]);
	json_decref(result);
	json_decref(names);
}

static void damaged_records_render_and_compare(void **state)
{
	const glob_t *found = *state;
	uint64_t rng = 1;

	for (size_t i = 0; i < found->gl_pathc; i++) {
		json_t *record = load(found->gl_pathv[i]);

		for (int round = 0; round < ROUNDS; round++) {
			json_t *copy = json_deep_copy(record);

			damage(copy, copy, &rng);
			render_all(copy);
			compare_all(record, copy);
			json_decref(copy);
		}
		json_decref(record);
	}
}

static void a_record_cut_anywhere_is_called_truncated(void **state)
{
	static const char text[] =
		"{\"format\": 1, \"origin\": \"measured\", \"machine\": {\"turbo\": null},\n"
		" \"experiments\": [{\"name\": \"counts\", \"totals\": {\"a\": -1.5e3}, "
		"\"counts\": [\n"
		"  {\"event\": \"]\\\"}\\\\\", \"status\": \"\\u00e9\xc3\xa9\", \"b\": "
		"[true]}]}],\n"
		" \"findings\": [], \"verdict\": \"pass\"}";

	(void)state;
	for (size_t size = 1; size < sizeof(text); size++) {
		json_t *record = record_parse(text, size, "it", &err);

		assert_int_equal(record != NULL, size == strlen(text));
		if (!record)
			assert_contains(err.cause, "it is truncated");
		json_decref(record);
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
