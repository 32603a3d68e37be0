/* An experiment run again under the memory controllers' counters, which see it from the other side.
 */
#pragma once

#include "bench/measure/trial.h"

struct uncore_meter;

/* Whether the passes so far could still end in a failure, so that another is worth its time. */
typedef bool uncore_doubt(const struct measurement *measurement);

/* Call it after preflight(). NULL, with the reason in *err, if there is no uncore to count on. */
struct uncore_meter *uncore_meter_open(struct session *session, enum uncore_need need,
				       uncore_doubt *in_doubt, struct error *err);

/* The same for a caller that can do without: the reason becomes a note of the run. */
struct uncore_meter *uncore_meter_try(struct session *session, uncore_doubt *in_doubt);

/*
 * Runs the trial again, at most `repeats` times but twice if the first is in doubt, and adds the
 * counts. Does nothing for a NULL meter, or where the controllers have nothing to add.
 */
int uncore_meter_measure(struct uncore_meter *meter, struct trial *trial, unsigned repeats,
			 struct measurement *measurement, struct error *err);

/* Call it before session_release(). Accepts NULL. */
void uncore_meter_close(struct uncore_meter *meter);
