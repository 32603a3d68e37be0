/* A role says what an event claims to count: a quantity, or its lines from some sources. */
#pragma once

#include <stdbool.h>

#include "pmu/source.h"

#define ROLE_SIZE 96

enum quantity {
#define QUANTITY(id, ...) QUANTITY_##id,
#include "pmu/quantities.def"
#undef QUANTITY
	QUANTITY_UNLISTED,
};

/* The quantities below this one are the kinds of offcore request. */
#define REQUEST_KINDS QUANTITY_ALL

enum quantity_flag {
	BY_SOURCE = 1 << 0,   /* its roles are NAME.SOURCES */
	ANY_REQUEST = 1 << 1, /* it counts reads and RFOs alike */
	PREFETCHES = 1 << 2,
	EVIDENCE = 1 << 3, /* too loosely documented to be judged: it only explains other counts */
	UNCORE = 1 << 4,
	MEMORY = 1 << 5,      /* traffic on memory channels */
	BASIC = 1 << 6,	      /* the audit counts it only where an experiment names it */
	SPECULATIVE = 1 << 7, /* it may count what a mispredicted path does */
};

struct quantity_row {
	const char *name, *words;
	unsigned flags;
	uint32_t sources; /* that can serve it */
	/* For each access, as expressions over the names of bench/judge/known.c; or NULL. */
	const char *answer;
	const char *may_add; /* what some healthy CPUs count besides */
};

/* By enum quantity. */
extern const struct quantity_row quantities[];

/* There is one for each name, so roles are compared as pointers. They are never freed. */
struct role {
	const char *name;
	enum quantity quantity;
	uint32_t sources; /* 0 if it has nothing to do with them */
	/* NAME of NAME.SOURCES, as a role; NULL for a role of any other form. */
	const struct role *population;
};

/* A name that the registry lacks gets QUANTITY_UNLISTED. NULL for NULL or an empty name. */
const struct role *role_named(const char *name);

/* The same, but NULL unless it is a role of a listed quantity. */
const struct role *role_listed(const char *name);

/* ROLE(LLC_MISSES) is "llc_misses", and ROLE_FROM(READ, LOCAL_DRAM) is "read.local_dram". */
#define ROLE(id)	      role_named(quantities[QUANTITY_##id].name)
#define ROLE_FROM(id, source) role_from(ROLE(id), SOURCE_##source)

const struct role *role_from(const struct role *population, uint32_t sources);

/* These accept NULL, which has an empty name and no flag. */
const char *role_name(const struct role *role);
bool role_has(const struct role *role, enum quantity_flag flag);
bool role_is(const struct role *role, enum quantity quantity);

/* Its quantity's, unless it has only some of the sources; or NULL. */
const char *role_answer(const struct role *role);

/* Whether the audit holds it to a known answer. */
bool role_is_judged(const struct role *role);

/* Whether its name matches one of `globs`, which are separated by spaces. */
bool role_matches(const struct role *role, const char *globs);
