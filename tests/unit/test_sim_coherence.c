/* Where each kind of experiment lands on each simulated machine, by Intel's and AMD's masks. */
#include "tests/unit/support_sim.h"
#include "tests/unit/unit.h"

enum preparation {
	UNCACHED,
	HELD_CLEAN,
	HELD_DIRTY,
	HELD_SHARED, /* the reader had the forwarding copy, and has lost it */
	HELD_ONCE,   /* the holder read the lines, and has dropped them */
	OWN_L3,
	OWN_L2,
};

#define MISS true
#define HIT  false

/* CPU 0 reads. `offcore` and `retired` must count every line; `wrong` must count none. */
struct landing {
	unsigned home;
	enum preparation preparation;
	unsigned holder;
	bool misses;
	uint64_t offcore, wrong;
	uint16_t retired;
};

static const struct landing nehalem[] = {
	{ 0, UNCACHED, 0, MISS, 0x4001, 0xbfff, 0x200f },
	{ 0, OWN_L2, 0, HIT, 0, 0xffff, 0x02cb },
	{ 0, OWN_L3, 0, HIT, 0x0101, 0xfe01, 0x04cb },
	{ 0, HELD_CLEAN, 2, HIT, 0x0201, 0xfd01, 0x08cb },
	{ 0, HELD_ONCE, 2, HIT, 0x0201, 0xfd01, 0x08cb },
	{ 0, HELD_DIRTY, 2, HIT, 0x0401, 0xfb01, 0x020f },
};

static const struct landing westmere[] = {
	{ 0, UNCACHED, 0, MISS, 0x1001, 0xef01, 0x080f },
	{ 1, UNCACHED, 0, MISS, 0x2001, 0xdf01, 0x100f },
	{ 0, HELD_CLEAN, 12, MISS, 0x1001, 0xef01, 0x080f },
	{ 1, HELD_CLEAN, 12, MISS, 0x2001, 0xdf01, 0x100f },
	{ 1, HELD_SHARED, 12, MISS, 0x2001, 0xdf01, 0x100f },
	{ 0, HELD_DIRTY, 12, MISS, 0x0801, 0xf701, 0x040f },
	{ 1, HELD_DIRTY, 12, MISS, 0x0801, 0xf701, 0x100f },
	{ 0, HELD_DIRTY, 2, HIT, 0x0401, 0xfb01, 0x08cb },
};

static const struct landing haswell[] = {
	{ 0, UNCACHED, 0, MISS, 0x600400001, 0x000400001, 0x01d3 },
	{ 1, UNCACHED, 0, MISS, 0x63f800001, 0x780400001, 0x04d3 },
	{ 0, HELD_CLEAN, 16, MISS, 0x83fc00001, 0x7bfc00001, 0x20d3 },
	{ 1, HELD_CLEAN, 16, MISS, 0x83fc00001, 0x7bfc00001, 0x20d3 },
	{ 0, HELD_SHARED, 16, MISS, 0x400400001, 0x83fc00001, 0x01d3 },
	{ 0, HELD_DIRTY, 16, MISS, 0x103fc00001, 0xfbfc00001, 0x10d3 },
	{ 0, OWN_L3, 0, HIT, 0x1003c0001, 0x3fbfc00001, 0x04d1 },
	{ 0, HELD_ONCE, 2, HIT, 0x2003c0001, 0x1003c0001, 0x01d2 },
	{ 0, HELD_CLEAN, 2, HIT, 0x4003c0001, 0x1003c0001, 0x02d2 },
	{ 0, HELD_DIRTY, 2, HIT, 0x10003c0001, 0x4003c0001, 0x04d2 },
};

static const struct landing broadwell[] = {
	{ 0, UNCACHED, 0, MISS, 0x604000001, 0x3f80400001, 0x01d3 },
	{ 1, UNCACHED, 0, MISS, 0x63bc00001, 0x784000001, 0x04d3 },
	{ 0, HELD_CLEAN, 8, MISS, 0x87fc00001, 0x7bfc00001, 0x20d3 },
	{ 0, HELD_DIRTY, 8, MISS, 0x103fc00001, 0xfbfc00001, 0x10d3 },
	{ 0, HELD_DIRTY, 1, HIT, 0x10003c0001, 0x4003c0001, 0x04d2 },
};

