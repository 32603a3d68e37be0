/* Event selects, and which counters and offcore registers a pass gives its events. */
#include "pmu/counters/counters.h"
#include "tests/unit/unit.h"

#define CORE(event, mask) (&(struct pmu_event){ .code = (event), .umask = (mask) })
#define OFFCORE(mask)	  (&(struct pmu_event){ .kind = EVENT_OFFCORE, .offcore = (mask) })

static struct pmu pmu_of(const char *family, unsigned counters)
{
	struct pmu pmu;

	pmu_init(&pmu, &(struct cpu_id){ .pmu_version = 3, .counters = counters },
		 family_find(family));
	return pmu;
}

static void selects_are_the_words_of_the_manuals(void **state)
{
	const struct pmu_family *intel = family_find("westmere"), *amd = family_find("zen");
	const struct pmu_event all = { .code = 0xa3,
				       .umask = 0x0c,
				       .cmask = 12,
				       .edge = true,
				       .invert = true,
				       .any_thread = true,
				       .rings = RINGS_BOTH };

	(void)state;
	assert_int_equal(family_select(intel, CORE(0x2e, 0x41), 0), 0x41412e);
	assert_int_equal(family_select(intel, &all, 0), 0x0ce70ca3);
	assert_int_equal(family_select(intel, OFFCORE(1), 0), 0x4101b7);
	assert_int_equal(family_select(intel, OFFCORE(1), 1), 0x4101bb);
	assert_int_equal(family_select(family_find("knights-landing"), OFFCORE(1), 1), 0x4102b7);
	assert_int_equal(family_select(family_find("sapphire-rapids"), OFFCORE(1), 1), 0x41012b);
	assert_int_equal(family_select(amd, CORE(0x165, 0x08), 0), 0x100410865);
	assert_int_equal(family_select_msr(amd, 5), 0xc001020a);
	assert_int_equal(family_counter_msr(amd, 5), 0xc001020b);
}

static void an_event_goes_only_where_it_counts_correctly(void **state)
{
	const struct {
		const char *family;
		const struct pmu_event *event;
		uint32_t counters;
	} rows[] = {
		{ "core2", CORE(0xcb, 0x08), 0x01 },
		{ "nehalem", OFFCORE(1), 0x04 },
		{ "nehalem", CORE(0x51, 0x01), 0x03 },
		{ "westmere", CORE(0x60, 0x01), 0x01 },
		{ "westmere-ex", OFFCORE(1), 0x04 },
		{ "sandy-bridge-ep", OFFCORE(1), 0x0f },
		{ "sandy-bridge-ep", CORE(0x2e, 0x41), 0xff },
		{ "sandy-bridge-ep", CORE(0xa3, 0x06), 0x04 },
		{ "haswell-ep", CORE(0xa3, 0x06), 0x0f },
		{ "haswell-ep", CORE(0xa3, 0x0c), 0x04 },
		{ "haswell-ep", CORE(0xbc, 0x18), 0x0f },
		{ "haswell-ep", CORE(0xc0, 0x00), 0xff },
		{ "broadwell-ep", CORE(0x48, 0x01), 0x04 },
		{ "broadwell-ep", CORE(0x48, 0x02), 0xff },
		{ "skylake-sp", CORE(0x48, 0x01), 0xff },
		{ "skylake-sp", CORE(0xd3, 0x01), 0x0f },
		{ "ice-lake", CORE(0xa3, 0x0c), 0x0f },
		{ "ice-lake", CORE(0x2e, 0x41), 0xff },
		{ "sapphire-rapids", OFFCORE(1), 0x0f },
		{ "sapphire-rapids", CORE(0x2e, 0x41), 0xff },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (family_counters_for(family_find(rows[i].family), rows[i].event) !=
		    rows[i].counters)
			fail_msg("row %zu, for %s", i, rows[i].family);
}

static void earlier_events_move_to_make_room(void **state)
{
	struct pmu pmu = pmu_of("core2", 2);
	struct pmu_pass pass = { .count = 0 };

	(void)state;
	assert_true(pass_add(&pass, &pmu, CORE(0x2e, 0x41)));
	assert_true(pass_add(&pass, &pmu, CORE(0xcb, 0x08)));
	assert_int_equal(pass.slots[0].counter, 1);
	assert_int_equal(pass.slots[1].counter, 0);
	assert_false(pass_add(&pass, &pmu, CORE(0xc0, 0)));
	assert_int_equal(pass.count, 2);
}

static void a_mask_goes_to_a_register_that_takes_it(void **state)
{
	struct pmu knl = pmu_of("knights-landing", 2), nehalem = pmu_of("nehalem", 4);
	struct pmu_pass pass = { .count = 0 };
	struct error err;

	(void)state;
	assert_true(pass_add(&pass, &knl, OFFCORE(0x10100)));
	assert_false(pass_add(&pass, &knl, OFFCORE(0x10800)));
	assert_true(pass_add(&pass, &knl, OFFCORE(0x10001)));
	assert_int_equal(pass.slots[0].offcore, 1);
	assert_int_equal(pass.slots[1].offcore, 0);

	pass.count = 0;
	assert_true(pass_add(&pass, &nehalem, OFFCORE(0x4001)));
	assert_false(pass_add(&pass, &nehalem, OFFCORE(0x2001)));
	assert_int_equal(pmu_check_event(&nehalem, OFFCORE(0x10001), &err), -1);
	assert_contains(err.cause, "outside this CPU's valid mask 0xffff");
}

static void the_counter_of_tsx_microcode_is_left_alone(void **state)
{
	struct cpu_id id = { .pmu_version = 4, .counters = 4, .tsx_owns_pmc3 = true };
	struct pmu pmu;

	(void)state;
	pmu_init(&pmu, &id, family_find("skylake-sp"));
	assert_int_equal(pmu.counters, 0x7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(selects_are_the_words_of_the_manuals),
		cmocka_unit_test(an_event_goes_only_where_it_counts_correctly),
		cmocka_unit_test(earlier_events_move_to_make_room),
		cmocka_unit_test(a_mask_goes_to_a_register_that_takes_it),
		cmocka_unit_test(the_counter_of_tsx_microcode_is_left_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
