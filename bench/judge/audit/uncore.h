/* The verdict on what the memory controllers saw of one experiment. */
#pragma once

#include "bench/model/findings.h"

/* The core's findings for the experiment must be there already: the controllers bear on them. */
void judge_uncore(const struct run *run, struct findings *findings,
		  const struct measurement *measurement);

/* For measuring: whether the passes so far could still end in a failure. */
bool uncore_in_doubt(const struct measurement *measurement);
