#include "bench/commands/bench/team.h"

#include <limits.h>

#include "bench/kernels/chain.h"
#include "bench/machine/headroom.h"

#define PIECE_BYTES (16 * MIB)

/* Lower is better: the first CPU's node is filled before another, and cores before siblings. */
static int remoteness(const struct team *team, size_t placed, const struct topology_cpu *cpu)
{
	const struct topology *topology = &team->machine->topology;
	const struct topology_cpu *first = topology_cpu(topology, team->request->cpu);
	int siblings = 0;

	for (size_t i = 0; i < placed; i++) {
		if (team->workers[i].cpu == cpu->id)
			return INT_MAX;
		siblings += topology_cpu(topology, team->workers[i].cpu)->core == cpu->core;
	}
	return 8 * siblings + 4 * (cpu->package != first->package) +
	       2 * (cpu->node != first->node) + (cpu != first);
}

static const struct topology_cpu *next_cpu(const struct team *team, size_t placed)
{
	const struct topology *topology = &team->machine->topology;
	const struct topology_cpu *next = NULL;
	int best = INT_MAX;

	for (size_t i = 0; i < topology->cpu_count; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];
		int score = cpu->allowed ? remoteness(team, placed, cpu) : INT_MAX;

		if (score < best) {
			best = score;
			next = cpu;
		}
	}
	return next;
}

int team_open(struct team *team, const struct timing_request *request, struct error *err)
{
	*team = (struct team){ .machine = request->machine, .request = request };
	team->workers = pool_alloc(request->run->pool, request->threads, sizeof(*team->workers));
	for (size_t i = 0; i < request->threads; i++) {
		const struct topology_cpu *cpu = next_cpu(team, i);

		if (!cpu)
			return error_set(err, ERROR_USAGE,
					 "ask for fewer, or widen the affinity mask",
					 "%u threads need a CPU each, and this process may use %zu",
					 request->threads, i);
		team->workers[i] =
			(struct worker){ team, cpu->id, .node = request_node(request, cpu) };
	}
	return 0;
}

void team_release(struct team *team)
{
	for (size_t i = 0; i < team->request->threads; i++)
		team->machine->ops->release(team->machine->self, &team->workers[i].buffer);
}

void team_close(struct team *team)
{
	for (size_t i = 0; i < team->request->threads; i++)
		helper_stop(team->workers[i].helper);
	team_release(team);
}

/*
 * Arrays start at the same offset in a page. Otherwise a load can trail a store to the same offset,
 * which the core takes for a dependence.
 */
static struct kernel_plan plan_share(const struct timing_request *request, size_t bytes)
{
	/* Every vector variant has the same steps. */
	enum kernel_isa isa = request->isa == ISA_SCALAR ? ISA_SCALAR : ISA_SSE2;
	struct kernel_plan plan =
		kernel_plan(request->kind, isa, bytes / request->threads, request->stride);

	plan.pitch = roundup(plan.pitch, PAGE_BYTES);
	return plan;
}

int team_check_size(const struct team *team, size_t bytes, struct error *err)
{
	const struct timing_request *request = team->request;
	struct kernel_plan plan = plan_share(request, bytes);
	unsigned arrays = kernel_of(plan.kind)->arrays;
	uint64_t each = roundup(arrays * plan.pitch, HUGE_PAGE_BYTES);

	if (!plan.steps) {
		error_set(err, ERROR_USAGE, "", "a size of %zu bytes is too small", bytes);
		return error_remedy(err, "give at least %zu: one stride for each array and thread",
				    plan.stride * arrays * request->threads);
	}
	if (request->sections > 1 && plan.steps * LINE_BYTES < request->sections * PAGE_BYTES)
		return error_set(err, ERROR_USAGE, "give each section of each array at least 4 KiB",
				 "a size of %zu bytes is too small for %d sections", bytes,
				 request->sections);
	for (size_t i = 0; i < request->threads; i++) {
		uint64_t on_node = 0;

		for (size_t j = 0; j < request->threads; j++)
			if (team->workers[j].node == team->workers[i].node)
				on_node += each;
		if (headroom_check("", on_node, team->workers[i].node, err) < 0)
			return -1;
	}
	return headroom_check("", each * request->threads, ANY_NODE, err);
}