static const struct landing skylake[] = {
	{ 0, UNCACHED, 0, MISS, 0x784000001, 0x3f80400001, 0x01d3 },
	{ 1, UNCACHED, 0, MISS, 0x7bb800001, 0x784000001, 0x02d3 },
	{ 0, HELD_CLEAN, 16, MISS, 0x83fc00001, 0x7bfc00001, 0x08d3 },
	{ 0, HELD_SHARED, 16, MISS, 0x604000001, 0x83fc00001, 0x01d3 },
	{ 0, HELD_DIRTY, 16, MISS, 0x103fc00001, 0xfbfc00001, 0x04d3 },
	{ 0, OWN_L3, 0, HIT, 0x1003c0001, 0x3fbfc00001, 0x08d2 },
	{ 0, HELD_ONCE, 2, HIT, 0x1003c0001, 0x3e003c0001, 0x04d1 },
	{ 0, HELD_CLEAN, 2, HIT, 0x8003c0001, 0x1003c0001, 0x04d1 },
	{ 0, HELD_DIRTY, 2, HIT, 0x10003c0001, 0x8003c0001, 0x04d2 },
};

static const struct landing sapphire[] = {
	{ 0, UNCACHED, 0, MISS, 0x104000001, 0x738000001, 0x01d3 },
	{ 1, UNCACHED, 0, MISS, 0x708000001, 0x734000001, 0x01d3 },
	{ 2, UNCACHED, 0, MISS, 0x730000001, 0x70c000001, 0x02d3 },
	{ 1, HELD_CLEAN, 8, MISS, 0x808000001, 0x830000001, 0x20d1 },
	{ 1, HELD_DIRTY, 8, MISS, 0x1008000001, 0x1030000001, 0x20d1 },
	{ 0, HELD_CLEAN, 16, MISS, 0x830000001, 0x73c000001, 0x08d3 },
	{ 0, HELD_DIRTY, 16, MISS, 0x1030000001, 0x830000001, 0x04d3 },
	{ 0, HELD_DIRTY, 2, HIT, 0x10003c0001, 0x3fbfc00001, 0x04d2 },
};

static const struct landing granite[] = {
	{ 0, UNCACHED, 0, MISS, 0x104000001, 0x738000001, 0x01d3 },
	{ 3, UNCACHED, 0, MISS, 0x730000001, 0x70c000001, 0x02d3 },
	{ 2, HELD_CLEAN, 8, MISS, 0x808000001, 0x830000001, 0x20d1 },
	{ 0, HELD_DIRTY, 12, MISS, 0x1030000001, 0x1008000001, 0x04d3 },
};

static const struct landing knights[] = {
	{ 0, UNCACHED, 0, MISS, 0x181800001, 0x180600001, 0x0404 },
	{ 1, UNCACHED, 0, MISS, 0x180600001, 0x181800001, 0x0404 },
	{ 0, HELD_CLEAN, 8, MISS, 0x800080001, 0x800400001, 0x0404 },
	{ 0, HELD_DIRTY, 56, MISS, 0x1000400001, 0x180600001, 0x2004 },
	{ 0, HELD_DIRTY, 4, HIT, 0x1e000001, 0x1981f80001, 0x0204 },
};

/* Here `offcore` and `wrong` are event codes. */
static const struct landing zen3[] = {
	{ 0, UNCACHED, 0, MISS, 0x0843, 0x5743, 0x0844 },
	{ 1, UNCACHED, 0, MISS, 0x4043, 0x1f43, 0x4044 },
	{ 0, OWN_L2, 0, HIT, 0x0143, 0x5e43, 0x4064 },
	{ 0, OWN_L3, 0, HIT, 0x0243, 0x5d43, 0x0964 },
	{ 0, HELD_DIRTY, 2, HIT, 0x0243, 0x5d43, 0x0244 },
	{ 0, HELD_CLEAN, 8, MISS, 0x0443, 0x5b43, 0x0444 },
	{ 1, HELD_DIRTY, 16, MISS, 0x1043, 0x4f43, 0x1044 },
};

