/* The places that event names come from. A source that has nothing for a CPU adds nothing. */
#pragma once

#include <limits.h>

#include "pmu/catalog/entry_list.h"

enum event_scope {
	SCOPE_CORE,
	SCOPE_UNCORE,
	SCOPE_COUNT,
};

void profile_fill(struct entry_list *list, const struct profile *profile, enum event_scope scope);

/* Intel's OFFCORE_RESPONSE.REQUEST.RESPONSE, from the parts that the profile names. */
bool profile_compose(struct catalog_entry *entry, const struct profile *profile, const char *name);

/* perf's generic and software events, and LIKWID's names for the fixed counters. */
bool generic_find(struct catalog_entry *entry, const struct profile *profile, const char *name);

/* The names of generic event `index`, separated by spaces; NULL past the last. */
const char *generic_names(size_t index);

/* Turns a fixed counter's event into the same on a general counter, where there is one. */
void generic_unfix(struct catalog_entry *entry, const struct pmu_family *family);

/* Whether there is a mapfile.csv to read. */
int mapfile_check(const char *event_dir, struct error *err);

/* The paths of Intel's lists for a CPU. The caller frees `paths`, even after a failure. */
struct list_paths {
	char (*paths)[PATH_MAX];
	size_t count;
};

int mapfile_lists(struct list_paths *lists, const char *event_dir, const struct cpu_id *cpu,
		  enum event_scope scope, struct error *err);

int intel_fill(struct entry_list *list, const struct profile *profile, enum event_scope scope,
	       const char *event_dir, struct error *err);

/* libpfm4's name for the core PMU, or NULL if it has no table. */
const char *libpfm_core_pmu(const struct profile *profile);

/* Whether that is another CPU's, standing in for a table that this libpfm4 lacks. */
bool libpfm_is_borrowed(const struct profile *profile);

void libpfm_fill(struct entry_list *list, const struct profile *profile, enum event_scope scope);

/* Lets libpfm4 parse a core event: it combines unit masks, and has modifiers of its own. */
bool libpfm_parse(struct catalog_entry *entry, const struct profile *profile, const char *name);

/* Core 2's events take qualifiers for the core, the kind of request and the line's state. */
bool libpfm_parse_qualified(struct catalog_entry *entry, const struct profile *profile,
			    const char *key);

/* What libpfm4 says of the event and of each unit mask in force, or "". Returns `text`. */
const char *libpfm_describe(const struct profile *profile, const char *name, char *text,
			    size_t size);
