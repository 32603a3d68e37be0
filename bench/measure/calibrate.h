/* Timing the levels of the hierarchy, and a trial against them. No counter takes part. */
#pragma once

#include "bench/measure/trial.h"

/* Whether the clock judges it: a chase whose every line has one intended source. */
bool is_clocked(const struct experiment *experiment);

/*
 * The references that a stage is judged by. Call it while no trial is open. One that cannot be
 * timed stays 0, which leaves the staging unknown. The session keeps those that all stages share;
 * `again` times them anew, in case it was they that were disturbed.
 */
struct latencies calibrate(struct session *session, const struct experiment *experiment,
			   const struct stage *stage, bool again);

/* Runs a trial uncounted until its latency has settled, and adds that to *ns. */
int calibrate_rehearse(struct trial *trial, struct latencies *ns, struct error *err);
