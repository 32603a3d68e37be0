/* What it costs to read lines that another core holds. */
#include "bench/commands/bench/request.h"

#define ROUNDS 11

struct handover {
	const struct timing_request *request;
	struct timing_matrix *matrix;
	const struct topology_cpu *reader, *holder;
	struct buffer buffer;
	enum line_state state;
};

static const char *relation(const struct topology_cpu *a, const struct topology_cpu *b)
{
	if (a->core == b->core)
		return "same-core";
	if (a->l2 >= 0 && a->l2 == b->l2)
		return "same-l2";
	if (a->l3 >= 0 && a->l3 == b->l3 && a->node == b->node)
		return "same-l3";
	if (a->node == b->node && a->package == b->package)
		return "same-node";
	return a->package == b->package ? "same-package" : "other-package";
}

/* Every round starts afresh, since reading the lines takes them from the holder. */
static int time_reads(struct handover *handover, const struct job *read, struct spread *ns,
		      struct error *err)
{
	const struct machine_ops *ops = handover->request->machine->ops;
	void *self = handover->request->machine->self;
	struct job flush = *read, hold = *read, empty = *read;
	double taken[ROUNDS], overhead[ROUNDS];

	flush.kind = KERNEL_FLUSH;
	flush.stride = LINE_BYTES;
	hold.kind = handover->state == LINES_DIRTY ? KERNEL_UPDATE : KERNEL_LOAD;
	hold.isa = ISA_SCALAR;
	hold.offset = sizeof(void *); /* beside the links */
	empty.laps = 0;
	for (size_t round = 0; round < ROUNDS; round++) {
		ops->run(self, &flush);
		if (ops->hold(self, handover->holder->id, &hold, err) < 0)
			return -1;
		overhead[round] = ops->run(self, &empty);
		taken[round] = ops->run(self, read);
	}

	double least_overhead = spread_of(overhead, ROUNDS).min;

	for (size_t round = 0; round < ROUNDS; round++)
		taken[round] = MAX(taken[round] - least_overhead, 1);
	*ns = spread_of(taken, ROUNDS);
	return 0;
}

static int add_row(struct handover *handover, struct error *err)
{
	struct buffer *buffer = &handover->buffer;
	struct job chase = { KERNEL_CHASE, ISA_SCALAR, buffer, 0, buffer->bytes, CHASE_STRIDE, 1 };
	enum kernel_isa widest = handover->request->machine->widest_isa;
	struct job stream = { KERNEL_LOAD, widest, buffer, 0, buffer->bytes, LINE_BYTES, 1 };
	struct spread chase_ns, stream_ns;

	if (time_reads(handover, &chase, &chase_ns, err) < 0 ||
	    time_reads(handover, &stream, &stream_ns, err) < 0)
		return -1;

	struct pool *pool = handover->request->run->pool;
	struct handover_timing row = {
		.reader = handover->reader->id,
		.holder = handover->holder->id,
		.memory_node = buffer->node,
		.relation = relation(handover->reader, handover->holder),
		.state = handover->state,
		.bytes = buffer->bytes,
		.figures = figures_none(),
	};

	figures_set_time(pool, &row.figures, FIGURE_LATENCY, chase_ns,
			 (double)row.bytes / CHASE_STRIDE);
	figures_set_rate(pool, &row.figures, FIGURE_BANDWIDTH, stream_ns, (double)row.bytes);
	list_add(pool, handover->matrix->cores, row);
	return 0;
}

/* One allowed CPU stands for each core. */
static bool stands_for_core(const struct topology *topology, const struct topology_cpu *cpu,
			    const struct topology_cpu *reader)
{
	for (const struct topology_cpu *other = topology->cpus; other < cpu; other++)
		if (other->allowed && other != reader && other->core == cpu->core)
			return false;
	return cpu->allowed && cpu != reader;
}

static int visit_holders(struct handover *handover, struct error *err)
{
	const struct timing_request *request = handover->request;
	struct machine *machine = request->machine;
	const struct topology *topology = &machine->topology;

	for (size_t i = 0; i < topology->cpu_count; i++) {
		handover->holder = &topology->cpus[i];
		if (!stands_for_core(topology, handover->holder, handover->reader))
			continue;
		request->progress(pool_format(request->run->pool, "CPU %u reads from CPU %u",
					      handover->reader->id, handover->holder->id));
		for (handover->state = LINES_CLEAN; handover->state <= LINES_DIRTY;
		     handover->state++)
			if (add_row(handover, err) < 0)
				return -1;
		machine->ops->dismiss(machine->self);
	}
	return machine->ops->verify(machine->self, &handover->buffer, err);
}

/* Half of the smallest L2, so that every holder keeps all of it. */
static size_t held_bytes(const struct topology *topology)
{
	size_t smallest = 2 * MIB;

	for (size_t i = 0; i < topology->cpu_count; i++)
		smallest = MIN(smallest, MAX(topology->cpus[i].l2_bytes, 256 * KIB));
	return smallest / 2;
}

int time_handovers(struct timing_matrix *matrix, const struct timing_request *request,
		   const struct topology_cpu *reader, struct error *err)
{
	struct machine *machine = request->machine;
	const struct machine_ops *ops = machine->ops;
	struct handover handover = { request, matrix, .reader = reader };
	unsigned node = request_node(request, reader);
	size_t bytes = held_bytes(&machine->topology);

	if (ops->pin(machine->self, reader->id, err) < 0 ||
	    ops->allocate(machine->self, &handover.buffer, bytes, node, request->huge, err) < 0)
		return -1;
	ops->link(&handover.buffer, bytes, CHASE_STRIDE, request->order.seed);

	int status = visit_holders(&handover, err);

	ops->release(machine->self, &handover.buffer);
	return status;
}
