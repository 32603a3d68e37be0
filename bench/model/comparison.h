/* What `compare` and `run --baseline` conclude, besides their findings. */
#pragma once

#include "bench/model/findings.h"

/* In rising order of weight: where findings overlap, the weightiest stands. */
enum compared_result {
	COMPARED_NONE,
	COMPARED_SKIP,
	COMPARED_KNOWN,
	COMPARED_PASS,
	COMPARED_FAIL,
};

extern const char *const compared_result_names[];

/* What one of two records says of something that changed. */
struct side {
	enum compared_result result;
	const char *cause;
	double share; /* of the true count; NAN if there is none */
};

/* A fact that one of the records lacks is an empty text there. */
struct fact_change {
	const char *key, *before, *after;
};

struct fact_changes {
	struct fact_change *at;
	size_t count;
};

struct compared_record {
	const char *file, *host;
	enum verdict verdict;
};

struct comparison {
	struct compared_record before, after;
	double tolerance;
	struct fact_changes machine;
};

/* What is compared besides the counts, and can be left out. */
enum trait {
	TRAIT_MICROCODE,
	TRAIT_BIOS,
	TRAIT_KERNEL,
	TRAIT_SMT,
	TRAIT_CPUS,
	TRAIT_NUMA,
	TRAIT_CHANNELS,
	TRAIT_PREFETCHERS,
	TRAIT_TURBO,
	TRAIT_LATENCY,
	TRAIT_BANDWIDTH,
};

struct speed_change {
	const char *name;
	const char *figure; /* "ns_per_load" or "gb_per_s" */
	double typical, value;
};

/* A record that differs from the typical one of its group. */
struct odd_record {
	const char *file;
	enum verdict verdict;
	struct fact_changes machine;
	size_t differences;
	LIST(struct finding *) changes;	  /* the first few of them, regressions first */
	struct fact_changes settings;	  /* `before` is what most of its peers have */
	LIST(struct speed_change) speeds; /* the first few, the furthest out first */
};

/* How a machine fared in one check, in rising order of weight. */
enum cell {
	CELL_NONE,
	CELL_SKIP,
	CELL_KNOWN,
	CELL_PASS,
	CELL_ODD,
	CELL_FAIL,
};

/* By enum, each ending with NULL. */
extern const char *const trait_names[], *const cell_names[];

/* Records that share no name would otherwise need a cell for each pair of them. */
#define MOST_CHECKS 1024

struct names {
	const char **at;
	size_t count;
};

/* Machines that fared alike. */
struct grid_row {
	struct names files, hosts;
	enum verdict verdict;
	LIST(enum cell) cells; /* one for each of the group's checks */
};

/* The records of like machines. */
struct machine_group {
	const char *typical; /* the file; the next three are from it */
	struct machine_facts machine;
	const char *version;
	enum verdict verdict;
	struct names files, hosts;
	LIST(struct odd_record) odd;
	LIST(const char *) checks;
	LIST(struct grid_row) grid; /* the odd machines first */
};
