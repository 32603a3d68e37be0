/* What `events` shows, as a page and as JSON. */
#pragma once

#include "bench/commands/args.h"
#include "bench/commands/event_facts.h"

/* Another source's encoding of an event. */
struct conflict {
	struct encoding_facts encoding;
	const char *difference;
};

struct conflicts {
	LIST(struct conflict) all;
};

struct event_details {
	LIST(const char *) wrmsr; /* the msr-tools commands that count it */
	struct value_facts *mask; /* NULL unless it has one */
};

struct listed_event {
	struct event_facts facts;
	enum catalog_source source;
	uint32_t counters;
	struct event_details *details; /* NULL unless it was named exactly */
	struct conflicts *conflicts;   /* NULL in a search, or among the terms of metrics */
};

struct listed_metric {
	const char *name, *formula, *note, *unavailable;
	struct terms {
		const char **at;
		size_t count;
	} misses, hits, accesses;
};

/* The files and tables that were read. */
struct listed_sources {
	const char *intel, *libpfm;
};

enum listing_kind {
	LISTING_SEARCH,
	LISTING_EXACT,
	LISTING_CONFLICTS,
	LISTING_METRICS,
};

struct event_listing {
	enum listing_kind kind;
	const char *profile, *description;
	LIST(struct listed_event) events;
	LIST(const char *) notes;
	struct listed_sources *sources; /* NULL if only the profile was read */
	struct bit_list bits;		/* that a search named */
	LIST(struct listed_metric) metrics;
};

struct listed_profile {
	const char *name, *description, *vendor, *registers, *uncore;
};

struct profile_listing {
	LIST(struct listed_profile) profiles;
};

extern const struct table event_listing_table, profile_listing_table;

struct page *listing_page(const struct event_listing *listing, bool verbose);
struct page *profiles_page(const struct profile_listing *listing);

/* The listing lasts as long as the pool and the catalog. */
int query_events(struct event_listing *listing, struct pool *pool, struct catalog *catalog,
		 const struct args *args, struct error *err);
