/* The habits that the seed chooses, and how each generation counts each kind of prefetch. */
#include "tests/unit/support_sim.h"
#include "tests/unit/unit.h"

#define N	   RIG_LINES
#define LLC_MISSES 0x412e
#define ANY_MISS   UINT64_C(0x3fbfc00000)

/* Seeds, as docs/simulator.md gives them. */
enum {
	NONE = 1,
	ALL = 2,
	ITOM = 3,
	FIRMWARE_PREFETCH = 4,
	SHORTFALL = 6,
	RELABELLED = 10,
	WIDE = 18,
	WIDE_AND_ITOM = 19,
	WIDE_AND_FIRMWARE_PREFETCH = 20,
	WRITE_BACKS = 34,
	NARROW = 66,
};

static uint64_t boot(const char *machine, uint64_t seed, unsigned node)
{
	rig_open(machine, NULL, seed);
	return rig_map(node);
}

/* Counter `index` counts OFFCORE_RSP `index`, from Sapphire Rapids on if `modern`. */
static void select_offcore(unsigned index, bool modern, uint64_t mask)
{
	static const uint16_t codes[2][2] = { { 0x01b7, 0x01bb }, { 0x012a, 0x012b } };

	rig_write(0, 0x1a6 + index, mask);
	rig_select(index, codes[modern][index]);
}

static void stream(uint64_t base)
{
	rig_run(0, SIM_LOAD, base, N, LINE_BYTES);
}

static void a_full_line_store_may_be_an_itom(void **state)
{
	static const struct {
		uint64_t seed, rfos, itoms, llc_misses;
	} rows[] = {
		{ NONE, N, 0, N },
		{ ITOM, 0, N, 0 },
		{ WIDE_AND_ITOM, 0, N, N },
		{ ALL, 0, N, N },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t base = boot("sapphire-rapids", rows[i].seed, 0), reads = 0;
		int channels[4];

		for (unsigned unit = 0; unit < ARRAY_SIZE(channels); unit++)
			channels[unit] = rig_open_unit("uncore_imc", unit, 0, 0xcf05);
		select_offcore(0, true, 0x3f3fc00002);
		select_offcore(1, true, 0x84000002);
		rig_select(2, LLC_MISSES);
		rig_select(3, 0x82d0);
		rig_run(0, SIM_STORE, base, N, LINE_BYTES);
		for (unsigned unit = 0; unit < ARRAY_SIZE(channels); unit++)
			reads += rig_perf_count(channels[unit]);
		assert_int_equal(rig_count(0), rows[i].rfos);
		assert_int_equal(rig_count(1), rows[i].itoms);
		assert_int_equal(rig_count(2), rows[i].llc_misses);
		assert_int_equal(rig_count(3), N);
		assert_int_equal(reads, rows[i].rfos);
	}
}

static void a_partial_store_and_an_older_core_always_make_rfos(void **state)
{
	uint64_t base = boot("granite-rapids", ITOM, 0);

	(void)state;
	select_offcore(0, true, 0x3f3fc00002);
	rig_scalars(SIM_STORE, base, N, LINE_BYTES);
	assert_int_equal(rig_count(0), N);

	base = boot("skylake-sp", ITOM, 0);
	select_offcore(0, false, ANY_MISS | 0x2);
	rig_touch(0, SIM_STORE, base);
	assert_int_equal(rig_count(0), N);
}

