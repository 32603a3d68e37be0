/* The decision from latencies, on figures timed in a Zen 5 guest. */
#include "bench/model/staging.h"
#include "tests/unit/unit.h"

static const struct latencies zen5 = {
	.l1 = 1.3, .l2 = 4.5, .llc = 16, .memory = 150, .home = 150
};

static enum staging decide(uint32_t source, bool inclusive, double fastest, double slowest)
{
	struct latencies ns = zen5;

	ns.fastest = fastest;
	ns.slowest = slowest;
	return staging_decide(source, inclusive, &ns);
}

static void each_level_has_its_own_latency(void **state)
{
	static const struct {
		double ns;
		uint32_t source;
		enum staging expected;
	} cases[] = {
		{ 1.9, SOURCE_L1_HIT, STAGING_CONFIRMED },
		{ 4.5, SOURCE_L1_HIT, STAGING_REFUTED },
		{ 1.3, SOURCE_L2_HIT, STAGING_REFUTED },
		{ 5.8, SOURCE_L2_HIT, STAGING_CONFIRMED },
		{ 16, SOURCE_L2_HIT, STAGING_REFUTED },
		{ 5, SOURCE_LLC_HIT_PLAIN, STAGING_REFUTED },
		{ 18, SOURCE_LLC_HIT_PLAIN, STAGING_CONFIRMED },
		{ 60, SOURCE_LLC_HIT_PLAIN, STAGING_REFUTED },
		{ 5, SOURCE_LLC_HIT_HITM, STAGING_REFUTED },
		{ 30, SOURCE_LLC_HIT_HITM, STAGING_CONFIRMED },
		{ 460, SOURCE_LLC_HIT_HITM, STAGING_REFUTED },
		{ 30, SOURCE_NEAR_CACHE, STAGING_REFUTED },
		{ 152, SOURCE_NEAR_CACHE, STAGING_UNKNOWN },
		{ 460, SOURCE_NEAR_CACHE, STAGING_CONFIRMED },
		{ 18, SOURCE_LOCAL_DRAM, STAGING_REFUTED },
		{ 160, SOURCE_LOCAL_DRAM, STAGING_CONFIRMED },
		{ 152, SOURCE_REMOTE_DRAM, STAGING_UNKNOWN },
		{ 250, SOURCE_REMOTE_DRAM, STAGING_CONFIRMED },
	};

	(void)state;
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
		assert_int_equal(decide(cases[i].source, false, cases[i].ns, cases[i].ns),
				 cases[i].expected);
}

static void one_stray_round_refutes(void **state)
{
	(void)state;
	assert_int_equal(decide(SOURCE_LLC_HIT_CLEAN, true, 30, 460), STAGING_REFUTED);
	assert_int_equal(decide(SOURCE_LLC_HIT_CLEAN, true, 5, 30), STAGING_REFUTED);
}

static void memory_may_serve_a_part_only_where_it_is_an_outcome(void **state)
{
	(void)state;
	assert_int_equal(decide(SOURCE_LLC_HIT_PLAIN, false, 25, 25), STAGING_CONFIRMED);
	assert_int_equal(decide(SOURCE_LLC_HIT_PLAIN, true, 25, 25), STAGING_REFUTED);
}

static void a_clock_without_levels_decides_nothing(void **state)
{
	const struct latencies emulator = { 4, 4, .l1 = 3, .l2 = 6, .memory = 12 };
	const struct latencies uncalibrated = { .fastest = 18, .slowest = 18 };

	(void)state;
	assert_int_equal(staging_decide(SOURCE_LLC_HIT_PLAIN, true, &emulator), STAGING_UNKNOWN);
	assert_int_equal(staging_decide(SOURCE_LLC_HIT_PLAIN, true, &uncalibrated),
			 STAGING_UNKNOWN);
	assert_int_equal(decide(SOURCE_L1_HIT, true, 0, 0), STAGING_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_level_has_its_own_latency),
		cmocka_unit_test(one_stray_round_refutes),
		cmocka_unit_test(memory_may_serve_a_part_only_where_it_is_an_outcome),
		cmocka_unit_test(a_clock_without_levels_decides_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
