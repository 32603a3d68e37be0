/* Runs bursts: adds what they cause to the pending counts, and works out their time. */
#include "msr/sim/state.h"

#define FILL_BUFFERS	       10 /* independent demand accesses in flight */
#define L2_QUEUE	       16 /* all requests in flight, prefetches included */
#define INSTRUCTIONS_PER_CYCLE 3

#define AWAITED	   (DEMAND_READS | STORES | BIT(FLUSH))
#define PREFETCHED (BIT(L1_PREFETCH) | L2_PREFETCHES | L3_PREFETCHES | SOFTWARE)

static void count(struct sim *sim, enum kind kind, enum source source, uint64_t amount)
{
	counts_add(&sim->pending.counts, flow_cell(kind, source, OWN_NODE), amount);
}

/* The accesses that follow the first at each address. Independent loads outrun the line. */
static void count_followers(struct sim *sim, const struct sim_burst *burst)
{
	uint64_t followers = MAX(burst->per_address, 1) - 1;
	uint64_t arrived = burst->op == SIM_CHASE
				   ? burst->count
				   : sim->traffic.amounts[flow_cell(LOAD, L1, OWN_NODE)];

	if (burst->op == SIM_CHASE || burst->op == SIM_LOAD || burst->op == SIM_UPDATE) {
		count(sim, LOAD, FILL_BUFFER, followers * (burst->count - arrived));
		count(sim, LOAD, L1, followers * arrived);
	}
	if (burst->op == SIM_STORE || burst->op == SIM_STORE_NT || burst->op == SIM_UPDATE)
		count(sim, STORE, L1, followers * burst->count);
}

static void count_arithmetic(struct sim *sim, const struct sim_arithmetic *fp)
{
	unsigned width = fp->vector_bytes ? __builtin_ctz(fp->vector_bytes / 8) : 0;
	unsigned lanes = MAX(fp->vector_bytes / (fp->single ? 4 : 8), 1);
	enum source form = SCALAR_DOUBLE + 2 * width + fp->single;

	count(sim, FP_OPERATION, form, fp->adds + fp->multiplies + fp->divides + 2 * fp->fmas);
	count(sim, FLOP_ADD, form, fp->adds * lanes);
	count(sim, FLOP_MULTIPLY, form, fp->multiplies * lanes);
	count(sim, FLOP_DIVIDE, form, fp->divides * lanes);
	count(sim, FLOP_FMA, form, 2 * fp->fmas * lanes);
}

/* Each stray miss is an instruction of its own. */
static void count_retired(struct sim *sim, const struct sim_burst *burst, uint64_t strays)
{
	uint64_t accesses = burst->count * MAX(burst->per_address, 1), op = BIT(burst->op);

	if (burst->bytes == 32 && sim->pending.cpu->core->pmu->halves_wide)
		accesses *= 2;
	count(sim, INSTRUCTION, NO_SOURCE, burst->instructions + strays);
	if (op & (BIT(SIM_CHASE) | BIT(SIM_LOAD) | BIT(SIM_UPDATE)))
		count(sim, RETIRED_LOAD, NO_SOURCE, accesses);
	if (op & (BIT(SIM_STORE) | BIT(SIM_STORE_NT) | BIT(SIM_UPDATE)))
		count(sim, RETIRED_STORE, NO_SOURCE, accesses);
	if (burst->op == SIM_ATOMIC)
		count(sim, LOCKED, NO_SOURCE, accesses);
	if (burst->op >= SIM_PREFETCH_T0)
		count(sim, RETIRED_T0 + (burst->op - SIM_PREFETCH_T0), NO_SOURCE, accesses);
	count(sim, BRANCH_TAKEN_IF, NO_SOURCE, burst->branches.taken);
	count(sim, BRANCH_NOT_TAKEN_IF, NO_SOURCE, burst->branches.not_taken);
	count(sim, BRANCH_ALWAYS, NO_SOURCE, burst->branches.jumps);
	count(sim, MISPREDICTION, NO_SOURCE, burst->branches.random / 2);
	count_arithmetic(sim, &burst->arithmetic);
}

