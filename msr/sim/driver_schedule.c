/* Puts perf events on counters, within the constraints, and collects what they counted. */
#include "msr/sim/driver.h"

/* Slots are the general counters, then the fixed ones. */
#define FIXED_SLOT SIM_MAX_COUNTERS
#define SLOT_COUNT (SIM_MAX_COUNTERS + SIM_MAX_FIXED)

#define EVEN_COUNTERS 0x55
#define MERGE_SELECT  (SELECT_EVENT_HIGH | SELECT_EVENT | SELECT_ENABLE)

#define each_event(event, sim)                                                                     \
	for (struct perf_event * (event) = (sim)->events;                                          \
	     (event) < (sim)->events + (sim)->event_count; (event)++)

struct plan {
	struct perf_event *events[SLOT_COUNT];
	unsigned slots[SLOT_COUNT];
	int offcore_registers[SLOT_COUNT];
	size_t count;
	bool offcore_taken[2];
	uint64_t offcore_values[2];
};

static bool needs_pair(const struct core_pmu *pmu, const struct perf_event *event)
{
	return pmu->amd && !event->box && sim_event_code(pmu, event->select) == AMD_FLOPS;
}

static uint32_t allowed_slots(const struct core_pmu *pmu, const struct perf_event *event)
{
	static const uint64_t fixed_events[SIM_MAX_FIXED] = { 0x00c0, 0x003c, 0x0300, 0x0400 };
	uint64_t config = event->select & ~(SELECT_USER | SELECT_KERNEL);

	if (event->box)
		return BIT(event->box->type->counters) - 1;
	if (needs_pair(pmu, event))
		return EVEN_COUNTERS & (BIT(pmu->counters) - 1);

	uint32_t general = sim_allowed_counters(pmu, pmu->linux_constraints, config);

	/* Event 0 stands for a fixed counter, and means nothing on a general one. */
	for (unsigned i = 0; i < pmu->fixed_counters && i < SIM_MAX_FIXED; i++)
		if (config == fixed_events[i])
			return BIT(FIXED_SLOT + i) | (config & SELECT_EVENT ? general : 0);
	return general;
}

/* A fixed counter if the event has one, or else the lowest that is free. */
static bool take_slot(const struct core_pmu *pmu, struct plan *plan, size_t index, uint32_t *used)
{
	const struct perf_event *event = plan->events[index];
	uint32_t allowed = allowed_slots(pmu, event);

	for (unsigned i = 0; i < SLOT_COUNT; i++) {
		unsigned slot = (FIXED_SLOT + i) % SLOT_COUNT;
		uint32_t needed = (needs_pair(pmu, event) ? 3U : 1U) << slot;

		if ((allowed & BIT(slot)) && !(*used & needed)) {
			plan->slots[index] = slot;
			*used |= needed;
			return true;
		}
	}
	return false;
}

/* As Linux does: the events with the fewest choices first, and equals in the order given. */
static bool assign_slots(const struct core_pmu *pmu, struct plan *plan)
{
	uint32_t used = 0;

	for (int choices = 0; choices <= SLOT_COUNT; choices++)
		for (size_t i = 0; i < plan->count; i++)
			if (__builtin_popcount(allowed_slots(pmu, plan->events[i])) == choices &&
			    !take_slot(pmu, plan, i, &used))
				return false;
	return true;
}

/* The register that the event names, or else the other one. -1 if both hold other values. */
static int claim_offcore(const struct offcore *offcore, struct plan *plan, unsigned named,
			 uint64_t value)
{
	for (unsigned i = 0; i < offcore->registers; i++) {
		unsigned index = (named + i) % offcore->registers;

		if ((value & ~offcore->valid[index]) ||
		    (plan->offcore_taken[index] && plan->offcore_values[index] != value))
			continue;
		plan->offcore_taken[index] = true;
		plan->offcore_values[index] = value;
		return (int)index;
	}
	return -1;
}

