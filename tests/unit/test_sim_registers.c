/* The simulated core's register file: what exists, what faults, and when a counter counts. */
#include "tests/unit/support_sim.h"
#include "tests/unit/unit.h"

#define LLC_MISSES 0x412e

static void miss_on(unsigned cpu, uint64_t base)
{
	rig_touch(cpu, SIM_FLUSH, base);
	rig_touch(cpu, SIM_CHASE, base);
}

static void cpuid_names_the_model_and_its_pmu(void **state)
{
	static const struct {
		const char *machine;
		uint32_t signature, pmu_eax, pmu_edx;
	} rows[] = {
		{ "nehalem", 0x106a5, 0x07300403, 0x603 },
		{ "westmere-ep", 0x206c2, 0x07300403, 0x603 },
		{ "haswell-ep", 0x306f2, 0x07300403, 0x603 },
		{ "broadwell-ep", 0x406f1, 0x07300803, 0x603 },
		{ "skylake-sp", 0x50654, 0x07300404, 0x603 },
		{ "cascade-lake-ap", 0x50657, 0x07300804, 0x603 },
		{ "sapphire-rapids", 0x806f8, 0x07300805, 0x8604 },
		{ "granite-rapids", 0xa06d1, 0x07300805, 0x8604 },
		{ "alder-lake", 0x906a4, 0x07300605, 0x8603 },
		{ "knights-landing", 0x50671, 0x07280203, 0x503 },
		{ "zen2", 0x830f10, 0, 0 },
		{ "zen3", 0xa00f11, 0, 0 },
		{ "zen5", 0xb00f21, 0, 0 },
	};

	(void)state;
	assert_null(sim_machine_name(ARRAY_SIZE(rows)));
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		assert_string_equal(sim_machine_name(i), rows[i].machine);
		rig_boot(rows[i].machine);

		struct cpuid cpuid = sim_cpuid(rig_sim);
		struct cpuid_leaf vendor = cpuid.query(cpuid.self, 0, 0);

		assert_memory_equal(&vendor.ebx, rig_is_amd() ? "Auth" : "Genu", 4);
		assert_memory_equal(&vendor.edx, rig_is_amd() ? "enti" : "ineI", 4);
		assert_int_equal(cpuid.query(cpuid.self, 1, 0).eax, rows[i].signature);
		assert_int_equal(cpuid.query(cpuid.self, 0xa, 0).eax, rows[i].pmu_eax);
		assert_int_equal(cpuid.query(cpuid.self, 0xa, 0).edx, rows[i].pmu_edx);
		assert_int_equal(cpuid.query(cpuid.self, 0x80000001, 0).ecx >> 23 & 1,
				 rig_is_amd());
	}
}

static void every_reserved_bit_faults(void **state)
{
	static const struct {
		const char *machine;
		uint32_t reg;
		uint64_t valid;
	} rows[] = {
		{ "nehalem", 0x186, 0xffffffff },
		{ "nehalem", 0x1a6, 0xffff },
		{ "nehalem", 0x38d, 0xfff },
		{ "nehalem", 0x38f, 0x70000000f },
		{ "nehalem", 0x309, 0xffffffffffff },
		{ "westmere-ep", 0x1a7, 0xffff },
		{ "westmere-ep", 0x1a4, 0xf },
		{ "haswell-ep", 0x1a6, 0x3fffff8fff },
		{ "haswell-ep", 0x4c1, 0xffffffffffff },
		{ "skylake-sp", 0x1a7, 0x3fffff8fff },
		{ "sapphire-rapids", 0x1a6, 0x3fffffffff },
		{ "sapphire-rapids", 0x18d, 0x7ffdfffff },
		{ "sapphire-rapids", 0x38d, 0x11110000bbbb },
		{ "sapphire-rapids", 0x38f, 0x1000f000000ff },
		{ "sapphire-rapids", 0x1a4, 0x2f },
		{ "knights-landing", 0x1a6, 0x799ffbb6e7 },
		{ "knights-landing", 0x1a7, 0x399ffbffe7 },
		{ "knights-landing", 0x1a4, 0x3 },
		{ "knights-landing", 0x309, 0xffffffffff },
		{ "zen3", 0xc001020a, 0x30fffd7ffff },
		{ "zen3", 0xc001020b, 0xffffffffffff },
		{ "zen3", 0xc0000108, 0x2f },
		{ "zen5", 0xc0000108, 0x3ef },
		{ "zen5", 0xc0000301, 0x3f },
		{ "granite-rapids", 0x1a4, 0xef },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t accepted = 0;

		rig_boot(rows[i].machine);
		for (unsigned bit = 0; bit < 64; bit++) {
			rig_write(0, rows[i].reg, 0);
			assert_int_equal(rig_write_faults(rows[i].reg, BIT(bit)),
					 !(rows[i].valid & BIT(bit)));
			accepted |= rig_read(0, rows[i].reg);
		}
		assert_int_equal(accepted, rows[i].valid);
	}
}

