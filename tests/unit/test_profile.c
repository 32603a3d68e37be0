/* The profile loader: what it builds, and that each fault names its key and its cause. */
#include <jansson.h>
#include <stdio.h>

#include "msr/base/rng.h"
#include "tests/unit/support_tables.h"
#include "tests/unit/unit.h"

/* `keys` is JSON with ' for ", and is laid over a profile that extends haswell-ep. */
static int load_with(struct profile **profile, const char *keys, struct error *err)
{
	char text[1024];

	snprintf(text, sizeof(text),
		 "{'format': 1, 'extends': 'haswell-ep', 'name': 'mine', 'description': 'a test', "
		 "%s}",
		 keys);
	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';

	json_t *document = json_loads(text, 0, NULL);

	assert_non_null(document);

	int status = profile_from_json(profile, document, "mine.json", err);

	json_decref(document);
	return status;
}

#define EVENT(fields)	 "'events': {'load.other': {" fields "}}"
#define RESPONSE(fields) "'responses': {'local_dram': {'name': 'X', " fields "}}"

static const struct {
	const char *keys, *cause;
} faults[] = {
	{ "'format': 2", "format must be 1" },
	{ "'extends': 'pentium'", "extends is \"pentium\", which is not a built-in profile" },
	{ "'colour': 1", "colour is not a known key" },
	{ "'name': null", "name is missing" },
	{ "'name': 'a\\u001b[2Jb'", "name must be one line of text" },
	{ "'registers': 'msr-0x10'", "registers must be one of architectural, core2" },
	{ "'registers': 'zen'", "outside the valid" },
	{ "'uncore': 'mine'", "uncore must be one of nehalem," },
	{ "'inclusive_llc': 'yes'", "inclusive_llc must be true or false" },
	{ "'other_node': 'moon'", "other_node names an unknown source" },
	{ "'references': 'SDM'", "references must be a list" },
	{ "'libpfm4': {'kore': 'hsw'}", "libpfm4/kore is not a known key" },
	{ "'cpus': [{'family': 6, 'models': ['0x3c']}]", "cpus[0]/family must be a hex string" },
	{ "'cpus': [{'family': '0x6', 'models': []}]", "cpus[0]/models is empty" },
	{ "'cpus': [{'family': '0x6', 'models': ['60']}]",
	  "cpus[0]/models[0] must be a hex string" },
	{ "'cpus': [{'family': '0x6', 'models': ['0x4f-0x30']}]", "cpus[0]/models[0] must be" },
	{ "'llc_misses': null", "llc_misses is missing" },
	{ "'llc_misses': {'umask': '41'}", "llc_misses/umask must be a hex string" },
	{ "'llc_misses': {'event': '0x12e'}", "llc_misses/event sets bits 0x100" },
	{ "'llc_misses': {'requests': '0x1000'}", "llc_misses/requests sets bits 0x1000" },
	{ "'events': {'load.moon': {}}", "events/load.moon is not a role" },
	{ "'events': {'imc.reads': {}}", "events/imc.reads does not belong under events" },
	{ "'events': {'read.local_dram': {}}", "is composed from requests and responses" },
	{ "'events': {'load.remote_fwd+local_dram': {}}",
	  "must be spelled load.local_dram+remote_fwd" },
	{ "'events': {'load.other': []}", "events/load.other is empty" },
	{ EVENT("'name': 'X', 'event': '0xd3'"), "events/load.other/umask is missing" },
	{ EVENT("'name': 'X', 'event': '0xd3', 'umask': '0x01'"),
	  "repeats the name or the encoding" },
	{ EVENT("'name': 'X', 'event': '0xb7', 'umask': '0x01'"), "is an offcore event" },
	{ EVENT("'name': 'X', 'event': '0xd3', 'umask': '0x80', 'counters': '0x10'"),
	  "is left with no counter" },
	{ EVENT("'name': 'X', 'event': '0xd3', 'umask': '0x80', 'msr': '0x10'"),
	  "events/load.other/msr is not a known key" },
	{ EVENT("'name': 'X, Y', 'event': '0xd3', 'umask': '0x80'"),
	  "events/load.other/name may hold only" },
	{ "'requests': {'read': {'name': 'X:u', 'mask': '0x1'}}",
	  "requests/read/name may hold only" },
	{ "'requests': {'read': {'name': 'X', 'mask': '0x10000'}}",
	  "requests/read/mask sets bits 0x10000" },
	{ "'responses': {'l1_hit': {}}", "responses/l1_hit is not a source beyond L2" },
	{ RESPONSE("'mask': '0x0'"), "responses/local_dram/mask is zero" },
	{ RESPONSE("'mask': '0x400000'"), "needs a supplier bit (17-30) and a snoop bit" },
	{ RESPONSE("'mask': '0x4600400000'"), "sets bits 0x4000000000" },
	{ RESPONSE("'mask': '0x600400000', 'narrow': '0x100400000'"),
	  "narrow sets bits 0x100000000" },
	{ "'registers': 'sandy-bridge-ep'", "all of the remote supplier bits (23-30) or none" },
	{ "'bits': {'12': {'name': 'X'}}", "bits/12 is not the number of a valid bit" },
	{ "'bits': {'0': {'name': 'X', 'counts': 'local_dram'}}",
	  "bits/0/counts must be read, rfo" },
	{ "'events': {'load.l2_miss': null}",
	  "metrics/l2_miss_ratio/misses[0] is load.l2_miss, which no event" },
	{ "'metrics': {'l1_miss_ratio': {'misses': ['load.any']}}",
	  "metrics/l1_miss_ratio needs accesses" },
	{ "'metrics': {'l4_miss_ratio': {}}", "metrics/l4_miss_ratio is not a known key" },
	{ "'errata': [{'id': 'X', 'roles': '*'}]", "errata[0]/text is missing" },
	{ "'errata': [{'id': 'X', 'roles': '*', 'text': 'x', 'low': 40}]",
	  "errata[0]/low must be a number from 0 to 1" },
	{ "'errata': [{'id': 'X', 'roles': 'laod.*', 'text': 'x'}]",
	  "errata[0]/roles matches no role" },
};

