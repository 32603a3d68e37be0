/* What a healthy machine does whatever the seed: firmware, the kernel, neighbours and the clock. */
#include <errno.h>
#include <math.h>

#include "tests/unit/support_sim.h"
#include "tests/unit/unit.h"

#define N	   RIG_LINES
#define LLC_MISSES 0x412e

static uint64_t boot_with(const char *machine, const char *fault)
{
	rig_open(machine, fault, 1);
	return rig_map(0);
}

static int open_raw(uint64_t config, uint64_t config1, int group)
{
	const struct perf_event_attr attr = { .type = PERF_TYPE_RAW,
					      .config = config,
					      .config1 = config1 };

	return rig_perf_open(NULL, attr, 0, -1, group);
}

/* Whole nanoseconds for each load. */
static unsigned chase_ns(uint64_t base, size_t lines)
{
	double start = sim_clock_ns(rig_sim, 0);

	rig_run(0, SIM_CHASE, base, lines, 2 * LINE_BYTES);
	return lround((sim_clock_ns(rig_sim, 0) - start) / lines);
}

static void firmware_leaves_two_fixed_counters_running(void **state)
{
	uint64_t base = boot_with("haswell-ep", "firmware"), cycles = rig_read(0, 0x30a);

	(void)state;
	assert_int_equal(rig_read(31, 0x38d), 0x330);
	assert_true(cycles > UINT32_MAX);
	rig_touch(0, SIM_CHASE, base);
	assert_true(rig_read(0, 0x30a) > cycles);
	assert_int_equal(rig_read(0, 0x309), 0);
	rig_open("zen3", "firmware", 1);
	assert_int_equal(rig_read(0, 0xc0010200), 0);
}

static void an_smi_enables_every_counter_on_every_cpu(void **state)
{
	uint64_t base = boot_with("skylake-sp", "smi"), first = rig_read(0, 0x34), seen = first;

	(void)state;
	for (int window = 0; window < 500; window++) {
		rig_write(0, 0x38f, 0x1);
		rig_write(17, 0x38f, 0x1);
		rig_run(0, SIM_CHASE, base, 1, 0);
		rig_run(2, SIM_CHASE, base, 1, 0);

		uint64_t count = rig_read(0, 0x34);

		assert_in_range(count, seen, seen + 1);
		assert_int_equal(rig_read(0, 0x38f), count > seen ? 0x70000000f : 0x1);
		assert_int_equal(rig_read(17, 0x38f), rig_read(0, 0x38f));
		seen = count;
	}
	assert_in_range(seen - first, 70, 130);
}

static void a_small_l3_shows_in_the_clock_as_in_the_counts(void **state)
{
	(void)state;
	for (int small = 0; small < 2; small++) {
		uint64_t base = boot_with("zen5", small ? "small-l3:0.125" : NULL);
		size_t lines = 8 * MIB / (2 * LINE_BYTES);

		chase_ns(base, lines);
		rig_select(0, 0x0843);
		assert_int_equal(chase_ns(base, lines), small ? 130 : 18);
		assert_int_equal(rig_count(0), small ? lines : 0);
	}
	rig_open("knights-landing", "small-l3:0.125", 1);
}

