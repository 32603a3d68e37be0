/* Which CPUs an input can be from. What perf's aliases count depends on that. */
#pragma once

#include "bench/import/events.h"

/* Sets `cpus`, `maker`, `generation` and `clue`. `cpu` may be empty, and `profile` NULL. */
void cpu_clues_find(struct imported_events *events, const char *cpu, const struct profile *profile);
