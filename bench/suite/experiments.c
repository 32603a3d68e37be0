/* The audit's experiments. A field that is left out means: a chase over flushed local memory. */
#include <string.h>

#include "bench/suite/experiment.h"

/* Each stream runs on local memory, and as NAME-remote on another package's. */
#define STREAM(name, summary, ...)                                                                 \
	{ name, summary " local memory", __VA_ARGS__ },                                            \
	{                                                                                          \
		name "-remote", summary " remote memory", .home = HOME_REMOTE, __VA_ARGS__         \
	}

/* So few accesses to a page that prefetchers leave most of them to demand. */
#define SPARSE (8 * LINE_BYTES)

static const struct experiment experiments[] = {
	{ "chase-l1", "random chase within L1", .footprint = FOOTPRINT_IN_L1,
	  .source = SOURCE_L1_HIT },
	{ "chase-l2", "random chase within L2", .footprint = FOOTPRINT_IN_L2,
	  .source = SOURCE_L2_HIT },
	{ "chase-llc", "random chase within L3", .footprint = FOOTPRINT_IN_L3,
	  .source = SOURCE_LLC_HIT_PLAIN },
	{ "chase-local", "random chase over flushed local memory", .home = HOME_LOCAL },
	{ "chase-other-node", "the same on another node of this package", .home = HOME_OTHER_NODE },
	{ "chase-remote", "the same on another package's memory", .home = HOME_REMOTE },
	{ "chase-peer-clean", "another core of this socket has read the lines",
	  .holder = HOLDER_PEER, .source = SOURCE_LLC_HIT_CLEAN },
	{ "chase-peer-dirty", "another core of this socket has written them", .holder = HOLDER_PEER,
	  .dirty = true, .source = SOURCE_LLC_HIT_HITM },
	{ "chase-near-clean", "a core behind another L3 of this socket has read them",
	  .holder = HOLDER_NEAR, .source = SOURCE_NEAR_CACHE },
	{ "chase-near-dirty", "a core behind another L3 of this socket has written them",
	  .holder = HOLDER_NEAR, .dirty = true, .source = SOURCE_NEAR_CACHE },
	{ "chase-remote-clean", "a core of another socket has read them", .holder = HOLDER_REMOTE,
	  .source = SOURCE_REMOTE_FWD },
	{ "chase-remote-dirty", "a core of another socket has written them",
	  .holder = HOLDER_REMOTE, .dirty = true, .source = SOURCE_REMOTE_HITM },
	{ "chase-remote-shared", "two cores of another socket have read them",
	  .holder = HOLDER_REMOTE_PAIR, .source = SOURCE_REMOTE_FWD },
	STREAM("stream-load", "one load a line from", .kernel = KERNEL_LOAD),
	STREAM("stream-store", "full-line stores to", .kernel = KERNEL_STORE, .vector = true),
	{ "stream-store-partial", "stores to part of a line, which make true RFOs",
	  .kernel = KERNEL_STORE, .stride = SPARSE },
	{ "stream-partial-remote", "the same on another package's memory", .kernel = KERNEL_STORE,
	  .stride = SPARSE, .home = HOME_REMOTE },
	STREAM("stream-store-nt", "non-temporal stores to", .kernel = KERNEL_STORE_NT,
	       .vector = true),
	STREAM("stream-update", "a[i]++ once a line in", .kernel = KERNEL_UPDATE),
	{ "stream-saturated", "full-speed loads while other cores flood the memory",
	  .kernel = KERNEL_LOAD, .vector = true, .saturated = true },
	{ "counter-slots", "chase-local on each counter and OFFCORE_RSP register",
	  .every_slot = true },
};

const struct experiment *experiment_at(size_t index)
{
	return index < ARRAY_SIZE(experiments) ? &experiments[index] : NULL;
}

const struct experiment *experiment_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(experiments); i++)
		if (strcmp(experiments[i].name, name) == 0)
			return &experiments[i];
	return NULL;
}
