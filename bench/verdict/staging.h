/* Whether a chase's lines were where the experiment put them, told from latency alone. */
#pragma once

#include <stdint.h>

enum staging {
	STAGING_UNKNOWN, /* the clock cannot tell this level from the next */
	STAGING_CONFIRMED,
	STAGING_REFUTED,
};

/* Nanoseconds a load. A reference that was not calibrated is 0. */
struct latencies {
	double fastest, slowest; /* of the chase's own rounds */
	double l1, l2;
	double llc;    /* of the smallest set that overflows L2 */
	double memory; /* of flushed lines on the reader's node */
	double home;   /* of a holder's own lines, flushed and not held */
};

/* `source` and `alternatives` are the experiment's intended and other legitimate sources. */
enum staging staging_decide(uint32_t source, uint32_t alternatives, const struct latencies *ns);

/* The range outside which a round refutes the staging; the upper end may be infinite. */
struct latency_range {
	double low, high;
};

struct latency_range staging_range(uint32_t source, uint32_t alternatives,
				   const struct latencies *ns);

const char *staging_name(enum staging staging);
