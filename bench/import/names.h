/* Event names as tools spell them, brought to one form. */
#pragma once

#include "bench/import/span.h"
#include "pmu/catalog/meaning.h"

#define NAME_LIMIT 200

enum name_kind {
	NAME_OTHER, /* nothing shows it to be an event */
	NAME_CORE,
	NAME_UNCORE,
};

enum {
	RING_USER = 1,
	RING_KERNEL = 2,
	RING_BOTH = RING_USER | RING_KERNEL,
	GUEST_SHIFT = 2, /* a guest's two rings lie above the host's */
	RING_GUEST = RING_BOTH << GUEST_SHIFT,
	RING_HYPERVISOR = 16,
};

struct event_name {
	/* In lower case with '_' between its words: "cpu_core/LLC-loads:u/" has "llc_loads". */
	char key[NAME_LIMIT + 1];
	struct span pmu;  /* "cpu_core", "uncore_imc"; may be empty */
	struct span bare; /* as it was spelled, without PMU and modifiers */
	unsigned rings;
};

/* The spans of *name point into `spelling`. */
void name_parse(struct span spelling, struct event_name *name);

/* "cpu_core" or "cpu_atom", as against "cpu". */
bool name_is_hybrid(const struct event_name *name);

enum name_kind name_kind(struct span spelling);

/* Whether the line has an event's name and something in the place of a value. */
bool line_looks_like_count(struct span line);

/* What it counts on one of `cpus`. `catalog` is NULL if the CPU is not known. */
void meaning_of(const struct event_name *name, bool uncore, unsigned cpus, struct catalog *catalog,
		struct meaning *meaning);
