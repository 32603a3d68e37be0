/* A part's rows as the counts and totals of an experiment. */
#pragma once

#include <jansson.h>

#include "bench/record/import/events.h"
#include "bench/record/import/parts.h"

void counts_add(json_t *experiment, const struct part *part, const struct imported_events *events);
