/* The parts of a machine that a finding can name. */
#pragma once

#include "bench/model/topology.h"

/* Those that a reader belongs to, from the smallest; then those that it reads from. */
enum machine_part {
	PART_CPU,
	PART_CORE,
	PART_L3,
	PART_NODE,
	PART_PACKAGE,
	PART_HOME,
	PART_HOLDER,
	PART_KINDS,
};

/* For a kind before PART_HOME. -1 if the CPU has no such part. */
int part_of_cpu(const struct topology_cpu *cpu, enum machine_part kind);

/* "core 2", "node 3 as a home". */
const char *part_name(struct pool *pool, enum machine_part kind, int id);

/* Whether they have one node and one L3, and so the same slices of it. */
bool cpus_share_domain(const struct topology_cpu *one, const struct topology_cpu *other);

struct cpu_ids {
	int *at;
	size_t count;
};

/* "0-3,8", cut short if that is long. Both sort the list, and drop what it repeats. */
const char *cpu_ids_ranges(struct pool *pool, struct cpu_ids *ids);

/* "CPU 5" or "CPUs 0-3,8". */
const char *cpu_ids_text(struct pool *pool, struct cpu_ids *ids);
