#include "tests/unit/support_sim.h"

#include <stdio.h>
#include <stdlib.h>

#include "msr/base/rng.h"
#include "tests/unit/unit.h"

struct sim *rig_sim;
static struct msr msr;
static bool amd;

void rig_open(const char *machine, const char *fault, uint64_t seed)
{
	bool knights = strcmp(machine, "knights-landing") == 0;
	struct error err;

	sim_close(rig_sim);
	assert_ok(sim_open(&rig_sim, machine, &fault, fault != NULL, seed, &err));
	msr = sim_registers(rig_sim);
	amd = strncmp(machine, "zen", 3) == 0;
	if (strcmp(machine, "granite-rapids") == 0)
		rig_prefetchers(0, 0x4f);
	else if (strcmp(machine, "zen2") != 0)
		rig_prefetchers(0, amd ? 0x2f : knights ? 0x3 : 0xf);
	if (strcmp(machine, "zen5") == 0)
		rig_write(0, 0xc0000301, 0x3f);
}

uint64_t rig_boot(const char *machine)
{
	rig_open(machine, NULL, 1);
	return rig_map(0);
}

int rig_teardown(void **state)
{
	(void)state;
	sim_close(rig_sim);
	rig_sim = NULL;
	return 0;
}

bool rig_is_amd(void)
{
	return amd;
}

unsigned rig_cpu_count(void)
{
	struct error err;
	uint64_t clock;
	unsigned count = 0;

	while (msr.ops->read(msr.self, count, 0x10, &clock, &err) == 0)
		count++;
	return count;
}

void rig_prefetchers(unsigned cpu, uint64_t off_bits)
{
	rig_write(cpu, amd ? 0xc0000108 : 0x1a4, off_bits);
}

uint64_t rig_read(unsigned cpu, uint32_t reg)
{
	struct error err;
	uint64_t value = 0;

	assert_ok(msr.ops->read(msr.self, cpu, reg, &value, &err));
	return value;
}

void rig_write(unsigned cpu, uint32_t reg, uint64_t value)
{
	struct error err;

	assert_ok(msr.ops->write(msr.self, cpu, reg, value, &err));
}

bool rig_read_faults(uint32_t reg)
{
	struct error err;
	uint64_t value;

	return msr.ops->read(msr.self, 0, reg, &value, &err) < 0 && err.kind == ERROR_UNAVAILABLE;
}

bool rig_write_faults(uint32_t reg, uint64_t value)
{
	struct error err;

	return msr.ops->write(msr.self, 0, reg, value, &err) < 0 && err.kind == ERROR_UNAVAILABLE;
}

static uint32_t counter_register(unsigned counter)
{
	return amd ? 0xc0010201 + 2 * counter : 0xc1 + counter;
}

void rig_select(unsigned counter, uint64_t code)
{
	rig_write(0, counter_register(counter), 0);
	rig_write(0, amd ? 0xc0010200 + 2 * counter : 0x186 + counter, USER_ON | code);
}

uint64_t rig_count(unsigned counter)
{
	return rig_read(0, counter_register(counter));
}

void rig_reset(void)
{
	static const uint64_t sequence[] = { 0x4300b5, 0x4300d2, 0x4300b1, 0x4300b1 };
	uint64_t enabled = rig_read(0, 0x38f);

	rig_write(0, 0x38f, 0);
	for (unsigned i = 0; i < 4; i++)
		rig_write(0, 0x186 + i, sequence[i]);
	rig_write(0, 0x38f, 0xf);
	rig_write(0, 0x38f, 0);
	for (unsigned i = 0; i < 4; i++) {
		rig_write(0, 0x186 + i, 0);
		rig_write(0, 0xc1 + i, 0);
	}
	rig_write(0, 0x38f, enabled);
}

uint64_t rig_map(unsigned node)
{
	struct error err;
	uint64_t base = 0;

	assert_ok(sim_map(rig_sim, 16 * MIB, node, true, &base, &err));
	rig_run(0, SIM_FLUSH, base, 8, 2 * MIB);
	return base;
}

static void run_burst(unsigned cpu, struct sim_burst burst, uint64_t base, size_t stride,
		      bool shuffled)
{
	uint64_t *addresses = calloc(burst.count, sizeof(*addresses));
	uint64_t seed = 1;

	if (!addresses)
		abort();
	for (size_t i = 0; i < burst.count; i++) {
		size_t other = shuffled ? rng_next(&seed) % (i + 1) : i;

		addresses[i] = addresses[other];
		addresses[other] = base + i * stride;
	}
	burst.addresses = addresses;
	sim_run(rig_sim, cpu, &burst);
	free(addresses);
}

void rig_run(unsigned cpu, enum sim_op op, uint64_t base, size_t count, size_t stride)
{
	run_burst(cpu, (struct sim_burst){ op, LINE_BYTES, 1, 3 * count, NULL, .count = count },
		  base, stride, op == SIM_CHASE);
}

void rig_scalars(enum sim_op op, uint64_t base, size_t count, size_t stride)
{
	run_burst(0, (struct sim_burst){ op, 8, 1, 3 * count, NULL, .count = count }, base, stride,
		  false);
}

void rig_touch(unsigned cpu, enum sim_op op, uint64_t base)
{
	rig_run(cpu, op, base, RIG_LINES, 2 * LINE_BYTES);
}

int rig_perf_open(const char *pmu, struct perf_event_attr attr, pid_t pid, int cpu, int group)
{
	struct perf perf = sim_perf(rig_sim);
	char type[16];

	if (pmu) {
		assert_int_equal(perf.ops->describe(perf.self, pmu, "type", type, sizeof(type)), 0);
		attr.type = strtoul(type, NULL, 10);
	}
	attr.size = sizeof(attr);
	return perf.ops->open(perf.self, &attr, pid, cpu, group);
}

int rig_open_unit(const char *stem, unsigned unit, int cpu, uint64_t config)
{
	char pmu[40];

	snprintf(pmu, sizeof(pmu), "%s_%u", stem, unit);
	return rig_perf_open(pmu, (struct perf_event_attr){ .config = config }, -1, cpu, -1);
}

uint64_t rig_perf_count(int fd)
{
	struct perf perf = sim_perf(rig_sim);
	uint64_t count = 0;

	assert_int_equal(perf.ops->read(perf.self, fd, &count, sizeof(count)), sizeof(count));
	return count;
}
