/* The core counters: each takes from the pending counts what the bits written to it select. */
#include "msr/sim/state.h"

#define OFFCORE_ANY_RESPONSE BIT(16)
#define OFFCORE_SNOOP	     MSR_BITS(37, 31)
#define SLOTS_PER_CYCLE	     6

unsigned sim_event_code(const struct core_pmu *pmu, uint64_t select)
{
	return msr_extract(SELECT_EVENT, select) |
	       (pmu->amd ? msr_extract(SELECT_EVENT_HIGH, select) << 8 : 0);
}

uint32_t sim_allowed_counters(const struct core_pmu *pmu, const struct constraint *table,
			      uint64_t select)
{
	unsigned event = sim_event_code(pmu, select);

	for (const struct constraint *row = table; row && row->counters; row++)
		if (event >= row->first && event <= row->last)
			return row->counters;
	return BIT(pmu->counters) - 1;
}

int sim_offcore_index(const struct core_pmu *pmu, uint64_t select)
{
	for (unsigned i = 0; i < pmu->offcore.registers; i++)
		if (pmu->offcore.codes[i] == (select & (SELECT_EVENT | SELECT_UMASK)))
			return (int)i;
	return -1;
}

uint64_t *sim_offcore_registers(struct sim *sim, const struct cpu *cpu)
{
	size_t index = cpu - sim->cpus;

	return sim->cpus[index - index % cpu->core->pmu->offcore.sharers].offcore;
}

/* Whether a selected rule covers the flow, or any flow if that is NULL. */
static bool event_covers(const struct sim *sim, const struct core_pmu *pmu, unsigned event,
			 unsigned umask, const struct flow *flow)
{
	for (size_t i = 0; i < ARRAY_SIZE(pmu->rules) && pmu->rules[i]; i++)
		for (const struct rule *rule = pmu->rules[i]; rule->kinds; rule++)
			if (rule_selected(rule, event, umask) && rule_holds(rule, sim->habits) &&
			    (!flow || rule_covers(rule, flow)))
				return true;
	return false;
}

bool sim_knows_event(const struct sim *sim, unsigned event, unsigned umask)
{
	for (const struct model *kind = sim->model; kind; kind = kind->e_cores)
		if (event_covers(sim, kind->pmu, event, umask | WITH_EDGE, NULL) ||
		    (event <= SELECT_EVENT &&
		     sim_offcore_index(kind->pmu, umask << 8 | event) >= 0))
			return true;
	return false;
}

static uint64_t response_bits(const struct sim *sim, const struct core_pmu *pmu,
			      const struct flow *flow)
{
	const struct response *row = pmu->offcore.responses;

	while (row->bits &&
	       !(admits(row->sources, flow->source) && admits(row->places, flow->place) &&
		 admits(row->kinds, flow->kind) && !(row->with & ~sim->habits)))
		row++;
	return row->bits;
}

/* A prefetch instruction has no request bit of its own. */
static enum kind offcore_kind(enum kind kind)
{
	if (kind == SOFTWARE_RFO)
		return STORE;
	return BIT(kind) & SOFTWARE ? L1_PREFETCH : kind;
}

/* SDM vol. 3B, off-core response: the request, and any response or both supplier and snoop. */
static bool offcore_covers(const struct sim *sim, const struct core_pmu *pmu, uint64_t mask,
			   const struct flow *flow)
{
	const struct offcore *offcore = &pmu->offcore;
	uint64_t response = response_bits(sim, pmu, flow);
	uint64_t snoop = response & OFFCORE_SNOOP;

	if (!response || !(mask & offcore->requests[offcore_kind(flow->kind)]))
		return false;
	if (offcore->any_response && (mask & OFFCORE_ANY_RESPONSE))
		return true;
	return (mask & response & ~snoop) && (!snoop || (mask & snoop));
}

static uint64_t effective_mask(const struct faults *faults, uint64_t written)
{
	uint64_t mask = 0;

	for (; written; written &= written - 1)
		mask |= faults->offcore_meaning[__builtin_ctzll(written)];
	return mask;
}

