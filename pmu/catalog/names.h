/* The tables of other tools' names, for the catalog's own use. Each takes a meaning_key(). */
#pragma once

#include "pmu/catalog/entry.h"
#include "pmu/catalog/meaning.h"

/* Each returns false, and leaves *meaning, for a name that it lacks. */
bool meaning_from_table(const char *key, unsigned cpus, struct meaning *meaning);
bool meaning_from_offcore(const char *key, unsigned cpus, struct meaning *meaning);
bool meaning_from_amd(const struct pmu_event *event, unsigned cpus, struct meaning *meaning);

/* Sets the code and unit mask of perf's, LIKWID's or libpfm4's name for an AMD cache event. */
bool amd_encode(const char *key, unsigned cpus, struct pmu_event *event);

/* Whether some tool has `key` for the event's code alone, or for its unit mask alone. */
bool amd_has_part(const struct pmu_event *event, const char *key);

/* An offcore event's request and response, without what tools put around them. */
bool offcore_words(const char *key, char words[EVENT_NAME_SIZE]);

/* The offcore event that another tool or generation means by a name. */
bool offcore_borrow(struct catalog_entry *entry, const struct profile *profile, const char *key);

/* A name's key with one word for each set of synonyms, such as L3 and LLC. Returns `plain`. */
char *name_plain(const char *name, char plain[2 * EVENT_NAME_SIZE]);

/* The OFFCORE_RSP bits that have this name, or that have it as a part of theirs. */
uint64_t offcore_bits_named(const struct profile *profile, const char *name, bool whole);
