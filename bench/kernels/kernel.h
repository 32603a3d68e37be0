/* The measured loops, by name. They are assembly, so no compiler flag changes what they access. */
#pragma once

#include "bench/model/experiment.h"
#include "msr/cpuid.h"

enum access_op {
	ACCESS_CHASE,
	ACCESS_LOAD,
	ACCESS_STORE,
	ACCESS_STORE_NT,
	ACCESS_UPDATE, /* a load, then a store to the same address */
	ACCESS_FLUSH,
	ACCESS_ATOMIC,
	ACCESS_PREFETCH,
	ACCESS_STRING_LOAD, /* of a whole line, in as many pieces as the microcode likes */
	ACCESS_STRING_STORE,
	ACCESS_NONE,
};

enum prefetch_hint {
	HINT_NONE,
	HINT_T0,
	HINT_T1,
	HINT_T2,
	HINT_NTA,
	HINT_W
};

enum branching {
	BRANCH_NONE,
	BRANCH_TAKEN,
	BRANCH_NOT_TAKEN,
	BRANCH_RANDOM,
	BRANCH_JUMP
};

/* Floating-point instructions, for each register that a step fills. */
struct arithmetic {
	unsigned adds, multiplies, divides, fmas;
	bool single;
};

/* What a kernel declares that it does at each step: a word if scalar, otherwise a whole line. */
struct kernel {
	const char *name;
	unsigned arrays; /* each is accessed once a step */
	struct {
		enum access_op op;
		unsigned array;
	} accesses[3];
	enum prefetch_hint hint;
	enum branching branching; /* besides the loop's own */
	struct arithmetic arithmetic;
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
	unsigned chains;      /* that a chase follows side by side, sharing its steps; 0 is one */
	size_t offset;	      /* of the first access from the start of a page */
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
 * link that it would have followed next. Several chains take, and leave, theirs in an array at
 * `base`.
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

/* What a step retires on average, loop control included. */
struct kernel_work {
	double instructions;
	double conditional, taken_conditional, jumps; /* branches */
	double random;				      /* conditional branches that a coin decides */
	double loop_exits;			      /* which a predictor may or may not foresee */
	struct arithmetic arithmetic;
};

struct kernel_work kernel_work(const struct kernel_plan *plan);

/* The share of its accesses that cross a multiple of `boundary` bytes, a power of two. */
double kernel_split_share(const struct kernel_plan *plan, size_t boundary);

/*
 * What the kernel does for each line that it steps to, by one of the names in declares.c. NAN for
 * any other name, and for what the CPU's microcode decides.
 */
double kernel_declares(const struct kernel_plan *plan, const char *name);

bool kernel_has_vectors(enum kernel_kind kind);

/* Whether it is one REP instruction. */
bool kernel_is_string(enum kernel_kind kind);

/* Whether any of its accesses is of that kind. */
bool kernel_does(enum kernel_kind kind, enum access_op op);

/* NULL, or why a CPU whose vectors go up to `widest` cannot run it, or none should. */
const char *kernel_obstacle(enum kernel_kind kind, enum kernel_isa isa, size_t offset,
			    enum kernel_isa widest, struct cpuid cpuid);

/* The widest that both this CPU and the operating system support. */
enum kernel_isa kernel_widest_isa(void);
