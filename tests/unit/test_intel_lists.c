/* Every event of Intel's core lists, read here without the catalog's help, against the catalog. */
#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "msr/base/text.h"
#include "pmu/catalog/browse.h"
#include "pmu/catalog/facts.h"
#include "pmu/counters/counters.h"
#include "tests/unit/support_tables.h"
#include "tests/unit/unit.h"

struct census {
	size_t events, counted, outside_mask, needs_more, composed;
};

static const char *field_text(const json_t *item, const char *field)
{
	return or_empty(json_string_value(json_object_get(item, field)));
}

/* Of "0xB7, 0xBB", the first. */
static uint64_t number(const json_t *item, const char *field)
{
	return strtoull(field_text(item, field), NULL, 0);
}

static struct pmu_event as_listed(const json_t *item)
{
	uint64_t msr = number(item, "MSRIndex");
	struct pmu_event event = {
		.code = number(item, "EventCode"),
		.umask = number(item, "UMask"),
		.cmask = number(item, "CounterMask"),
		.edge = number(item, "EdgeDetect"),
		.invert = number(item, "Invert"),
		.any_thread = number(item, "AnyThread"),
		.offcore = msr == 0x1a6 || msr == 0x1a7 ? number(item, "MSRValue") : 0,
	};

	snprintf(event.name, sizeof(event.name), "%s", field_text(item, "EventName"));
	return event;
}

static void expect_encoding(const struct pmu_event *got, const struct pmu_event *listed,
			    const struct profile *profile)
{
	if (got->code != listed->code || got->umask != listed->umask ||
	    got->cmask != listed->cmask || got->edge != listed->edge ||
	    got->invert != listed->invert || got->any_thread != listed->any_thread ||
	    got->offcore != listed->offcore)
		fail_msg("%s of %s became %02x/%02x, mask 0x%" PRIx64, listed->name, profile->name,
			 got->code, got->umask, got->offcore);
}

/* The perf spelling that `events` prints must mean the same event. */
static void check_round_trip(const struct opened *opened, const struct catalog_entry *entry,
			     const struct pmu_event *event)
{
	char perf[SPELLING_SIZE];
	struct pmu_event again;
	struct error err;

	entry_perf(entry, opened->profile->family, perf);
	assert_ok(catalog_resolve(opened->catalog, perf, &again, &err));
	assert_true(event_same_encoding(&again, event));
}

/* Intel's own masks are the test of decode: none of them may be said to count nothing. */
static void check_no_false_warning(const struct profile *profile, const struct pmu_event *event)
{
	struct warnings warnings = { .count = 0 };

	offcore_check(profile, event->offcore, &warnings);
	for (size_t i = 0; i < warnings.count; i++)
		if (strstr(warnings.items[i].text, "counts 0"))
			fail_msg("%s of %s: %s", event->name, profile->name,
				 warnings.items[i].text);
}

static void check_counting(const struct opened *opened, const json_t *item,
			   const struct catalog_entry *entry, struct census *census)
{
	const struct profile *profile = opened->profile;
	struct pmu_event listed = as_listed(item), event;
	bool fixed = strncmp(field_text(item, "Counter"), "Fixed", 5) == 0;
	struct error err;
	struct pmu pmu;

	if (catalog_resolve(opened->catalog, listed.name, &event, &err) < 0) {
		if (!fixed && !number(item, "UMaskExt") && !number(item, "Equal") &&
		    (listed.offcore || !number(item, "MSRIndex")) &&
		    strcmp(listed.name, "OFFCORE_RESPONSE") != 0)
			fail_msg("%s", err.cause);
		census->needs_more++;
		return;
	}
	if (!fixed)
		expect_encoding(&event, &listed, profile);
	pmu_init(&pmu, &profile->cpu, profile->family);
	if (pmu_check_event(&pmu, &event, &err) < 0) {
		/* Linux allows c0/01 only on the one counter that Intel's list rules out for this
		 * event. */
		if (strcmp(listed.name, "INST_RETIRED.TOTAL_CYCLES_PS") == 0) {
			census->needs_more++;
			return;
		}
		/* The E-cores' lists have request bits past 37. */
		if (profile->family->offcore_count) {
			assert_contains(err.cause, "outside this CPU's valid mask");
			assert_true(text_is(profile->name, "knights-landing") ||
				    listed.offcore >> 38);
		} else {
			assert_true(listed.offcore);
		}
		census->outside_mask++;
		return;
	}
	check_round_trip(opened, entry, &event);
	if (event.kind == EVENT_OFFCORE)
		check_no_false_warning(profile, &event);
	census->counted++;
}

static void check_item(const struct opened *opened, const json_t *item, struct census *census)
{
	struct pmu_event listed = as_listed(item);
	struct catalog_entry entry;
	struct error err;
	char perf_name[EVENT_NAME_SIZE];

	for (size_t i = 0; i < sizeof(perf_name); i++)
		perf_name[i] = tolower((unsigned char)listed.name[i]);
	assert_int_equal(catalog_parse(opened->catalog, perf_name, &entry, &err), 1);
	expect_encoding(&entry.event, &listed, opened->profile);
	assert_int_equal(catalog_parse(opened->catalog, listed.name, &entry, &err), 1);
	expect_encoding(&entry.event, &listed, opened->profile);
	if (!listed.offcore && number(item, "MSRIndex")) {
		assert_int_equal(entry.msr, number(item, "MSRIndex"));
		assert_int_equal(entry.msr_value, number(item, "MSRValue"));
	}
	check_counting(opened, item, &entry, census);
	census->events++;

	/* Without the list, Intel's name for a demand read is composed from the profile. */
	if (strstr(listed.name, ".DEMAND_DATA_RD.") &&
	    profile_compose(&entry, opened->profile, listed.name)) {
		expect_encoding(&entry.event, &listed, opened->profile);
		census->composed++;
	}
}

static void every_event_resolves_as_listed(void **state)
{
	struct census census = { 0 };
	char path[PATH_MAX];

	(void)state;
	if (!intel_event_dir())
		skip();
	for (size_t i = 0; profile_name(i); i++) {
		struct opened opened = opened_new(profile_name(i), intel_event_dir());

		if (intel_core_list(opened.profile, path, sizeof(path))) {
			json_t *list = json_load_file(path, 0, NULL), *item;
			size_t j;

			assert_true(json_array_size(json_object_get(list, "Events")) > 0);
			json_array_foreach (json_object_get(list, "Events"), j, item)
				check_item(&opened, item, &census);
			json_decref(list);
		}
		opened_free(&opened);
	}
	print_message("# %zu events: %zu countable, %zu outside the valid mask, %zu need a special "
		      "counter, "
		      "a further register or a mask; %zu composed without the list\n",
		      census.events, census.counted, census.outside_mask, census.needs_more,
		      census.composed);
	assert_true(census.counted && census.outside_mask && census.composed);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_event_resolves_as_listed) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