static bool add_event(const struct core_pmu *pmu, struct plan *plan, struct perf_event *event)
{
	int offcore = event->box ? -1 : sim_offcore_index(pmu, event->select);

	if (plan->count == SLOT_COUNT)
		return false;
	if (offcore >= 0) {
		offcore = claim_offcore(&pmu->offcore, plan, offcore, event->extra);
		if (offcore < 0)
			return false;
	}
	/* A box has one filter. */
	for (size_t i = 0; event->box && event->extra && i < plan->count; i++)
		if (plan->events[i]->extra && plan->events[i]->extra != event->extra)
			return false;
	plan->offcore_registers[plan->count] = offcore;
	plan->events[plan->count++] = event;
	return true;
}

/* Beside an event that would corrupt its sibling's counts, Linux grants half the counters. */
static bool within_half(const struct core_pmu *pmu, const struct plan *plan)
{
	unsigned general = 0;
	bool leaks = false;

	for (size_t i = 0; i < plan->count && !plan->events[i]->box; i++) {
		unsigned event = sim_event_code(pmu, plan->events[i]->select);

		general += plan->slots[i] < FIXED_SLOT;
		leaks |= pmu->leaks_to_sibling && event >= 0xd0 && event <= 0xd3;
	}
	return !leaks || general <= pmu->counters / 2;
}

/* Leaves the plan as it was unless the whole group fits. A trial, on opening, is more lenient. */
static bool add_group(struct sim *sim, struct plan *plan, const struct perf_event *leader,
		      bool trial)
{
	struct plan larger = *plan;

	each_event (event, sim)
		if (event->open && event->leader == leader && (event->enabled || trial) &&
		    !add_event(leader->pmu, &larger, event))
			return false;
	if (!assign_slots(leader->pmu, &larger) || (!trial && !within_half(leader->pmu, &larger)))
		return false;
	*plan = larger;
	return true;
}

bool sim_perf_group_fits(struct sim *sim, const struct perf_event *leader)
{
	struct plan plan = { 0 };

	return add_group(sim, &plan, leader, true);
}

static void write_select(struct sim *sim, const struct perf_event *event, uint64_t select)
{
	struct cpu *cpu = &sim->cpus[event->cpu];
	unsigned slot = event->slot;

	if (event->box) {
		event->box->selects[slot] = select;
	} else if (slot >= FIXED_SLOT) {
		uint64_t nibble = UINT64_C(0xf) << 4 * (slot - FIXED_SLOT);
		uint64_t rings = (select & SELECT_USER ? FIXED_USER : 0) |
				 (select & SELECT_KERNEL ? FIXED_KERNEL : 0);

		sim_write_register(sim, event->cpu, MSR_FIXED_CTR_CTRL,
				   (cpu->fixed_control & ~nibble) | msr_field(nibble, rings));
	} else {
		sim_write_register(sim, event->cpu,
				   sim->model->pmu->amd ? MSR_AMD_PERF_CTL0 + 2 * slot
							: MSR_PERFEVTSEL0 + slot,
				   select);
		cpu->perf_counters = (cpu->perf_counters & ~BIT(slot)) | (select ? BIT(slot) : 0);
		if (needs_pair(sim->model->pmu, event))
			sim_write_register(sim, event->cpu, MSR_AMD_PERF_CTL0 + 2 * (slot + 1),
					   select ? MERGE_SELECT : 0);
	}
}

static void program_box(struct sim *sim, struct perf_event *event)
{
	struct box *box = event->box;
	struct package *package = &sim->packages[box->package];

	box->control = 0;
	if (event->extra) {
		box->filters[0] = (uint32_t)event->extra;
		box->filters[1] = event->extra >> 32;
	}
	if (box->type->msrs.global_enables)
		package->uncore_global |= BIT(box->type->counters) - 1;
	write_select(sim, event, event->select | box->type->enable);
	event->counter = &box->counters[event->slot];
}

