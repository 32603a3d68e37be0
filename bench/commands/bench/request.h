/* What `bench` is asked to time, checked against the machine and with its gaps filled in. */
#pragma once

#include "bench/machine/machine.h"
#include "bench/model/run.h"

#define TIMING_CHOOSE (-1)

struct timing_request {
	struct machine *machine;
	struct run *run; /* which takes the figures and the notes */
	void (*progress)(const char *text);

	enum kernel_kind kind;
	size_t bytes;	   /* over all arrays and threads; 0 for well beyond the caches */
	size_t last_bytes; /* 0, or the end of a curve that starts at `bytes` */
	size_t stride;	   /* 0 for the kernel's own */
	struct chase_order order;
	unsigned threads;
	bool huge;
	int cpu, node;		   /* TIMING_CHOOSE: the first CPU; each thread's own node */
	int isa, stores, sections; /* TIMING_CHOOSE: whichever a short trial finds fastest */
};

/* Settles the CPU, size and stride. `isa` stays TIMING_CHOOSE only for a vector stream. */
int request_settle(struct timing_request *request, struct error *err);

/* The largest cache of the request's first CPU. */
size_t request_cache_bytes(const struct timing_request *request);

/* The node for the memory of a thread on `cpu`. */
unsigned request_node(const struct timing_request *request, const struct topology_cpu *cpu);

/* Gives the run its machine, and a timing with the request's settings but no figures. */
struct timing *request_describe(const struct timing_request *request);

/* curve.c: sets the run's timing. Every size is checked against free memory before any is used. */
int time_kernel(struct timing_request request, struct error *err);

/* matrix.c: sets the run's timing. Every pair of nodes is checked before any is timed. */
int time_matrix(const struct timing_request *request, struct error *err);

/* handover.c: adds to the matrix the rows of `reader` against every other core. */
int time_handovers(struct timing_matrix *matrix, const struct timing_request *request,
		   const struct topology_cpu *reader, struct error *err);
