/* Other agents on the machine: the `noise`, `steal` and `smi` faults. */
#include "msr/base/rng.h"
#include "msr/sim/state.h"

#define SMI_CHANCE 0.2

/* What a watchdog programs: cycles in every ring, with an interrupt. */
static uint64_t thief_select(const struct core_pmu *pmu)
{
	return (pmu->amd ? 0x76 : 0x3c) | SELECT_USER | SELECT_KERNEL | SELECT_INTERRUPT |
	       SELECT_ENABLE;
}

/* Counters that perf holds are not overwritten: the kernel shares them out instead. */
static void steal_counter(struct sim *sim, struct cpu *cpu)
{
	const struct core_pmu *pmu = cpu->core->pmu;
	unsigned first = rng_next(&sim->rng) % pmu->counters;

	for (unsigned i = 0; i < pmu->counters; i++) {
		unsigned index = (first + i) % pmu->counters;

		if (sim_counter_running(sim, cpu, index) && !(cpu->perf_counters & BIT(index)) &&
		    cpu->selects[index] != thief_select(pmu)) {
			cpu->selects[index] = thief_select(pmu);
			return;
		}
	}
}

/* Every CPU enters SMM. Told to freeze its counters there, it leaves with all of them enabled. */
static void take_smi(struct sim *sim)
{
	sim->smi_count++;
	for (struct cpu *cpu = sim->cpus; cpu < sim->cpus + sim->cpu_count; cpu++)
		if (cpu->debug_control & DEBUG_FREEZE_IN_SMM)
			cpu->global_control |= sim_counter_bits(cpu->core->pmu);
}

void sim_enter_window(struct sim *sim, struct cpu *cpu)
{
	if (cpu->window == sim->window)
		return;
	cpu->window = sim->window;
	cpu->accesses = cpu->strays = 0;
	cpu->strays_due = 0;
	if (sim->faults.smi && sim->smi_window != sim->window && rng_unit(&sim->rng) < SMI_CHANCE)
		take_smi(sim);
	sim->smi_window = sim->window;
	if (sim_faults_of(sim, cpu)->noise)
		cpu->noise_share = sim_faults_of(sim, cpu)->noise * rng_unit(&sim->rng);
	if (sim_faults_of(sim, cpu)->steal)
		steal_counter(sim, cpu);
}

static const enum kind stray_kinds[] = { LOAD, LOAD, STORE, CODE };

/* A route is a kind and any channel of the machine. Strays displace nothing from the caches. */
static void send_strays(struct sim *sim, const struct core *core, unsigned route, uint64_t amount)
{
	struct counts *counts = &sim->pending.counts;
	enum kind kind = stray_kinds[route % ARRAY_SIZE(stray_kinds)];
	unsigned channel = route / ARRAY_SIZE(stray_kinds);
	enum place place = core->place_of_channel[channel];

	counts_add(counts, flow_cell(kind, sim_quiet_dram(sim->model), place), amount);
	counts_add(counts, transfer_cell(channel, read_from(place)), amount);
	if (kind != CODE)
		counts_add(
			counts,
			flow_cell(kind == LOAD ? RETIRED_LOAD : RETIRED_STORE, NO_SOURCE, OWN_NODE),
			amount);
	if (kind == STORE) {
		counts_add(counts, flow_cell(MEMORY_WRITE_BACK, DRAM_UNSNOOPED, place), amount);
		counts_add(counts, transfer_cell(channel, TRANSFER_WRITE), amount);
	}
}

/* Strays share the routes evenly, and those left over pick one at random. */
uint64_t sim_add_strays(struct sim *sim, struct cpu *cpu, double accesses)
{
	unsigned routes = ARRAY_SIZE(stray_kinds) * sim->package_channels * sim->model->packages;

	cpu->strays_due += accesses * cpu->noise_share;

	uint64_t strays = cpu->strays_due, left = strays;

	cpu->strays_due -= strays;
	cpu->strays += strays;
	for (unsigned route = 0; strays >= routes && route < routes; route++) {
		send_strays(sim, cpu->core, route, strays / routes);
		left -= strays / routes;
	}
	for (; left; left--)
		send_strays(sim, cpu->core, (rng_next(&sim->rng) >> 32) * routes >> 32, 1);
	return strays;
}
