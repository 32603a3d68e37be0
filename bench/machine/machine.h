/* Where kernels run: pinning, placed memory and helper threads, native or simulated. */
#pragma once

#include "bench/kernels/chain.h"
#include "bench/kernels/kernel.h"
#include "bench/machine/topology.h"
#include "msr/cpuid.h"
#include "msr/msr.h"
#include "msr/perf.h"

#define PAGE_BYTES	(4 * KIB)
#define HUGE_PAGE_BYTES (2 * MIB)

struct node_ids {
	unsigned *at;
	size_t count;
};

/* Where a buffer's thread goes on. It keeps clear of lines that other threads write. */
struct cursor {
	char before[2 * LINE_BYTES];
	void *links[MAX_CHAINS];
	_Atomic uint64_t pieces; /* done so far */
	char after[2 * LINE_BYTES];
};

struct buffer {
	/* What allocate() is asked for. */
	size_t bytes;
	unsigned node;
	enum pages pages;
	bool first_touch;	    /* bind nothing: the pages are expected on `node` */
	struct node_ids interleave; /* instead of `node`, unless it is empty */

	bool only_node;	      /* the machine has no other, so placement needs no proof */
	bool huge;	      /* all of it was found on huge pages by the last verify() */
	uint16_t *page_nodes; /* where each 4 KiB was first found, unless it is bound to `node` */
	struct cursor cursor;
	void *state; /* the machine's own */
};

/* One kernel over `bytes` of a buffer. A chase follows the chain that link() left there. */
struct job {
	enum kernel_kind kind;
	enum kernel_isa isa;
	struct buffer *buffer;
	size_t offset; /* 8 lets a scalar update dirty the lines of a chain without breaking it */
	size_t bytes;
	size_t stride;
	uint64_t laps;	   /* 0 accesses nothing but takes the same path: the empty window */
	unsigned chains;   /* as many as link() was given; 0 is one */
	unsigned sections; /* 0: as its size suggests */

	/* For timing, on a real machine only. */
	size_t pieces;	 /* unless 0, each lap is only the next of so many parts of one */
	double pause_ns; /* after the last lap */
};

/* How the jobs that were posted went. */
struct joined {
	double ns; /* from the first post until the last had ended */
	bool preempted;
};

/* A hook that can fail returns 0, or -1 after filling in *err. */
struct machine_ops {
	/* Pins the calling thread. */
	int (*pin)(void *self, unsigned cpu, struct error *err);
	/* Places the buffer, writes every page, then verifies. Never wakes the OOM killer. */
	int (*allocate)(void *self, struct buffer *buffer, struct error *err);
	/* ERROR_PLACEMENT unless every page is on the buffer's node, or where it was first found.
	 */
	int (*verify)(void *self, struct buffer *buffer, struct error *err);
	/* Accepts a zeroed buffer. Helper threads are dismissed first, as they may be using it. */
	void (*release)(void *self, struct buffer *buffer);
	/* Writes the cycle into the buffer, for `chains` to follow side by side. */
	void (*link)(struct buffer *buffer, const struct chain *chain, unsigned chains);
	/* Runs a job on the calling thread, touching next to nothing else. Returns nanoseconds. */
	double (*run)(void *self, const struct job *job);
	/*
	 * Runs a job on a thread pinned to `cpu`, and waits for it. The thread then spins, since a
	 * sleeping core gives up its cache, until its next job or dismiss().
	 */
	int (*hold)(void *self, unsigned cpu, const struct job *job, struct error *err);
	/* Like hold(), but returns once the job has begun, and repeats it until dismiss(). */
	int (*background)(void *self, unsigned cpu, const struct job *job, struct error *err);
	/*
	 * Starts a thread on `cpu` for post() and call(). One that `sleeps` is slower to start a
	 * job, but neither it nor join() retires anything in user mode while it waits.
	 */
	int (*enlist)(void *self, unsigned cpu, bool sleeps, struct error *err);
	/* Each gives that thread one thing to do, and returns at once. */
	void (*post)(void *self, unsigned cpu, const struct job *job);
	void (*call)(void *self, unsigned cpu, void (*task)(void *context), void *context);
	/* Waits for all that was given. */
	int (*join)(void *self, struct joined *joined, struct error *err);
	void (*dismiss)(void *self);
	/* Spins on the calling thread without touching memory. */
	void (*idle)(void *self, double ns);
	/* The CPU that the calling thread is on, and how often it has been preempted. */
	void (*whereabouts)(void *self, unsigned *cpu, uint64_t *preemptions);
	/* Clock ticks (10 ms) since boot that `cpu` spent running anything, and in all. */
	void (*cpu_ticks)(void *self, unsigned cpu, uint64_t *busy, uint64_t *total);
	int (*open_registers)(void *self, struct msr *device, enum msr_route route, unsigned cpu,
			      struct error *err);
	void (*close)(void *self);
};

struct machine {
	const struct machine_ops *ops;
	void *self;
	bool simulated;
	struct topology topology;
	struct cpuid cpuid;
	struct perf perf;
	enum kernel_isa widest_isa;
};

int machine_open_native(struct machine *machine, struct error *err);
int machine_open_simulated(struct machine *machine, const char *name, const char *const *faults,
			   size_t fault_count, uint64_t seed, struct error *err);

/* Gives a copy of a machine helpers and pinning of its own, for the calling thread, and ends that.
 */
void machine_enter_thread(struct machine *copy);
void machine_leave_thread(struct machine *copy);

/* The model behind a simulated machine, for a test to observe. */
struct sim *machine_sim(const struct machine *machine);

/* Accepts a zeroed machine. */
void machine_close(struct machine *machine);

/* One lap of the job, or one piece of it. */
struct kernel_plan job_plan(const struct job *job);

size_t page_bytes(enum pages pages);

/* The node on which verify() found the byte at `offset`. */
unsigned buffer_node_at(const struct buffer *buffer, size_t offset);

/* For the two implementations: whether a page that was found on `node` has strayed. */
bool buffer_note_page(struct buffer *buffer, size_t page, int node);
/* ERROR_PLACEMENT if any of the buffer's pages were found elsewhere. */
int buffer_check_strays(const struct buffer *buffer, size_t strays, struct error *err);
