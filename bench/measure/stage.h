/* Placing an experiment on a machine: which CPUs, which node and how large a set. */
#pragma once

#include "bench/measure/session.h"

/* NULL, or why this machine cannot host the experiment. It needs only session_open(). */
const char *stage_experiment(struct stage *stage, const struct session *session,
			     const struct experiment *experiment);

/*
 * With more than two packages, nodes lie at several distances, and firmware's table of them may be
 * flat or wrong. So each chase of remote memory is followed by one on every further remote node.
 */
struct experiments stage_further_homes(const struct session *session,
				       const struct experiments *experiments);

/*
 * After the clock has refuted a stage: another holder or a smaller set. Failing both it stays as it
 * is, since a neighbour may have finished by now, or a guest's host have moved a CPU.
 */
void stage_again(struct stage *stage, const struct session *session,
		 const struct experiment *experiment);

/* An allowed CPU that shares the L3 and the node of `cpu` but not its L2, or NULL. */
const struct topology_cpu *stage_find_peer(const struct topology *topology,
					   const struct topology_cpu *cpu);
