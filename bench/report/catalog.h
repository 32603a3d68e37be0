/* What `events` and `decode` show, as a page and as JSON. See docs/events.md. */
#pragma once

#include "bench/report/page.h"
#include "pmu/catalog/browse.h"
#include "pmu/catalog/facts.h"

#define MOST_READINGS 32

struct listed_event {
	struct catalog_entry entry;
	struct catalog_entry conflicts[CATALOG_SOURCES - 1]; /* other sources' encodings of it */
	size_t conflict_count;
};

enum listing_kind {
	LISTING_SEARCH,
	LISTING_EXACT,
	LISTING_CONFLICTS,
	LISTING_METRICS,
};

struct event_listing {
	enum listing_kind kind;
	const struct profile *profile;
	struct listed_event *events;
	size_t count;
	uint64_t bits; /* of OFFCORE_RSP, that a search named */
	bool verbose, has_sources;
	char sources[CATALOG_SOURCES][512]; /* the files and tables that were read */
	char **notes;
	size_t note_count;
};

/* A register value on several CPUs, each with the events that have that encoding. */
struct decoding {
	uint64_t value;
	bool select; /* an event select, not an offcore mask */
	struct decoded {
		struct profile *profile;
		struct catalog *catalog;
		struct catalog_entry *events;
		size_t count;
	} readings[MOST_READINGS];
	size_t count;
};

struct page *listing_page(const struct event_listing *listing);
struct page *profiles_page(struct profile *const *profiles, size_t count);
struct page *decoding_page(const struct decoding *decoding);

struct json_t *listing_json(const struct event_listing *listing);
struct json_t *profiles_json(struct profile *const *profiles, size_t count);
struct json_t *decoding_json(const struct decoding *decoding);

/* A table of the OFFCORE_RSP bits in `mask`. */
void page_add_bits(struct page *page, const struct profile *profile, uint64_t mask);
