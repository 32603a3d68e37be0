/* Every node's CPUs against every node's memory, and against every other core's cache. */
#include "bench/commands/bench/point.h"

struct matrix {
	const struct topology *topology;
	const struct timing_request *asked;
	struct timing_request chase, stream;
};

/* The options go to whichever of the two kernels they apply to. */
static int settle(struct matrix *matrix, struct error *err)
{
	struct timing_request *chase = &matrix->chase, *stream = &matrix->stream;

	if (matrix->asked->last_bytes)
		return error_set(err, ERROR_USAGE, "give one size",
				 "--matrix cannot take a range of sizes");
	*chase = *stream = *matrix->asked;
	chase->kind = KERNEL_CHASE;
	chase->isa = chase->stores = chase->sections = TIMING_CHOOSE;
	chase->threads = 1;
	if (stream->kind == KERNEL_CHASE)
		stream->kind = KERNEL_LOAD;
	stream->stride = stream->order.window = 0;
	if (request_settle(stream, err) < 0)
		return -1;
	chase->bytes = stream->bytes;
	return request_settle(chase, err);
}

static bool is_reader(const struct matrix *matrix, const struct topology_cpu *cpu)
{
	if (matrix->asked->cpu != TIMING_CHOOSE)
		return (int)cpu->id == matrix->asked->cpu;
	for (const struct topology_cpu *other = matrix->topology->cpus; other < cpu; other++)
		if (other->allowed && other->node == cpu->node)
			return false;
	return cpu->allowed;
}

static bool is_home(const struct matrix *matrix, const struct topology_node *node)
{
	return node->usable &&
	       (matrix->asked->node == TIMING_CHOOSE || (int)node->id == matrix->asked->node);
}

/* A row that speaks for one node must not be measured with the CPUs of two. */
static int check_within_node(const struct team *team, struct error *err)
{
	const struct topology *topology = &team->machine->topology;
	int node = topology_cpu(topology, team->request->cpu)->node;

	for (size_t i = 0; i < team->request->threads; i++)
		if (topology_cpu(topology, team->workers[i].cpu)->node != node)
			return error_set(err, ERROR_USAGE, "ask for fewer",
					 "%u threads need a core each, and node %d has %zu to use",
					 team->request->threads, node, i);
	return 0;
}

/* Without a `point`, only checks that it could be timed. */
static int time_cell(struct timing_point *point, struct timing_request request,
		     const struct node_timing *row, struct error *err)
{
	struct team team;
	int status = -1;

	request.cpu = row->cpu;
	request.node = row->memory_node;
	if (team_open(&team, &request, err) < 0)
		return -1;
	if (check_within_node(&team, err) == 0 && team_check_size(&team, request.bytes, err) == 0)
		status = point ? time_point(point, &team, request.bytes, &effort_brief, err) : 0;
	team_close(&team);
	return status;
}

static int time_row(const struct matrix *matrix, struct node_timing *row, struct error *err)
{
	struct pool *pool = matrix->asked->run->pool;
	struct timing_point chase;

	matrix->asked->progress(pool_format(pool, "node %d reads the memory of node %d",
					    row->cpu_node, row->memory_node));
	if (time_cell(&chase, matrix->chase, row, err) < 0 ||
	    time_cell(&row->point, matrix->stream, row, err) < 0)
		return -1;
	figures_set_time(pool, &row->point.figures, FIGURE_LATENCY,
			 figures_spread(&chase.figures, FIGURE_LATENCY), 1);
	return 0;
}

int time_matrix(const struct timing_request *request, struct error *err)
{
	const struct topology *topology = &request->machine->topology;
	const struct topology_cpu *end = topology->cpus + topology->cpu_count;
	struct pool *pool = request->run->pool;
	struct timing_matrix *rows = pool_alloc(pool, 1, sizeof(*rows));
	struct matrix matrix = { topology, .asked = request };

	if (settle(&matrix, err) < 0)
		return -1;
	for (const struct topology_cpu *cpu = topology->cpus; cpu < end; cpu++)
		for (size_t i = 0; i < topology->node_count; i++)
			if (is_reader(&matrix, cpu) && is_home(&matrix, &topology->nodes[i]))
				list_add(pool, rows->nodes,
					 (struct node_timing){ cpu->node,
							       (int)topology->nodes[i].id,
							       .cpu = (int)cpu->id });
	for_each (row, rows->nodes)
		if (time_cell(NULL, matrix.chase, &row, err) < 0 ||
		    time_cell(NULL, matrix.stream, &row, err) < 0)
			return -1;

	struct timing *timing = request_describe(&matrix.chase);

	timing->kernel = matrix.stream.kind;
	timing->threads = matrix.stream.threads;
	timing->matrix = rows;
	for (size_t i = 0; i < rows->nodes.count; i++)
		if (time_row(&matrix, &rows->nodes.at[i], err) < 0)
			return -1;
	for (const struct topology_cpu *cpu = topology->cpus; cpu < end; cpu++)
		if (is_reader(&matrix, cpu) && time_handovers(rows, request, cpu, err) < 0)
			return -1;
	if (rows->cores.count == 0)
		run_add_note(request->run,
			     "Only one CPU is allowed, so nothing was measured between cores.");
	return 0;
}
