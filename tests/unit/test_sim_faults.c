/* Each fault does what it says and no more; each bad specification is refused with its reason. */
#include <errno.h>

#include "tests/unit/support_sim.h"
#include "tests/unit/unit.h"

#define N	   RIG_LINES
#define LLC_MISSES 0x412e

static uint64_t boot_with(const char *machine, const char *fault, uint64_t seed)
{
	rig_open(machine, fault, seed);
	return rig_map(0);
}

static void miss(uint64_t base)
{
	rig_touch(0, SIM_FLUSH, base);
	rig_touch(0, SIM_CHASE, base);
}

static void core_faults_change_only_their_own_counts(void **state)
{
	/* LLC misses, loads that missed, bit 12 (local DRAM) and bit 13 (remote DRAM). */
	static const struct {
		const char *fault;
		uint64_t counts[4];
	} rows[] = {
		{ NULL, { N, N, N, 0 } },
		{ "swap:12,13", { N, N, 0, N } },
		{ "swap:0,1", { N, N, 0, 0 } },
		{ "swap:8,9", { N, N, N, 0 } },
		{ "dead-bit:12", { N, N, 0, 0 } },
		{ "dead-bit:0", { N, N, 0, 0 } },
		{ "dead-bit:13", { N, N, N, 0 } },
		{ "scale:0x2e,0x41,1.25", { N * 5 / 4, N, N, 0 } },
		{ "scale:203,16,0", { N, 0, N, 0 } },
		{ "scale:0xb7,0x01,0.5", { N, N, N / 2, 0 } },
		{ "dead-counter:1", { N, 0, N, 0 } },
		{ "drop-write:0x186", { 0, N, N, 0 } },
		{ "drop-write:0x1a6", { N, N, 0, 0 } },
		{ "scale-unit:0,2", { N, N, N, 0 } },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t base = boot_with("westmere-ep", rows[i].fault, 1);

		rig_write(0, 0x1a6, 0x1001);
		rig_write(0, 0x1a7, 0x2001);
		rig_select(0, LLC_MISSES);
		rig_select(1, 0x10cb);
		rig_select(2, 0x01b7);
		rig_select(3, 0x01bb);
		miss(base);
		for (unsigned j = 0; j < 4; j++)
			assert_int_equal(rig_count(j), rows[i].counts[j]);
	}
}

static void a_swap_does_not_show_in_the_register_but_a_dropped_write_does(void **state)
{
	const struct perf_event_attr offcore = { .config = 0x01b7, .config1 = 0x1001 };

	(void)state;
	rig_open("nehalem", "swap:12,13", 1);
	rig_write(0, 0x1a6, 0x1001);
	assert_int_equal(rig_read(0, 0x1a6), 0x1001);
	rig_open("nehalem", "drop-write:0x1a6", 1);
	rig_write(0, 0x1a6, 0x1001);
	assert_int_equal(rig_read(0, 0x1a6), 0);
	assert_int_equal(rig_perf_open("cpu", offcore, 0, -1, -1), -ENXIO);
}

static void a_scaled_count_keeps_its_fractions(void **state)
{
	uint64_t base = boot_with("zen3", "scale:0x43,0x08,0.25", 1);

	(void)state;
	rig_select(0, 0x0843);
	for (uint64_t i = 1; i <= 8; i++) {
		rig_run(0, SIM_LOAD, base + 4 * KIB * i, 1, 0);
		assert_int_equal(rig_count(0), i / 4);
	}
}

static void steal_takes_a_counter_in_every_window(void **state)
{
	uint64_t base = boot_with("skylake-sp", "steal", 1);

	(void)state;
	for (int window = 0; window < 8; window++) {
		unsigned stolen = 0;

		for (unsigned i = 0; i < 3; i++)
			rig_select(i, LLC_MISSES);
		miss(base);
		for (unsigned i = 0; i < 3; i++) {
			bool kept = rig_read(0, 0x186 + i) == (USER_ON | LLC_MISSES);

			assert_int_equal(rig_count(i) == N, kept);
			stolen += !kept;
		}
		assert_int_equal(stolen, 1);
	}
}

