#include "bench/measure/set_size.h"

#include "msr/base/size.h"

/* A guest may be told of a larger one: QEMU gives AMD CPUs 64 KiB. */
#define SMALLEST_L1_BYTES (32 * KIB)

#define FEWEST_FLUSHED_LINES 64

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

/* Enough lines for a pass, as far as that is reasonable with a long stride. */
static size_t usual_bytes(const struct stage *stage)
{
	size_t stride = MAX(stage->stride, LINE_BYTES);

	return MIN(MIN_LINES * stride, MAX(GIB, FEWEST_FLUSHED_LINES * stride));
}

/* Whole steps in each array, and as many for each chain. */
static const char *round_down(struct stage *stage, const struct session *session,
			      const struct experiment *experiment)
{
	struct pool *pool = session->run->pool;
	size_t arrays = kernel_of(experiment->kernel)->arrays, asked = stage->bytes;
	size_t step = stage->stride * arrays * MAX(experiment->chains, 1);

	stage->bytes -= stage->bytes % step;
	if (!stage->bytes)
		return pool_format(
			pool,
			"a size of %zu bytes is too small: give at least %zu, which is one "
			"stride for each array, chain and thread",
			experiment->bytes ? experiment->bytes : asked,
			step * experiment_threads(experiment));
	if (experiment->sections > 1 && stage->bytes / arrays < experiment->sections * PAGE_BYTES)
		return pool_format(
			pool, "a size of %zu bytes is too small for %u sections of 4 KiB or more",
			experiment->bytes, experiment->sections);
	if (experiment_flushes(experiment) &&
	    stage->bytes / MAX(stage->stride, LINE_BYTES) < FEWEST_FLUSHED_LINES)
		return pool_format(
			pool,
			"a lap between two flushes needs %d lines for each thread, or its "
			"start and end outweigh it",
			FEWEST_FLUSHED_LINES);
	return NULL;
}

/* Sizes are powers of two, so that laps and rounds add up to the same true count everywhere. */
const char *set_size_choose(struct stage *stage, const struct session *session,
			    const struct experiment *experiment)
{
	const struct topology *topology = &session->machine.topology;
	const struct topology_cpu *cpu =
		stage->holder_count ? topology_cpu(topology, stage->holders[0]) : session->reader;

	if (stage->holder_count && experiment->bytes > cpu->l2_bytes / 2)
		return pool_format(session->run->pool,
				   "the holder is sure to keep only %s, half of its L2",
				   SIZE_TEXT(cpu->l2_bytes / 2.0));
	if (experiment->kernel == KERNEL_FALSE_SHARING)
		stage->bytes = LINE_BYTES;
	else if (experiment->bytes && experiment->footprint == FOOTPRINT_MEMORY)
		stage->bytes = MAX(experiment->bytes / experiment_threads(experiment), 1);
	else if (stage->holder_count)
		stage->bytes = power_of_two_within(MIN(cpu->l2_bytes / 2, MIB));
	else if (experiment->footprint == FOOTPRINT_IN_L1)
		stage->bytes = power_of_two_within(MIN(cpu->l1_bytes, SMALLEST_L1_BYTES) / 2);
	else if (experiment->footprint == FOOTPRINT_IN_L2)
		stage->bytes = power_of_two_within(MIN(cpu->l2_bytes / 2, 8 * cpu->l1_bytes));
	else if (experiment->footprint == FOOTPRINT_IN_L3)
		stage->bytes = power_of_two_within(8 * cpu->l2_bytes - (cpu->l2_bytes > 0));
	else
		stage->bytes = usual_bytes(stage);

	if (experiment->footprint == FOOTPRINT_IN_L3 && cpu->l3 < 0)
		return "this CPU has no L3";
	if (!stage->bytes)
		return "the sizes of this CPU's caches are not known";
	if (experiment->footprint == FOOTPRINT_IN_L3 && stage->bytes > l3_share_of(topology, cpu))
		return "the L3 is too small beside the L2 to tell their hits apart";
	return round_down(stage, session, experiment);
}

uint32_t set_size_keeper(const struct stage *stage, const struct session *session,
			 const struct experiment *experiment)
{
	const struct topology_cpu *cpu = session->reader;

	if (experiment_flushes(experiment))
		return 0;
	if (stage->bytes <= MIN(cpu->l1_bytes, SMALLEST_L1_BYTES) / 2)
		return SOURCE_L1_HIT;
	/* Small pages may collide in the L2, and a thread that sleeps may lose what it had there.
	 */
	if (stage->bytes <= cpu->l2_bytes / 2 && experiment->pages != PAGES_SMALL &&
	    !stage->threads.count && !session->hardware->hypervisor)
		return SOURCE_L2_HIT;
	return 0;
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
	else if (experiment->footprint == FOOTPRINT_IN_L2 ||
		 (experiment->holder && !experiment->bytes))
		halve(stage, SURELY_IN_L2);
	else if (experiment->footprint == FOOTPRINT_IN_L1)
		halve(stage, SURELY_IN_L1);
}
