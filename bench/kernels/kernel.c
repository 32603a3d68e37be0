#include "bench/kernels/kernel.h"

#include <math.h>
#include <string.h>

#include "msr/base/util.h"
#include "msr/cpuid.h"

#define CPUID_7_EBX_CLFLUSHOPT BIT(23)

/* Several sections keep more prefetch streams busy than one walk does. */
#define DEFAULT_SECTIONS    4
#define PAGE_LINES	    64
#define SCALAR_LOOP_CONTROL 3

typedef void *loop_fn(void *base, size_t steps, uint64_t laps, size_t spacing, size_t pitch,
		      size_t sections);

#define LOOPS(name)                                                                                \
	loop_##name##_scalar, loop_##name##_sse2, loop_##name##_avx, loop_##name##_avx512

loop_fn loop_chase, loop_clflush_scalar, loop_clflushopt_scalar;
loop_fn LOOPS(load), LOOPS(store), LOOPS(store_nt), LOOPS(update), LOOPS(copy), LOOPS(triad),
	LOOPS(copy_nt), LOOPS(triad_nt);

static struct {
	struct kernel declared;
	loop_fn *loops[ISA_AVX512 + 1];
	unsigned char instructions[ISA_AVX512 + 1]; /* in a step, less the loop control */
} kernels[] = {
	[KERNEL_CHASE] = { { "chase", 1, { { ACCESS_CHASE, 0 } } }, { loop_chase }, { 1 } },
	[KERNEL_LOAD] = { { "load", 1, { { ACCESS_LOAD, 0 } } }, { LOOPS(load) }, { 1, 4, 2, 1 } },
	[KERNEL_STORE] = { { "store", 1, { { ACCESS_STORE, 0 } } },
			   { LOOPS(store) },
			   { 1, 4, 2, 1 } },
	[KERNEL_STORE_NT] = { { "store-nt", 1, { { ACCESS_STORE_NT, 0 } } },
			      { LOOPS(store_nt) },
			      { 1, 4, 2, 1 } },
	[KERNEL_UPDATE] = { { "update", 1, { { ACCESS_UPDATE, 0 } } },
			    { LOOPS(update) },
			    { 3, 12, 4, 2 } },
	[KERNEL_COPY] = { { "copy", 2, { { ACCESS_LOAD, 1 }, { ACCESS_STORE, 0 } } },
			  { LOOPS(copy) },
			  { 2, 8, 4, 2 } },
	[KERNEL_TRIAD] = { { "triad",
			     3,
			     { { ACCESS_LOAD, 2 }, { ACCESS_LOAD, 1 }, { ACCESS_STORE, 0 } } },
			   { LOOPS(triad) },
			   { 4, 16, 6, 3 } },
	[KERNEL_COPY_NT] = { { "copy", 2, { { ACCESS_LOAD, 1 }, { ACCESS_STORE_NT, 0 } } },
			     { LOOPS(copy_nt) },
			     { 2, 8, 4, 2 } },
	[KERNEL_TRIAD_NT] = { { "triad",
				3,
				{ { ACCESS_LOAD, 2 },
				  { ACCESS_LOAD, 1 },
				  { ACCESS_STORE_NT, 0 } } },
			      { LOOPS(triad_nt) },
			      { 5, 16, 6, 3 } },
	[KERNEL_FLUSH] = { { "flush", 1, { { ACCESS_FLUSH, 0 } } },
			   { loop_clflush_scalar },
			   { 1 } },
};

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
	bool split = plan->isa != ISA_SCALAR && sections > 1 && pages > 0;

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

	plan.stride = plan.isa == ISA_SCALAR ? stride : LINE_BYTES;
	plan.steps = bytes / arrays / plan.stride;
	plan.pitch = plan.steps * plan.stride;
	kernel_split(&plan, bytes >= MIN_SECTIONED_BYTES ? DEFAULT_SECTIONS : 1);
	return plan;
}

void *kernel_run(const struct kernel_plan *plan, void *base, uint64_t laps)
{
	size_t spacing = plan->isa == ISA_SCALAR ? plan->stride : plan->section_lines * LINE_BYTES;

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
	return 8U << plan->isa;
}

unsigned kernel_accesses_per_step(const struct kernel_plan *plan)
{
	return plan->isa == ISA_SCALAR ? 1 : LINE_BYTES / kernel_width(plan);
}

unsigned kernel_instructions_per_step(const struct kernel_plan *plan)
{
	unsigned own = kernels[plan->kind].instructions[plan->isa];

	if (plan->isa != ISA_SCALAR)
		return own;
	/* A chase has no cursor to advance. */
	return own + SCALAR_LOOP_CONTROL - (plan->kind == KERNEL_CHASE);
}

struct kernel_cost kernel_cost(const struct kernel_plan *plan)
{
	static const struct {
		unsigned loads, stores, transfers;
	} costs[] = {
		[ACCESS_CHASE] = { 1, 0, 1 },  [ACCESS_LOAD] = { 1, 0, 1 },
		[ACCESS_STORE] = { 0, 1, 2 },  [ACCESS_STORE_NT] = { 0, 1, 1 },
		[ACCESS_UPDATE] = { 1, 1, 2 }, [ACCESS_FLUSH] = { 0, 0, 0 },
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

double kernel_declares(const struct kernel_plan *plan, const char *name)
{
	struct kernel_cost cost = kernel_cost(plan);
	double lines =
		kernel_of(plan->kind)->arrays * (double)MIN(plan->stride, LINE_BYTES) / LINE_BYTES;
	const struct {
		const char *name;
		double in_a_step;
	} declared[] = {
		{ "loads", cost.loads },
		{ "stores", cost.stores },
	};

	for (size_t i = 0; i < ARRAY_SIZE(declared); i++)
		if (strcmp(declared[i].name, name) == 0)
			return declared[i].in_a_step / lines;
	return NAN;
}

bool kernel_does(enum kernel_kind kind, enum access_op op)
{
	const struct kernel *kernel = kernel_of(kind);

	for (unsigned i = 0; i < kernel->arrays; i++)
		if (kernel->accesses[i].op == op)
			return true;
	return false;
}

enum kernel_isa kernel_widest_isa(void)
{
	if (__builtin_cpu_supports("avx512f"))
		return ISA_AVX512;
	return __builtin_cpu_supports("avx") ? ISA_AVX : ISA_SSE2;
}
