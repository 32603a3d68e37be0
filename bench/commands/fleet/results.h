/* From nodes' records, and the reasons for those that are missing, to the fleet's own record. */
#pragma once

#include "bench/commands/fleet/directory.h"
#include "bench/commands/fleet/slurm.h"
#include "bench/commands/peers.h"
#include "bench/model/fleet.h"

struct fleet_results {
	const struct invocation *call;
	const struct directory *directory;
	const char *command; /* that the nodes run */
	struct peer_records peers;
	size_t earlier; /* records that were there already */
};

/* Afterwards, each of the nodes that still has a record's file has its row. */
void results_take_saved(struct fleet_results *results, struct slurm_nodes nodes);
bool results_has_file(const struct fleet_results *results, const char *node);

/* Of a job that has ended. Returns whether the node has its row now. */
bool results_take_output(struct fleet_results *results, const char *node);

void results_add_absent(struct fleet_results *results, const char *node, enum node_state state,
			const char *format, ...) PRINTF_LIKE(4, 5);

/* Compares the nodes, and gives each, and the fleet, its verdict. */
void results_conclude(struct fleet_results *results);
