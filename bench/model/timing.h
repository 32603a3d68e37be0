/* What `bench` timed: one shape, a curve of several, or the matrix. */
#pragma once

#include "bench/model/experiment.h"
#include "msr/base/stats.h"

enum figure {
	FIGURE_LATENCY,	  /* nanoseconds a load */
	FIGURE_BANDWIDTH, /* GB/s that the instructions move */
	FIGURE_TRAFFIC,	  /* GB/s that memory would move: whole lines, and write-allocate */
	FIGURE_SETUP,	  /* seconds */
	FIGURE_COUNT,
};

/* By enum figure. One that does not apply is NAN, and has no spread. */
struct figures {
	double median[FIGURE_COUNT];
	struct spreads {
		struct spread *of[FIGURE_COUNT];
	} spread;
};

enum stores {
	STORES_NONE,
	STORES_CACHED,
	STORES_NT,
};

/* One kernel at one size, in the variant that was fastest. */
struct timing_point {
	const char *value; /* of the option that varies, unless that is a range of sizes */
	double load;	   /* GB/s that other cores drew meanwhile */
	size_t bytes, covered_bytes;
	enum pages pages;
	enum kernel_isa isa;
	enum stores stores;
	unsigned sections, samples, preempted_samples;
	struct figures figures;
};

/* A node's CPUs against a node's memory: a stream's figures, with the latency of a chase. */
struct node_timing {
	int cpu_node, memory_node, cpu;
	struct timing_point point;
};

/* A core that reads lines from another core's cache. */
struct handover_timing {
	unsigned reader, holder, memory_node;
	const char *relation; /* the least that the two share, such as "same-l3" */
	enum line_state state;
	size_t bytes;
	struct figures figures;
};

struct timing_matrix {
	LIST(struct node_timing) nodes;
	LIST(struct handover_timing) cores;
};

struct chase_order {
	uint64_t seed;
	size_t window; /* 0 if fully random */
};

struct timing {
	enum kernel_kind kernel;
	const struct experiment *experiment; /* the first; NULL in a matrix */
	const char *varied;		     /* the option; NULL for a range of sizes */
	unsigned threads;
	struct timing_ids {
		unsigned *at;
		size_t count;
	} cpus, nodes;		   /* by thread */
	size_t stride;		   /* 0 for a vector stream */
	struct chase_order *order; /* NULL without a chase */

	/* One of these three. */
	struct timing_point *point;
	LIST(struct timing_point) curve;
	struct timing_matrix *matrix;
};

/* By enum, ending with NULL. */
extern const char *const stores_names[];

/* Figures of which none applies yet. */
struct figures figures_none(void);

/* These set a figure from timings: to the time over `per`, or to `amount` over the time. */
void figures_set_time(struct pool *pool, struct figures *figures, enum figure figure,
		      struct spread times, double per);
void figures_set_rate(struct pool *pool, struct figures *figures, enum figure figure,
		      struct spread times, double amount);

/* All NAN if the figure has none. */
struct spread figures_spread(const struct figures *figures, enum figure figure);

/* What a kernel is run for: its latency, or a stream's bandwidth. */
enum figure headline_figure(enum kernel_kind kernel);

/* As `bench` names it, where the kind of store is an option. */
enum kernel_kind named_kernel(enum kernel_kind kernel);
