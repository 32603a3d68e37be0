/* What a candidate's formula gives, from the counts of its events. */
#pragma once

#include "bench/judge/trust/evidence.h"

/* In place of a count of 0, so that a ratio over a dead counter is far off rather than unknown. */
#define NEXT_TO_NOTHING 1e-6

/* One sample, or two added up, as if a program had run both kernels. */
struct point {
	size_t samples[2], count;
};

static inline struct point point_at(size_t sample)
{
	return (struct point){ { sample }, 1 };
}

struct reading;

/* NULL if the formula does not parse, or has a name that is none of its terms. */
struct reading *reading_new(const struct evidence *evidence, const struct candidate *candidate);

/* NAN if an event was not counted there. With `errata`, each event reaches as far as they allow. */
struct estimate reading_value(const struct reading *reading, struct point point, bool errata);

/* Whether none of its events counted there. */
bool reading_is_quiet(const struct reading *reading, size_t sample);

/* Whether none did anywhere. */
bool reading_is_silent(const struct reading *reading);

/* An event that counted nothing, though the profile has it count something; or NULL. */
const char *reading_dead_event(const struct reading *reading);

/* The errata that bear on its events; empty if none does. */
const char *reading_errata(const struct reading *reading);

double point_seconds(const struct evidence *evidence, struct point point);
