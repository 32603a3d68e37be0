#include "bench/model/topology.h"

#include <string.h>

const struct topology_cpu *topology_cpu(const struct topology *topology, unsigned id)
{
	for (size_t i = 0; i < topology->cpu_count; i++)
		if (topology->cpus[i].id == id)
			return &topology->cpus[i];
	return NULL;
}

const struct topology_node *topology_node(const struct topology *topology, unsigned id)
{
	for (size_t i = 0; i < topology->node_count; i++)
		if (topology->nodes[i].id == id)
			return &topology->nodes[i];
	return NULL;
}

const struct topology_node *topology_nearest_node(const struct topology *topology,
						  const struct topology_cpu *cpu)
{
	const struct topology_node *best = NULL;
	int most = 0;

	for (const struct topology_node *node = topology->nodes;
	     node < topology->nodes + topology->node_count; node++) {
		int merit = 1 + (node->package == cpu->package) + 2 * node->has_cpus +
			    4 * ((int)node->id == cpu->node);

		if (node->usable && merit > most) {
			most = merit;
			best = node;
		}
	}
	return best;
}

const char *core_kind_name(const struct topology_cpu *cpu)
{
	return cpu->efficiency_core ? "E-core" : "P-core";
}

struct topology topology_copy(struct pool *pool, const struct topology *topology)
{
	struct topology copy = *topology;

	copy.cpus = pool_alloc(pool, copy.cpu_count, sizeof(*copy.cpus));
	copy.nodes = pool_alloc(pool, copy.node_count, sizeof(*copy.nodes));
	memcpy(copy.cpus, topology->cpus, copy.cpu_count * sizeof(*copy.cpus));
	memcpy(copy.nodes, topology->nodes, copy.node_count * sizeof(*copy.nodes));
	return copy;
}