static double erratum_factor(const struct sim *sim, const struct core_pmu *pmu, unsigned event,
			     unsigned umask)
{
	for (const struct erratum *row = pmu->errata; row && row->event; row++)
		if (row->event == event && (row->umask & umask))
			return 1 - sim->shortfall;
	return 1;
}

/* What a sound counter takes from the flows, if its OFFCORE_RSP holds `mask`. */
static double select_flows(const struct sim *sim, const struct core_pmu *pmu, uint64_t select,
			   uint64_t mask, const struct flow *flows, size_t count)
{
	unsigned event = sim_event_code(pmu, select), umask = msr_extract(SELECT_UMASK, select);
	unsigned edge = select & SELECT_EDGE ? WITH_EDGE : 0;
	bool offcore = sim_offcore_index(pmu, select) >= 0;
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		if (offcore ? offcore_covers(sim, pmu, mask, &flows[i])
			    : event_covers(sim, pmu, event, umask | edge, &flows[i]))
			sum += flows[i].count;
	return sum * erratum_factor(sim, pmu, event, umask);
}

static uint64_t offcore_value(struct sim *sim, const struct cpu *cpu, uint64_t select)
{
	int index = sim_offcore_index(cpu->core->pmu, select);

	return index < 0 ? 0 : sim_offcore_registers(sim, cpu)[index];
}

static double fault_factor(const struct faults *faults, unsigned event, unsigned umask)
{
	double factor = 1;

	for (size_t i = 0; i < faults->scale_count; i++)
		if (faults->scales[i].event == event && faults->scales[i].umask == umask)
			factor *= faults->scales[i].factor;
	return factor;
}

/* The same for a counter as the faults have left it. */
static double select_with_faults(struct sim *sim, const struct cpu *cpu, uint64_t select,
				 const struct flow *flows, size_t count)
{
	uint64_t mask = effective_mask(sim_faults_of(sim, cpu), offcore_value(sim, cpu, select));

	return select_flows(sim, cpu->core->pmu, select, mask, flows, count) *
	       fault_factor(sim_faults_of(sim, cpu), sim_event_code(cpu->core->pmu, select),
			    msr_extract(SELECT_UMASK, select));
}

static bool globally_enabled(const struct sim *sim, const struct cpu *cpu, unsigned bit)
{
	return !sim->model->pmu->version ||
	       ((cpu->global_control & BIT(bit)) && !(cpu->global_status & STATUS_FROZEN));
}

bool sim_counter_running(const struct sim *sim, const struct cpu *cpu, unsigned index)
{
	return (cpu->selects[index] & SELECT_ENABLE) && globally_enabled(sim, cpu, index);
}

/* All traffic is the host's, in user mode, and never two of a kind in one cycle. */
static bool select_listens(uint64_t select, bool own_traffic)
{
	return (select & SELECT_USER) && (own_traffic || (select & SELECT_ANY_THREAD)) &&
	       !(select & (SELECT_INVERT | SELECT_GUEST_ONLY)) &&
	       msr_extract(SELECT_THRESHOLD, select) <= 1;
}

bool sim_models(const struct sim *sim, unsigned cpu, uint64_t select)
{
	const struct core_pmu *pmu = sim->cpus[cpu].core->pmu;
	unsigned edge = select & SELECT_EDGE ? WITH_EDGE : 0;

	return select_listens(select, true) &&
	       (sim_offcore_index(pmu, select) >= 0 ||
		event_covers(sim, pmu, sim_event_code(pmu, select),
			     msr_extract(SELECT_UMASK, select) | edge, NULL));
}

