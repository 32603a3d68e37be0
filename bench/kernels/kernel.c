#include "bench/kernels/kernel.h"

#include "msr/base/util.h"

#define CPUID_1_ECX_FMA		     BIT(12)
#define CPUID_7_EBX_CLFLUSHOPT	     BIT(23)
#define CPUID_80000001_ECX_PREFETCHW BIT(8)

/* Several sections keep more prefetch streams busy than one walk does. */
#define DEFAULT_SECTIONS    4
#define PAGE_LINES	    64
#define SCALAR_LOOP_CONTROL 3

typedef void *loop_fn(void *base, size_t steps, uint64_t laps, size_t spacing, size_t pitch,
		      size_t sections);

#define LOOPS(name)                                                                                \
	loop_##name##_scalar, loop_##name##_sse2, loop_##name##_avx, loop_##name##_avx512

extern loop_fn *const loops_of_chains[MAX_CHAINS - 1]; /* from two on */
loop_fn loop_chase, loop_clflush_scalar, loop_clflushopt_scalar;
loop_fn LOOPS(load), LOOPS(store), LOOPS(store_nt), LOOPS(update), LOOPS(copy), LOOPS(triad),
	LOOPS(copy_nt), LOOPS(triad_nt);
loop_fn loop_atomic_scalar, loop_prefetcht0_scalar, loop_prefetcht1_scalar, loop_prefetcht2_scalar,
	loop_prefetchnta_scalar, loop_prefetchw_scalar, loop_memset, loop_memcpy;
loop_fn loop_integer, loop_branch_taken, loop_branch_not_taken, loop_branch_random, loop_jump;
loop_fn LOOPS(add_double), LOOPS(add_single), LOOPS(fma_double), LOOPS(fma_single),
	LOOPS(multiply_double), LOOPS(divide_double);

/* clang-format off */
#define ONE(name_, op)	    .name = (name_), 1, { { ACCESS_##op, 0 } }
#define COPY(name_, from, to) .name = (name_), 2, { { ACCESS_##from, 1 }, { ACCESS_##to, 0 } }
#define TRIAD(op)	    .name = "triad", 3, { { ACCESS_LOAD, 2 }, { ACCESS_LOAD, 1 }, { ACCESS_##op, 0 } }, \
			    .arithmetic = { .adds = 1, .multiplies = 1 }
#define PREFETCH(name, hint_, loop) { { ONE(name, PREFETCH), .hint = HINT_##hint_ }, { loop }, { 1 } }
#define BRANCH(name, kind, loop, count) { { ONE(name, NONE), .branching = BRANCH_##kind }, { loop }, { count } }
#define FLOAT(name, loops, ...) { { ONE(name, NONE), .arithmetic = { __VA_ARGS__ } }, { LOOPS(loops) }, { 1, 1, 1, 1 } }

static struct {
	struct kernel declared;
	loop_fn *loops[ISA_AVX512 + 1];
	unsigned char instructions[ISA_AVX512 + 1]; /* in a step, less the loop control */
} kernels[KERNEL_KINDS] = {
	[KERNEL_CHASE]    = { { ONE("chase", CHASE) },          { loop_chase },      { 1 } },
	[KERNEL_LOAD]     = { { ONE("load", LOAD) },            { LOOPS(load) },     { 1, 4, 2, 1 } },
	[KERNEL_STORE]    = { { ONE("store", STORE) },          { LOOPS(store) },    { 1, 4, 2, 1 } },
	[KERNEL_STORE_NT] = { { ONE("store-nt", STORE_NT) },    { LOOPS(store_nt) }, { 1, 4, 2, 1 } },
	[KERNEL_UPDATE]   = { { ONE("update", UPDATE), .arithmetic = { .adds = 1 } },
								{ LOOPS(update) },   { 3, 12, 4, 2 } },
	[KERNEL_COPY]     = { { COPY("copy", LOAD, STORE) },    { LOOPS(copy) },     { 2, 8, 4, 2 } },
	[KERNEL_TRIAD]    = { { TRIAD(STORE) },                 { LOOPS(triad) },    { 4, 16, 6, 3 } },
	[KERNEL_COPY_NT]  = { { COPY("copy", LOAD, STORE_NT) }, { LOOPS(copy_nt) },  { 2, 8, 4, 2 } },
	[KERNEL_TRIAD_NT] = { { TRIAD(STORE_NT) },              { LOOPS(triad_nt) }, { 5, 16, 6, 3 } },
	[KERNEL_FLUSH]    = { { ONE("flush", FLUSH) },          { loop_clflush_scalar }, { 1 } },

	[KERNEL_STORE_PARTIAL] = { { ONE("store-partial", STORE) }, { loop_store_scalar },  { 1 } },
	[KERNEL_ATOMIC]        = { { ONE("atomic", ATOMIC) },       { loop_atomic_scalar }, { 1 } },
	[KERNEL_PREFETCH]      = PREFETCH("prefetch",     T0,  loop_prefetcht0_scalar),
	[KERNEL_PREFETCH_T1]   = PREFETCH("prefetch-t1",  T1,  loop_prefetcht1_scalar),
	[KERNEL_PREFETCH_T2]   = PREFETCH("prefetch-t2",  T2,  loop_prefetcht2_scalar),
	[KERNEL_PREFETCH_NTA]  = PREFETCH("prefetch-nta", NTA, loop_prefetchnta_scalar),
	[KERNEL_PREFETCH_W]    = PREFETCH("prefetch-w",   W,   loop_prefetchw_scalar),
	[KERNEL_MEMSET]        = { { ONE("memset", STRING_STORE) },               { loop_memset }, { 0 } },
	[KERNEL_MEMCPY]        = { { COPY("memcpy", STRING_LOAD, STRING_STORE) }, { loop_memcpy }, { 0 } },
	[KERNEL_FALSE_SHARING] = { { ONE("false-sharing", UPDATE) }, { loop_update_scalar }, { 3 } },

	[KERNEL_INTEGER]          = BRANCH("integer",          NONE,      loop_integer,          4),
	[KERNEL_BRANCH_TAKEN]     = BRANCH("branch-taken",     TAKEN,     loop_branch_taken,     2),
	[KERNEL_BRANCH_NOT_TAKEN] = BRANCH("branch-not-taken", NOT_TAKEN, loop_branch_not_taken, 3),
	[KERNEL_BRANCH_RANDOM]    = BRANCH("branch-random",    RANDOM,    loop_branch_random,    4),
	[KERNEL_JUMP]             = BRANCH("jump",             JUMP,      loop_jump,             1),
	[KERNEL_ADD_DOUBLE]       = FLOAT("add-double",      add_double,      .adds = 1),
	[KERNEL_ADD_SINGLE]       = FLOAT("add-single",      add_single,      .adds = 1, .single = true),
	[KERNEL_FMA_DOUBLE]       = FLOAT("fma-double",      fma_double,      .fmas = 1),
	[KERNEL_FMA_SINGLE]       = FLOAT("fma-single",      fma_single,      .fmas = 1, .single = true),
	[KERNEL_MULTIPLY_DOUBLE]  = FLOAT("multiply-double", multiply_double, .multiplies = 1),
	[KERNEL_DIVIDE_DOUBLE]    = FLOAT("divide-double",   divide_double,   .divides = 1),
};
/* clang-format on */

