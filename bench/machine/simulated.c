/* Replays, on the simulated machine, the accesses that the native kernels make. */
#include <stdlib.h>

#include "bench/machine/machine.h"
#include "msr/base/memory.h"
#include "msr/sim/sim.h"

#define CPUID_1_ECX_AVX	    BIT(28)
#define CPUID_7_EBX_AVX512F BIT(16)

#define TICK_NS 1e7

enum {
	CHUNK_STEPS = 512,	/* what each CPU does before the next has its turn */
	CONTESTED_STEPS = 32,	/* the same in false sharing: a store buffer hides about so many */
	CALL_INSTRUCTIONS = 40, /* around a kernel, even one that makes no lap */
};

struct mapping {
	uint64_t address;
	struct chain chain;
	uint64_t *cycle; /* the address at each position of the chain; NULL without one */
};

/* A job under way. */
struct replay {
	unsigned cpu;
	struct kernel_plan plan;
	const struct mapping *mapping;
	uint64_t base;
	size_t next; /* the step of the lap or, for a chase, the position in the cycle */
	struct kernel_work work;
	uint64_t done, left; /* steps, over all laps */
	double start_ns;
};

struct simulated {
	struct sim *sim;
	unsigned cpu;
	struct replay *background, *posted; /* each has room for one on every CPU */
	size_t background_count, posted_count;
	size_t cpu_count;
};

static const enum sim_op sim_ops[] = {
	[ACCESS_CHASE] = SIM_CHASE,	   [ACCESS_LOAD] = SIM_LOAD,
	[ACCESS_STORE] = SIM_STORE,	   [ACCESS_UPDATE] = SIM_UPDATE,
	[ACCESS_STORE_NT] = SIM_STORE_NT,  [ACCESS_FLUSH] = SIM_FLUSH,
	[ACCESS_ATOMIC] = SIM_ATOMIC,	   [ACCESS_STRING_LOAD] = SIM_LOAD,
	[ACCESS_STRING_STORE] = SIM_STORE,
};

static int check_cpu(const struct simulated *machine, unsigned cpu, struct error *err)
{
	if (cpu < machine->cpu_count)
		return 0;
	error_set(err, ERROR_PLACEMENT, "", "the simulated machine has no CPU %u", cpu);
	return error_remedy(err, "choose from 0-%zu", machine->cpu_count - 1);
}

static int simulated_pin(void *self, unsigned cpu, struct error *err)
{
	struct simulated *machine = self;

	if (check_cpu(machine, cpu, err) < 0)
		return -1;
	machine->cpu = cpu;
	sim_pin(machine->sim, cpu);
	return 0;
}

static void simulated_dismiss(void *self)
{
	struct simulated *machine = self;

	machine->background_count = 0;
}

static int simulated_verify(void *self, struct buffer *buffer, struct error *err)
{
	struct simulated *machine = self;
	const struct mapping *mapping = buffer->state;
	size_t strays = 0;

	for (size_t offset = 0; offset < buffer->bytes; offset += PAGE_BYTES)
		strays += buffer_note_page(
			buffer, offset / PAGE_BYTES,
			(int)sim_page_node(machine->sim, mapping->address + offset));
	buffer->huge = buffer->pages != PAGES_SMALL;
	return buffer_check_strays(buffer, strays, err);
}

static void simulated_release(void *self, struct buffer *buffer)
{
	struct simulated *machine = self;
	struct mapping *mapping = buffer->state;

	if (mapping) {
		simulated_dismiss(machine);
		sim_unmap(machine->sim, mapping->address);
		free(mapping->cycle);
		free(mapping);
	}
	free(buffer->page_nodes);
	*buffer = (struct buffer){ .state = NULL };
}

