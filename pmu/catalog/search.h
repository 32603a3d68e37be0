/* One word of a search: a part of any tool's name for an event, or the name of a mask bit. */
#pragma once

#include "pmu/catalog/browse.h"

struct search_word {
	const char *text;
	char key[EVENT_NAME_SIZE], plain[2 * EVENT_NAME_SIZE];
	bool amd;
	uint64_t bits; /* of OFFCORE_RSP, that it names */
	/* For each of those, the profiles that call it so; empty if the CPU's own does. */
	char named_on[64][160];
};

/* `text` must outlive *word. */
int search_prepare(struct search_word *word, const char *text, const struct profile *profile,
		   struct error *err);

bool search_matches(const struct search_word *word, const struct catalog_entry *entry);