/* Settled before main(), so that no counted window holds a CPUID. CLFLUSHOPTs can overlap. */
__attribute__((constructor)) static void choose_flush(void)
{
	struct cpuid cpuid = cpuid_native();

	if (cpuid.query(cpuid.self, 7, 0).ebx & CPUID_7_EBX_CLFLUSHOPT)
		kernels[KERNEL_FLUSH].loops[ISA_SCALAR] = loop_clflushopt_scalar;
}

const struct kernel *kernel_of(enum kernel_kind kind)
{
	return &kernels[kind].declared;
}

void kernel_split(struct kernel_plan *plan, unsigned sections)
{
	size_t pages = plan->steps / sections / PAGE_LINES;
	bool split = plan->isa != ISA_SCALAR && sections > 1 && pages > 0 &&
		     !kernel_does(plan->kind, ACCESS_NONE);

	plan->sections = split ? sections : 1;
	/* Sections start at different offsets in a page, or they would compete for cache sets. */
	plan->section_lines = split ? (pages - 1) * PAGE_LINES + PAGE_LINES / sections : 0;
}

struct kernel_plan kernel_plan(enum kernel_kind kind, enum kernel_isa isa, size_t bytes,
			       size_t stride)
{
	unsigned arrays = kernel_of(kind)->arrays;
	struct kernel_plan plan = { .kind = kind,
				    .isa = kernels[kind].loops[isa] ? isa : ISA_SCALAR };

	plan.stride = plan.isa == ISA_SCALAR && !kernel_is_string(kind) ? stride : LINE_BYTES;
	plan.steps = bytes / arrays / plan.stride;
	plan.pitch = plan.steps * plan.stride;
	kernel_split(&plan, bytes >= MIN_SECTIONED_BYTES ? DEFAULT_SECTIONS : 1);
	return plan;
}

void *kernel_run(const struct kernel_plan *plan, void *base, uint64_t laps)
{
	size_t spacing = plan->isa == ISA_SCALAR ? plan->stride : plan->section_lines * LINE_BYTES;
	/* A predictor can learn tens of thousands of outcomes, so no two calls have the same. */
	static _Thread_local uint64_t seed;

	if (plan->chains > 1)
		return loops_of_chains[plan->chains - 2](base, plan->steps / plan->chains, laps, 0,
							 0, 0);
	if (plan->kind == KERNEL_BRANCH_RANDOM)
		spacing = seed += 0x9e3779b97f4a7c15;
	return kernels[plan->kind].loops[plan->isa](base, plan->steps, laps, spacing, plan->pitch,
						    plan->sections);
}

