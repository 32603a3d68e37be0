/* An SMT sibling shares the reader's L1, L2 and TLBs, so a busy one spoils an experiment. */
#pragma once

#include "bench/measure/session.h"

struct ticks {
	uint64_t busy, total;
};

/* The reader's siblings, together. False if it has none. */
bool sibling_ticks(const struct session *session, const struct stage *stage, struct ticks *sum);

/* ERROR_NOISE if they have been busy since `before`. */
int siblings_check(const struct session *session, const struct stage *stage,
		   const struct ticks *before, struct error *err);