static int simulated_allocate(void *self, struct buffer *buffer, struct error *err)
{
	struct simulated *machine = self;
	const struct node_ids *nodes = &buffer->interleave;
	size_t page = page_bytes(buffer->pages);
	struct mapping mapping = { .cycle = NULL };

	if (sim_map(machine->sim, buffer->bytes, buffer->node, buffer->pages != PAGES_SMALL,
		    &mapping.address, err) < 0)
		return -1;
	if (buffer->pages == PAGES_GIGANTIC)
		sim_join_pages(machine->sim, mapping.address);
	for (size_t offset = 0; nodes->count && offset < buffer->bytes; offset += PAGE_BYTES)
		sim_move_page(machine->sim, mapping.address + offset,
			      nodes->at[(mapping.address / page + offset / page) % nodes->count]);
	buffer->state = must_have(malloc(sizeof(mapping)));
	*(struct mapping *)buffer->state = mapping;
	if (simulated_verify(machine, buffer, err) == 0)
		return 0;
	simulated_release(machine, buffer);
	return -1;
}

static void simulated_link(struct buffer *buffer, const struct chain *chain, unsigned chains)
{
	struct mapping *mapping = buffer->state;

	free(mapping->cycle);
	mapping->chain = *chain;
	mapping->cycle = must_have(calloc(mapping->chain.links, sizeof(*mapping->cycle)));
	/* In the order of the loads: the chains take turns. */
	for (size_t i = 0; i < chain->links; i++)
		mapping->cycle[i] =
			mapping->address +
			chain_offset(chain, i % chains * (chain->links / chains) + i / chains);
}

static struct replay replay_of(unsigned cpu, const struct job *job)
{
	const struct mapping *mapping = job->buffer->state;
	struct replay replay = { cpu, job_plan(job), mapping, mapping->address + job->offset,
				 .next = 0 };

	replay.work = kernel_work(&replay.plan);
	replay.left = replay.plan.steps * job->laps;
	if (job->kind == KERNEL_CHASE && job->chains < 2)
		replay.next = chain_position(&mapping->chain, job->offset);
	return replay;
}

/* Of something that a step does `each` times on average: how often the next `count` do it. */
static uint64_t in_steps(const struct replay *replay, size_t count, double each)
{
	return (uint64_t)(each * (double)(replay->done + count)) -
	       (uint64_t)(each * (double)replay->done);
}

/* What those steps retire, without their accesses. */
static struct sim_burst work_of(const struct replay *replay, size_t count)
{
	const struct kernel_work *work = &replay->work;
	const struct arithmetic *fp = &work->arithmetic;

	return (struct sim_burst){
		.op = SIM_LOAD,
		.instructions = in_steps(replay, count, work->instructions),
		.branches = { in_steps(replay, count, work->taken_conditional),
			      in_steps(replay, count, work->conditional - work->taken_conditional),
			      in_steps(replay, count, work->random),
			      in_steps(replay, count, work->jumps) },
		.arithmetic = { count * fp->adds, count * fp->multiplies, count * fp->divides,
				count * fp->fmas,
				replay->plan.isa == ISA_SCALAR ? 0 : kernel_width(&replay->plan),
				fp->single },
	};
}

static void add_accesses(struct sim_burst *burst, const struct kernel_plan *plan, unsigned access,
			 const uint64_t *addresses, size_t count)
{
	const struct kernel *kernel = kernel_of(plan->kind);

	burst->op = kernel->hint ? SIM_PREFETCH_T0 + (kernel->hint - HINT_T0)
				 : sim_ops[kernel->accesses[access].op];
	burst->chains = plan->chains;
	burst->bytes = kernel_width(plan);
	burst->per_address = kernel_accesses_per_step(plan);
	burst->addresses = addresses;
	burst->count = count;
}

static void issue(struct sim *sim, const struct replay *replay, const uint64_t *steps, size_t count)
{
	const struct kernel_plan *plan = &replay->plan;
	const struct kernel *kernel = kernel_of(plan->kind);
	struct sim_burst burst = work_of(replay, count);

	if (kernel->arrays == 1 && !kernel_does(plan->kind, ACCESS_NONE))
		add_accesses(&burst, plan, 0, steps, count);
	sim_run(sim, replay->cpu, &burst);
	/* A burst has one operation, so a kernel that alternates needs one for each access. */
	for (size_t step = 0; kernel->arrays > 1 && step < count; step++) {
		for (unsigned i = 0; i < kernel->arrays; i++) {
			uint64_t address = steps[step] + kernel->accesses[i].array * plan->pitch;
			struct sim_burst single = { .instructions = 0 };

			add_accesses(&single, plan, i, &address, 1);
			sim_run(sim, replay->cpu, &single);
		}
	}
}