static void prefetches_into_the_l3_turn_a_stream_into_hits(void **state)
{
	static const struct {
		const char *machine;
		uint64_t seed, switches, mask;
		bool modern, prefetches, in_llc_misses;
	} rows[] = {
		{ "granite-rapids", NONE, 0x0f, 0x94002380, true, true, false },
		{ "granite-rapids", NONE, 0x4f, 0x94002380, true, false, false },
		{ "granite-rapids", FIRMWARE_PREFETCH, 0xef, 0x94002380, true, true, false },
		{ "sapphire-rapids", ALL, 0x2f, 0x94002380, true, true, false },
		{ "skylake-sp", NONE, 0xf, 0x3fbc000080, false, false, false },
		{ "skylake-sp", FIRMWARE_PREFETCH, 0xf, 0x3fbc000080, false, true, false },
		{ "skylake-sp", WIDE_AND_FIRMWARE_PREFETCH, 0xf, 0x3fbc000080, false, true, true },
		{ "haswell-ep", FIRMWARE_PREFETCH, 0xf, 0x3fbfc00080, false, false, false },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t base = boot(rows[i].machine, rows[i].seed, 0);

		rig_prefetchers(0, rows[i].switches);
		select_offcore(0, rows[i].modern, rows[i].mask);
		select_offcore(1, rows[i].modern, ANY_MISS | 0x1);
		rig_select(2, LLC_MISSES);
		rig_select(3, 0x04d1);
		stream(base);

		uint64_t prefetched = rig_count(0), demanded = rig_count(1);

		assert_in_range(prefetched, rows[i].prefetches ? N * 3 / 4 : 0,
				rows[i].prefetches ? N : 0);
		/* The page prefetcher has fetched one page beyond the end. */
		assert_in_range(prefetched + demanded, N, N + 64);
		assert_int_equal(rig_count(2), demanded + (rows[i].in_llc_misses ? prefetched : 0));
		assert_int_equal(rig_count(3), N - demanded);
	}
}

/* One prefetcher runs at a time. Its lines have their request bit, and may be in LLC_MISSES. */
static void each_generation_counts_prefetches_in_its_own_way(void **state)
{
	enum {
		L1_ONLY = 0x3,
		L2_ONLY = 0xc
	};
	static const struct {
		const char *machine;
		uint64_t seed, switches, mask;
		bool in_llc_misses;
	} rows[] = {
		{ "nehalem", ALL, L1_ONLY, 0xf801, true },
		{ "nehalem", ALL, L2_ONLY, 0xf810, false },
		{ "westmere-ep", NONE, L2_ONLY, 0xf810, false },
		{ "westmere-ep", WIDE, L2_ONLY, 0xf810, true },
		{ "haswell-ep", NONE, L1_ONLY, ANY_MISS | 0x1, true },
		{ "haswell-ep", NONE, L2_ONLY, ANY_MISS | 0x10, false },
		{ "haswell-ep", WIDE, L2_ONLY, ANY_MISS | 0x10, true },
		{ "broadwell-ep", ALL, L1_ONLY, ANY_MISS | 0x1, true },
		{ "broadwell-ep", ALL, L2_ONLY, ANY_MISS | 0x10, false },
		{ "skylake-sp", NONE, L1_ONLY, ANY_MISS | 0x400, true },
		{ "skylake-sp", NONE, L2_ONLY, ANY_MISS | 0x10, true },
		{ "granite-rapids", NONE, 0x40 | L1_ONLY, ANY_MISS | 0x400, true },
		{ "granite-rapids", NONE, 0x40 | L2_ONLY, ANY_MISS | 0x70, true },
		{ "knights-landing", NONE, 0x2, 0x1981f82000, true },
		{ "knights-landing", NARROW, 0x2, 0x1981f82000, false },
		{ "knights-landing", NONE, 0x1, 0x1981f80020, false },
		{ "knights-landing", WIDE, 0x1, 0x1981f80020, true },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t base = boot(rows[i].machine, rows[i].seed, 0);

		rig_prefetchers(0, rows[i].switches);
		select_offcore(0, strcmp(rows[i].machine, "granite-rapids") == 0, rows[i].mask);
		rig_select(1, LLC_MISSES);
		stream(base);
		assert_in_range(rig_count(0), N * 9 / 10, N);
		assert_int_equal(rig_count(1), rows[i].in_llc_misses ? N : N - rig_count(0));
	}
}