static int all_do(struct team *team, void (*task)(void *worker), struct error *err)
{
	int status = 0;

	for (size_t i = 1; i < team->request->threads; i++)
		helper_post(team->workers[i].helper, task, &team->workers[i], false);
	task(&team->workers[0]);
	for (size_t i = 1; i < team->request->threads; i++)
		status |= helper_wait(team->workers[i].helper, err);
	return status;
}

static void link_chain(void *context)
{
	struct worker *worker = context;
	const struct timing_request *request = worker->team->request;
	struct chain chain = chain_plan(worker->team->share, request->stride, request->order.window,
					request->order.seed);

	chain_write(&chain, worker->buffer.state);
	worker->link = worker->buffer.state;
}

static void fill_arrays(void *context)
{
	struct worker *worker = context;
	struct kernel_plan fill = kernel_plan(KERNEL_STORE, ISA_SSE2, worker->buffer.bytes, 0);

	kernel_run(&fill, worker->buffer.state, 1);
	worker->piece = 0;
}

int team_set_up(struct team *team, size_t bytes, struct error *err)
{
	const struct timing_request *request = team->request;
	const struct machine *machine = team->machine;
	bool chase = request->kind == KERNEL_CHASE;

	team->share = bytes / request->threads;
	team->unit = plan_share(request, bytes);
	team->pieces =
		chase ? team->unit.steps : MIN(howmany(team->share, PIECE_BYTES), team->unit.steps);
	team->unit.steps /= team->pieces;
	if (machine->ops->pin(machine->self, team->workers[0].cpu, err) < 0)
		return -1;
	for (size_t i = 0; i < request->threads; i++) {
		struct worker *worker = &team->workers[i];

		if (i && !worker->helper && helper_start(&worker->helper, worker->cpu, err) < 0)
			return -1;
		if (machine->ops->allocate(machine->self, &worker->buffer,
					   kernel_of(request->kind)->arrays * team->unit.pitch,
					   worker->node, request->huge, err) < 0)
			return -1;
	}
	return all_do(team, chase ? link_chain : fill_arrays, err);
}

static void run_units(void *context)
{
	struct worker *worker = context;
	const struct team *team = worker->team;
	const struct kernel_plan *unit = &team->unit;
	char *base = worker->buffer.state;

	if (unit->kind == KERNEL_CHASE) {
		worker->link = kernel_run(unit, worker->link, team->units);
	} else if (team->pieces == 1) {
		kernel_run(unit, base, team->units);
	} else {
		for (uint64_t i = 0; i < team->units; i++) {
			kernel_run(unit, base + worker->piece * unit->steps * unit->stride, 1);
			worker->piece = (worker->piece + 1) % team->pieces;
		}
	}
}

int team_run(struct team *team, struct variant variant, uint64_t units, double *ns,
	     struct error *err)
{
	team->unit.kind = variant.kind;
	team->unit.isa = variant.isa;
	kernel_split(&team->unit, variant.sections);
	team->units = units;

	uint64_t start = clock_ns();
	int status = all_do(team, run_units, err);

	*ns = (double)(clock_ns() - start);
	return status;
}

int team_verify(struct team *team, bool *huge, struct error *err)
{
	*huge = true;
	for (size_t i = 0; i < team->request->threads; i++) {
		if (team->machine->ops->verify(team->machine->self, &team->workers[i].buffer, err) <
		    0)
			return -1;
		*huge &= team->workers[i].buffer.huge;
	}
	return check_pinned(team->workers[0].cpu, sched_getcpu(), err);
}