static void absent_registers_fault(void **state)
{
	static const struct {
		const char *machine;
		uint32_t regs[6];
	} rows[] = {
		{ "nehalem", { 0x1a7, 0x18a, 0xc5, 0x4c1, 0x30c, 0xc0010200 } },
		{ "haswell-ep", { 0x18a, 0x4c5, 0x391, 0x392, 0x3c0, 0x702 } },
		{ "sapphire-rapids", { 0x18e, 0xc9, 0x30d, 0xe00, 0x700, 0x20c2 } },
		{ "knights-landing", { 0x188, 0xc3, 0x4c3, 0x30c, 0x391, 0x1a8 } },
		{ "zen3", { 0x186, 0x38f, 0x1a6, 0x1a4, 0xc001020c, 0xc0000301 } },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		rig_boot(rows[i].machine);
		for (size_t j = 0; j < ARRAY_SIZE(rows[i].regs); j++) {
			assert_true(rig_read_faults(rows[i].regs[j]));
			assert_true(rig_write_faults(rows[i].regs[j], 0));
		}
	}
}

static void read_only_registers_and_absent_cpus_fault(void **state)
{
	static const uint32_t read_only[] = { 0x34, 0x345, 0x38e, 0x392, 0x702 };
	struct error err;
	uint64_t value;

	(void)state;
	rig_boot("skylake-sp");

	struct msr msr = sim_registers(rig_sim);

	for (size_t i = 0; i < ARRAY_SIZE(read_only); i++)
		assert_true(rig_write_faults(read_only[i], rig_read(0, read_only[i])));
	assert_int_equal(msr.ops->read(msr.self, 32, 0x186, &value, &err), -1);
	assert_contains(err.cause, "no CPU 32");
	assert_int_equal(msr.ops->write(msr.self, 32, 0x186, 0, &err), -1);
}

static void a_counter_write_copies_bit_31_upward(void **state)
{
	(void)state;
	rig_boot("haswell-ep");
	rig_write(0, 0xc1, 0x80000000);
	assert_int_equal(rig_count(0), 0xffff80000000);
	rig_write(0, 0xc1, 0x123400000005);
	assert_int_equal(rig_count(0), 5);
	assert_true(rig_read(0, 0x345) & BIT(13));
	rig_write(0, 0x4c1, 0x123480000000);
	assert_int_equal(rig_count(0), 0x123480000000);
}

