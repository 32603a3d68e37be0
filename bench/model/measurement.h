/* What was counted in one experiment, one program, or one part of another tool's output. */
#pragma once

#include "bench/model/experiment.h"
#include "msr/base/stats.h"

#define MAX_NEIGHBOURS 7
#define MAX_REPEATS    99
#define MOST_ACCESSES  1e18

enum count_status {
	COUNTED,
	NOT_COUNTED,
	UNSUPPORTED,  /* no counter could take it, or the unit is absent */
	NOT_MODELLED, /* by the simulated machine */
};

enum scope {
	SCOPE_UNKNOWN,
	SCOPE_TASK,
	SCOPE_CPU,
	SCOPE_SHARED_CACHE,
	SCOPE_SOCKET,
};

/* Where pmuaudit programmed a core event. */
struct slot {
	unsigned pass;
	int counter, offcore_register; /* -1 if perf chose, or the event needs none */
	uint64_t select, offcore;      /* the register values; `offcore` is 0 if it needs none */
	/* From the windows: the least that an empty one counted, and each repeat less that. */
	double empty_window;
	LIST(double) samples;
};

/* An uncore counter in an experiment: each pass, and an idle window of the same length. */
struct uncore_passes {
	LIST(double) busy;
	LIST(double) idle;
	LIST(double) seconds;
	double quietest_idle; /* that which goes with the count's value */
	double accesses;      /* the lines of one pass */
};

/* One event on one unit, or on all of them together. A text that does not apply is NULL. */
struct count {
	const char *event;
	const struct role *role; /* NULL if it has none */
	const char *unit;	 /* an uncore unit, a CPU or a socket; NULL for the whole */
	enum scope scope;
	enum count_status status;
	double value;	   /* NAN unless it was counted */
	const char *rings; /* "user", "kernel", "guest" and so on; NULL for the host's two modes */
	const char *aside; /* why it is no part of the totals */
	const char *quantity; /* "ns" for a clock */
	unsigned run;	      /* counts that differ in this cover different time */
	double seconds;
	LIST(double) series; /* by interval; NAN where it was not counted */

	struct slot *slot;
	const struct role *narrow_of; /* the role for which this is Intel's own, narrower mask */
	bool other_sum;		      /* a further sum of requests that LLC_MISSES may equal */

	struct uncore_passes *passes;
	const char *route; /* "msr" or "perf" */
	int socket;	   /* -1 if unknown */
	unsigned bytes;	   /* moved for each count; 0 if it does not count traffic */
	unsigned slots;	   /* how many such channels a socket can have; 0 if unknown */
	bool channel;	   /* one of the units that a socket's memory is spread over */
	bool approximate;  /* a stand-in for its role */

	/* Only another tool's counts have these. */
	double running;	  /* the percentage of the time that it had a counter; NAN for all */
	double period;	  /* events a sample, if it was sampled */
	double intervals; /* how many it was summed over */
	double peak_rate, peak_seconds; /* its highest rate, and for how long it kept that */
	double ceiling;			/* the highest rate that hardware allows */
	double printed_percent;		/* what perf printed beside it, if `printed_of` is set */
	const char *printed_of;
	const char *measure, *converted_from; /* its unit, if that is not events; the unit it had */
	const char *assumed; /* its role was read from its name, and depends on the CPU so */
	const struct role *other_role; /* what it counts instead on `other_cpus`: "on AMD" */
	const char *other_cpus;
	bool prefetches; /* it holds L3 prefetches beside its role's requests */
	const char *includes, *excludes;
	const char *core_kind; /* a hybrid CPU's PMU */
	bool part;	       /* another count states the total that this is part of */
	size_t line;
};

/* One reading of a pass's counters. Every one that was taken is kept. */
struct window {
	unsigned pass;
	bool empty;	       /* the kernel was left out */
	const char *discarded; /* why it does not count; it may then cover a single round */
	double ns;	       /* for each access; 0 if empty */
	LIST(double) values;   /* in the order of the pass's counts */
};

/* A thread, a node that holds lines of its, and their share of all threads' accesses. */
struct thread_home {
	unsigned cpu, node;
	double share;
};

struct thread_homes {
	struct thread_home *at;
	size_t count;
};

/* Who took part in an experiment on one machine. */
struct stage {
	unsigned cpu;		 /* the reader */
	unsigned node;		 /* the home of the lines */
	unsigned neighbour_node; /* and of the neighbours' own */
	unsigned holders[2], neighbours[MAX_NEIGHBOURS];
	size_t holder_count, neighbour_count;
	size_t bytes, stride;	     /* of each thread's set */
	struct thread_homes threads; /* the reader first; empty if it is alone */
	struct thread_homes
		homes;	 /* as found; empty if the reader is alone and all are on `node` */
	uint32_t source; /* where the lines are meant to come from */
};

/* Nanoseconds a load. A reference that was not calibrated is 0. */
struct latencies {
	double fastest, slowest; /* of the chase's own rounds */
	double l1, l2;
	double llc;    /* of the smallest set that overflows L2 */
	double memory; /* of flushed lines on the reader's node */
	double home;   /* of a holder's own lines, flushed and not held */
};

/* The conditions under which a kernel ran. Only they make a known answer. */
struct conditions {
	enum kernel_kind kernel;
	enum kernel_isa isa;
	struct stage stage;
	enum prefetch_state prefetch;
	bool huge_pages;
	bool every_slot;
	unsigned rounds; /* in a window */
	unsigned passes, repeats, retries;
	double ns_per_access;	     /* the median window's */
	struct latencies *latencies; /* NULL unless it is a chase */
};

