/* Where kernels run: pinning, placed memory and helper threads, native or simulated. */
#pragma once

#include "bench/kernels/kernel.h"
#include "bench/machine/topology.h"
#include "msr/cpuid.h"
#include "msr/msr.h"
#include "msr/perf.h"

#define PAGE_BYTES	(4 * KIB)
#define HUGE_PAGE_BYTES (2 * MIB)

struct buffer {
	size_t bytes;
	unsigned node;
	bool only_node; /* the machine has no other, so placement needs no proof */
	bool huge;	/* all of it was found on huge pages by the last verify() */
	void *state;	/* the machine's own */
};

/* One kernel over `bytes` of a buffer. A chase follows the chain that link() left there. */
struct job {
	enum kernel_kind kind;
	enum kernel_isa isa;
	struct buffer *buffer;
	size_t offset; /* 8 lets a scalar update dirty the lines of a chain without breaking it */
	size_t bytes;
	size_t stride;
	uint64_t laps; /* 0 accesses nothing but takes the same path: the empty window */
};

/* A hook that can fail returns 0, or -1 after filling in *err. */
struct machine_ops {
	/* Pins the calling thread. */
	int (*pin)(void *self, unsigned cpu, struct error *err);
	/* Binds `bytes` to `node`, writes every page, then verifies. Never wakes the OOM killer. */
	int (*allocate)(void *self, struct buffer *buffer, size_t bytes, unsigned node, bool huge,
			struct error *err);
	/* ERROR_PLACEMENT unless every page is on the buffer's node. */
	int (*verify)(void *self, struct buffer *buffer, struct error *err);
	/* Accepts a zeroed buffer. Helper threads are dismissed first, as they may be using it. */
	void (*release)(void *self, struct buffer *buffer);
	/* Links every `stride`th byte of the first `bytes` into one fully random cycle. */
	void (*link)(struct buffer *buffer, size_t bytes, size_t stride, uint64_t seed);
	/* Runs a job on the calling thread, touching next to nothing else. Returns nanoseconds. */
	double (*run)(void *self, const struct job *job);
	/*
	 * Runs a job on a thread pinned to `cpu`, and waits for it. The thread then spins, since a
	 * sleeping core gives up its cache, until its next job or dismiss().
	 */
	int (*hold)(void *self, unsigned cpu, const struct job *job, struct error *err);
	/* Like hold(), but returns once the job has begun, and repeats it until dismiss(). */
	int (*background)(void *self, unsigned cpu, const struct job *job, struct error *err);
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

/* For the two implementations. */
struct kernel_plan job_plan(const struct job *job);
/* ERROR_PLACEMENT if any of the buffer's pages were found elsewhere. */
int buffer_check_strays(const struct buffer *buffer, size_t strays, struct error *err);
