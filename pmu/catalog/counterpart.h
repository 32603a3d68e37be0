/* What another source makes of the same event. */
#pragma once

#include "pmu/catalog/browse.h"

/*
 * The event that `source` has under the same name or, for libpfm4's offcore events, under the
 * attributes that claim the same. Returns 1 if there is one, 0 if not, or -1 after filling in *err.
 */
int catalog_counterpart(struct catalog *catalog, const struct catalog_entry *entry,
			enum catalog_source source, struct catalog_entry *other, struct error *err);

/* Fills in the fullest description and errata that any source has. It may point into `text`. */
int catalog_describe(struct catalog *catalog, struct catalog_entry *entry, char *text, size_t size,
		     struct error *err);
