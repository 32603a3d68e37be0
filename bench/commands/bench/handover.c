/* What it costs to read lines that another core holds. */
#include "bench/commands/bench/modes.h"

#define ROUNDS 11

struct handover {
	struct session *session;
	struct timing_matrix *matrix;
	struct experiment shape;
	struct stage stage;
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

static int time_reads(struct handover *handover, enum kernel_kind kernel, struct spread *ns,
		      struct error *err)
{
	struct trial_timing timing, empty;
	double taken[ROUNDS];
	struct trial trial;

	handover->shape.kernel = kernel;
	handover->shape.vector = kernel != KERNEL_CHASE;
	handover->stage.stride = kernel == KERNEL_CHASE ? CHASE_STRIDE : LINE_BYTES;

	bool failed = point_set_up(&trial, handover->session, &handover->shape, &handover->stage,
				   err) < 0 ||
		      trial_run_empty(&trial, ROUNDS, &no_hooks, &empty, err) < 0;

	for (size_t round = 0; !failed && round < ROUNDS; round++) {
		failed = trial_run(&trial, 1, &no_hooks, &timing, err) < 0;
		taken[round] = MAX(timing.ns - empty.shortest_ns, 1);
	}
	failed = failed || trial_verify(&trial, err) < 0;
	trial_close(&trial);
	if (failed)
		return -1;
	*ns = spread_of(taken, ROUNDS);
	return 0;
}

static int add_row(struct handover *handover, const struct topology_cpu *holder,
		   enum line_state state, struct error *err)
{
	const struct session *session = handover->session;
	struct pool *pool = session->run->pool;
	struct spread chase_ns, stream_ns;
	struct handover_timing row = {
		.reader = session->reader->id,
		.holder = holder->id,
		.memory_node = handover->stage.node,
		.relation = relation(session->reader, holder),
		.state = state,
		.bytes = handover->stage.bytes,
		.figures = figures_none(),
	};

	handover->stage.holders[0] = holder->id;
	handover->shape.state = state;
	if (time_reads(handover, KERNEL_CHASE, &chase_ns, err) < 0 ||
	    time_reads(handover, KERNEL_LOAD, &stream_ns, err) < 0)
		return -1;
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

/* Half of the smallest L2, so that every holder keeps all of it. */
static size_t held_bytes(const struct topology *topology)
{
	size_t smallest = 2 * MIB;

	for (size_t i = 0; i < topology->cpu_count; i++)
		smallest = MIN(smallest, MAX(topology->cpus[i].l2_bytes, 256 * KIB));
	return smallest / 2;
}

int time_handovers(struct timing_matrix *matrix, struct session *session,
		   const struct experiment *shape, struct error *err)
{
	const struct topology *topology = &session->machine.topology;
	const struct topology_cpu *reader = session->reader;
	const struct topology_node *nearest = topology_nearest_node(topology, reader);
	struct handover handover = {
		session,
		matrix,
		{ .pages = shape->pages },
		{ reader->id, shape->home == HOME_NODE || !nearest ? shape->node : nearest->id,
		  .holder_count = 1, .bytes = held_bytes(topology) },
	};

	for (const struct topology_cpu *holder = topology->cpus;
	     holder < topology->cpus + topology->cpu_count; holder++) {
		if (!stands_for_core(topology, holder, reader))
			continue;
		session->options.progress(pool_format(
			session->run->pool, "CPU %u reads from CPU %u", reader->id, holder->id));
		if (add_row(&handover, holder, LINES_CLEAN, err) < 0 ||
		    add_row(&handover, holder, LINES_DIRTY, err) < 0)
			return -1;
	}
	return 0;
}
