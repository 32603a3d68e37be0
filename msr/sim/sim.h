/*
 * The simulated machine. It is given memory accesses and register writes, and nothing else: it
 * decodes what was written with tables of its own, so a wrong profile shows as a wrong count.
 */
#pragma once

#include <stddef.h>

#include "msr/cpuid.h"
#include "msr/msr.h"
#include "msr/perf.h"

#define SIM_MAPPED_BYTES (8 * GIB) /* in all */

struct sim;

/* The name of machine `index`, or NULL past the last. */
const char *sim_machine_name(size_t index);

/*
 * ERROR_USAGE for an unknown machine, or for a fault that is malformed or cannot apply to it. The
 * seed also chooses the machine's habits: docs/simulator.md.
 */
int sim_open(struct sim **sim, const char *machine, const char *const *faults, size_t fault_count,
	     uint64_t seed, struct error *err);
void sim_close(struct sim *sim);

/*
 * A description for hwloc, with cache and memory sizes. CPUs and nodes are numbered as hwloc
 * numbers them there. A node without CPUs follows the node that it sits beside.
 */
const char *sim_topology(const struct sim *sim);

/* These live as long as the machine; closing the registers does nothing. */
struct cpuid sim_cpuid(struct sim *sim);
struct msr sim_registers(struct sim *sim);
struct perf sim_perf(struct sim *sim);

/* Whether its tables know what a core's event select counts. Any other leaves a counter at zero. */
bool sim_models(const struct sim *sim, unsigned cpu, uint64_t select);

/* The CPU that the caller's own thread runs on, which is what perf counts for pid 0. */
void sim_pin(struct sim *sim, unsigned cpu);

/* Takes the calls that follow to come from another thread, which is pinned to `cpu`. */
void sim_switch_thread(struct sim *sim, unsigned cpu);

/* Maps memory on `node`, at an address that is a multiple of 2 MiB. No line of it is cached. */
int sim_map(struct sim *sim, size_t bytes, unsigned node, bool huge_pages, uint64_t *address,
	    struct error *err);
void sim_unmap(struct sim *sim, uint64_t address);

/* For a new mapping: makes its huge pages into 1 GiB ones, or gives 4 KiB of it another home. */
void sim_join_pages(struct sim *sim, uint64_t address);
void sim_move_page(struct sim *sim, uint64_t address, unsigned node);

/* The node that really holds the 4 KiB page at `address`. */
unsigned sim_page_node(const struct sim *sim, uint64_t address);

enum sim_op {
	SIM_CHASE, /* a load whose address came from the load before it, so nothing overlaps */
	SIM_LOAD,
	SIM_STORE,
	SIM_STORE_NT,
	SIM_UPDATE, /* a load, then a store to the same address */
	SIM_FLUSH,
	SIM_ATOMIC, /* a locked update */
	SIM_PREFETCH_T0,
	SIM_PREFETCH_T1,
	SIM_PREFETCH_T2,
	SIM_PREFETCH_NTA,
	SIM_PREFETCH_W,
};

/* Instructions of a whole burst. */
struct sim_branches {
	uint64_t taken, not_taken; /* conditional ones */
	uint64_t random;	   /* of those, the ones that no predictor can foresee */
	uint64_t jumps;
};

struct sim_arithmetic {
	uint64_t adds, multiplies, divides, fmas;
	unsigned vector_bytes; /* 0 for scalar ones */
	bool single;
};

/* What one instruction of a loop does, over and over. */
struct sim_burst {
	enum sim_op op;
	unsigned bytes;	       /* the width of each access */
	unsigned per_address;  /* accesses that follow each other from each address, in one line */
	uint64_t instructions; /* retired by the whole burst */
	const uint64_t *addresses;
	size_t count;
	struct sim_branches branches;
	struct sim_arithmetic arithmetic;
	unsigned chains; /* of a chase: how many take turns, and so overlap; 0 is one */
};

/* Runs a burst in user mode on `cpu`, whose clock advances by the time it takes. */
void sim_run(struct sim *sim, unsigned cpu, const struct sim_burst *burst);

/* What one running counter did in one window: the time between two register or perf calls. */
struct sim_reading {
	uint64_t window;
	const char *box; /* the kernel's name for its kind of uncore box; NULL for a core */
	unsigned unit;	 /* the number of the box */
	unsigned cpu;	 /* of a box, the first that it serves */
	unsigned counter;
	uint64_t select, offcore; /* as the registers held them */
	uint64_t accesses;	  /* addresses that the CPU went through; for a box, all CPUs did */
	uint64_t strays;	  /* misses that `noise` added to those */
	double truth;		  /* what a sound counter makes of this traffic, strays included */
	double counted;
};

typedef void sim_observer(void *context, const struct sim_reading *reading);

/* For test oracles: reports each general or uncore counter that ran, as its window ends. */
void sim_observe(struct sim *sim, sim_observer *observer, void *context);

double sim_clock_ns(const struct sim *sim, unsigned cpu);

/* Lets time pass on `cpu` with no access of its own. */
void sim_idle(struct sim *sim, unsigned cpu, double ns);
