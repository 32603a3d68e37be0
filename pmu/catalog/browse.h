/* Looking through a catalog, uncore events and those that cannot be counted included. */
#pragma once

#include "pmu/catalog/catalog.h"
#include "pmu/catalog/sources.h"

const struct profile *catalog_profile(const struct catalog *catalog);

/* NULL if none was given. */
const char *catalog_event_dir(const struct catalog *catalog);

/* Loads it on first use. NULL after filling in *err. */
const struct entry_list *catalog_list(struct catalog *catalog, enum catalog_source source,
				      enum event_scope scope, struct error *err);

/* Gives the event the profile's role for its encoding, or none. */
void catalog_give_role(const struct catalog *catalog, struct pmu_event *event);

/* By name or role, without modifiers. Returns 1 if found, 0 if not, or -1 after filling in *err. */
int catalog_find(struct catalog *catalog, enum event_scope scope, const char *name,
		 struct catalog_entry *entry, struct error *err);

/* Likewise for a core event in any spelling. One that is malformed is an error. */
int catalog_parse(struct catalog *catalog, const char *spelling, struct catalog_entry *entry,
		  struct error *err);

/* Where a walk has got to. Start with zeros, but for the first two. */
struct catalog_cursor {
	enum event_scope scope;
	bool own_only; /* stop after the profile, and load nothing else */
	enum catalog_source source;
	size_t index;
};

/* Every event once, by the first source that has its name. Returns 1, 0 at the end, or -1. */
int catalog_next(struct catalog *catalog, struct catalog_cursor *cursor,
		 struct catalog_entry *entry, struct error *err);

/* Whether `pattern` is part of the name or the role or, if it is a glob, all of either. */
bool entry_name_matches(const struct catalog_entry *entry, const char *pattern);

/* ERROR_USAGE, with the nearest names. Returns -1. */
int catalog_unknown(struct catalog *catalog, const char *name, bool uncore_too, struct error *err);
