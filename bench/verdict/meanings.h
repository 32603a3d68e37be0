/*
 * What each subject of a sweep was seen to count, against what it is documented to count. A subject
 * is a member of the record's "bits" or "events". It comes with "event", the name of its counts,
 * "field", "name", "documented" and "maybe".
 */
#pragma once

#include "bench/verdict/probe.h"
#include "pmu/profile.h"

/* Adds "shares", "observed", "agrees" and "status" to each subject, and the findings. */
void judge_sweep(json_t *record, const struct profile *profile, double tolerance);

/* A set of sources as an array of single names, and back; other words in it are ignored. */
json_t *meaning_from_sources(uint32_t sources);
uint32_t meaning_sources(const json_t *subject, const char *key);

bool meaning_has(const json_t *subject, const char *key, const char *word);
