/* For known.c: what follows from an experiment's footprint, pages, placement and prefetchers. */
#pragma once

#include "bench/judge/audit/outcomes.h"
#include "bench/judge/check.h"
#include "bench/kernels/kernel.h"

/* What asks for a line or a translation. */
enum {
	BY_LOADS = 1 << 0,
	BY_STORES = 1 << 1,
	BY_SOFTWARE = 1 << 2, /* prefetch instructions */
	BY_HARDWARE = 1 << 3, /* prefetchers */
	BY_WALKER = 1 << 4,
	BY_DEMAND = BY_LOADS | BY_STORES,
	BY_ANY = (BY_WALKER << 1) - 1,
};

enum {
	PAGES_4K = 1 << 0,
	PAGES_2M = 1 << 1,
	PAGES_1G = 1 << 2,
	PAGES_ANY = PAGES_4K | PAGES_2M | PAGES_1G,
};

struct scene {
	const struct run *run;
	const struct experiment *experiment;
	const struct conditions *conditions;
	const struct topology_cpu *cpu;
	struct kernel_plan plan;
	struct outcomes outcomes;
	double steps;	  /* for each access */
	double lines;	  /* that an access touches: up to 2, if it splits one */
	double set_lines; /* that a lap touches */
	bool flushed;	  /* before each lap */
};

/* False if nothing is known. */
bool scene_of(struct scene *scene, const struct run *run, const struct measurement *measurement);

struct estimate estimate_scaled(struct estimate estimate, double factor);

/* Each gives a number for each access. `by` is a set of the above. */
struct estimate squashed_steps(const struct scene *scene, unsigned by, uint32_t sources);
struct estimate lines_from(const struct scene *scene, unsigned by, uint32_t sources);
struct estimate l2_requests(const struct scene *scene, unsigned by, uint32_t sources);
/* From the cache that fills from `sources`: all lines, or with BY_STORES the dirty ones. */
struct estimate lines_evicted(const struct scene *scene, unsigned by, uint32_t sources);
struct estimate dram_reads(const struct scene *scene, unsigned by, uint32_t sources);
/* Once the set has been flushed, as it is before the memory controllers are read. */
struct estimate dram_writes(const struct scene *scene, unsigned by, uint32_t sources);
struct estimate tlb_accesses(const struct scene *scene, unsigned by, uint32_t pages);
struct estimate l1_tlb_misses(const struct scene *scene, unsigned by, uint32_t pages);
struct estimate walks(const struct scene *scene, unsigned by, uint32_t pages);
