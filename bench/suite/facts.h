/* What a reader must know about a machine to weigh a record from it. */
#pragma once

#include "bench/suite/lab.h"

/* Fills in a record's "machine". What cannot be found out is null. */
void facts_describe(json_t *facts, const struct machine *machine, const struct cpu_id *id,
		    unsigned cpu);

/* Notes in the lab's record which memory is only a cache, and which no experiment reaches. */
void facts_note_memory(const struct lab *lab);
