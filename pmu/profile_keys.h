/*
 * Strict, typed access to a profile's keys. The first fault is kept, with the path of its key, and
 * every later call is harmless: a reader checks once, at the end.
 */
#pragma once

#include <jansson.h>

#include "pmu/profile.h"

struct key_faults {
	const char *label;
	struct error *err;
	bool failed;
};

/* A place in the document. `value` is NULL where the key is absent. */
struct key {
	struct key_faults *faults;
	json_t *value;
	char path[160];
};

void key_fail(const struct key *key, const char *format, ...) PRINTF_LIKE(2, 3);

struct key key_optional(const struct key *object, const char *name);
struct key key_required(const struct key *object, const char *name);
struct key key_item(const struct key *array, size_t index);

/* Whether it is there, and an object with no keys but `names` (separated by spaces; NULL: any). */
bool key_object(const struct key *key, const char *names);

/* An absent key gives 0, NULL or false. */
size_t key_length(const struct key *key, size_t limit);
const char *key_text(const struct key *key);
const char *key_name(const struct key *key, size_t limit); /* of an event, or a part of one */
bool key_flag(const struct key *key);
double key_share(const struct key *key);
uint64_t key_hex(const struct key *key, uint64_t valid_bits);
uint32_t key_sources(const struct key *key);

/* "cpus" and "lends_to" alone, which tell whether a profile is worth reading. */
void profile_read_coverage(struct cpu_coverage *coverage, const struct key *top);

/* The sections that describe OFFCORE_RSP, and the events that they compose. */
void profile_read_offcore(struct profile *profile, const struct key *top);

/* Fills in everything from profile->document. */
int profile_read(struct profile *profile, const char *label, struct error *err);

/* A zeroed event at the end of the profile's; NULL, and a fault at `key`, if there is no room. */
struct pmu_event *profile_add_event(struct profile *profile, const struct key *key);
