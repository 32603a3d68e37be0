/* What an event counts: from the CPU's catalog where that knows it, or else from its name. */
#pragma once

#include "pmu/catalog/catalog.h"

/* The groups of CPUs between which a name changes its meaning. A set of them is an unsigned. */
enum cpus {
	CPUS_NEHALEM = 1 << 0,	/* and Core 2, and Westmere-EX */
	CPUS_WESTMERE = 1 << 1, /* model 0x25, whose two DRAM bits are swapped */
	CPUS_WESTMERE_EP = 1 << 2,
	CPUS_SANDY_BRIDGE = 1 << 3, /* and Ivy Bridge */
	CPUS_HASWELL = 1 << 4,	    /* to Ice Lake */
	CPUS_ZEN2 = 1 << 5,
	CPUS_ZEN3 = 1 << 6,
	CPUS_ZEN4 = 1 << 7,
	CPUS_ZEN5 = 1 << 8,
	CPUS_NOT_X86 = 1 << 9,
	CPUS_GOLDEN_COVE_ON = 1 << 10, /* Alder Lake and Sapphire Rapids */

	CPUS_HASWELL_ON = CPUS_HASWELL | CPUS_GOLDEN_COVE_ON,
	CPUS_BEFORE_SANDY_BRIDGE = CPUS_NEHALEM | CPUS_WESTMERE | CPUS_WESTMERE_EP,
	CPUS_BEFORE_HASWELL = CPUS_BEFORE_SANDY_BRIDGE | CPUS_SANDY_BRIDGE,
	CPUS_INTEL = CPUS_BEFORE_HASWELL | CPUS_HASWELL_ON,
	CPUS_AMD = CPUS_ZEN2 | CPUS_ZEN3 | CPUS_ZEN4 | CPUS_ZEN5,
	CPUS_X86 = CPUS_INTEL | CPUS_AMD,
	CPUS_ANY = CPUS_X86 | CPUS_NOT_X86,
};

/* Of several events with one role, the earliest of these gives the total. */
enum standing {
	STANDING_EXACT,
	STANDING_GENERIC, /* one of perf's aliases, or a tool's derived figure */
	STANDING_MINOR,	  /* a small part of its role, which means nothing without the rest */
};

struct meaning {
	char role[ROLE_SIZE]; /* empty if it has none */
	char part[ROLE_SIZE]; /* events of one role add up if both have a part, and these differ */
	enum standing standing;
	const char *includes, *excludes; /* where the role does not say it all; may be NULL */
	bool prefetches;		 /* it holds L3 prefetches beside its role's requests */
	unsigned slots;			 /* it is one memory channel of up to so many; else 0 */
	bool client;			 /* it is the whole of a desktop's memory controller */

	const char *depends;	    /* how it depends on the CPU; NULL if that is settled */
	char other_role[ROLE_SIZE]; /* its role on another of the possible CPUs; or empty */
	const char *other_cpus;	    /* those CPUs: "on AMD", "before Haswell" */
};

/* The groups that a profile covers. */
unsigned profile_cpus(const struct profile *profile);

/*
 * Writes the words of a name in lower case, with '_' between them. Every table of names is looked
 * up by this key. Returns `key`.
 */
char *meaning_key(const char *name, size_t length, char *key, size_t size);

/* The key of the usual spelling of one of perf's cache aliases: "L2-misses" is LLC-load-misses. */
bool meaning_alias_key(const char *name, size_t length, char *key, size_t size);

/*
 * For one of `cpus`. `catalog` is NULL if the CPU is not known, and `spelling` if the event is not
 * the catalog's to parse. The strings last as long as the catalog's profile.
 */
void meaning_find(struct catalog *catalog, const char *spelling, const char *key, unsigned cpus,
		  struct meaning *meaning);
