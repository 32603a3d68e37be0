#include "bench/measure/set_size.h"

/* A guest may be told of a larger one: QEMU gives AMD CPUs 64 KiB. */
#define SMALLEST_L1_BYTES (32 * KIB)

static size_t power_of_two_within(size_t bytes)
{
	return bytes ? BIT(63 - __builtin_clzll(bytes)) : 0;
}

/* Sub-NUMA clusters divide one L3 between them. AMD's nodes each have whole ones. */
static size_t l3_share_of(const struct topology *topology, const struct topology_cpu *cpu)
{
	size_t sharing = 0, on_node = 0;

	for (size_t i = 0; i < topology->cpu_count; i++) {
		sharing += topology->cpus[i].l3 == cpu->l3;
		on_node += topology->cpus[i].l3 == cpu->l3 && topology->cpus[i].node == cpu->node;
	}
	return cpu->l3_bytes * on_node / MAX(sharing, 1);
}

/* Sizes are powers of two, so that laps and rounds add up to the same true count everywhere. */
const char *set_size_choose(struct stage *stage, const struct session *session,
			    const struct experiment *experiment)
{
	const struct topology *topology = &session->machine.topology;
	const struct topology_cpu *cpu =
		stage->holder_count ? topology_cpu(topology, stage->holders[0]) : session->reader;

	if (stage->holder_count)
		stage->bytes = power_of_two_within(MIN(cpu->l2_bytes / 2, MIB));
	else if (experiment->footprint == FOOTPRINT_IN_L1)
		stage->bytes = power_of_two_within(MIN(cpu->l1_bytes, SMALLEST_L1_BYTES) / 2);
	else if (experiment->footprint == FOOTPRINT_IN_L2)
		stage->bytes = power_of_two_within(MIN(cpu->l2_bytes / 2, 8 * cpu->l1_bytes));
	else if (experiment->footprint == FOOTPRINT_IN_L3)
		stage->bytes = power_of_two_within(8 * cpu->l2_bytes - (cpu->l2_bytes > 0));
	else
		stage->bytes = experiment->bytes ? experiment->bytes : MIN_LINES * stage->stride;

	if (experiment->footprint == FOOTPRINT_IN_L3 && cpu->l3 < 0)
		return "this CPU has no L3";
	if (!stage->bytes)
		return "the sizes of this CPU's caches are not known";
	if (experiment->footprint == FOOTPRINT_IN_L3 && stage->bytes > l3_share_of(topology, cpu))
		return "the L3 is too small beside the L2 to tell their hits apart";
	return NULL;
}

size_t set_size_past_l2(const struct topology_cpu *cpu)
{
	return cpu->l2_bytes + cpu->l2_bytes / 2;
}

static bool halve(struct stage *stage, size_t least)
{
	if (stage->bytes / 2 < least)
		return false;
	stage->bytes /= 2;
	return true;
}

/* The least set is its own reference, so its latency cannot rule memory out, as an inclusive L3
 * needs. */
static void shrink_within_l3(struct stage *stage, const struct session *session)
{
	if (!halve(stage, 2 * session->reader->l2_bytes) && !llc_is_inclusive(session->run))
		stage->bytes = set_size_past_l2(session->reader);
}

void set_size_shrink(struct stage *stage, const struct session *session,
		     const struct experiment *experiment)
{
	if (experiment->footprint == FOOTPRINT_IN_L3)
		shrink_within_l3(stage, session);
	else if (experiment->footprint == FOOTPRINT_IN_L2 || experiment->holder)
		halve(stage, SURELY_IN_L2);
	else if (experiment->footprint == FOOTPRINT_IN_L1)
		halve(stage, SURELY_IN_L1);
}
