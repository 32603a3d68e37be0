/* An experiment as the sweep uses it: what traffic it makes, and where its lines really came from.
 */
#pragma once

#include "bench/model/sweep.h"

/* Shares of the lines. Between SILENT and MOST a count is evidence of nothing. */
#define SHARE_SILENT 0.1
#define SHARE_SOME   0.25
#define SHARE_MOST   0.5

enum probe_kind {
	PROBE_NONE,
	PROBE_CHASE,
	PROBE_READS, /* this and the next make demand requests, and no other traffic */
	PROBE_RFOS,
	PROBE_STORES_NT,
	PROBE_LOADS, /* this and the rest are streams */
	PROBE_STORES,
	PROBE_PREFETCHED_LOADS,
	PROBE_PREFETCHED_STORES,
	PROBE_KINDS,
};

/* By what the experiment and its kernel declare. Accepts NULL. */
enum probe_kind probe_kind(const struct experiment *experiment);

/* What a subject counted, as a share of the lines; NAN if it was not counted. Accepts NULL. */
double probe_share(const struct measurement *measurement, const struct subject *subject);

/* Sets `usable` and `possible` for each experiment, with a finding for any that is of no use. */
void probes_examine(const struct run *run, struct findings *findings);

/* A chase that went as it was meant to, as far as any count can tell. */
struct source_probe {
	const struct measurement *measurement;
	uint32_t source;   /* the intended one */
	uint32_t possible; /* that, and the other outcomes that no count rules out */
	bool certain;	   /* a healthy machine has no other outcome, not even for a few lines */
};

struct source_probes {
	struct source_probe *at;
	size_t count;
};

/* After probes_examine(). */
struct source_probes usable_chases(const struct findings *findings);
