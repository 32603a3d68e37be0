/* Every node's CPUs against every node's memory, and against every other core's cache. */
#include "bench/commands/bench/modes.h"

struct matrix {
	struct session *session;
	const struct experiment *asked;
	struct experiment chase, stream;
	struct effort effort;
};

/* The options go to whichever of the two kernels they apply to. */
static int settle(struct matrix *matrix, const struct args *args, struct stage *stage,
		  struct error *err)
{
	struct experiment *chase = &matrix->chase, *stream = &matrix->stream;

	*chase = *stream = *matrix->asked;
	if (!stream->keep_cached || (stream->home != HOME_LOCAL && stream->home != HOME_NODE))
		return error_set(
			err, ERROR_USAGE,
			"leave out --holder and --flush, and give --node a number or nothing",
			"--matrix places the lines itself");
	chase->kernel = KERNEL_CHASE;
	chase->vector = false;
	chase->isa = ISA_SCALAR;
	chase->sections = chase->offset = 0;
	chase->threads = 1;
	if (stream->kernel == KERNEL_CHASE)
		stream->kernel = KERNEL_LOAD;
	stream->vector =
		kernel_has_vectors(stream->kernel) && !args_has(args, "isa") && !stream->offset;
	stream->stride = args_has(args, "isa") && stream->isa == ISA_SCALAR ? sizeof(double) : 0;
	stream->window = stream->chains = 0;
	chase->stride = args_has(args, "stride") ? chase->stride : 0;
	if (point_stage(stage, matrix->session, stream, err) < 0)
		return -1;
	chase->bytes = stream->bytes;
	return point_stage(stage, matrix->session, chase, err);
}

static bool is_reader(const struct session *session, const struct topology_cpu *cpu)
{
	if (session->options.cpu >= 0)
		return (int)cpu->id == session->options.cpu;
	for (const struct topology_cpu *other = session->machine.topology.cpus; other < cpu;
	     other++)
		if (other->allowed && other->node == cpu->node)
			return false;
	return cpu->allowed;
}

static bool is_home(const struct experiment *asked, const struct topology_node *node)
{
	return node->usable && (asked->home != HOME_NODE || node->id == asked->node);
}

/* Without a `point`, only checks that it could be timed. */
static int time_cell(struct timing_point *point, const struct matrix *matrix,
		     struct experiment shape, const struct node_timing *row, struct error *err)
{
	struct session *session = matrix->session;
	const struct topology *topology = &session->machine.topology;
	struct stage stage;

	session->reader = topology_cpu(topology, row->cpu);
	shape.home = HOME_NODE;
	shape.node = row->memory_node;
	if (point_stage(&stage, session, &shape, err) < 0)
		return -1;
	/* A row that speaks for one node must not be measured with the CPUs of two. */
	for_each (thread, stage.threads)
		if (topology_cpu(topology, thread.cpu)->node != row->cpu_node)
			return error_set(err, ERROR_USAGE, "ask for fewer",
					 "%u threads need a core each, and node %d has %zu to use",
					 shape.threads, row->cpu_node, thread_index);
	return point ? time_point(point, session, &shape, &stage, &matrix->effort, err) : 0;
}

static int time_row(const struct matrix *matrix, struct node_timing *row, struct error *err)
{
	struct pool *pool = matrix->session->run->pool;
	struct timing_point chase;

	matrix->session->options.progress(pool_format(pool, "node %d reads the memory of node %d",
						      row->cpu_node, row->memory_node));
	if (time_cell(&chase, matrix, matrix->chase, row, err) < 0 ||
	    time_cell(&row->point, matrix, matrix->stream, row, err) < 0)
		return -1;
	figures_set_time(pool, &row->point.figures, FIGURE_LATENCY,
			 figures_spread(&chase.figures, FIGURE_LATENCY), 1);
	return 0;
}

int time_matrix(struct session *session, const struct experiment *shape, const struct args *args,
		struct error *err)
{
	const struct topology *topology = &session->machine.topology;
	const struct topology_cpu *end = topology->cpus + topology->cpu_count;
	struct pool *pool = session->run->pool;
	struct timing_matrix *rows = pool_alloc(pool, 1, sizeof(*rows));
	struct matrix matrix = { session, shape, .effort = effort_brief };
	struct stage stage = { 0 };

	matrix.effort.any_stores = !args_has(args, "stores");
	if (settle(&matrix, args, &stage, err) < 0)
		return -1;
	for (const struct topology_cpu *cpu = topology->cpus; cpu < end; cpu++)
		for (size_t i = 0; i < topology->node_count; i++)
			if (is_reader(session, cpu) && is_home(shape, &topology->nodes[i]))
				list_add(pool, rows->nodes,
					 (struct node_timing){ cpu->node,
							       (int)topology->nodes[i].id,
							       .cpu = (int)cpu->id });
	for_each (row, rows->nodes)
		if (time_cell(NULL, &matrix, matrix.chase, &row, err) < 0 ||
		    time_cell(NULL, &matrix, matrix.stream, &row, err) < 0)
			return -1;

	struct timing *timing = timing_start(session, &matrix.chase, &stage);

	*timing = (struct timing){ named_kernel(matrix.stream.kernel),
				   .threads = matrix.stream.threads, .stride = timing->stride,
				   .order = timing->order, .matrix = rows };
	for (size_t i = 0; i < rows->nodes.count; i++)
		if (time_row(&matrix, &rows->nodes.at[i], err) < 0)
			return -1;
	for (session->reader = topology->cpus; session->reader < end; session->reader++)
		if (is_reader(session, session->reader) &&
		    time_handovers(rows, session, shape, err) < 0)
			return -1;
	session->reader = topology_cpu(topology, stage.cpu);
	if (rows->cores.count == 0)
		run_add_note(session->run,
			     "Only one CPU is allowed, so nothing was measured between cores.");
	return 0;
}
