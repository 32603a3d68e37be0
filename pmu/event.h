/* One core event, however it was named. */
#pragma once

#include "pmu/role.h"

#define EVENT_NAME_SIZE 128

enum event_kind {
	EVENT_CORE,    /* `code` and `umask` go in an event select */
	EVENT_OFFCORE, /* `offcore` goes in an OFFCORE_RSP register, which decides code and umask */
	EVENT_SOFTWARE, /* the kernel's: `code` is a PERF_COUNT_SW_* value */
};

enum event_rings {
	RINGS_USER,
	RINGS_KERNEL,
	RINGS_BOTH,
};

enum generic_type {
	GENERIC_NONE,
	GENERIC_HARDWARE,
	GENERIC_CACHE,
};

/* perf is given this instead of an event's numbers, so that the running kernel chooses those. */
struct generic_event {
	enum generic_type type;
	uint32_t config;
	bool only_perf; /* Linux's numbers for this CPU are not known */
};

struct pmu_event {
	char name[EVENT_NAME_SIZE];
	const struct role *role; /* NULL if it has none; events that share a role add up to it */
	enum event_kind kind;
	uint16_t code; /* 12 bits on AMD */
	uint8_t umask, cmask;
	bool edge, invert, any_thread;
	enum event_rings rings;
	uint64_t offcore;
	uint32_t counters; /* general counters it may use; 0 leaves that to the register family */
	uint32_t maybe;	   /* sources that it may or may not count: it is not judged on those */
	struct generic_event generic;
};
