/* What a reader must know about a machine to weigh a record from it. */
#pragma once

#include "bench/measure/visits.h"

/* Fills in the run's machine. A simulated one has none of the host's facts. */
void facts_describe(struct run *run, const struct machine *machine, const struct cpu_id *id,
		    unsigned cpu);

/* Notes in the run which memory is only a cache, and which no experiment reaches. */
void facts_note_memory(const struct session *session, const struct visits *visits);

/* What a CPU without a profile of its own gets, and the next step. NULL for any other. */
const char *facts_profile_advice(const struct session *session);

/* The memory channels that have a DIMM, by EDAC's directory of controllers; 0 if it shows none. */
unsigned facts_count_channels(const char *edac);
