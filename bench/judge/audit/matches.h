/* What an event without a known meaning seems to count. It is a hint, and never a verdict. */
#pragma once

#include "bench/model/findings.h"

/* After the experiments have been judged: gives such counts their `match`. */
void match_counts(const struct run *run, struct findings *findings);