static void the_clock_tells_where_a_holder_really_is(void **state)
{
	static const struct {
		const char *machine, *fault;
		unsigned holder;
		enum sim_op op;
		unsigned ns;
	} rows[] = {
		{ "zen5", NULL, 2, SIM_CHASE, 30 },
		{ "zen5", NULL, 2, SIM_STORE, 34 },
		{ "zen5", NULL, 4, SIM_CHASE, 150 },
		{ "zen5", NULL, 4, SIM_STORE, 168 },
		{ "zen5", NULL, 16, SIM_CHASE, 270 },
		{ "zen5", "move-cpu:2,0", 2, SIM_CHASE, 4 },
		{ "zen5", "move-cpu:2,4", 2, SIM_CHASE, 150 },
		{ "granite-rapids", NULL, 2, SIM_CHASE, 62 },
		{ "granite-rapids", NULL, 4, SIM_CHASE, 88 },
		{ "granite-rapids", NULL, 12, SIM_STORE, 213 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t base = boot_with(rows[i].machine, rows[i].fault);

		rig_prefetchers(rows[i].holder, rig_is_amd() ? 0x2f : 0x4f);
		rig_touch(rows[i].holder, rows[i].op, base);
		assert_int_equal(chase_ns(base, N), rows[i].ns);
	}
}

static void leftover_pebs_bits_outlast_writes_and_harm_no_count(void **state)
{
	uint64_t base = boot_with("sapphire-rapids", "pebs-leftover");

	(void)state;
	rig_select(0, LLC_MISSES);
	rig_write(0, 0x38d, 0x222);
	rig_touch(0, SIM_CHASE, base);
	assert_int_equal(rig_read(0, 0x186), BIT(34) | USER_ON | LLC_MISSES);
	assert_int_equal(rig_read(0, 0x38d), BIT(32) | 0x222);
	assert_int_equal(rig_count(0), N);
}

static void a_frozen_uncore_stays_so_until_it_is_told_to_run(void **state)
{
	static const struct {
		const char *machine;
		uint32_t global;
		uint64_t run, clock_event;
	} rows[] = {
		{ "broadwell-ep", 0x700, BIT(29), 0x00 },
		{ "skylake-sp", 0x700, BIT(61), 0x00 },
		{ "sapphire-rapids", 0x2ff0, 0, 0x01 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		rig_open(rows[i].machine, "frozen-uncore", 1);

		int clock = rig_open_unit("uncore_imc", 0, 0, rows[i].clock_event);

		sim_idle(rig_sim, 0, 1000);
		assert_int_equal(rig_perf_count(clock), 0);
		rig_write(0, rows[i].global, rows[i].run);
		sim_idle(rig_sim, 0, 1000);
		assert_true(rig_perf_count(clock) > 1000);
	}
}

static void linux_puts_events_on_counters_that_cannot_count_them(void **state)
{
	/* Linux knows of the last one's constraint, and so places it first. */
	static const uint64_t group[] = { LLC_MISSES, 0x01d3,	  0x01b7, 0x01d3,
					  0x01b7,     LLC_MISSES, 0x20d1 };
	static const struct {
		const char *machine;
		uint64_t counts[ARRAY_SIZE(group)];
	} rows[] = {
		{ "cascade-lake-ap", { N, N, N, 0, 0, N, N } },
		{ "broadwell-ep", { N, N, N, 0, 0, 0, N } },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t base = rig_boot(rows[i].machine);
		int fds[ARRAY_SIZE(group)];

		for (size_t j = 0; j < ARRAY_SIZE(group); j++)
			fds[j] = open_raw(group[j], 0x10001, j ? fds[0] : -1);
		rig_touch(0, SIM_CHASE, base);
		for (size_t j = 0; j < ARRAY_SIZE(group); j++)
			assert_int_equal(rig_perf_count(fds[j]), rows[i].counts[j]);
	}
}

static void haswell_grants_half_its_counters_beside_a_retired_load_event(void **state)
{
	(void)state;
	for (unsigned others = 1; others <= 2; others++) {
		uint64_t base = rig_boot("haswell-ep");
		int leader = open_raw(0x20d1, 0, -1);

		assert_true(open_raw(0x00c0, 0, leader) > 0);
		for (unsigned i = 0; i < others; i++)
			assert_true(open_raw(LLC_MISSES, 0, leader) > 0);
		rig_touch(0, SIM_CHASE, base);
		assert_int_equal(rig_perf_count(leader), others == 1 ? N : 0);
	}
}

static void zen_counts_flops_only_with_the_merge_event(void **state)
{
	const struct sim_burst burst = { .op = SIM_LOAD,
					 .instructions = 10,
					 .arithmetic.adds = 80 };

	(void)state;
	rig_boot("zen3");
	rig_select(0, 0xff03);
	rig_select(1, 0xf000000ff);
	rig_select(2, 0xff03);
	rig_select(3, 0xff03);
	rig_select(4, 0xf000000ff);
	sim_run(rig_sim, 0, &burst);
	assert_int_equal(rig_count(0), 80);
	assert_int_equal(rig_count(2) + rig_count(3), 0);

	rig_boot("zen3");

	int leader = open_raw(0x00c0, 0, -1), flops = open_raw(0xff03, 0, leader);

	assert_true(open_raw(0xff03, 0, leader) > 0);
	assert_int_equal(open_raw(0xff03, 0, leader), -EINVAL);
	sim_run(rig_sim, 0, &burst);
	assert_int_equal(rig_perf_count(flops), 80);
	assert_int_equal(rig_perf_count(leader), 10);
}

static void zen5_counts_only_under_its_global_control(void **state)
{
	uint64_t base = rig_boot("zen5");

	(void)state;
	assert_int_equal(rig_read(2, 0xc0000301), 0);
	rig_write(0, 0xc0000301, 0x2);
	rig_select(0, 0x0843);
	rig_select(1, 0x0843);
	rig_touch(0, SIM_CHASE, base);
	assert_int_equal(rig_count(0), 0);
	assert_int_equal(rig_count(1), N);
}

static void dies_and_channels_have_their_own_boxes(void **state)
{
	static const struct {
		const char *machine, *pmu;
		unsigned node, first, units;
		int cpu;
		uint64_t config, reads;
	} rows[] = {
		{ "cascade-lake-ap", "uncore_cha", 1, 0, 18, 0, 0x0350, 0 },
		{ "cascade-lake-ap", "uncore_cha", 1, 0, 18, 4, 0x0350, N },
		{ "granite-rapids", "uncore_imc", 2, 8, 4, 0, 0xcf05, N / 2 },
		{ "granite-rapids", "uncore_imc", 2, 8, 4, 0, 0xcf06, N / 2 },
		{ "zen5", "amd_umc", 1, 6, 6, 0, 0x010a, N },
		{ "zen5", "amd_umc", 2, 12, 6, 16, 0x010a, N },
		{ "zen5", "amd_umc", 2, 12, 6, 16, 0x020a, 0 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t sum = 0, slack = rows[i].reads == N / 2 ? rows[i].units : 0;
		int fds[18];

		rig_boot(rows[i].machine);

		uint64_t base = rig_map(rows[i].node);

		for (unsigned unit = 0; unit < rows[i].units; unit++)
			fds[unit] = rig_open_unit(rows[i].pmu, rows[i].first + unit, rows[i].cpu,
						  rows[i].config);
		rig_touch(0, SIM_CHASE, base);
		for (unsigned unit = 0; unit < rows[i].units; unit++)
			sum += rig_perf_count(fds[unit]);
		assert_in_range(sum, rows[i].reads - slack, rows[i].reads + slack);
	}
}

static void the_zen5_fabric_tells_the_sockets_apart(void **state)
{
	uint64_t sums[2] = { 0 };

	(void)state;
	for (uint64_t channel = 0; channel < 6; channel++) {
		uint64_t base = rig_boot("zen5"), event = 0x1f + 0x40 * channel;
		uint64_t select = BIT(22) | (event >> 8) << 32 | 0xfe00 | (event & 0xff);

		rig_write(0, 0xc0010240, select | 0x7000000);
		rig_write(0, 0xc0010242, select | 0xb000000);
		rig_touch(0, SIM_CHASE, base);
		rig_prefetchers(16, 0x2f);
		rig_run(16, SIM_CHASE, base + MIB, 100, LINE_BYTES);
		sums[0] += rig_read(0, 0xc0010241);
		sums[1] += rig_read(0, 0xc0010243);
	}
	assert_int_equal(sums[0], N);
	assert_int_equal(sums[1], 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(firmware_leaves_two_fixed_counters_running),
		cmocka_unit_test(an_smi_enables_every_counter_on_every_cpu),
		cmocka_unit_test(a_small_l3_shows_in_the_clock_as_in_the_counts),
		cmocka_unit_test(the_clock_tells_where_a_holder_really_is),
		cmocka_unit_test(leftover_pebs_bits_outlast_writes_and_harm_no_count),
		cmocka_unit_test(a_frozen_uncore_stays_so_until_it_is_told_to_run),
		cmocka_unit_test(linux_puts_events_on_counters_that_cannot_count_them),
		cmocka_unit_test(haswell_grants_half_its_counters_beside_a_retired_load_event),
		cmocka_unit_test(zen_counts_flops_only_with_the_merge_event),
		cmocka_unit_test(zen5_counts_only_under_its_global_control),
		cmocka_unit_test(dies_and_channels_have_their_own_boxes),
		cmocka_unit_test(the_zen5_fabric_tells_the_sockets_apart),
	};

	return cmocka_run_group_tests(tests, NULL, rig_teardown);
}
