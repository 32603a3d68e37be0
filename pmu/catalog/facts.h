/* What follows from an entry on one CPU: where it can count, and how other tools spell it. */
#pragma once

#include "pmu/catalog/entry.h"
#include "pmu/decode.h"

#define WRMSR_LINES	4
#define WRMSR_SIZE	48
#define MOST_ERRATA	32
#define DIFFERENCE_SIZE (3 * BIT_LIST_SIZE)

struct entry_erratum {
	char id[64];
	const char *text; /* NULL for one of Intel's lists, which have only the identifiers */
};

bool entry_is_core(const struct catalog_entry *entry);

/* The general counters that may count it. */
uint32_t entry_counters(const struct catalog_entry *entry, const struct pmu_family *family);

/* Why a core event cannot be counted on this family, in words to follow "it"; or NULL. */
const char *entry_uncountable(const struct catalog_entry *entry, const struct pmu_family *family);

/* Empty if perf cannot count it. Returns `text`. */
const char *entry_perf(const struct catalog_entry *entry, const struct pmu_family *family,
		       char text[SPELLING_SIZE]);

/* The msr-tools commands that count it. Returns how many. */
size_t entry_wrmsr(const struct catalog_entry *entry, const struct pmu_family *family,
		   char lines[WRMSR_LINES][WRMSR_SIZE]);

/* Returns how many. */
size_t entry_errata(const struct catalog_entry *entry, const struct profile *profile,
		    struct entry_erratum errata[MOST_ERRATA]);

/* How another source's encoding differs. Returns `text`. */
const char *entry_difference(const struct catalog_entry *entry, const struct catalog_entry *other,
			     char text[DIFFERENCE_SIZE]);
