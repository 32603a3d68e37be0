/* One job for each node that has no record yet, a limited number at a time. */
#pragma once

#include "bench/commands/fleet/results.h"
#include "bench/commands/fleet/slurm.h"

struct job_limits {
	uint64_t at_once;
	uint64_t wait_seconds; /* for a node to be free, or for Slurm to take a job */
};

/* Gives every node its row. SIGINT, SIGTERM and SIGHUP cancel what is left. */
void jobs_run(const struct slurm *slurm, struct slurm_nodes nodes, struct job_limits limits,
	      struct fleet_results *results);
