/* The measured loops, by name. They are assembly, so no compiler flag changes what they access. */
#pragma once

#include "bench/model/experiment.h"

enum access_op {
	ACCESS_CHASE,
	ACCESS_LOAD,
	ACCESS_STORE,
	ACCESS_STORE_NT,
	ACCESS_UPDATE, /* a load, then a store to the same address */
	ACCESS_FLUSH,
};

/* What a kernel declares that it does at each step: a word if scalar, otherwise a whole line. */
struct kernel {
	const char *name;
	unsigned arrays; /* each is accessed once a step */
	struct {
		enum access_op op;
		unsigned array;
	} accesses[3];
};

const struct kernel *kernel_of(enum kernel_kind kind);

/* One lap of a kernel, laid out. The native loop and its replay both follow this. */
struct kernel_plan {
	enum kernel_kind kind;
	enum kernel_isa isa;
	size_t steps;
	size_t stride;	      /* bytes from one step to the next */
	size_t pitch;	      /* bytes from one array to the next */
	unsigned sections;    /* walked side by side, a line from each in turn */
	size_t section_lines; /* 0 for a plain ascending walk; the rest follows the last section */
};

/* Shares `bytes` among the kernel's arrays. Vector kernels leave out a last, partial line. */
struct kernel_plan kernel_plan(enum kernel_kind kind, enum kernel_isa isa, size_t bytes,
			       size_t stride);

/* Shorter streams may fit a private cache, where one ascending walk is fastest. */
#define MIN_SECTIONED_BYTES (2 << 20)
#define MAX_SECTIONS	    8

/* Lays a vector stream out anew in 1, 2, 4 or 8 sections. One that is too short keeps 1. */
void kernel_split(struct kernel_plan *plan, unsigned sections);

/*
 * Runs `laps` laps from `base`, which a vector kernel needs aligned to a line. A chase returns the
 * link that it would have followed next.
 */
void *kernel_run(const struct kernel_plan *plan, void *base, uint64_t laps);

/* Where `count` steps of a lap, from `first` on, fall in an array at `base`. Not for a chase. */
void kernel_addresses(const struct kernel_plan *plan, uint64_t base, size_t first, size_t count,
		      uint64_t *addresses);

/* Bytes in one access, and accesses to one array in one step. */
unsigned kernel_width(const struct kernel_plan *plan);
unsigned kernel_accesses_per_step(const struct kernel_plan *plan);

/* Instructions in one step, less the loop control that an unrolled vector loop shares out. */
unsigned kernel_instructions_per_step(const struct kernel_plan *plan);

/* What one step amounts to. */
struct kernel_cost {
	unsigned loads, stores;
	unsigned nominal_bytes; /* that its instructions move */
	unsigned traffic_bytes; /* that memory would move: whole lines, and write-allocate */
};

struct kernel_cost kernel_cost(const struct kernel_plan *plan);

/*
 * What the kernel does for each line that it touches, by a name that expressions use: "loads" or
 * "stores". NAN for any other name.
 */
double kernel_declares(const struct kernel_plan *plan, const char *name);

/* Whether any of its accesses is of that kind. */
bool kernel_does(enum kernel_kind kind, enum access_op op);

/* The widest that both this CPU and the operating system support. */
enum kernel_isa kernel_widest_isa(void);