/* Makes up to `limit` steps, stopping at the end of a lap. Returns how many. */
static size_t advance(struct sim *sim, struct replay *replay, size_t limit)
{
	bool chase = replay->plan.kind == KERNEL_CHASE;
	size_t lap = chase ? replay->mapping->chain.links : replay->plan.steps;
	bool one_word = replay->plan.kind == KERNEL_FALSE_SHARING;
	size_t count =
		MIN(limit, one_word ? CONTESTED_STEPS : MIN(CHUNK_STEPS, lap - replay->next));
	uint64_t addresses[CHUNK_STEPS];

	for (size_t i = 0; one_word && i < count; i++)
		addresses[i] = replay->base;
	if (!chase && !one_word)
		kernel_addresses(&replay->plan, replay->base, replay->next, count, addresses);
	issue(sim, replay, chase ? replay->mapping->cycle + replay->next : addresses, count);
	replay->next += count;
	replay->done += count;
	replay->left -= MIN(count, replay->left);
	if (replay->next >= lap)
		replay->next = 0;
	return count;
}

static void keep_pace(struct simulated *machine, size_t steps)
{
	for (size_t i = 0; i < machine->background_count; i++)
		for (size_t left = steps; left;)
			left -= advance(machine->sim, &machine->background[i], left);
	for (size_t i = 0; i < machine->posted_count; i++)
		for (size_t left = MIN(steps, machine->posted[i].left); left;)
			left -= advance(machine->sim, &machine->posted[i], left);
}

static struct replay begin(struct simulated *machine, unsigned cpu, const struct job *job)
{
	const struct sim_burst call = {
		.op = SIM_LOAD, .bytes = 8, .per_address = 1, .instructions = CALL_INSTRUCTIONS
	};
	struct replay replay = replay_of(cpu, job);

	replay.start_ns = sim_clock_ns(machine->sim, cpu);
	sim_run(machine->sim, cpu, &call);
	return replay;
}

static double run_on(struct simulated *machine, unsigned cpu, const struct job *job)
{
	struct replay replay = begin(machine, cpu, job);

	while (replay.left)
		keep_pace(machine, advance(machine->sim, &replay, replay.left));
	return sim_clock_ns(machine->sim, cpu) - replay.start_ns;
}

static int simulated_enlist(void *self, unsigned cpu, bool sleeps, struct error *err)
{
	(void)sleeps;
	return check_cpu(self, cpu, err);
}

/* It goes on in step with the caller's own next job. */
static void simulated_post(void *self, unsigned cpu, const struct job *job)
{
	struct simulated *machine = self;

	machine->posted[machine->posted_count++] = begin(machine, cpu, job);
}

static void simulated_call(void *self, unsigned cpu, void (*task)(void *context), void *context)
{
	struct simulated *machine = self;

	sim_switch_thread(machine->sim, cpu);
	task(context);
	sim_switch_thread(machine->sim, machine->cpu);
}

static int simulated_join(void *self, struct joined *joined, struct error *err)
{
	struct simulated *machine = self;

	(void)err;
	*joined = (struct joined){ .ns = 0 };
	while (machine->posted_count) {
		struct replay *replay = &machine->posted[--machine->posted_count];

		while (replay->left)
			advance(machine->sim, replay, replay->left);
		joined->ns =
			MAX(joined->ns, sim_clock_ns(machine->sim, replay->cpu) - replay->start_ns);
	}
	return 0;
}

static double simulated_run(void *self, const struct job *job)
{
	struct simulated *machine = self;

	return run_on(machine, machine->cpu, job);
}

/* A CPU does one thing at a time: a new job ends the one that it was repeating. */
static int vacate(struct simulated *machine, unsigned cpu, struct error *err)
{
	for (size_t i = 0; i < machine->background_count; i++)
		if (machine->background[i].cpu == cpu)
			machine->background[i] = machine->background[--machine->background_count];
	return check_cpu(machine, cpu, err);
}