static void under_perf_steal_multiplexes(void **state)
{
	uint64_t base = boot_with("skylake-sp", "steal", 1), words[3];
	struct perf perf = sim_perf(rig_sim);
	struct perf_event_attr attr = {
		.config = LLC_MISSES,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
	int flexible = rig_perf_open("cpu", attr, 0, -1, -1);

	attr.pinned = 1;

	int pinned = rig_perf_open("cpu", attr, 0, -1, -1);

	(void)state;
	miss(base);
	assert_int_equal(perf.ops->read(perf.self, flexible, words, sizeof(words)), sizeof(words));
	assert_int_equal(words[0], N / 2);
	assert_int_equal(words[2], words[1] / 2);
	assert_int_equal(perf.ops->read(perf.self, pinned, words, sizeof(words)), 0);
}

static void misplaced_pages_show_in_the_page_map_and_in_the_counts(void **state)
{
	uint64_t base = boot_with("westmere-ep", "misplace:0.25", 1), strays = 0;

	(void)state;
	for (uint64_t page = 0; page < N; page++)
		strays += sim_page_node(rig_sim, base + 4 * KIB * page) != 0;
	assert_in_range(strays, N / 5, N * 3 / 10);
	rig_write(0, 0x1a6, 0x2001);
	rig_select(0, 0x01b7);
	rig_run(0, SIM_CHASE, base, N, 4 * KIB);
	assert_int_equal(rig_count(0), strays);
}

/* The sum of the strays in 50 windows, each of which is checked. */
static uint64_t count_strays(uint64_t seed)
{
	uint64_t base = boot_with("haswell-ep", "noise:0.5", seed), sum = 0;

	for (int window = 0; window < 50; window++) {
		rig_select(0, LLC_MISSES);
		rig_select(1, 0x00c0);
		miss(base);
		assert_in_range(rig_count(0), N, N + N / 2);
		/* Whoever causes them retires instructions too. */
		assert_int_equal(rig_count(1) - 6 * N, rig_count(0) - N);
		sum += rig_count(0) - N;
	}
	return sum;
}

static void noise_is_bounded_and_follows_the_seed(void **state)
{
	(void)state;
	assert_in_range(count_strays(1), 50 * N / 6, 50 * N / 3);
	assert_int_equal(count_strays(1), count_strays(1));
	assert_int_not_equal(count_strays(1), count_strays(2));
}

static void an_idle_core_hears_no_noise_but_the_controllers_do(void **state)
{
	(void)state;
	for (int noisy = 0; noisy <= 1; noisy++) {
		miss(boot_with("nehalem", noisy ? "noise:1" : NULL, 1));
		rig_select(0, LLC_MISSES);
		rig_write(0, 0x3c0, 0x40072c);
		rig_write(0, 0x391, 1);
		sim_idle(rig_sim, 0, 62.0 * N);
		assert_int_equal(rig_count(0), 0);
		assert_in_range(rig_read(0, 0x3b0), noisy, noisy * N);
	}
}

static void scale_unit_miscounts_one_channel(void **state)
{
	uint64_t counts[2][3];

	(void)state;
	for (int faulty = 0; faulty <= 1; faulty++) {
		uint64_t base = boot_with("haswell-ep", faulty ? "scale-unit:1,3" : NULL, 1);
		int units[3];

		for (unsigned i = 0; i < 3; i++)
			units[i] = rig_open_unit("uncore_imc", i, 0, 0x0304);
		miss(base);
		for (unsigned i = 0; i < 3; i++)
			counts[faulty][i] = rig_perf_count(units[i]);
	}
	assert_true(counts[0][1] > 0);
	for (unsigned i = 0; i < 3; i++)
		assert_int_equal(counts[1][i], counts[0][i] * (i == 1 ? 3 : 1));
}

static struct error refusal(const char *machine, const char *const *faults, size_t count)
{
	struct error err = { .kind = ERROR_NOISE };
	struct sim *sim;

	if (sim_open(&sim, machine, faults, count, 1, &err) == 0)
		fail_msg("%s accepts '%s'", machine, count ? faults[0] : "");
	assert_null(sim);
	assert_int_equal(err.kind, ERROR_USAGE);
	return err;
}

static void a_malformed_fault_is_refused_with_its_syntax(void **state)
{
	static const struct {
		const char *spec, *cause, *remedy;
	} rows[] = {
		{ "", "no fault ''", "swap:A,B dead-bit:B" },
		{ "Swap:1,2", "no fault 'Swap:1,2'", "scale-unit:I,FACTOR" },
		{ "noise=0.1", "no fault", "noise:FRACTION" },
		{ "swap", "takes 2 values", "such as swap:0,1" },
		{ "swap:1", "takes 2 values", "swap:A,B" },
		{ "swap:1,2,3", "takes 2 values", "swap:A,B" },
		{ "swap:1,", "'' is not a whole number", "swap:A,B" },
		{ "swap:1, 2", "' 2' is not a whole number", "swap:A,B" },
		{ "swap:3,3", "the same", "two different bits" },
		{ "dead-bit:", "'' is not a whole number", "dead-bit:B" },
		{ "dead-bit:-1", "'-1' is not a whole number", "dead-bit:B" },
		{ "dead-bit:1.5", "'1.5' is not a whole number", "dead-bit:B" },
		{ "dead-bit:18446744073709551616", "not a whole number", "dead-bit:B" },
		{ "scale:2e,41,1.2", "'2e' is not a whole number, decimal or with 0x", "0x2e" },
		{ "scale:0x2e,0x41", "takes 3 values", "scale:EVENT,UMASK,FACTOR" },
		{ "scale:0x2e,0x41,1,2", "takes 3 values", "1.2" },
		{ "scale:0x2e,0x41,-1", "'-1' is not a number from 0 to 1000", "FACTOR" },
		{ "scale:0x2e,0x41,inf", "'inf' is not a number", "FACTOR" },
		{ "dead-counter:one", "'one' is not a whole number", "dead-counter:I" },
		{ "drop-write:1a6", "'1a6' is not a whole number", "drop-write:0x1a6" },
		{ "steal:", "takes 0 values", "steal alone" },
		{ "steal:1", "takes 0 values", "steal alone" },
		{ "misplace", "takes 1 value", "misplace:0.3" },
		{ "misplace:30", "'30' is not a number from 0 to 1", "misplace:0.3" },
		{ "noise:5%", "'5%' is not a number", "noise:0.05" },
		{ "noise:0,05", "takes 1 value", "noise:0.05" },
		{ "noise:nan", "'nan' is not a number", "noise:0.05" },
		{ "scale-unit:0,1001", "from 0 to 1000", "scale-unit:0,2.2" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct error err = refusal("westmere-ep", &rows[i].spec, 1);

		assert_contains(err.cause, rows[i].spec);
		assert_contains(err.cause, rows[i].cause);
		assert_contains(err.remedy, rows[i].remedy);
	}
}

static void a_fault_that_the_machine_cannot_have_is_refused(void **state)
{
	static const struct {
		const char *machine, *spec, *cause;
	} rows[] = {
		{ "nehalem", "swap:12,16", "bit 16 is outside OFFCORE_RSP, which is 0xffff" },
		{ "haswell-ep", "dead-bit:12", "bit 12 is outside" },
		{ "haswell-ep", "dead-bit:64", "bit 64 is outside" },
		{ "zen3", "dead-bit:0", "no OFFCORE_RSP register" },
		{ "zen3", "scale:0x2e,0x41,2", "counts no event 0x2e with unit mask 0x41" },
		{ "nehalem", "scale:0xbb,0x01,2", "counts no event 0xbb" },
		{ "nehalem", "scale:0x10000002e,0x41,2", "counts no event" },
		{ "nehalem", "scale:0x2e,0x141,2", "counts no event" },
		{ "knights-landing", "dead-counter:2", "has counters 0 to 1" },
		{ "nehalem", "drop-write:0x1a7", "no writable MSR 0x1a7" },
		{ "nehalem", "drop-write:0x38e", "no writable MSR 0x38e" },
		{ "nehalem", "drop-write:0x100000186", "no writable MSR" },
		{ "nehalem", "misplace:0.5", "only one node" },
		{ "westmere-ep", "scale-unit:3,2", "channels 0 to 2" },
		{ "skylake-sp", "pebs-leftover", "no adaptive PEBS" },
		{ "zen3", "frozen-uncore", "no switch that freezes" },
		{ "nehalem", "move-cpu:2,8", "has CPUs 0 to 7" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct error err = refusal(rows[i].machine, &rows[i].spec, 1);

		assert_contains(err.cause, rows[i].cause);
		assert_contains(err.remedy, "another machine");
	}
}

struct readings {
	struct sim_reading list[4];
	size_t count;
};

static void keep_reading(void *context, const struct sim_reading *reading)
{
	struct readings *readings = context;

	assert_true(readings->count < ARRAY_SIZE(readings->list));
	readings->list[readings->count++] = *reading;
}

static void an_observer_sees_the_truth_beside_each_count(void **state)
{
	static const struct {
		const char *fault;
		double factors[3]; /* LLC_MISSES, the offcore event, channel 0 */
	} rows[] = {
		{ NULL, { 1, 1, 1 } },
		{ "scale:0x2e,0x41,0.5", { 0.5, 1, 1 } },
		{ "dead-counter:0", { 0, 1, 1 } },
		{ "dead-bit:0", { 1, 0, 1 } },
		{ "scale-unit:0,2", { 1, 1, 2 } },
		{ "noise:0.5", { 1, 1, 1 } },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t base = boot_with("skylake-sp", rows[i].fault, 1);
		struct readings seen = { .count = 0 };
		int channel = rig_open_unit("uncore_imc", 0, 0, 0x0304);

		rig_write(0, 0x1a6, 0x10001);
		rig_select(0, LLC_MISSES);
		rig_select(1, 0x01b7);
		sim_observe(rig_sim, keep_reading, &seen);
		miss(base);

		const uint64_t counts[] = { rig_count(0), rig_count(1), rig_perf_count(channel) };

		assert_int_equal(seen.count, 3);
		for (size_t j = 0; j < ARRAY_SIZE(counts); j++) {
			assert_int_equal(seen.list[j].accesses, N);
			assert_int_equal(seen.list[j].counted, counts[j]);
			assert_true(seen.list[j].truth > 0);
			assert_int_equal(seen.list[j].truth * rows[i].factors[j], counts[j]);
		}
		assert_int_equal(seen.list[0].truth, N + seen.list[0].strays);
		assert_int_equal(seen.list[0].select, USER_ON | LLC_MISSES);
		assert_int_equal(seen.list[1].offcore, 0x10001);
		assert_string_equal(seen.list[2].box, "uncore_imc");
		sim_observe(rig_sim, NULL, NULL);
	}
}

static void other_limits_are_named(void **state)
{
	const char *faults[65] = { "noise:0.1", "noise:0.2" };
	char endless[200] = "noise:0.";
	struct error err = refusal("nehalem", faults, 2);

	(void)state;
	assert_contains(err.cause, "already set to 0.1");
	memset(endless + strlen(endless), '1', 150);
	err = refusal("nehalem", &(const char *){ endless }, 1);
	assert_contains(err.cause, "longer than 127 characters");
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		faults[i] = "scale:0x2e,0x41,1";
	err = refusal("nehalem", faults, ARRAY_SIZE(faults));
	assert_contains(err.cause, "at most 64 faults");
	err = refusal("nehalem", &(const char *){ "small-l3:0" }, 1);
	assert_contains(err.cause, "no L3 at all");
	err = refusal("nehalem", &(const char *){ "gremlin" }, 1);
	assert_contains(err.remedy, "frozen-uncore");
	err = refusal("pentium", NULL, 0);
	assert_contains(err.remedy, "nehalem, westmere-ep");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(core_faults_change_only_their_own_counts),
		cmocka_unit_test(a_swap_does_not_show_in_the_register_but_a_dropped_write_does),
		cmocka_unit_test(a_scaled_count_keeps_its_fractions),
		cmocka_unit_test(steal_takes_a_counter_in_every_window),
		cmocka_unit_test(under_perf_steal_multiplexes),
		cmocka_unit_test(misplaced_pages_show_in_the_page_map_and_in_the_counts),
		cmocka_unit_test(noise_is_bounded_and_follows_the_seed),
		cmocka_unit_test(an_idle_core_hears_no_noise_but_the_controllers_do),
		cmocka_unit_test(scale_unit_miscounts_one_channel),
		cmocka_unit_test(a_malformed_fault_is_refused_with_its_syntax),
		cmocka_unit_test(a_fault_that_the_machine_cannot_have_is_refused),
		cmocka_unit_test(an_observer_sees_the_truth_beside_each_count),
		cmocka_unit_test(other_limits_are_named),
	};

	return cmocka_run_group_tests(tests, NULL, rig_teardown);
}
