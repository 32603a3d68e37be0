/* Every event of a CPU by name: the profile's own, then Intel's lists, then libpfm4. */
#pragma once

#include "pmu/profile.h"

struct catalog;

/*
 * `event_dir` is a checkout of intel/perfmon, or NULL. `profile` must outlive the catalog. Intel's
 * lists and libpfm4 are loaded only once a name needs them.
 */
int catalog_open(struct catalog **catalog, const struct profile *profile, const char *event_dir,
		 struct error *err);
void catalog_close(struct catalog *catalog);

/*
 * One core or software event, in any spelling and letter case, with an optional :u, :k or :uk.
 * It keeps the name as given, and gets a role if the profile has one for that encoding.
 * ERROR_USAGE suggests near names. An offcore mask comes back as listed, valid or not.
 */
int catalog_resolve(struct catalog *catalog, const char *spelling, struct pmu_event *event,
		    struct error *err);

/*
 * Appends each event of a comma-separated list (commas inside cpu/.../ do not separate) to
 * `events`, of which *count are in use.
 */
int catalog_resolve_list(struct catalog *catalog, const char *list, struct pmu_event *events,
			 size_t *count, size_t capacity, struct error *err);

/* Of the first event of such a list. */
size_t catalog_item_length(const char *list);

/* Appends, likewise, the countable core events whose names match a substring or a glob. */
int catalog_match(struct catalog *catalog, const char *pattern, struct pmu_event *events,
		  size_t *count, size_t capacity, struct error *err);
