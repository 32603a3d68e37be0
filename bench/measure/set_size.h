/* How large a set an experiment runs over. */
#pragma once

#include "bench/measure/stage.h"

/* Sets that suit every CPU, whatever a guest is told of its caches. */
#define SURELY_IN_L1 (8 * KIB)
#define SURELY_IN_L2 (128 * KIB)

/* Sets stage->bytes, once the holders are chosen. NULL, or why no size will do. */
const char *set_size_choose(struct stage *stage, const struct session *session,
			    const struct experiment *experiment);

/* The next smaller set that still suits the level, if there is one. */
void set_size_shrink(struct stage *stage, const struct session *session,
		     const struct experiment *experiment);

/* The smallest set that clearly overflows the L2 of `cpu`. */
size_t set_size_past_l2(const struct topology_cpu *cpu);

/* The private cache that is sure to keep a set that is not flushed; 0 if there is none. */
uint32_t set_size_keeper(const struct stage *stage, const struct session *session,
			 const struct experiment *experiment);