/* The home of the address decides, wherever the holder is. */
static const struct landing zen2[] = {
	{ 0, UNCACHED, 0, MISS, 0x0843, 0x5743, 0x0864 },
	{ 4, UNCACHED, 0, MISS, 0x4043, 0x1f43, 0x0864 },
	{ 0, HELD_CLEAN, 4, HIT, 0x0243, 0x5d43, 0x0864 },
	{ 0, HELD_DIRTY, 16, HIT, 0x0243, 0x5d43, 0x0864 },
	{ 4, HELD_DIRTY, 16, MISS, 0x1043, 0x4f43, 0x0864 },
};

static const struct landing zen5[] = {
	{ 0, UNCACHED, 0, MISS, 0x0843, 0x5743, 0x0844 },
	{ 1, UNCACHED, 0, MISS, 0x4043, 0x1f43, 0x4044 },
	{ 0, HELD_CLEAN, 2, HIT, 0x0243, 0x5d43, 0x0244 },
	{ 0, HELD_CLEAN, 4, MISS, 0x0443, 0x5b43, 0x0444 },
	{ 0, HELD_DIRTY, 16, MISS, 0x0443, 0x5b43, 0x0444 },
	{ 1, HELD_DIRTY, 8, MISS, 0x1043, 0x4f43, 0x1044 },
};

static const struct machine_case {
	const char *name;
	uint16_t offcore_code;
	size_t l2_bytes, l3_bytes;
	const struct landing *landings;
	size_t count;
} machines[] = {
	{ "nehalem", 0x01b7, 256 * KIB, 8 * MIB, nehalem, ARRAY_SIZE(nehalem) },
	{ "westmere-ep", 0x01b7, 256 * KIB, 12 * MIB, westmere, ARRAY_SIZE(westmere) },
	{ "haswell-ep", 0x01b7, 256 * KIB, 20 * MIB, haswell, ARRAY_SIZE(haswell) },
	{ "skylake-sp", 0x01b7, MIB, 25 * MIB, skylake, ARRAY_SIZE(skylake) },
	{ "sapphire-rapids", 0x012a, 2 * MIB, 12 * MIB, sapphire, ARRAY_SIZE(sapphire) },
	{ "knights-landing", 0x01b7, MIB, 0, knights, ARRAY_SIZE(knights) },
	{ "zen3", 0, 512 * KIB, 32 * MIB, zen3, ARRAY_SIZE(zen3) },
	{ "broadwell-ep", 0x01b7, 256 * KIB, 20 * MIB, broadwell, ARRAY_SIZE(broadwell) },
	{ "granite-rapids", 0x012a, 2 * MIB, 12 * MIB, granite, ARRAY_SIZE(granite) },
	{ "zen2", 0, 512 * KIB, 16 * MIB, zen2, ARRAY_SIZE(zen2) },
	{ "zen5", 0, MIB, 32 * MIB, zen5, ARRAY_SIZE(zen5) },
};

/* Pushes out whatever `cpu` has in the nearest `bytes` of cache. */
static void displace(unsigned cpu, size_t bytes)
{
	struct error err;
	uint64_t other = 0;

	assert_ok(sim_map(rig_sim, bytes, 0, true, &other, &err));
	rig_run(cpu, SIM_LOAD, other, bytes / LINE_BYTES, LINE_BYTES);
}

static void prepare(const struct machine_case *machine, const struct landing *landing,
		    uint64_t base)
{
	enum preparation how = landing->preparation;

	if (how != UNCACHED)
		rig_touch(landing->holder, how == HELD_DIRTY ? SIM_STORE : SIM_CHASE, base);
	if (how == OWN_L3 || how == HELD_ONCE)
		displace(landing->holder, 2 * machine->l2_bytes);
	if (how == HELD_SHARED) {
		rig_touch(0, SIM_CHASE, base);
		displace(0, 2 * machine->l3_bytes);
	}
	if (how == OWN_L2)
		displace(0, 64 * KIB);
	/* One walk ahead of the window, on a line that is no part of the set. */
	rig_run(0, SIM_FLUSH, base + MIB, 1, 0);
}

