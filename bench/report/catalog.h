/* What `events` and `decode` show: first as JSON, and from that as a page. See docs/events.md. */
#pragma once

#include <jansson.h>

#include "bench/report/page.h"
#include "pmu/catalog/browse.h"
#include "pmu/decode.h"

/* Functions that return JSON return a new reference. */
json_t *event_to_json(const struct catalog_entry *entry, const struct profile *profile);

/* Adds what only the view of one event has: its wrmsr lines, and what its mask means. */
void event_add_details(json_t *object, const struct catalog_entry *entry,
		       const struct profile *profile);

/* Adds another source's encoding of the event, and how it differs, to its "conflicts". */
void event_add_conflict(json_t *object, const struct catalog_entry *entry,
			const struct catalog_entry *other);

json_t *metrics_to_json(const struct profile *profile);
json_t *profile_to_json(const struct profile *profile);

/* One profile's reading of a value. "events" is left empty, for the names that encode to it. */
json_t *offcore_to_json(const struct profile *profile, uint64_t mask);
json_t *select_to_json(const struct profile *profile, uint64_t select);

void page_add_event_list(struct page *page, const json_t *document, bool verbose);
void page_add_event(struct page *page, const json_t *document);
void page_add_conflicts(struct page *page, const json_t *document);
void page_add_metrics(struct page *page, const json_t *document);
void page_add_profiles(struct page *page, const json_t *document);
void page_add_decoding(struct page *page, const json_t *document);
