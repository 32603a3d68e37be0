/* The CPUs that a user lists. */
#pragma once

#include "bench/machine/topology.h"

/* Reads "all" or "0-7,16" into a flag for each CPU of the topology, by index. NULL on an error. */
const bool *cpu_list_read(struct pool *pool, const struct topology *topology, const char *text,
			  struct error *err);
