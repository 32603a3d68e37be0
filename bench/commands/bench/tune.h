/*
 * Which variant of a stream is fastest depends on the CPU and the size, so a short trial decides
 * whatever the request leaves open.
 */
#pragma once

#include "bench/commands/bench/team.h"

/* The team must be set up. */
int tune_variant(struct team *team, double budget_ns, struct variant *best, struct error *err);

/* How many units of `variant` make a sample of about a millisecond; at least one. */
int tune_units(struct team *team, struct variant variant, uint64_t *units, struct error *err);