/* The slowest of three limits: the demand accesses, the L2's queue, and the instructions. */
static double duration_ns(const struct sim *sim, const struct sim_burst *burst)
{
	struct flow flows[FLOW_CELLS];
	size_t flow_count = counts_list_flows(&sim->traffic, flows);
	uint64_t demand_ps = 0, prefetch_ps = 0;

	for (const struct flow *flow = flows; flow < flows + flow_count; flow++) {
		uint64_t ps = flow->count * sim->latency_ps[flow->source][flow->place];

		/* Only a dependent load is held up by a line that is already on its way. */
		if (flow->source == FILL_BUFFER && burst->op != SIM_CHASE)
			continue;
		demand_ps += BIT(flow->kind) & AWAITED ? ps : 0;
		prefetch_ps += BIT(flow->kind) & PREFETCHED ? ps : 0;
	}

	unsigned overlap =
		burst->op == SIM_CHASE ? MIN(MAX(burst->chains, 1), FILL_BUFFERS) : FILL_BUFFERS;
	double demand = demand_ps / 1e3 / overlap;
	double queue = (demand_ps + prefetch_ps) / 1e3 / L2_QUEUE;
	double issue = (double)burst->instructions / INSTRUCTIONS_PER_CYCLE / sim->model->ghz;

	return MAX(MAX(demand, queue), issue);
}

static struct cpu *switch_to(struct sim *sim, unsigned index)
{
	struct cpu *cpu = &sim->cpus[index];

	if (sim->pending.cpu != cpu)
		sim_settle(sim);
	sim_enter_window(sim, cpu);
	sim->pending.cpu = cpu;
	return cpu;
}

static void advance(struct sim *sim, struct cpu *cpu, double ns)
{
	uint64_t before = cpu->clock_ns * sim->model->ghz;

	cpu->clock_ns += ns;
	sim->elapsed_ns += ns;
	count(sim, CYCLE, NO_SOURCE, (uint64_t)(cpu->clock_ns * sim->model->ghz) - before);
}

static void add_pending_traffic(struct sim *sim)
{
	struct counts *traffic = &sim->traffic;

	for (size_t i = 0; i < traffic->used_count; i++)
		counts_add(&sim->pending.counts, traffic->used[i],
			   traffic->amounts[traffic->used[i]]);
	counts_clear(traffic);
}

void sim_run(struct sim *sim, unsigned cpu, const struct sim_burst *burst)
{
	struct cpu *thread = switch_to(sim, cpu);
	const struct accesses accesses = {
		.core = thread->core,
		.op = burst->op,
		.bytes = burst->bytes * burst->per_address,
		.prefetchers = sim_prefetchers_on(sim, thread->core),
		.addresses = burst->addresses,
		.count = burst->count,
	};
	uint64_t strays = 0;

	sim_access(sim, &accesses);
	count_followers(sim, burst);

	double ns = duration_ns(sim, burst);

	add_pending_traffic(sim);
	if (burst->op != SIM_FLUSH && burst->count) {
		strays = sim_add_strays(sim, thread, burst->count);
		thread->accesses += burst->count;
		sim->accesses_per_ns = burst->count / ns;
	}
	count_retired(sim, burst, strays);
	advance(sim, thread, ns);
}

void sim_idle(struct sim *sim, unsigned cpu, double ns)
{
	struct cpu *thread = switch_to(sim, cpu);

	advance(sim, thread, ns);
	if (!sim->cpu_faults[cpu].noise)
		return;
	sim_settle(sim);
	sim->pending.cpu = thread;
	sim->pending.background = true;
	sim_add_strays(sim, thread, ns * sim->accesses_per_ns);
	sim_settle(sim);
}

double sim_clock_ns(const struct sim *sim, unsigned cpu)
{
	return sim->cpus[cpu].clock_ns;
}