void kernel_addresses(const struct kernel_plan *plan, uint64_t base, size_t first, size_t count,
		      uint64_t *restrict addresses)
{
	size_t step = first, end = first + count;
	size_t sectioned = MIN(plan->sections * plan->section_lines, end);
	size_t section_bytes = plan->section_lines * plan->stride;
	unsigned shift = __builtin_ctz(plan->sections);

	for (; step < sectioned; step++)
		*addresses++ = base + (step & (plan->sections - 1)) * section_bytes +
			       (step >> shift) * plan->stride;
	for (; step < end; step++)
		*addresses++ = base + step * plan->stride;
}

unsigned kernel_width(const struct kernel_plan *plan)
{
	return kernel_is_string(plan->kind) ? LINE_BYTES : 8U << plan->isa;
}

unsigned kernel_accesses_per_step(const struct kernel_plan *plan)
{
	return plan->isa == ISA_SCALAR ? 1 : LINE_BYTES / kernel_width(plan);
}

unsigned kernel_instructions_per_step(const struct kernel_plan *plan)
{
	unsigned own = kernels[plan->kind].instructions[plan->isa];

	if (plan->isa != ISA_SCALAR || kernel_is_string(plan->kind) || plan->chains > 1 ||
	    kernel_does(plan->kind, ACCESS_NONE))
		return own;
	/* A chase has no cursor to advance. */
	return own + SCALAR_LOOP_CONTROL - (plan->kind == KERNEL_CHASE);
}

struct kernel_cost kernel_cost(const struct kernel_plan *plan)
{
	static const struct {
		unsigned loads, stores, transfers;
	} costs[] = {
		[ACCESS_CHASE] = { 1, 0, 1 },	    [ACCESS_LOAD] = { 1, 0, 1 },
		[ACCESS_STORE] = { 0, 1, 2 },	    [ACCESS_STORE_NT] = { 0, 1, 1 },
		[ACCESS_UPDATE] = { 1, 1, 2 },	    [ACCESS_FLUSH] = { 0, 0, 0 },
		[ACCESS_ATOMIC] = { 1, 1, 2 },	    [ACCESS_PREFETCH] = { 0, 0, 1 },
		[ACCESS_STRING_LOAD] = { 1, 0, 1 }, [ACCESS_STRING_STORE] = { 0, 1, 1 },
		[ACCESS_NONE] = { 0, 0, 0 },
	};
	const struct kernel *kernel = kernel_of(plan->kind);
	unsigned accesses = kernel_accesses_per_step(plan);
	/* Ascending accesses share a line; those of a chase are too far apart in time. */
	size_t span = plan->kind == KERNEL_CHASE ? LINE_BYTES : MIN(plan->stride, LINE_BYTES);
	struct kernel_cost cost = { 0 };

	for (unsigned i = 0; i < kernel->arrays; i++) {
		enum access_op op = kernel->accesses[i].op;

		cost.loads += costs[op].loads * accesses;
		cost.stores += costs[op].stores * accesses;
		cost.nominal_bytes +=
			(costs[op].loads + costs[op].stores) * accesses * kernel_width(plan);
		cost.traffic_bytes += costs[op].transfers * span;
	}
	return cost;
}

bool kernel_does(enum kernel_kind kind, enum access_op op)
{
	const struct kernel *kernel = kernel_of(kind);

	for (unsigned i = 0; i < kernel->arrays; i++)
		if (kernel->accesses[i].op == op)
			return true;
	return false;
}

bool kernel_has_vectors(enum kernel_kind kind)
{
	return kernels[kind].loops[ISA_SSE2] != NULL;
}

bool kernel_is_string(enum kernel_kind kind)
{
	return kernel_does(kind, ACCESS_STRING_STORE);
}

const char *kernel_obstacle(enum kernel_kind kind, enum kernel_isa isa, size_t offset,
			    enum kernel_isa widest, struct cpuid cpuid)
{
	isa = kernels[kind].loops[isa] ? isa : ISA_SCALAR;
	if (isa > widest)
		return isa == ISA_AVX512 ? "this CPU has no AVX-512" : "this CPU has no AVX";
	if (kernel_of(kind)->arithmetic.fmas &&
	    (widest < ISA_AVX || !(cpuid.query(cpuid.self, 1, 0).ecx & CPUID_1_ECX_FMA)))
		return "this CPU has no FMA";
	if (kind == KERNEL_PREFETCH_W &&
	    !(cpuid.query(cpuid.self, 0x80000001, 0).ecx & CPUID_80000001_ECX_PREFETCHW))
		return "this CPU has no PREFETCHW";
	if (offset >= PAGE_LINES * LINE_BYTES)
		return "an offset must be below 4096";
	if (offset && kind == KERNEL_CHASE)
		return "a chase takes no offset";
	if (offset % LINE_BYTES && (isa != ISA_SCALAR || kernel_is_string(kind)))
		return "a kernel of whole lines needs an offset that is a multiple of 64";
	/* Linux throttles or kills a task for it. */
	if (offset % sizeof(uint64_t) && kind == KERNEL_ATOMIC)
		return "a locked access that splits a line would stall every core";
	return NULL;
}

enum kernel_isa kernel_widest_isa(void)
{
	if (__builtin_cpu_supports("avx512f"))
		return ISA_AVX512;
	return __builtin_cpu_supports("avx") ? ISA_AVX : ISA_SSE2;
}