/* Whether the hardware can count that counter's event there, in user mode. */
static bool well_placed(const struct core_pmu *pmu, const struct cpu *cpu, unsigned index)
{
	uint64_t select = cpu->selects[index];

	if (pmu->amd && sim_event_code(pmu, select) == AMD_FLOPS)
		return index % 2 == 0 && (cpu->selects[index + 1] & SELECT_ENABLE) &&
		       sim_event_code(pmu, cpu->selects[index + 1]) == AMD_MERGE;
	return sim_allowed_counters(pmu, pmu->constraints, select) & ~pmu->kernel_only_counters &
	       BIT(index);
}

static void count_general(struct sim *sim, struct cpu *cpu, const struct flow *flows, size_t count)
{
	const struct core_pmu *pmu = cpu->core->pmu;

	for (unsigned i = 0; i < pmu->counters; i++) {
		uint64_t select = cpu->selects[i];
		double amount = 0;

		if (!sim_counter_running(sim, cpu, i) ||
		    !select_listens(select, cpu == sim->pending.cpu))
			continue;
		if (well_placed(pmu, cpu, i)) {
			/* Without its reset, such a counter goes on with the event that it had. */
			if (!pmu->needs_reset || !cpu->latched[i])
				cpu->latched[i] = select;
			amount = select_with_faults(sim, cpu, cpu->latched[i], flows, count) *
				 sim_faults_of(sim, cpu)->counter_factors[i];
		}
		if (sim_count(&cpu->general[i], amount, pmu->width))
			cpu->global_status |= BIT(i);
		if (!sim->observer)
			continue;

		uint64_t mask = offcore_value(sim, cpu, select);
		struct sim_reading *reading =
			sim_add_reading(sim, &cpu->general[i],
					select_flows(sim, pmu, select, mask, flows, count), amount);

		reading->select = select;
		reading->offcore = mask;
	}
}

static void count_fixed(struct sim *sim, struct cpu *cpu)
{
	const struct core_pmu *pmu = cpu->core->pmu;
	uint64_t cycles = counts_plain(&sim->pending.counts, CYCLE);
	/* perf may put the first two events here, so their faults follow them. */
	const double amounts[SIM_MAX_FIXED] = {
		counts_plain(&sim->pending.counts, INSTRUCTION) *
			fault_factor(sim_faults_of(sim, cpu), 0xc0, 0),
		cycles * fault_factor(sim_faults_of(sim, cpu), 0x3c, 0),
		cycles, /* there is no turbo, so reference cycles are the same */
		cycles * SLOTS_PER_CYCLE,
	};

	for (unsigned i = 0; i < pmu->fixed_counters && i < SIM_MAX_FIXED; i++) {
		uint64_t control = cpu->fixed_control >> (4 * i);

		if ((control & FIXED_USER) && globally_enabled(sim, cpu, GLOBAL_FIXED_SHIFT + i) &&
		    (cpu == sim->pending.cpu || (control & FIXED_ANY_THREAD)) &&
		    sim_count(&cpu->fixed[i], amounts[i], pmu->width))
			cpu->global_status |= BIT(GLOBAL_FIXED_SHIFT + i);
	}
}

void sim_settle(struct sim *sim)
{
	struct flow flows[FLOW_CELLS];
	unsigned threads = sim->model->threads;

	if (!sim->pending.cpu)
		return;

	size_t count = counts_list_flows(&sim->pending.counts, flows);
	struct cpu *siblings = sim->pending.cpu - (sim->pending.cpu - sim->cpus) % threads;

	for (unsigned i = 0; i < threads && !sim->pending.background; i++) {
		count_general(sim, &siblings[i], flows, count);
		count_fixed(sim, &siblings[i]);
	}
	sim_count_uncore(sim, flows, count);
	counts_clear(&sim->pending.counts);
	sim->pending.cpu = NULL;
	sim->pending.background = false;
}

void sim_end_window(struct sim *sim)
{
	sim_settle(sim);
	if (sim->observer)
		sim_report_readings(sim);
	sim->window++;
}

void sim_observe(struct sim *sim, sim_observer *observer, void *context)
{
	sim_end_window(sim);
	sim->observer = observer;
	sim->observer_context = context;
}