static void on_zen_the_fills_and_prefetches_add_up(void **state)
{
	static const struct {
		const char *machine;
		uint64_t seed;
		bool l1_prefetches_at_l2, any_fills, l2_fills;
	} rows[] = {
		{ "zen2", NONE, false, false, false },
		{ "zen2", WIDE, true, false, false },
		{ "zen3", NONE, false, true, false },
		{ "zen5", NONE, true, true, true },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		static const uint64_t codes[] = { 0x0843, 0x085a, 0x1f72,
						  0xe072, 0x0844, 0x100000865 };
		uint64_t base = boot(rows[i].machine, rows[i].seed, 0);

		if (strcmp(rows[i].machine, "zen2") == 0)
			assert_true(rig_read_faults(0xc0000108));
		else
			rig_prefetchers(0, 0);
		for (unsigned counter = 0; counter < ARRAY_SIZE(codes); counter++)
			rig_select(counter, codes[counter]);
		rig_run(0, SIM_LOAD, base, N, 2 * LINE_BYTES);

		uint64_t demand = rig_count(0), by_l1 = rig_count(1), by_l2 = rig_count(2);

		assert_true(demand && by_l1 && by_l2);
		assert_in_range(demand + by_l1 + by_l2, N, 2 * N);
		assert_int_equal(rig_count(3), rows[i].l1_prefetches_at_l2 ? by_l1 : 0);
		assert_int_equal(rig_count(4), rows[i].any_fills ? demand + by_l1 : 0);
		assert_int_equal(rig_count(5), rows[i].l2_fills ? demand + by_l1 + by_l2 : 0);
	}
}

static void flagged_events_fall_short_by_at_most_15_percent(void **state)
{
	static const struct {
		const char *machine;
		uint16_t flagged, sound;
	} rows[] = {
		{ "broadwell-ep", 0x20d1, LLC_MISSES },
		{ "broadwell-ep", 0x01d3, 0x10d1 },
		{ "skylake-sp", LLC_MISSES, 0x20d1 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		for (uint64_t seed = SHORTFALL; seed < 1000; seed += 128) {
			uint64_t base = boot(rows[i].machine, seed, 0);

			rig_select(0, rows[i].flagged);
			rig_select(1, rows[i].sound);
			rig_touch(0, SIM_CHASE, base);
			assert_in_range(rig_count(0), N * 85 / 100, N * 95 / 100);
			assert_int_equal(rig_count(1), N);
		}
	}
}

static void another_node_of_the_socket_answers_either_way(void **state)
{
	(void)state;
	for (int relabelled = 0; relabelled < 2; relabelled++) {
		uint64_t base = boot("granite-rapids", relabelled ? RELABELLED : NONE, 2);

		select_offcore(0, true, 0x708000001);
		select_offcore(1, true, 0x70c000001);
		rig_touch(0, SIM_CHASE, base);
		assert_int_equal(rig_count(0), relabelled ? 0 : N);
		assert_int_equal(rig_count(1), N);

		base = boot("zen2", relabelled ? RELABELLED : NONE, 3);
		rig_select(0, 0x0843);
		rig_select(1, 0x4043);
		rig_touch(0, SIM_CHASE, base);
		assert_int_equal(rig_count(!relabelled), 0);
		assert_in_range(rig_count(relabelled), N * 99 / 100, N);
	}
}

static void a_holder_may_have_written_lines_back(void **state)
{
	static const struct {
		unsigned holder;
		uint16_t still_dirty, written_back;
	} rows[] = { { 2, 0x04d2, 0x08d2 }, { 16, 0x04d3, 0x01d3 } };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t base = boot("skylake-sp", WRITE_BACKS, 0);

		rig_touch(rows[i].holder, SIM_STORE, base);
		rig_select(0, rows[i].still_dirty);
		rig_select(1, rows[i].written_back);
		rig_touch(0, SIM_CHASE, base);
		assert_in_range(rig_count(1), N / 15, N / 10);
		assert_int_equal(rig_count(0) + rig_count(1), N);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_full_line_store_may_be_an_itom),
		cmocka_unit_test(a_partial_store_and_an_older_core_always_make_rfos),
		cmocka_unit_test(prefetches_into_the_l3_turn_a_stream_into_hits),
		cmocka_unit_test(each_generation_counts_prefetches_in_its_own_way),
		cmocka_unit_test(on_zen_the_fills_and_prefetches_add_up),
		cmocka_unit_test(flagged_events_fall_short_by_at_most_15_percent),
		cmocka_unit_test(another_node_of_the_socket_answers_either_way),
		cmocka_unit_test(a_holder_may_have_written_lines_back),
	};

	return cmocka_run_group_tests(tests, NULL, rig_teardown);
}
