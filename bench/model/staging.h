/* Where an experiment puts its lines, and whether a chase's latency bears that out. */
#pragma once

#include "bench/model/run.h"

enum staging {
	STAGING_NONE,	 /* it is no chase */
	STAGING_UNKNOWN, /* the clock cannot tell this level from the next */
	STAGING_CONFIRMED,
	STAGING_REFUTED,
};

extern const char *const staging_names[];

/* Node interleaving, AMD's NPS0 and numa=off all leave one node for several packages. */
bool home_is_unknown(const struct run *run, const struct stage *stage);

/* What a read of the home's memory may count as. The lowest bit is the usual answer. */
uint32_t home_sources(const struct run *run, const struct stage *stage);

/* Whether a line that a core has, or that its L2 evicts, is sure to be in the L3. */
bool llc_is_inclusive(const struct run *run);

/* The range outside which a round refutes the staging; the upper end may be infinite. */
struct latency_range {
	double low, high;
};

struct latency_range staging_range(uint32_t source, bool inclusive, const struct latencies *ns);

enum staging staging_decide(uint32_t source, bool inclusive, const struct latencies *ns);