static int simulated_hold(void *self, unsigned cpu, const struct job *job, struct error *err)
{
	if (vacate(self, cpu, err) < 0)
		return -1;
	run_on(self, cpu, job);
	return 0;
}

static int simulated_background(void *self, unsigned cpu, const struct job *job, struct error *err)
{
	struct simulated *machine = self;
	struct replay replay = replay_of(cpu, job);

	if (vacate(machine, cpu, err) < 0)
		return -1;
	if (replay.plan.steps && job->laps)
		machine->background[machine->background_count++] = replay;
	return 0;
}

static void simulated_idle(void *self, double ns)
{
	struct simulated *machine = self;

	sim_idle(machine->sim, machine->cpu, ns);
}

static void simulated_whereabouts(void *self, unsigned *cpu, uint64_t *preemptions)
{
	const struct simulated *machine = self;

	*cpu = machine->cpu;
	*preemptions = 0;
}

/* Nothing else runs on the simulated machine. */
static void simulated_cpu_ticks(void *self, unsigned cpu, uint64_t *busy, uint64_t *total)
{
	const struct simulated *machine = self;

	(void)cpu;
	*busy = 0;
	*total = (uint64_t)(sim_clock_ns(machine->sim, machine->cpu) / TICK_NS);
}

static int simulated_open_registers(void *self, struct msr *device, enum msr_route route,
				    unsigned cpu, struct error *err)
{
	struct simulated *machine = self;

	(void)route;
	*device = sim_registers(machine->sim);
	return check_cpu(machine, cpu, err);
}

static void simulated_close(void *self)
{
	struct simulated *machine = self;

	sim_close(machine->sim);
	free(machine->background);
	free(machine->posted);
	free(machine);
}

static const struct machine_ops simulated_ops = {
	.pin = simulated_pin,
	.allocate = simulated_allocate,
	.verify = simulated_verify,
	.release = simulated_release,
	.link = simulated_link,
	.run = simulated_run,
	.hold = simulated_hold,
	.background = simulated_background,
	.enlist = simulated_enlist,
	.post = simulated_post,
	.call = simulated_call,
	.join = simulated_join,
	.dismiss = simulated_dismiss,
	.idle = simulated_idle,
	.whereabouts = simulated_whereabouts,
	.cpu_ticks = simulated_cpu_ticks,
	.open_registers = simulated_open_registers,
	.close = simulated_close,
};

static enum kernel_isa widest_isa(struct cpuid cpuid)
{
	if (cpuid.query(cpuid.self, 7, 0).ebx & CPUID_7_EBX_AVX512F)
		return ISA_AVX512;
	return cpuid.query(cpuid.self, 1, 0).ecx & CPUID_1_ECX_AVX ? ISA_AVX : ISA_SSE2;
}

int machine_open_simulated(struct machine *machine, const char *name, const char *const *faults,
			   size_t fault_count, uint64_t seed, struct error *err)
{
	struct sim *sim;

	*machine = (struct machine){ .simulated = true };
	if (sim_open(&sim, name, faults, fault_count, seed, err) < 0)
		return -1;
	if (topology_load(&machine->topology, sim_topology(sim), err) < 0) {
		sim_close(sim);
		return -1;
	}

	struct simulated *self = must_have(malloc(sizeof(*self)));

	*self = (struct simulated){ sim, .cpu_count = machine->topology.cpu_count };
	self->posted = must_have(calloc(self->cpu_count, sizeof(*self->posted)));
	self->background = must_have(calloc(self->cpu_count, sizeof(*self->background)));
	machine->ops = &simulated_ops;
	machine->self = self;
	machine->cpuid = sim_cpuid(sim);
	machine->perf = sim_perf(sim);
	machine->widest_isa = widest_isa(machine->cpuid);
	return 0;
}

struct sim *machine_sim(const struct machine *machine)
{
	return ((const struct simulated *)machine->self)->sim;
}