static void program_core(struct sim *sim, struct perf_event *event, int offcore)
{
	const struct core_pmu *pmu = event->pmu;
	struct cpu *cpu = &sim->cpus[event->cpu];
	uint64_t select = event->select | SELECT_ENABLE | SELECT_INTERRUPT;

	if (offcore >= 0) {
		select = (select & ~(SELECT_EVENT | SELECT_UMASK)) | pmu->offcore.codes[offcore];
		sim_write_register(sim, event->cpu, MSR_OFFCORE_RSP_0 + offcore, event->extra);
	}
	write_select(sim, event, select);
	if (pmu->version)
		sim_write_register(sim, event->cpu, pmu->amd ? MSR_AMD_GLOBAL_CTL : MSR_GLOBAL_CTRL,
				   sim_global_bits(pmu));
	event->counter = event->slot >= FIXED_SLOT ? &cpu->fixed[event->slot - FIXED_SLOT]
						   : &cpu->general[event->slot];
}

static bool on_pmu(const struct perf_event *event, const struct box *box, unsigned cpu)
{
	return event->open && event->box == box && (box || event->cpu == cpu);
}

static bool wants_counter(const struct perf_event *event)
{
	return event->enabled && event->leader->enabled && !event->leader->failed;
}

static double clock_of(const struct sim *sim, const struct perf_event *event)
{
	return event->follows_thread ? sim->cpus[event->cpu].clock_ns : sim->elapsed_ns;
}

static void plan_groups(struct sim *sim, struct plan *plan, const struct box *box, unsigned cpu,
			bool pinned)
{
	each_event (event, sim)
		if (on_pmu(event, box, cpu) && event == event->leader && event->pinned == pinned &&
		    wants_counter(event) && (event->only_cpu < 0 || event->only_cpu == (int)cpu) &&
		    (box || event->pmu == sim->cpus[cpu].core->pmu) &&
		    !add_group(sim, plan, event, false))
			event->failed = pinned;
}

/* What the kernel's workaround for AAK100 leaves behind, whoever else had a counter. */
static void reset_counters(struct cpu *cpu)
{
	for (unsigned i = 0; i < SIM_MAX_COUNTERS; i++)
		cpu->selects[i] = cpu->latched[i] = cpu->general[i].value = 0;
}

void sim_perf_start(struct sim *sim, const struct box *box, unsigned cpu)
{
	struct plan plan = { 0 };

	plan_groups(sim, &plan, box, cpu, true);
	plan_groups(sim, &plan, box, cpu, false);
	if (!box && plan.count && sim->model->pmu->needs_reset)
		reset_counters(&sim->cpus[cpu]);
	for (size_t i = 0; i < plan.count; i++) {
		struct perf_event *event = plan.events[i];

		event->slot = plan.slots[i];
		if (box)
			program_box(sim, event);
		else
			program_core(sim, event, plan.offcore_registers[i]);
		event->counter_seen = event->counter->total;
	}
	each_event (event, sim) {
		if (on_pmu(event, box, cpu)) {
			event->clock_seen = clock_of(sim, event);
			event->window_seen = sim->cpus[cpu].window;
		}
	}
}

/* Under `steal` another user has the counters for half of any time in which the CPU ran. */
static void collect(struct sim *sim, struct perf_event *event, double ns)
{
	bool robbed = !event->box && sim->cpu_faults[event->cpu].steal &&
		      sim->cpus[event->cpu].window != event->window_seen;
	unsigned users = robbed ? 2 : 1;

	event->count += (event->counter->total - event->counter_seen) / users;
	event->running_ns += ns / users;
	event->failed = robbed && event->pinned;
	event->counter = NULL;
	write_select(sim, event, 0);
}

void sim_perf_stop(struct sim *sim, const struct box *box, unsigned cpu)
{
	sim_end_window(sim);
	each_event (event, sim) {
		if (!on_pmu(event, box, cpu))
			continue;

		double ns = clock_of(sim, event) - event->clock_seen;

		if (event->counter || wants_counter(event))
			event->enabled_ns += ns;
		if (event->counter)
			collect(sim, event, ns);
	}
}
