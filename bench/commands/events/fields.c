/* The keys of what `events` shows. */
#include "bench/commands/events/listing.h"

/* clang-format off */
#define STRUCT struct conflict
static TABLE(conflict_table,
	INLINE("", encoding, encoding_facts_table, FLAT),
	FIELD("difference", difference, ALWAYS));
#undef STRUCT

#define STRUCT struct conflicts
static TABLE(conflicts_table,
	STRUCTS("conflicts", all, conflict_table, ALWAYS));
#undef STRUCT

#define STRUCT struct event_details
static TABLE(details_table,
	VALUES("wrmsr", wrmsr, ALWAYS | OR_NULL),
	POINTER("mask", mask, value_facts_table, ALWAYS));
#undef STRUCT

#define STRUCT struct listed_event
static TABLE(event_table,
	INLINE("", facts, event_facts_table, FLAT),
	POINTER("", details, details_table, FLAT),
	POINTER("", conflicts, conflicts_table, FLAT));
#undef STRUCT

#define STRUCT struct listed_metric
static TABLE(metric_table,
	FIELD("name", name, ALWAYS),
	FIELD("formula", formula, ALWAYS),
	VALUES("misses", misses, ALWAYS | OR_NULL),
	VALUES("hits", hits, ALWAYS | OR_NULL),
	VALUES("accesses", accesses, ALWAYS | OR_NULL),
	FIELD("note", note, ALWAYS),
	FIELD("unavailable", unavailable, ALWAYS));
#undef STRUCT

#define STRUCT struct listed_sources
static TABLE(sources_table,
	FIELD("intel", intel, ALWAYS),
	FIELD("libpfm4", libpfm, ALWAYS));
#undef STRUCT

#define STRUCT struct event_listing
TABLE(event_listing_table,
	FIELD("profile", profile, ALWAYS),
	FIELD("description", description, ALWAYS),
	STRUCTS("events", events, event_table, ALWAYS),
	VALUES("notes", notes, ALWAYS),
	POINTER("sources", sources, sources_table, 0),
	STRUCTS("bits", bits, bit_facts_table, 0),
	STRUCTS("metrics", metrics, metric_table, 0));
#undef STRUCT

#define STRUCT struct listed_profile
static TABLE(profile_table,
	FIELD("name", name, ALWAYS),
	FIELD("description", description, ALWAYS),
	FIELD("vendor", vendor, ALWAYS),
	FIELD("registers", registers, ALWAYS),
	FIELD("uncore", uncore, ALWAYS));
#undef STRUCT

#define STRUCT struct profile_listing
TABLE(profile_listing_table,
	STRUCTS("profiles", profiles, profile_table, ALWAYS));
#undef STRUCT
/* clang-format on */
