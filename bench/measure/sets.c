#include "bench/measure/sets.h"

size_t word_distance(const struct experiment *experiment)
{
	return experiment->stride ? experiment->stride : sizeof(uint64_t);
}

static struct kernel_plan plan_of(const struct experiment *experiment, const struct stage *stage)
{
	return job_plan(&(struct job){ experiment->kernel, .bytes = stage->bytes,
				       .stride = stage->stride });
}

size_t set_bytes(const struct experiment *experiment, const struct stage *stage)
{
	struct kernel_plan plan = plan_of(experiment, stage);
	size_t span = (kernel_of(plan.kind)->arrays - 1) * plan.pitch + plan.steps * plan.stride;

	if (plan.kind == KERNEL_FALSE_SHARING)
		span = experiment_threads(experiment) * word_distance(experiment);
	return roundup(span + experiment->offset, LINE_BYTES);
}

struct node_ids interleaved_nodes(const struct session *session)
{
	const struct topology *topology = &session->machine.topology;
	struct node_ids nodes = { 0 };

	for (int with_cpus = 1; with_cpus >= 0 && !nodes.count; with_cpus--)
		for (size_t i = 0; i < topology->node_count; i++)
			if (topology->nodes[i].usable && topology->nodes[i].has_cpus == with_cpus)
				list_add(session->run->pool, nodes, topology->nodes[i].id);
	return nodes;
}

struct placing {
	const struct machine *machine;
	struct buffer *buffer;
	const struct chain *chain; /* NULL for a stream */
	unsigned chains;
	int status;
	struct error err;
};

static void place(void *context)
{
	struct placing *task = context;
	const struct machine *machine = task->machine;

	task->status = machine->ops->allocate(machine->self, task->buffer, &task->err);
	if (task->status == 0 && task->chain)
		machine->ops->link(task->buffer, task->chain, task->chains);
}

/* By access, not by page: a stride of two pages meets only one of two interleaved nodes. */
static void add_homes(struct stage *stage, struct pool *pool, const struct experiment *experiment,
		      const struct buffer *buffer, unsigned cpu)
{
	struct kernel_plan plan = plan_of(experiment, stage);
	size_t arrays = kernel_of(plan.kind)->arrays, steps = buffer->page_nodes ? plan.steps : 1;
	double each = 1.0 / (double)(arrays * steps * experiment_threads(experiment));
	size_t on_node[TOPOLOGY_MAX_NODES] = { 0 };

	for (size_t array = 0; array < arrays; array++)
		for (size_t step = 0; step < steps; step++)
			on_node[buffer_node_at(buffer, experiment->offset + array * plan.pitch +
							       step * plan.stride)]++;
	for (unsigned node = 0; node < TOPOLOGY_MAX_NODES; node++)
		if (on_node[node])
			list_add(pool, stage->homes,
				 (struct thread_home){ cpu, node, each * (double)on_node[node] });
}

static void note_homes(struct stage *stage, const struct session *session,
		       const struct experiment *experiment, const struct buffer *buffers)
{
	struct pool *pool = session->run->pool;

	stage->homes = (struct thread_homes){ 0 };
	for_each (thread, stage->threads)
		add_homes(stage, pool, experiment,
			  buffers[thread_index].state ? &buffers[thread_index] : buffers,
			  thread.cpu);
	if (!stage->threads.count && buffers->page_nodes)
		add_homes(stage, pool, experiment, buffers, stage->cpu);
	if (!stage->homes.count || stage->holder_count || !(stage->source & SOURCE_ANY_MISS))
		return;
	stage->source = 0;
	for_each (home, stage->homes) {
		uint32_t sources =
			home_sources(session->run, &(struct stage){ home.cpu, .node = home.node });

		stage->source |= sources & -sources;
	}
}

int sets_place(struct buffer *buffers, struct stage *stage, const struct session *session,
	       const struct experiment *experiment, struct error *err)
{
	const struct machine *machine = &session->machine;
	size_t sets = experiment->kernel == KERNEL_FALSE_SHARING ? 1 : MAX(stage->threads.count, 1);
	bool counted = session->counters.ops && session->backend != BACKEND_NONE;
	struct buffer buffer = { set_bytes(experiment, stage), stage->node, experiment->pages,
				 .first_touch = experiment->home == HOME_FIRST_TOUCH };
	struct chain chain;
	struct joined joined;

	if (experiment->home == HOME_INTERLEAVE)
		buffer.interleave = interleaved_nodes(session);
	if (experiment->kernel == KERNEL_CHASE)
		chain = chain_plan(stage->bytes, stage->stride, experiment->window,
				   session->options.seed);
	for (size_t i = 1; i < stage->threads.count; i++)
		if (machine->ops->enlist(machine->self, stage->threads.at[i].cpu, counted, err) < 0)
			return -1;

	struct placing *tasks = pool_alloc(session->run->pool, sets, sizeof(*tasks));

	for (size_t i = sets; i-- > 0;) {
		buffers[i] = buffer;
		tasks[i] = (struct placing){ machine, &buffers[i],
					     experiment->kernel == KERNEL_CHASE ? &chain : NULL,
					     .chains = MAX(experiment->chains, 1) };
		if (i) {
			buffers[i].node = stage->threads.at[i].node;
			machine->ops->call(machine->self, stage->threads.at[i].cpu, place,
					   &tasks[i]);
		} else {
			place(tasks);
		}
	}
	if (machine->ops->join(machine->self, &joined, err) < 0)
		return -1;
	for (size_t i = 0; i < sets; i++) {
		if (tasks[i].status < 0) {
			*err = tasks[i].err;
			return -1;
		}
	}
	note_homes(stage, session, experiment, buffers);
	return 0;
}
