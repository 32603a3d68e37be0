/* What VTune's summaries and its table by function share. */
#pragma once

#include <stdint.h>

#include "bench/record/import/reader.h"

/* Where a report does not give its sampling period. This is of the order of VTune's defaults. */
#define VTUNE_PERIOD 500000

/* A common divisor above this is no period, but a count that stands alone. */
#define VTUNE_LONGEST_PERIOD 50000000

#define GRID_HEADING_SIZE 65536

/* Starts as zeros. */
struct vtune_grid {
	char heading[GRID_HEADING_SIZE]; /* empty outside a table */
	char separator;			 /* a space for columns that are lined up */
};

/* Takes the next cell off *rest. Unless it is the `last`, a lined-up one may lack its gap. */
struct span vtune_take_cell(struct span *rest, char separator, bool last);

/* Adds a reading whose name may end in its unit, as in "[UNIT0]". */
void vtune_add(struct parts *parts, struct reading reading, const char *line);

/*
 * A sampled count is a multiple of its period, so the greatest common divisor of several bounds it.
 * Returns that of `divisor`, which is 0 at first, and the value.
 */
uint64_t vtune_common_divisor(uint64_t divisor, double value);

enum line_kind vtune_grid_read(struct vtune_grid *grid, struct parts *parts, const char *line);