static void counters_wrap_at_their_width(void **state)
{
	static const struct {
		const char *machine;
		uint32_t counter;
		uint64_t code, start;
	} rows[] = {
		{ "nehalem", 0xc2, LLC_MISSES, 0xfffffff6 },
		{ "skylake-sp", 0x4c2, LLC_MISSES, BIT(48) - 10 },
		{ "knights-landing", 0x4c2, LLC_MISSES, BIT(40) - 10 },
		{ "zen3", 0xc0010203, 0x0843, BIT(48) - 10 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t base = rig_boot(rows[i].machine);

		rig_select(1, rows[i].code);
		rig_write(0, rows[i].counter, rows[i].start);
		miss_on(0, base);
		assert_int_equal(rig_count(1), RIG_LINES - 10);
		if (rig_is_amd())
			continue;
		assert_int_equal(rig_read(0, 0x38e), BIT(1));
		rig_write(0, 0x390, BIT(1));
		assert_int_equal(rig_read(0, 0x38e), 0);
	}
}

static void a_counter_needs_every_enable(void **state)
{
	static const struct {
		uint32_t reg;
		uint64_t value, wanted;
	} rows[] = {
		{ 0x186, 0x43412e, RIG_LINES }, { 0x186, 0x01412e, 0 }, /* not enabled */
		{ 0x186, 0x42412e, 0 },					/* kernel only */
		{ 0x186, 0x241412e, 0 },				/* two in a cycle */
		{ 0x38f, 0x1, RIG_LINES },	{ 0x38f, 0xe, 0 },
		{ 0x391, BIT(59), 0 }, /* frozen */
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t base = rig_boot("skylake-sp");

		rig_select(0, LLC_MISSES);
		rig_write(0, rows[i].reg, rows[i].value);
		miss_on(0, base);
		assert_int_equal(rig_count(0), rows[i].wanted);
	}
}

static void fixed_counters_count_instructions_and_cycles(void **state)
{
	uint64_t base = rig_boot("skylake-sp");
	double start = sim_clock_ns(rig_sim, 0);

	(void)state;
	rig_write(0, 0x38d, 0x122);
	rig_write(0, 0x187, 0x0100c0);
	rig_touch(0, SIM_CHASE, base);

	uint64_t cycles = (sim_clock_ns(rig_sim, 0) - start) * 3.2;

	assert_int_equal(rig_read(0, 0x309), 3 * RIG_LINES);
	assert_in_range(rig_read(0, 0x30a), cycles - 1, cycles + 1);
	assert_int_equal(rig_read(0, 0x30b), 0);
	assert_int_equal(rig_read(0, 0x392), 0x700000002);
}

static void an_event_on_a_forbidden_counter_reads_zero(void **state)
{
	static const struct {
		const char *machine;
		uint64_t code, offcore;
		unsigned counters, allowed;
	} rows[] = {
		{ "nehalem", 0x0151, 0, 4, 0x3 },
		{ "westmere-ep", 0x0151, 0, 4, 0x3 },
		{ "sapphire-rapids", 0x20d1, 0, 8, 0xf },
		{ "sapphire-rapids", 0x012a, 0x10001, 8, 0xf },
		{ "sapphire-rapids", LLC_MISSES, 0, 8, 0xff },
		{ "zen3", 0x0843, 0, 6, 0x3f },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t base = rig_boot(rows[i].machine);

		if (rows[i].offcore)
			rig_write(0, 0x1a6, rows[i].offcore);
		for (unsigned j = 0; j < rows[i].counters; j++)
			rig_select(j, rows[i].code);
		miss_on(0, base);
		for (unsigned j = 0; j < rows[i].counters; j++)
			assert_int_equal(rig_count(j), rows[i].allowed & BIT(j) ? RIG_LINES : 0);
	}
}

/* Counts misses on counter 0, and then instructions. Returns the second count. */
static uint64_t change_event(const char *machine, bool reset)
{
	uint64_t base = rig_boot(machine);

	rig_select(0, LLC_MISSES);
	miss_on(0, base);
	if (reset)
		rig_reset();
	rig_select(0, 0x00c0);
	miss_on(0, base);
	return rig_count(0);
}

static void nehalem_and_westmere_change_event_only_after_the_reset(void **state)
{
	(void)state;
	assert_int_equal(change_event("nehalem", false), RIG_LINES);
	assert_int_equal(change_event("nehalem", true), 6 * RIG_LINES);
	assert_int_equal(change_event("westmere-ep", false), RIG_LINES);
	assert_int_equal(change_event("westmere-ep", true), 6 * RIG_LINES);
	assert_int_equal(change_event("haswell-ep", false), 6 * RIG_LINES);
}

static void registers_are_shared_as_documented(void **state)
{
	static const struct {
		const char *machine;
		uint32_t reg;
		unsigned sharers;
	} rows[] = {
		{ "nehalem", 0x1a6, 2 },	 { "westmere-ep", 0x1a7, 2 },
		{ "westmere-ep", 0x186, 1 },	 { "westmere-ep", 0x3c0, 12 },
		{ "haswell-ep", 0x1a6, 1 },	 { "haswell-ep", 0x1a4, 2 },
		{ "knights-landing", 0x1a6, 8 }, { "knights-landing", 0x1a4, 4 },
		{ "zen3", 0xc0010200, 1 },	 { "zen3", 0xc0000108, 2 },
		{ "zen3", 0xc0010230, 8 },	 { "zen3", 0xc0010240, 16 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		rig_boot(rows[i].machine);
		rig_write(0, rows[i].reg, 1);
		assert_int_equal(rig_read(rows[i].sharers - 1, rows[i].reg), 1);
		assert_int_equal(rig_read(rows[i].sharers, rows[i].reg), 0);
	}
}

static void only_any_thread_counts_the_sibling(void **state)
{
	uint64_t base = rig_boot("haswell-ep");

	(void)state;
	rig_select(0, LLC_MISSES);
	rig_select(1, LLC_MISSES | BIT(21));
	miss_on(1, base);
	miss_on(2, base);
	assert_int_equal(rig_count(0), 0);
	assert_int_equal(rig_count(1), RIG_LINES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cpuid_names_the_model_and_its_pmu),
		cmocka_unit_test(every_reserved_bit_faults),
		cmocka_unit_test(absent_registers_fault),
		cmocka_unit_test(read_only_registers_and_absent_cpus_fault),
		cmocka_unit_test(a_counter_write_copies_bit_31_upward),
		cmocka_unit_test(counters_wrap_at_their_width),
		cmocka_unit_test(a_counter_needs_every_enable),
		cmocka_unit_test(fixed_counters_count_instructions_and_cycles),
		cmocka_unit_test(an_event_on_a_forbidden_counter_reads_zero),
		cmocka_unit_test(nehalem_and_westmere_change_event_only_after_the_reset),
		cmocka_unit_test(registers_are_shared_as_documented),
		cmocka_unit_test(only_any_thread_counts_the_sibling),
	};

	return cmocka_run_group_tests(tests, NULL, rig_teardown);
}
