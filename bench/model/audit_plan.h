/* Where each experiment would run on a machine, or why it cannot. */
#pragma once

#include "bench/model/run.h"

struct planned_experiment {
	const char *name, *summary;
	const char *skipped; /* why; it then has no holders, and its numbers are -1 or 0 */
	int cpu, node;
	LIST(unsigned) holders;
	size_t bytes;
	size_t batch; /* of a visit, from 1 */
};

struct audit_plan {
	struct planned_machine {
		const char *profile;
		unsigned packages;
		size_t nodes, cpus;
		int counters; /* usable ones; -1 if unknown */
		enum mcdram_mode mcdram;
	} machine;
	LIST(struct planned_experiment) experiments, visits;
	LIST(const char *) notes;
};
