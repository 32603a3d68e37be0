/*
 * The plan for many CPUs. A visit is the few experiments that one of them runs, and a batch is the
 * visits that run at once, because none can change another's counts.
 */
#pragma once

#include "bench/measure/session.h"

#define MAX_BATCH 16

/* The CPUs of one node behind one L3. A sub-NUMA cluster has slices of its own. */
struct domain {
	const struct topology_cpu *leader; /* which is tested for them all */
	size_t batch, visitors; /* while planning: the last batch that used it, and how */
	bool claimed;
};

struct visit {
	const struct topology_cpu *cpu;
	struct experiments experiments;
	/* Its own, then those of its holders. Only a leader has the latter; each may be NULL. */
	struct domain *domains[3];
	bool alone;   /* it may use any part of the machine */
	size_t batch; /* from 1 */
};

struct visits {
	struct visit **at; /* by batch */
	size_t count;
};

/*
 * One visit for each listed CPU. With `as_given` each runs the experiments as they are. Otherwise
 * those are the audit's, and are shared out among CPUs, L3s and nodes.
 */
int visits_plan(struct visits *visits, const struct session *session,
		const struct experiments *experiments, bool as_given, struct error *err);

/* Whether any visit reads the memory of that node by name. */
static inline bool visits_read_node(const struct visits *visits, unsigned node)
{
	for_each (visit, *visits)
		for_each (experiment, visit->experiments)
			if (experiment->home == HOME_NODE && experiment->node == node)
				return true;
	return false;
}

/* A session for the visit, like `model` and on its machine. It sees only its own holders. */
void visit_session(struct session *session, const struct session *model, const struct visit *visit,
		   struct run *run);
