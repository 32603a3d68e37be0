/* What the simulated cores' events count: requests, prefetchers, page walks and time. */
#include <math.h>

#include "tests/unit/support_sim.h"
#include "tests/unit/unit.h"

#define N	   RIG_LINES
#define PAGES	   (N / 64)
#define LLC_MISSES 0x412e

struct workload {
	const char *machine;
	enum sim_op op;
	uint64_t prefetchers_off;
	size_t stride;
};

/* N accesses to uncached local memory. A `mask` goes into the register of `code`. */
static uint64_t count(struct workload work, uint64_t code, uint64_t mask)
{
	uint64_t base = rig_boot(work.machine);

	rig_prefetchers(0, work.prefetchers_off);
	if (mask)
		rig_write(0, code == 0x01b7 || code == 0x012a ? 0x1a6 : 0x1a7, mask);
	rig_select(0, code);
	rig_run(0, work.op, base, N, work.stride);
	return rig_count(0);
}

static void each_request_has_its_own_bit(void **state)
{
	static const struct {
		const char *machine;
		uint64_t off, code, response, request_field;
		uint64_t load, store, store_nt;
	} rows[] = {
		{ "nehalem", 0xf, 0x01b7, 0x4000, 0xff, 0x1, 0x2, 0x80 },
		{ "westmere-ep", 0xf, 0x01bb, 0x1000, 0xff, 0x1, 0x2, 0x80 },
		{ "haswell-ep", 0xf, 0x01bb, 0x10000, 0x8fff, 0x1, 0x2, 0x800 },
		{ "skylake-sp", 0xf, 0x01bb, 0x10000, 0x8fff, 0x1, 0x2, 0x8000 },
		{ "sapphire-rapids", 0xf, 0x012b, 0x10000, 0xffff, 0x1, 0x2, 0x800 },
		{ "knights-landing", 0x3, 0x02b7, 0x10000, 0x7fe7, 0x1, 0x2, 0x800 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const enum sim_op ops[] = { SIM_LOAD, SIM_UPDATE, SIM_STORE, SIM_STORE_NT };
		const uint64_t bits[] = { rows[i].load, rows[i].load, rows[i].store,
					  rows[i].store_nt };

		for (size_t j = 0; j < ARRAY_SIZE(ops); j++) {
			struct workload work = { rows[i].machine, ops[j], rows[i].off, 64 };
			uint64_t others = rows[i].request_field & ~bits[j];

			assert_int_equal(count(work, rows[i].code, rows[i].response | bits[j]), N);
			assert_int_equal(count(work, rows[i].code, rows[i].response | others), 0);
			assert_int_equal(count(work, LLC_MISSES, 0),
					 ops[j] == SIM_STORE_NT ? 0 : N);
		}
	}
}

static void a_response_needs_supplier_and_snoop_or_bit_16(void **state)
{
	static const struct {
		const char *machine;
		enum sim_op op;
		uint64_t code, mask, wanted;
	} rows[] = {
		{ "skylake-sp", SIM_CHASE, 0x01b7, 0x104000001, N },
		{ "skylake-sp", SIM_CHASE, 0x01b7, 0x004000001, 0 },
		{ "skylake-sp", SIM_CHASE, 0x01b7, 0x3f80000001, 0 },
		{ "skylake-sp", SIM_CHASE, 0x01b7, 0x3f84000000, 0 },
		{ "skylake-sp", SIM_CHASE, 0x01b7, 0x0010001, N },
		/* The directory spares the snoop, which Intel's mask leaves out. */
		{ "skylake-sp", SIM_CHASE, 0x01b7, 0x604000001, 0 },
		{ "haswell-ep", SIM_CHASE, 0x01b7, 0x200400001, N },
		{ "haswell-ep", SIM_CHASE, 0x01b7, 0x100400001, 0 },
		{ "sapphire-rapids", SIM_STORE_NT, 0x012a, 0x84000800, N },
		{ "sapphire-rapids", SIM_STORE_NT, 0x012a, 0x73c000800, 0 },
		{ "sapphire-rapids", SIM_STORE, 0x012a, 0x3f3fc00002, N },
		/* Another generation's codes count nothing. */
		{ "sapphire-rapids", SIM_CHASE, 0x01b7, 0x10001, 0 },
		{ "skylake-sp", SIM_CHASE, 0x012a, 0x10001, 0 },
		{ "nehalem", SIM_CHASE, 0x01b7, 0x0001, 0 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct workload work = { rows[i].machine, rows[i].op, 0xf, 128 };

		assert_int_equal(count(work, rows[i].code, rows[i].mask), rows[i].wanted);
	}
}

static void retired_events_tell_loads_from_stores(void **state)
{
	static const struct {
		const char *machine;
		uint64_t off, loads, stores, missed;
	} rows[] = {
		{ "nehalem", 0xf, 0x010b, 0x020b, 0x10cb },
		{ "haswell-ep", 0xf, 0x81d0, 0x82d0, 0x20d1 },
		{ "sapphire-rapids", 0xf, 0x81d0, 0x82d0, 0x20d1 },
		{ "knights-landing", 0x3, 0x4004, 0x8004, 0x0404 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		for (enum sim_op op = SIM_LOAD; op <= SIM_UPDATE; op++) {
			struct workload work = { rows[i].machine, op, rows[i].off, 64 };
			uint64_t loads = op == SIM_LOAD || op == SIM_UPDATE ? N : 0;

			assert_int_equal(count(work, rows[i].loads, 0), loads);
			assert_int_equal(count(work, rows[i].missed, 0), loads);
			assert_int_equal(count(work, rows[i].stores, 0), op == SIM_LOAD ? 0 : N);
		}
	}
}

static void later_loads_to_a_missing_line_hit_the_fill_buffer(void **state)
{
	uint64_t base = rig_boot("haswell-ep");

	(void)state;
	rig_select(0, 0x01d1);
	rig_select(1, 0x08d1);
	rig_select(2, 0x40d1);
	rig_scalars(SIM_LOAD, base, N, 8);
	assert_int_equal(rig_count(0), 0);
	assert_int_equal(rig_count(1), N / 8);
	assert_int_equal(rig_count(2), N - N / 8);

	/* The same again as vector loads, four to a line, now that the lines are there. */
	sim_run(rig_sim, 0, &(struct sim_burst){ SIM_LOAD, 16, 4, 4, &base, .count = 1 });
	assert_int_equal(rig_count(0), 4);
	base += MIB;
	sim_run(rig_sim, 0, &(struct sim_burst){ SIM_LOAD, 16, 4, 4, &base, .count = 1 });
	assert_int_equal(rig_count(2), N - N / 8 + 3);
}

static void each_prefetcher_obeys_its_own_bit(void **state)
{
	/* A prefetcher never brings the first line of a page, and may need two more to start. */
	static const struct {
		const char *machine;
		uint64_t off, code, mask;
		size_t stride;
		uint64_t least, most;
	} rows[] = {
		{ "skylake-sp", 0xf, 0x01b7, 0x10430, 64, 0, 0 },
		{ "skylake-sp", 0xe, 0x01b7, 0x10010, 64, 61 * PAGES, 63 * PAGES },
		{ "skylake-sp", 0xe, 0x01b7, 0x10400, 64, 0, 0 },
		{ "skylake-sp", 0xe, 0x01b7, 0x10010, 1024, 0, 0 },
		{ "skylake-sp", 0xd, 0x01b7, 0x10010, 64, N / 2, N / 2 },
		{ "skylake-sp", 0xd, 0x01b7, 0x10010, 1024, N, N },
		{ "skylake-sp", 0xb, 0x01b7, 0x10400, 64, 62 * PAGES, 63 * PAGES },
		{ "skylake-sp", 0xb, 0x01b7, 0x10410, 128, 0, 0 },
		{ "skylake-sp", 0x7, 0x01b7, 0x10400, 128, 61 * PAGES, 62 * PAGES },
		{ "skylake-sp", 0x7, 0x01b7, 0x10410, 4096, 0, 0 },
		{ "knights-landing", 0x2, 0x01b7, 0x12000, 64, 62 * PAGES, 63 * PAGES },
		{ "knights-landing", 0x2, 0x01b7, 0x10020, 64, 0, 0 },
		{ "knights-landing", 0x1, 0x01b7, 0x10020, 64, 61 * PAGES, 63 * PAGES },
		{ "zen3", 0x2e, 0x085a, 0, 64, 62 * PAGES, 63 * PAGES },
		{ "zen3", 0x27, 0xff72, 0, 64, 61 * PAGES, 63 * PAGES },
		{ "zen3", 0x27, 0x085a, 0, 64, 0, 0 },
		{ "zen3", 0x2f, 0xff72, 0, 64, 0, 0 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct workload work = { rows[i].machine, SIM_LOAD, rows[i].off, rows[i].stride };

		assert_in_range(count(work, rows[i].code, rows[i].mask), rows[i].least,
				rows[i].most);
	}
}

static void llc_misses_take_in_l2_prefetches_from_skylake_on(void **state)
{
	struct workload work = { "haswell-ep", SIM_LOAD, 0xe, 64 };

	(void)state;
	assert_in_range(count(work, LLC_MISSES, 0), PAGES, 3 * PAGES);
	work.machine = "skylake-sp";
	assert_int_equal(count(work, LLC_MISSES, 0), N);
	work.op = SIM_STORE;
	assert_in_range(count(work, 0x01b7, 0x10020), 61 * PAGES, 63 * PAGES);
}

static void an_l1_prefetch_is_an_llc_miss_but_no_retired_one(void **state)
{
	const struct workload work = { "nehalem", SIM_UPDATE, 0x3, 64 };
	uint64_t retired = count(work, 0x200f, 0);

	(void)state;
	assert_in_range(retired, PAGES, 2 * PAGES);
	assert_int_equal(count(work, 0x40cb, 0), N - retired);
	assert_int_equal(count(work, LLC_MISSES, 0), N);
	assert_int_equal(count(work, 0x01b7, 0xf801), N);
}

static void a_random_chase_defeats_the_prefetchers(void **state)
{
	const struct workload work = { "skylake-sp", SIM_CHASE, 0, 128 };

	(void)state;
	assert_in_range(count(work, 0x01d3, 0), N - N / 100, N);
}

static void small_pages_cost_walks_that_count_as_demand_reads(void **state)
{
	static const struct {
		const char *machine;
		uint64_t walks, code, any_miss;
	} rows[] = {
		{ "westmere-ep", 0x0208, 0x01b7, 0xf801 },
		{ "haswell-ep", 0x0e08, 0x01b7, 0x3fbfc00001 },
		{ "sapphire-rapids", 0x0e12, 0x012a, 0x3fbfc00001 },
		{ "knights-landing", BIT(18) | 0x0105, 0x01b7, 0x1981f80001 },
	};
	struct error err;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		for (int huge = 0; huge <= 1; huge++) {
			uint64_t base = 0;

			rig_open(rows[i].machine, NULL, 1);
			assert_ok(sim_map(rig_sim, N * 4 * KIB, 0, huge, &base, &err));
			rig_write(0, 0x1a6, rows[i].any_miss);
			rig_select(0, rows[i].walks);
			rig_select(1, rows[i].code);
			rig_run(0, SIM_LOAD, base, N, 4 * KIB);
			assert_int_equal(rig_count(0), huge ? 2 : N);
			/* A line of a page table holds eight entries. */
			assert_int_equal(rig_count(1), N + (huge ? 1 : N / 8));
		}
	}
}

static void the_tlb_holds_its_size_and_no_more(void **state)
{
	struct error err;
	uint64_t base = 0;

	(void)state;
	rig_open("nehalem", NULL, 1);
	assert_ok(sim_map(rig_sim, 4 * MIB, 0, false, &base, &err));
	rig_select(0, 0x0208);
	rig_select(1, 0x010c);
	for (int lap = 0; lap < 3; lap++)
		rig_run(0, SIM_LOAD, base, 512, 4 * KIB);
	assert_int_equal(rig_count(0), 512);
	for (int lap = 0; lap < 3; lap++)
		rig_run(0, SIM_STORE, base, 1024, 4 * KIB);
	assert_int_equal(rig_count(1), 512 + 2 * 1024);
}

static uint64_t lap_ns(enum sim_op op, uint64_t base)
{
	double start = sim_clock_ns(rig_sim, 0);

	rig_touch(0, op, base);
	return lround((sim_clock_ns(rig_sim, 0) - start) / N);
}

static void a_chase_pays_each_latency_and_a_stream_overlaps_them(void **state)
{
	uint64_t local = rig_boot("westmere-ep"), remote = rig_map(1);

	(void)state;
	assert_int_equal(lap_ns(SIM_CHASE, local), 68);
	assert_int_equal(lap_ns(SIM_CHASE, local), 4);
	assert_int_equal(lap_ns(SIM_CHASE, remote), 112);
	assert_int_equal(lap_ns(SIM_LOAD, local + MIB), 7);
}

static void impossible_mappings_are_refused(void **state)
{
	struct error err;
	uint64_t base;

	(void)state;
	rig_open("nehalem", NULL, 1);
	assert_int_equal(sim_map(rig_sim, MIB, 1, true, &base, &err), -1);
	assert_contains(err.cause, "no node 1");
	assert_int_equal(sim_map(rig_sim, 8 * GIB + 1, 0, true, &base, &err), -1);
	assert_contains(err.cause, "at most 8 GiB");
	assert_int_equal(sim_map(rig_sim, SIZE_MAX, 0, true, &base, &err), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_request_has_its_own_bit),
		cmocka_unit_test(a_response_needs_supplier_and_snoop_or_bit_16),
		cmocka_unit_test(retired_events_tell_loads_from_stores),
		cmocka_unit_test(later_loads_to_a_missing_line_hit_the_fill_buffer),
		cmocka_unit_test(each_prefetcher_obeys_its_own_bit),
		cmocka_unit_test(llc_misses_take_in_l2_prefetches_from_skylake_on),
		cmocka_unit_test(an_l1_prefetch_is_an_llc_miss_but_no_retired_one),
		cmocka_unit_test(a_random_chase_defeats_the_prefetchers),
		cmocka_unit_test(small_pages_cost_walks_that_count_as_demand_reads),
		cmocka_unit_test(the_tlb_holds_its_size_and_no_more),
		cmocka_unit_test(a_chase_pays_each_latency_and_a_stream_overlaps_them),
		cmocka_unit_test(impossible_mappings_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, rig_teardown);
}