static void each_fault_names_its_key_and_cause(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		struct profile *profile;
		struct error err;

		if (load_with(&profile, faults[i].keys, &err) == 0)
			fail_msg("accepted: %s", faults[i].keys);
		assert_null(profile);
		assert_int_equal(err.kind, ERROR_USAGE);
		assert_contains(err.cause, "profile mine.json: ");
		assert_contains(err.cause, faults[i].cause);
	}
}

static void extending_patches_entries_and_inherits_no_cpus(void **state)
{
	struct profile *profile;
	struct error err;

	(void)state;
	assert_ok(load_with(&profile,
			    "'responses': {'remote_fwd': null, 'local_dram': {'name': 'X', 'mask': "
			    "'0x104000000'}}, 'errata': []",
			    &err));
	assert_int_equal(profile_event(profile, role_named("rfo.local_dram"))->offcore,
			 0x104000002);
	assert_int_equal(profile_event(profile, role_named("read.remote_hitm"))->offcore,
			 0x103fc00001);
	assert_null(profile_event(profile, role_named("read.remote_fwd")));
	assert_int_equal(profile->erratum_count, 0);
	assert_int_equal(profile->cpus.count, 0);
	assert_string_equal(profile->events[0].role->name, "llc_misses");
	profile_free(profile);
}

/* What each role covers, with a fill-buffer hit and the rest as separate sources. */
static uint32_t sources_of(const char *const *roles)
{
	uint32_t sources = 0;

	for (; *roles; roles++) {
		const struct role *role = role_listed(*roles);

		assert_non_null(role);
		assert_int_equal(sources & role->sources, 0); /* nothing is added twice */
		sources |= role->sources;
	}
	return sources;
}

static void every_miss_ratio_divides_the_right_sources(void **state)
{
	static const uint32_t reach[] = { SOURCE_ANY, SOURCE_L1_MISS, SOURCE_L2_MISS,
					  SOURCE_ANY_MISS };

	(void)state;
	for (size_t i = 0; profile_name(i); i++) {
		struct opened opened = opened_new(profile_name(i), NULL);
		/* With no L3, no load can come from there. */
		uint32_t ignored = SOURCE_FB_HIT |
				   (opened.profile->metrics[2].unavailable ? SOURCE_LLC_HIT : 0);

		for (size_t level = 0; level < PROFILE_METRICS; level++) {
			const struct metric *metric = &opened.profile->metrics[level];
			uint32_t accesses = sources_of(metric->accesses);
			uint32_t misses = metric->hits[0] ? accesses & ~sources_of(metric->hits)
							  : sources_of(metric->misses);

			if (metric->unavailable)
				assert_string_not_equal(metric->unavailable,
							"the profile gives no formula");
			else if ((accesses ^ reach[level]) & ~ignored ||
				 (misses ^ reach[level + 1]) & ~ignored)
				fail_msg("%s of %s", metric->name, profile_name(i));
		}
		opened_free(&opened);
	}
}

/* Replaces one value somewhere below `value`. */
static void damage(json_t *value, uint64_t *seed)
{
	static const char *const others[] = {
		"null",	   "true", "-1",   "\"\"", "\"0xffffffffffffffff\"",
		"\"any\"", "[]",   "[[]]", "{}"
	};
	size_t size = json_object_size(value) + json_array_size(value),
	       index = rng_next(seed) % MAX(size, 1);
	void *member = json_object_iter(value);

	for (size_t i = 0; member && i < index; i++)
		member = json_object_iter_next(value, member);

	json_t *child = member ? json_object_iter_value(member) : json_array_get(value, index);

	if (json_object_size(child) + json_array_size(child) > 0 && rng_next(seed) % 4) {
		damage(child, seed);
		return;
	}
	child = json_loads(others[rng_next(seed) % ARRAY_SIZE(others)], JSON_DECODE_ANY, NULL);
	if (member)
		json_object_iter_set_new(value, member, child);
	else
		json_array_set_new(value, index, child);
}

static void a_damaged_profile_is_refused_or_safe(void **state)
{
	uint64_t seed = 1;
	size_t refused = 0;

	(void)state;
	for (size_t i = 0; profile_name(i); i++) {
		struct opened opened = opened_new(profile_name(i), NULL);

		for (size_t round = 0; round < 60; round++) {
			json_t *document = json_deep_copy(opened.profile->document);
			struct profile *profile;
			struct error err;

			damage(document, &seed);
			refused += profile_from_json(&profile, document, "damaged", &err) < 0;
			for (size_t j = 0; profile && j < profile->event_count; j++)
				if (profile->events[j].kind == EVENT_OFFCORE)
					assert_true(family_offcore_for(profile->family,
								       profile->events[j].offcore));
			profile_free(profile);
			json_decref(document);
		}
		opened_free(&opened);
	}
	assert_true(refused > 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_fault_names_its_key_and_cause),
		cmocka_unit_test(extending_patches_entries_and_inherits_no_cpus),
		cmocka_unit_test(every_miss_ratio_divides_the_right_sources),
		cmocka_unit_test(a_damaged_profile_is_refused_or_safe),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
