#include "bench/measure/siblings.h"

static bool is_sibling(const struct session *session, const struct stage *stage,
		       const struct topology_cpu *cpu)
{
	for_each (thread, stage->threads)
		if (topology_cpu(&session->machine.topology, thread.cpu)->core == cpu->core)
			return thread.cpu != cpu->id;
	return cpu != session->reader && cpu->core == session->reader->core;
}

bool sibling_ticks(const struct session *session, const struct stage *stage, struct ticks *sum)
{
	const struct topology *topology = &session->machine.topology;
	bool found = false;

	*sum = (struct ticks){ 0 };
	for (const struct topology_cpu *cpu = topology->cpus;
	     cpu < topology->cpus + topology->cpu_count; cpu++) {
		struct ticks each;

		if (!is_sibling(session, stage, cpu))
			continue;
		session->machine.ops->cpu_ticks(session->machine.self, cpu->id, &each.busy,
						&each.total);
		sum->busy += each.busy;
		sum->total = MAX(sum->total, each.total);
		found = true;
	}
	return found;
}

/* The kernel's ticks are coarse, so this waits for enough of them. */
int siblings_check(const struct session *session, const struct stage *stage,
		   const struct ticks *before, struct error *err)
{
	enum {
		ENOUGH_TICKS = 5,
		TICK_NS = 10 * 1000 * 1000,
	};
	struct ticks after;

	if (session->backend == BACKEND_NONE || !sibling_ticks(session, stage, &after))
		return 0;
	if (after.total - before->total < ENOUGH_TICKS) {
		session->machine.ops->idle(session->machine.self,
					   (double)(ENOUGH_TICKS - (after.total - before->total)) *
						   TICK_NS);
		sibling_ticks(session, stage, &after);
	}

	uint64_t busy = after.busy - before->busy;

	if (busy < 2 || 4 * busy <= after.total - before->total)
		return 0;
	return error_set(err, ERROR_NOISE, "choose a --cpu on an idle core",
			 "the SMT sibling of CPU %u%s was busy, and it shares that core's caches",
			 session->reader->id,
			 stage->threads.count ? " or of a further thread" : "");
}
