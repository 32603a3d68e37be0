/* What a source says of one event, whether or not pmuaudit can count it. */
#pragma once

#include "pmu/profile.h"

/* In order of precedence. */
enum catalog_source {
	FROM_PROFILE,
	FROM_INTEL,
	FROM_LIBPFM,
	FROM_PERF, /* a generic name, or numbers */
};

#define CATALOG_SOURCES FROM_PERF /* those that can be listed */
#define SPELLING_SIZE	192

struct catalog_entry {
	struct pmu_event event; /* of an uncore event: name, role, code and counters only */
	enum catalog_source source;
	const char *description, *includes, *excludes, *errata; /* each may be NULL */
	const char *obstacle; /* why it cannot be counted, to follow its name; or NULL */
	bool fixed;	      /* it has a counter to itself, and no real encoding */
	bool deprecated;
	bool modified; /* the spelling changed the source's numbers */
	bool borrowed; /* it was found by what another tool's or generation's name means */
	uint32_t msr;  /* a further register that it needs, other than OFFCORE_RSP; or 0 */
	uint64_t msr_value;

	struct {
		char pmu[32];		  /* the kernel's name for the unit; empty for the core */
		char perf[SPELLING_SIZE]; /* empty if the source does not say enough */
		uint64_t umask;		  /* with its extension */
		const char *filter;	  /* a filter that it depends on, or NULL */
		bool encoded;		  /* false if only the kernel knows the numbers */
	} uncore;
};

/* "profile", "intel", "libpfm4" or "perf". */
const char *catalog_source_name(enum catalog_source source);

static inline bool entry_is_uncore(const struct catalog_entry *entry)
{
	return entry->uncore.pmu[0] != '\0';
}

/* Sets the fields that an event select holds, rings aside. Returns the bits that have no field. */
uint64_t event_from_select(struct pmu_event *event, const struct pmu_family *family,
			   uint64_t select);

/* Whether these numbers select an event that counts through an OFFCORE_RSP register. */
bool event_selects_offcore(const struct pmu_event *event, const struct pmu_family *family);

/* Whether two events count the same thing. Names, rings and counters have no say. */
bool event_same_encoding(const struct pmu_event *a, const struct pmu_event *b);
bool entry_same_encoding(const struct catalog_entry *a, const struct catalog_entry *b);

/* Why no counter can be programmed with it, in words to follow its name; or NULL. */
const char *entry_obstacle(const struct catalog_entry *entry);

/* Makes it an uncore event. `unit` is Intel's or libpfm4's name for the unit. */
void entry_set_unit(struct catalog_entry *entry, const char *unit);