static uint64_t count_once(const struct machine_case *machine, const struct landing *landing,
			   uint64_t code, uint64_t mask)
{
	rig_open(machine->name, NULL, 1);

	uint64_t base = rig_map(landing->home);

	prepare(machine, landing, base);
	if (mask)
		rig_write(0, 0x1a6, mask);
	rig_select(0, code);
	rig_touch(0, SIM_CHASE, base);
	return rig_count(0);
}

static void expect(const struct machine_case *machine, const struct landing *landing, uint64_t code,
		   uint64_t mask, uint64_t wanted)
{
	uint64_t count = count_once(machine, landing, code, mask);

	/* A holder's own prefetchers are on, and may leave the odd line in another state. */
	if (count > wanted + RIG_LINES / 100 || count + RIG_LINES / 100 < wanted)
		fail_msg("%s, case %td: event %#lx with mask %#lx counts %lu, not %lu",
			 machine->name, landing - machine->landings, code, mask, count, wanted);
}

static void check_landing(const struct machine_case *machine, const struct landing *landing)
{
	uint64_t misses = landing->misses ? RIG_LINES : 0;

	expect(machine, landing, landing->retired, 0, RIG_LINES);
	if (!machine->offcore_code) {
		expect(machine, landing, landing->offcore, 0, RIG_LINES);
		expect(machine, landing, landing->wrong, 0, 0);
		expect(machine, landing, 0x5c43, 0, misses);
		return;
	}
	if (landing->offcore)
		expect(machine, landing, machine->offcore_code, landing->offcore, RIG_LINES);
	expect(machine, landing, machine->offcore_code, landing->wrong, 0);
	expect(machine, landing, 0x412e, 0, misses);
}

static void each_experiment_lands_where_documented(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		for (size_t j = 0; j < machines[i].count; j++)
			check_landing(&machines[i], &machines[i].landings[j]);
}

static void haswell_leaves_snooped_hits_out_of_l3_hit(void **state)
{
	const struct landing peer = { .preparation = HELD_CLEAN, .holder = 2 };

	(void)state;
	assert_int_equal(count_once(&machines[2], &peer, 0x04d1, 0), 0);
	assert_int_equal(count_once(&machines[2], &peer, 0x0fd2, 0), RIG_LINES);
}

static void a_dirty_line_yields_one_hitm(void **state)
{
	uint64_t base = rig_boot("westmere-ep");

	(void)state;
	rig_touch(12, SIM_STORE, base);
	rig_write(0, 0x1a6, 0x0801);
	rig_select(2, 0x01b7);
	rig_touch(2, SIM_CHASE, base);
	rig_touch(0, SIM_CHASE, base);
	assert_int_equal(rig_count(2), 0);
	rig_touch(12, SIM_STORE, base);
	rig_touch(0, SIM_CHASE, base);
	assert_int_equal(rig_count(2), RIG_LINES);
}

static void a_new_mapping_finds_nothing_of_the_old_one_cached(void **state)
{
	uint64_t base = rig_boot("westmere-ep");

	(void)state;
	rig_touch(0, SIM_STORE, base);
	rig_touch(12, SIM_LOAD, base + MIB);
	sim_unmap(rig_sim, base);
	assert_int_equal(rig_map(1), base);
	rig_write(0, 0x1a6, 0x2001);
	rig_select(0, 0x01b7);
	rig_touch(0, SIM_CHASE, base);
	assert_int_equal(rig_count(0), RIG_LINES);

	/* A tag left behind would now be evicted, and its line is gone. */
	sim_unmap(rig_sim, base);
	assert_int_equal(rig_map(0), base);

	uint64_t other = rig_map(0);

	rig_touch(0, SIM_STORE, base);
	sim_unmap(rig_sim, base);
	rig_select(1, 0x412e);
	rig_run(0, SIM_LOAD, other, 8 * RIG_LINES, LINE_BYTES);
	assert_in_range(rig_count(1), 8 * RIG_LINES, 8 * RIG_LINES + 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_experiment_lands_where_documented),
		cmocka_unit_test(haswell_leaves_snooped_hits_out_of_l3_hit),
		cmocka_unit_test(a_dirty_line_yields_one_hitm),
		cmocka_unit_test(a_new_mapping_finds_nothing_of_the_old_one_cached),
	};

	return cmocka_run_group_tests(tests, NULL, rig_teardown);
}
