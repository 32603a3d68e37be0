/* CPUs, caches and memory nodes, in one form for real and simulated machines. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "msr/base/pool.h"

#define TOPOLOGY_MAX_CPUS  8192 /* Linux's limits on x86 */
#define TOPOLOGY_MAX_NODES 1024

struct topology_cpu {
	unsigned id;  /* the kernel's CPU number */
	bool allowed; /* inside the cpuset and the affinity mask that the process started with */
	bool efficiency_core;
	int package;
	int die;	  /* a machine-wide index; -1 if the package is not divided into dies */
	int core, l2, l3; /* machine-wide indexes, equal where shared; -1 without such a cache */
	int node;	  /* its own memory node, even if that has no memory */
	size_t l1_bytes, l2_bytes, l3_bytes; /* 0 if absent or unknown */
};

struct topology_node {
	unsigned id;   /* the kernel's node number */
	bool usable;   /* it has memory, and the cpuset allows it */
	bool has_cpus; /* false for MCDRAM, HBM and CXL */
	int package;   /* -1 if it belongs to none, or to several */
	int beside;    /* the node of the CPUs that it is nearest to; -1 if there is no one such */
	uint64_t bytes;
	uint64_t cache_bytes; /* of faster memory that serves as a cache in front of it */
};

/* Every online CPU and node, allowed or not, in order of id. */
struct topology {
	struct topology_cpu *cpus;
	struct topology_node *nodes;
	size_t cpu_count, node_count;
	unsigned packages, threads_per_core, nodes_per_package;
	/* The first package's CPUID, where the description gives it. */
	char vendor[16];
	unsigned family, model, stepping;
};

/* NULL if there is no such CPU or node. */
const struct topology_cpu *topology_cpu(const struct topology *topology, unsigned id);
const struct topology_node *topology_node(const struct topology *topology, unsigned id);

/* The CPU's own node if that is usable, or else the likeliest to be near it; NULL if none is. */
const struct topology_node *topology_nearest_node(const struct topology *topology,
						  const struct topology_cpu *cpu);

/* "P-core" or "E-core". It means something only on a hybrid CPU. */
const char *core_kind_name(const struct topology_cpu *cpu);

struct topology topology_copy(struct pool *pool, const struct topology *topology);
