#include "bench/measure/threads.h"

#include <limits.h>

/* How many threads have been put on a CPU, on its core, and on its L2. */
struct crowd {
	int cpu, core, l2;
};

/* Lower is better: the reader's node is filled before another, and cores before siblings. */
static int remoteness(const struct topology_cpu *reader, const struct topology_cpu *cpu,
		      struct crowd crowd)
{
	if (!cpu->allowed || crowd.cpu)
		return INT_MAX;
	return 16 * crowd.core + 8 * (cpu->package != reader->package) +
	       4 * (cpu->node != reader->node) + 2 * (crowd.l2 > 0) + (cpu != reader);
}

static const struct topology_cpu *take_cpu(const struct session *session, struct crowd *crowds)
{
	const struct topology *topology = &session->machine.topology;
	const struct topology_cpu *next = NULL;
	int best = INT_MAX;

	for (size_t i = 0; i < topology->cpu_count; i++) {
		int score = remoteness(session->reader, &topology->cpus[i], crowds[i]);

		if (score < best) {
			best = score;
			next = &topology->cpus[i];
		}
	}
	for (size_t i = 0; next && i < topology->cpu_count; i++) {
		crowds[i].cpu += &topology->cpus[i] == next;
		crowds[i].core += topology->cpus[i].core == next->core;
		crowds[i].l2 += topology->cpus[i].l2 == next->l2;
	}
	return next;
}

const char *threads_choose(struct stage *stage, const struct session *session,
			   const struct experiment *experiment)
{
	const struct topology *topology = &session->machine.topology;
	struct pool *pool = session->run->pool;
	unsigned threads = experiment_threads(experiment);
	bool own_nodes = (experiment->home == HOME_LOCAL || experiment->home == HOME_FIRST_TOUCH) &&
			 experiment->kernel != KERNEL_FALSE_SHARING;

	if (threads == 1)
		return NULL;

	struct crowd *crowds = pool_alloc(pool, topology->cpu_count, sizeof(*crowds));

	while (stage->threads.count < threads) {
		const struct topology_cpu *cpu = take_cpu(session, crowds);

		if (!cpu)
			return pool_format(
				pool, "%u threads need a CPU each, and this process may use %zu",
				threads, stage->threads.count);

		const struct topology_node *nearest = topology_nearest_node(topology, cpu);

		list_add(pool, stage->threads,
			 (struct thread_home){ cpu->id,
					       own_nodes && nearest ? nearest->id : stage->node,
					       1.0 / threads });
	}
	return NULL;
}

const char *threads_obstacle(const struct stage *stage, const struct session *session)
{
	const struct topology *topology = &session->machine.topology;

	for_each (thread, stage->threads) {
		const struct topology_cpu *cpu = topology_cpu(topology, thread.cpu);
		bool shares = cpu->efficiency_core != session->reader->efficiency_core;

		for (size_t i = 0; i < thread_index; i++) {
			const struct topology_cpu *other =
				topology_cpu(topology, stage->threads.at[i].cpu);

			shares |= other->core == cpu->core ||
				  (session->pmu.family->offcore_shared && other->l2 == cpu->l2);
		}
		if (shares)
			return pool_format(
				session->run->pool,
				"%zu counted threads each need a core of the same kind, with "
				"registers of its own, and there are %zu",
				stage->threads.count, thread_index);
	}
	return NULL;
}