struct total {
	const struct role *role;
	double value;
};

struct totals {
	struct total *at;
	size_t count;
};

/* One socket's traffic in the quietest pass, brought to the measurement's `accesses`. */
struct socket_traffic {
	int socket;
	struct totals net, idle;
};

/* The conditions under which the memory controllers counted an experiment. */
struct uncore_conditions {
	double lines; /* of one pass */
	const struct role *reads_role, *writes_role;
	int home_socket; /* -1 if firmware interleaves the node over all of them */
	int reader_socket;
	unsigned unit_slots;
	bool memory_side_cache, unseen_memory, stores_may_skip_read;
	unsigned pass; /* the quietest */
	LIST(struct socket_traffic *) sockets;
};

enum reach {
	REACH_PROGRAM,
	REACH_SYSTEM,
	REACH_PER_SOCKET,
	REACH_PER_CPU,
};

struct program_run {
	double seconds;
	int status;			     /* -1 while it runs */
	double user_seconds, system_seconds; /* NAN if unknown */
};

/* What `stat` ran. A number that does not apply is -1. */
struct counted_program {
	enum reach reach;
	LIST(const char *) command;
	int cpu, node, exit_status, signal;
	unsigned pid; /* of a process that was running already; else 0 */
	bool gated;   /* -D or --control chose when it was counted */
	bool interrupted;
	bool core_events; /* some were asked for, so the miss ratios apply */
	LIST(struct program_run) runs;
	LIST(double) times; /* the end of each interval */
};

/* A part of a program that pmuaudit.h marked. */
struct region {
	const char *name;
	uint64_t calls;
	bool left_open;
	bool overlapped; /* another thread was in another region meanwhile */
	bool partial;	 /* only some of the calls gave their lines */
	bool flushed;	 /* no cache held its lines when it began */
};

enum placement {
	PLACEMENT_UNKNOWN,
	PLACEMENT_LOCAL,
	PLACEMENT_REMOTE,
};

enum maker {
	MAKER_UNKNOWN,
	MAKER_AMD,
	MAKER_NOT_X86,
};

enum part_kind {
	PART_RUN,
	PART_REGION,
	PART_TOTAL, /* of a run's regions */
};

/* Where imported counts came from, and what the user said of them. */
struct import {
	const char *from; /* the reader's name */
	const char *file;
	enum part_kind part;
	unsigned run;
	const char *group, *region;
	const char *cpu, *profile_name;
	const struct profile *profile; /* NULL if the CPU is not known */
	enum maker maker;
	const char *generation,
		*generation_clue; /* "older than Haswell"; the event that shows it */
	enum placement placement;
	bool averages; /* the counts are for each operation */
	size_t unread_lines;
};

enum measurement_status {
	STATUS_NONE, /* it is no experiment */
	STATUS_MEASURED,
	STATUS_TIMED, /* there are no counters */
	STATUS_SKIPPED,
};

struct measurement {
	const char *name;
	const char *reader;  /* the tag of its reader_cpu */
	bool visit;	     /* one of the few that each of many CPUs runs */
	const char *summary; /* of a forum case's variant */
	enum measurement_status status;
	double accesses; /* the true number of lines behind the totals; 0 if nobody knows it */
	double seconds;	 /* for which a program was counted; NAN if unknown */
	LIST(struct count *) counts;
	LIST(struct window) windows;

	/* By role. One that was not counted is absent, never 0. */
	struct totals totals;
	struct totals spread; /* the highest repeat less the lowest */

	/* Each is NULL unless it applies. */
	const struct experiment *experiment;
	struct conditions *conditions;
	struct uncore_conditions *uncore;
	struct counted_program *program;
	struct region *region; /* it then has a `program` too */
	struct import *import;
};

/* The roles that can show stray misses in the windows of LLC_MISSES, best first. Ends with NULL. */
extern const char *const anchor_gauges[];

/* By enum, each ending with NULL. */
extern const char *const count_status_names[],
	*const scope_names[], *const reach_names[],
				      *const placement_names[],
					      *const maker_names[],
						      *const part_kind_names[],
							      *const measurement_status_names[];

struct measurement *measurement_new(struct pool *pool, const char *name);

/* A count without a value, a socket or any condition. */
struct count *measurement_add_count(struct pool *pool, struct measurement *measurement,
				    const char *event, const struct role *role);

/* Gives the count a value, or leaves it not counted for NAN. */
void count_set(struct count *count, double value);

/* For a count without a value: "not counted", "not modelled" and so on. */
const char *count_absence(const struct count *count);

/* Whether it covers more than one core: a socket or a shared cache. */
bool count_is_shared(const struct count *count);

/* NAN if the role was not counted: missing is never zero. */
double total_of(const struct totals *totals, const struct role *role);

/* The measurement's total of a role, as a share of its `accesses`; NAN likewise. */
double share_of(const struct measurement *measurement, const struct role *role);

/* Adds `value` to the role's total, which need not exist yet. */
void totals_add(struct pool *pool, struct totals *totals, const struct role *role, double value);

/* The lowest, the median and the highest repeat of a count that has a slot. */
struct summary count_repeats(const struct count *count);

/*
 * Works out an experiment's samples, values, totals and spreads from its windows and uncore passes,
 * replacing any that it has.
 */
void measurement_summarise(struct pool *pool, struct measurement *measurement);
