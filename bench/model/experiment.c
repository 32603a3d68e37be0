#include "bench/model/experiment.h"

#include "msr/base/text.h"

/* clang-format off */
const char *const kernel_names[] = {
	"chase", "load", "store", "store-nt", "update", "copy", "triad", "copy-nt", "triad-nt", "flush",
	"store-partial", "atomic", "prefetch", "prefetch-t1", "prefetch-t2", "prefetch-nta", "prefetch-w",
	"memset", "memcpy", "false-sharing",
	"integer", "branch-taken", "branch-not-taken", "branch-random", "jump",
	"add-double", "add-single", "fma-double", "fma-single", "multiply-double", "divide-double", NULL
};
/* clang-format on */
const char *const isa_names[] = { "scalar", "sse2", "avx", "avx512", NULL };
const char *const footprint_names[] = { "memory", "l1", "l2", "l3", NULL };
const char *const home_names[] = { "local",	 "remote",	"other-node", "node",
				   "interleave", "first-touch", NULL };
const char *const pages_names[] = { "huge", "small", "1g", NULL };
const char *const holder_names[] = { "none", "peer", "near", "remote", NULL };
const char *const line_state_names[] = { "clean", "dirty", "shared", NULL };
const char *const streamers_names[] = { "none", "peer", "peer-pair", "remote", NULL };
const char *const each_names[] = { "none", "cpu", "l3", "node", NULL };

struct experiment *experiment_named(const struct experiments *experiments, const char *name)
{
	for_each (experiment, *experiments)
		if (text_is(experiment->name, name))
			return experiment;
	return NULL;
}

uint32_t experiment_cache_source(const struct experiment *experiment)
{
	static const uint32_t by_footprint[] = {
		[FOOTPRINT_IN_L1] = SOURCE_L1_HIT,
		[FOOTPRINT_IN_L2] = SOURCE_L2_HIT,
		[FOOTPRINT_IN_L3] = SOURCE_LLC_HIT_PLAIN,
	};
	static const uint32_t by_holder[][2] = {
		[HOLDER_PEER] = { SOURCE_LLC_HIT_CLEAN, SOURCE_LLC_HIT_HITM },
		[HOLDER_NEAR] = { SOURCE_NEAR_CACHE, SOURCE_NEAR_CACHE },
		[HOLDER_REMOTE] = { SOURCE_REMOTE_FWD, SOURCE_REMOTE_HITM },
	};

	return experiment->holder ? by_holder[experiment->holder][experiment->state == LINES_DIRTY]
				  : by_footprint[experiment->footprint];
}

unsigned experiment_threads(const struct experiment *experiment)
{
	if (experiment->threads)
		return experiment->threads;
	return experiment->kernel == KERNEL_FALSE_SHARING ? 2 : 1;
}

bool experiment_flushes(const struct experiment *experiment)
{
	return experiment->footprint == FOOTPRINT_MEMORY && !experiment->keep_cached &&
	       experiment->kernel != KERNEL_FALSE_SHARING;
}

bool experiment_is_random(const struct experiment *experiment)
{
	size_t stride = experiment->stride ? experiment->stride : CHASE_STRIDE;
	/* In a small set, what is fetched in vain is still cached when its turn comes. */
	bool small = experiment->bytes && !experiment->holder &&
		     experiment->bytes / experiment_threads(experiment) < 4 * MIB;

	return experiment->kernel == KERNEL_CHASE && !experiment->window &&
	       stride >= CHASE_STRIDE && !small;
}
