/*
 * Counters that belong to a socket or a shared cache: they see every core, the kernel and I/O.
 *
 * An event is named by a role ("imc.reads"), by the vendor's name ("UNC_M_CAS_COUNT.RD"), or as the
 * kernel spells it ("uncore_imc/cas_count_read/", "uncore_cha_3/event=0x50,umask=0x01/"). It is
 * counted on every unit of every socket, and each has a counter of its own in the result.
 */
#pragma once

#include "msr/perf.h"
#include "msr/session.h"
#include "pmu/event.h"

#define UNCORE_MOST_EVENTS 64

struct uncore_cpu {
	unsigned id;
	int socket, l3;
	int die; /* equal within a socket, unless each of its dies has units of its own */
};

/* What the counters are reached through. Everything that it points to must outlive them. */
struct uncore_site {
	const char *family;	     /* a profile's "uncore"; if NULL, only the kernel's spelling */
	const struct perf *perf;     /* NULL to do without the kernel's PMUs */
	struct msr_session *session; /* NULL to do without raw registers */
	const struct uncore_cpu *cpus;
	size_t cpu_count;

	/* Without `wait`, nothing looks for a frozen uncore. */
	void (*wait)(void *context, double ns);
	void (*thawed)(void *context, int socket); /* NULL unless a freeze may be lifted */
	void *context;
};

enum uncore_state {
	UNCORE_COUNTING,
	UNCORE_ABSENT,	  /* the kernel lists the unit, but this socket does not have it */
	UNCORE_DISTURBED, /* reprogrammed or multiplexed: the value means nothing */
};

/* One event on one unit. */
struct uncore_counter {
	char event[EVENT_NAME_SIZE]; /* the vendor's name for a role, or else as it was given */
	const struct role *role;     /* NULL if it has none */
	char unit[64];		     /* "S1.imc3" */
	const char *scope;	     /* "socket" or "shared-cache" */
	const char *route;	     /* "msr" or "perf" */
	int socket;
	unsigned cpu;	  /* through which it is reached */
	unsigned bytes;	  /* moved for each count; 0 if it does not count traffic */
	bool approximate; /* a stand-in for its role, or of unverified meaning */
	unsigned slots;	  /* the most units of its kind that a socket can have; 0 if unknown */
	enum uncore_state state;
	uint64_t value;
};

struct uncore;

/* Whether `name` is meant as an uncore event, whether or not this machine can count it. */
bool uncore_claims(const char *name);

/*
 * Gives *event the name and role that its counters will have, without touching a register.
 * ERROR_USAGE for a malformed or unknown name, ERROR_UNAVAILABLE where there is no way to its unit.
 */
int uncore_identify(const struct uncore_site *site, const char *name, struct pmu_event *event,
		    struct error *err);

/* Whether every unit has counters enough for all of these at once. Nothing is multiplexed. */
bool uncore_fits(const struct uncore_site *site, const char *const *names, size_t count);

/*
 * Starts counting. A kind of unit is reached by raw register where the site allows it, or else
 * through the kernel, never both. ERROR_COUNTERS_TAKEN if a unit is in use, or a socket frozen.
 */
int uncore_open(struct uncore **uncore, const struct uncore_site *site, const char *const *names,
		size_t count, struct error *err);

/* The counters never stop: a window is uncore_skip(), the work, and uncore_read(). */
int uncore_skip(struct uncore *uncore, struct error *err);

/* Adds to each value what was counted since the last skip or read. Call it once in each wrap. */
int uncore_read(struct uncore *uncore, struct error *err);

/* Sets every value to zero. */
void uncore_clear(struct uncore *uncore);

/* The units of one event stand together, socket by socket. NULL past the last, or for NULL. */
const struct uncore_counter *uncore_at(const struct uncore *uncore, size_t index);

/* Whether the kernel lists memory of a kind that no role covers, such as Xeon Max's HBM. */
bool uncore_has_unseen_memory(const struct uncore_site *site);

/* Frees the units for their next user. Call it before the session closes. Accepts NULL. */
void uncore_close(struct uncore *uncore);
