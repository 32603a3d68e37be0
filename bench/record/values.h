/* A record's values, as a reader sees them. */
#pragma once

#include "bench/record/record.h"

/* Any value as a JSON string: a list joined by commas, "" for null or NULL. A new reference. */
json_t *value_shown(const json_t *value);

/* The same without allocating, where a list or an object reads as "". It may use `text`. */
#define SCALAR_SIZE 32
const char *value_scalar(const json_t *value, char text[SCALAR_SIZE]);
