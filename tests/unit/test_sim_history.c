/* The simulator's two short cuts change no result: packed LRU order, and recall from the log. */
#include "msr/base/rng.h"
#include "msr/sim/cache.h"
#include "tests/unit/support_sim.h"
#include "tests/unit/unit.h"

static void take_out(uint32_t *list, unsigned ways, unsigned place)
{
	memmove(list + place, list + place + 1, (ways - place - 1) * sizeof(*list));
	list[ways - 1] = 0;
}

static void check_against_a_list(unsigned ways, uint64_t seed)
{
	struct cache_set set = { .order = 0 };
	struct cache cache = { &set, 0, 1, 4 * (ways - 1) };
	uint32_t list[CACHE_MAX_WAYS] = { 0 }; /* most recent first */

	for (int step = 0; step < 20000; step++) {
		uint32_t tag = 1 + rng_next(&seed) % (2 * ways);
		unsigned place = 0;

		while (place < ways && list[place] != tag)
			place++;
		if (place < ways && rng_next(&seed) % 4 == 0) {
			cache_remove(&cache, tag);
			take_out(list, ways, place);
			continue;
		}
		assert_int_equal(cache_touch(&cache, tag), place < ways);
		if (place < ways)
			take_out(list, ways, place);
		else
			assert_int_equal(cache_insert(&cache, tag), list[ways - 1]);
		memmove(list + 1, list, (ways - 1) * sizeof(*list));
		list[0] = tag;
	}
}

static void a_set_replaces_its_least_recent_way(void **state)
{
	(void)state;
	for (unsigned ways = 1; ways <= CACHE_MAX_WAYS; ways++)
		check_against_a_list(ways, ways);
}

#define STEPS	   4
#define STEP_LINES 2048
#define PHASES	   3

struct step {
	unsigned cpu;
	enum sim_op op;
	uint64_t addresses[STEP_LINES];
};

static void invent_step(struct step *step, const uint64_t buffers[2], uint64_t *seed)
{
	static const unsigned cpus[] = { 0, 0, 0, 1, 4, 8, 23 };
	static const size_t strides[] = { 64, 128, 1024 };
	unsigned cpu_count = rig_cpu_count();
	uint64_t base = buffers[rng_next(seed) % 2];
	size_t stride = strides[rng_next(seed) % ARRAY_SIZE(strides)];

	step->cpu = cpus[rng_next(seed) % ARRAY_SIZE(cpus)] % cpu_count;
	step->op = rng_next(seed) % (SIM_FLUSH + 1);
	for (size_t i = 0; i < STEP_LINES; i++)
		step->addresses[i] =
			base + stride * (step->op == SIM_CHASE ? rng_next(seed) % STEP_LINES : i);
}

/* Cut at a new place each time, no burst is ever seen twice, and so none is recalled. */
static void run_step(const struct step *step, size_t cut)
{
	struct sim_burst burst = { step->op, LINE_BYTES, 1, 0, step->addresses, .count = cut };

	sim_run(rig_sim, step->cpu, &burst);
	burst.addresses += cut;
	burst.count = STEP_LINES - cut;
	sim_run(rig_sim, step->cpu, &burst);
}

/* Repeats a round, breaks off within it, changes something, and so on. Digests every count. */
static uint64_t play(const char *machine, uint64_t seed, bool repeatable)
{
	static struct step steps[STEPS];
	struct error err;
	uint64_t buffers[2] = { 0 }, digest = 0;
	size_t cuts = 0;

	rig_open(machine, NULL, 1 + seed % 2); /* without habits, and with all */
	assert_ok(sim_map(rig_sim, 2 * MIB, 0, true, &buffers[0], &err));
	assert_ok(sim_map(rig_sim, 2 * MIB, 0, false, &buffers[1], &err));
	rig_select(0, rig_is_amd() ? 0x5c43 : 0x412e);
	rig_select(1, rig_is_amd() ? 0x0343 : 0x4f2e);
	for (size_t i = 0; i < STEPS; i++)
		invent_step(&steps[i], buffers, &seed);
	for (int phase = 0; phase < PHASES; phase++) {
		for (size_t i = 0, end = 24 * STEPS + rng_next(&seed) % 32; i < end; i++) {
			run_step(&steps[i % STEPS], repeatable ? 0 : ++cuts);
			digest ^= rig_count(0) << 32 ^ rig_count(1);
			digest = rng_next(&digest);
		}
		if (rng_next(&seed) % 2)
			invent_step(&steps[rng_next(&seed) % STEPS], buffers, &seed);
		else if (rng_next(&seed) % 2 && strcmp(machine, "zen2") != 0)
			rig_prefetchers(0, rng_next(&seed) % 4);
		else
			sim_unmap(rig_sim, rig_map(0));
	}
	return digest;
}

static void recalled_bursts_count_as_performed_ones_do(void **state)
{
	const char *machine;
	uint64_t seed = 0;

	(void)state;
	for (size_t i = 0; (machine = sim_machine_name(i)); i++)
		for (int round = 0; round < 2; round++, seed++)
			assert_int_equal(play(machine, seed, true), play(machine, seed, false));
}

/* Enough rounds that the last ones are recalled. */
static void stream_often(uint64_t base)
{
	for (int round = 0; round < 200; round++) {
		rig_run(0, SIM_FLUSH, base, RIG_LINES, LINE_BYTES);
		rig_run(0, SIM_LOAD, base, RIG_LINES, LINE_BYTES);
	}
}

static void the_same_bursts_count_anew_on_a_changed_machine(void **state)
{
	uint64_t base = rig_boot("westmere-ep");
	struct error err;

	(void)state;
	rig_write(0, 0x1a6, 0x2011);
	rig_write(0, 0x1a7, 0xf810);
	rig_select(0, 0x01b7);
	rig_select(1, 0x01bb);
	stream_often(base);
	sim_unmap(rig_sim, base);
	assert_ok(sim_map(rig_sim, 16 * MIB, 1, true, &base, &err));
	stream_often(base);
	assert_int_equal(rig_count(0), 200 * RIG_LINES);
	assert_int_equal(rig_count(1), 0);
	rig_prefetchers(0, 0xd);
	stream_often(base);
	assert_int_equal(rig_count(1), 200 * RIG_LINES / 2);
}

/* The log holds 64 MiB of addresses, so this burst does not fit. */
static void a_burst_too_long_for_the_log_is_still_counted(void **state)
{
	const size_t count = 64 * MIB / sizeof(uint64_t);
	uint64_t base = rig_boot("nehalem");

	(void)state;
	rig_select(0, 0x010b);
	rig_run(0, SIM_LOAD, base, 100000, 0);
	rig_run(0, SIM_LOAD, base, count, 0);
	rig_run(0, SIM_LOAD, base, 100000, 0);
	assert_int_equal(rig_count(0), count + 200000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_set_replaces_its_least_recent_way),
		cmocka_unit_test(recalled_bursts_count_as_performed_ones_do),
		cmocka_unit_test(the_same_bursts_count_anew_on_a_changed_machine),
		cmocka_unit_test(a_burst_too_long_for_the_log_is_still_counted),
	};

	return cmocka_run_group_tests(tests, NULL, rig_teardown);
}
