/* What each uncore family has: its kinds of unit, their registers and their events. */
#pragma once

#include "pmu/uncore/uncore.h"

#define MOST_PARTS 3

/* Where the registers of box n are, relative to its base. All counters have 48 bits. */
struct box_layout {
	uint32_t (*base)(unsigned box);
	uint32_t select, counter, step; /* counter i is at base + counter + i * step */
	uint32_t filter;		/* takes the upper half of config1 */
	uint64_t enable;		/* 0 if any select but zero counts */
	uint64_t required;		/* masks without which nothing is counted */
	bool enable_first;		/* a select is written twice, the enable bit alone first */
	uint64_t frozen;		/* in the box control, which is at the base */
	uint32_t socket_freeze;		/* bit 0 freezes every box */
	uint32_t global_control;	/* bit i enables counter i */
	uint32_t fixed_control;		/* bit 0 shows another user */
	uint32_t count_register;	/* 0 if there is one box */
	uint64_t count_mask;
};

enum unit_kind_id {
	KIND_MEMORY, /* the DRAM controllers; on Nehalem, the whole uncore */
	KIND_CACHE,  /* CBo, CHA or AMD's L3 */
	KIND_HOME,   /* the home agent, or AMD's data fabric */
	KIND_MCDRAM,
	KIND_MCDRAM_TAGS,
	KIND_FREE_RUNNING, /* the DRAM controllers of a desktop, from Tiger Lake on */
	KIND_COUNT,
};

struct unit_kind {
	const char *pmu; /* the kernel's name, less any number */
	unsigned counters;
	unsigned slots;			 /* the most that a socket has; 0 if that is not fixed */
	const struct box_layout *layout; /* NULL if no MSR reaches it */
};

/* A table of these ends with a row of zeros. */
struct uncore_row {
	const char *name, *role;
	enum unit_kind_id kind;
	unsigned bytes;
	uint64_t configs[MOST_PARTS]; /* the select less its enable bit, for each part of a unit */
	uint64_t config1;
	const char *part;  /* what a part is called, if there are several */
	const char *alias; /* the kernel's name, where we have no encoding */
	bool approximate;
};

/* The register that stops every unit of a socket. Before Sapphire Rapids it cannot be read. */
struct freeze {
	uint32_t reg;	     /* 0 if none is known */
	uint64_t clear, set; /* the bits that lift it */
	uint64_t clock;	     /* the event that counts the clock ticks of any unit */
};

struct uncore_family {
	const char *name;
	struct unit_kind kinds[KIND_COUNT];
	const struct uncore_row *tables[5]; /* of two events with one role, the better is first */
	struct freeze freeze;
	/* eDRAM or a memory-side cache, which CPUID need not show nor CLFLUSH empty. */
	bool may_hide_a_cache;
};

/* NULL past the last, or for an unknown or NULL name. */
const struct uncore_family *uncore_family_at(size_t index);
const struct uncore_family *uncore_family_find(const char *name);
const struct uncore_row *uncore_row_at(const struct uncore_family *family, size_t index);
