/* What a kernel retires, worked out from its plan. tests/system/callgrind.sh confirms it. */
#include <math.h>
#include <string.h>

#include "bench/kernels/kernel.h"
#include "bench/kernels/unrolling.h"
#include "msr/base/util.h"

#define SMALL_PAGE_BYTES 4096

/* A loop that a branch skips if it has no turn. `control` instructions end each turn. */
static void add_loop(struct kernel_work *lap, size_t turns, unsigned control)
{
	lap->instructions += (double)turns * control;
	lap->conditional += (double)turns + 1;
	lap->taken_conditional += turns ? (double)turns - 1 : 1;
	lap->loop_exits += turns > 0;
}

/* The loop control of one lap, beyond kernel_instructions_per_step(). */
static struct kernel_work lap_control(const struct kernel_plan *plan)
{
	const struct kernel *kernel = kernel_of(plan->kind);
	struct kernel_work lap = { .conditional = 1, .taken_conditional = 1 };
	size_t rest = plan->steps - plan->sections * plan->section_lines;

	if (kernel_does(plan->kind, ACCESS_NONE)) {
		size_t block = kernel->branching ? 1 : BLOCK_STEPS;

		lap.instructions = 7;
		add_loop(&lap, rest / block, 2);
		add_loop(&lap, rest % block, 2);
	} else if (plan->isa != ISA_SCALAR) {
		lap.instructions = 10 + kernel->arrays * (plan->section_lines ? 2 : 1);
		add_loop(&lap, plan->section_lines, plan->sections * kernel->arrays + 3);
		add_loop(&lap, rest / BLOCK_LINES, kernel->arrays + 2);
		add_loop(&lap, rest % BLOCK_LINES, kernel->arrays + 2);
	} else if (plan->chains > 1) {
		double turns = (double)rest / plan->chains;

		lap = (struct kernel_work){ 2 * turns, turns, .taken_conditional = turns };
	} else if (!kernel_is_string(plan->kind)) {
		bool lapped = plan->kind != KERNEL_CHASE; /* a chase is one long loop */

		lap = (struct kernel_work){ 4 * lapped, (double)rest + lapped, (double)rest,
					    .loop_exits = lapped };
	}
	return lap;
}

static struct arithmetic arithmetic_of(const struct kernel_plan *plan)
{
	struct arithmetic each = kernel_of(plan->kind)->arithmetic;
	unsigned registers =
		kernel_does(plan->kind, ACCESS_NONE) ? 1 : kernel_accesses_per_step(plan);

	/* The scalar update is on integers. */
	if (plan->kind == KERNEL_UPDATE && plan->isa == ISA_SCALAR)
		registers = 0;
	return (struct arithmetic){ registers * each.adds, registers * each.multiplies,
				    registers * each.divides, registers * each.fmas, each.single };
}

struct kernel_work kernel_work(const struct kernel_plan *plan)
{
	enum branching own = kernel_of(plan->kind)->branching;
	struct kernel_work lap = lap_control(plan);
	double steps = (double)MAX(plan->steps, 1), random = own == BRANCH_RANDOM;

	return (struct kernel_work){
		/* A random branch skips one instruction half of the time. */
		.instructions =
			kernel_instructions_per_step(plan) - random / 2 + lap.instructions / steps,
		.conditional = (own && own != BRANCH_JUMP) + lap.conditional / steps,
		.taken_conditional =
			(own == BRANCH_TAKEN) + random / 2 + lap.taken_conditional / steps,
		.jumps = own == BRANCH_JUMP,
		.random = random,
		.loop_exits = lap.loop_exits / steps,
		.arithmetic = arithmetic_of(plan),
	};
}

double kernel_split_share(const struct kernel_plan *plan, size_t boundary)
{
	unsigned arrays = kernel_of(plan->kind)->arrays, width = kernel_width(plan);
	/* After so many steps, the places within a boundary repeat. */
	size_t period = MIN(boundary / MIN(plan->stride & -plan->stride, boundary), plan->steps);
	size_t splits = 0;

	if (!period || (plan->offset | plan->stride) % width == 0)
		return 0;
	for (size_t step = 0; step < period; step++) {
		for (size_t array = 0; array < arrays; array++) {
			size_t at = plan->offset + array * plan->pitch + step * plan->stride;

			splits += at % boundary + width > boundary;
		}
	}
	return (double)splits / (double)(period * arrays);
}

/* "fp_256_double" is the instructions of that width and precision, "fma_256_double" the fused. */
static double of_one_width(const struct kernel_plan *plan, const struct arithmetic *fp,
			   const char *name)
{
	static const char *const forms[][2] = {
		[ISA_SCALAR] = { "scalar_double", "scalar_single" },
		[ISA_SSE2] = { "128_double", "128_single" },
		[ISA_AVX] = { "256_double", "256_single" },
		[ISA_AVX512] = { "512_double", "512_single" },
	};
	bool fused = strncmp(name, "fma_", 4) == 0;
	unsigned count = fp->fmas + (fused ? 0 : fp->adds + fp->multiplies + fp->divides);

	for (unsigned i = 0; (fused || strncmp(name, "fp_", 3) == 0) && i < 2 * ARRAY_SIZE(forms);
	     i++)
		if (strcmp(strchr(name, '_') + 1, forms[i / 2][i % 2]) == 0)
			return i / 2 == plan->isa && i % 2 == fp->single ? count : 0;
	return NAN;
}

static double in_a_step(const struct kernel_plan *plan, const char *name)
{
	const struct kernel *kernel = kernel_of(plan->kind);
	const struct kernel_cost cost = kernel_cost(plan);
	const struct kernel_work work = kernel_work(plan);
	const struct arithmetic *fp = &work.arithmetic;
	/* The microcode of a string instruction has its own loads, stores and loop. */
	double plain = kernel_is_string(plan->kind) ? NAN : 1;
	/* Some CPUs count a flush as a store. */
	double loads = plain * cost.loads,
	       stores = plan->kind == KERNEL_FLUSH ? NAN : plain * cost.stores;
	double lanes = plan->isa == ISA_SCALAR ? 1 : kernel_width(plan) / (fp->single ? 4.0 : 8.0);
	double unfused = fp->adds + fp->multiplies + fp->divides;
	double flops = lanes * (unfused + 2.0 * fp->fmas);
	const struct {
		const char *name;
		double value;
	} declared[] = {
		{ "instructions", plain * work.instructions },
		{ "branches", plain * (work.conditional + work.jumps) },
		{ "conditional_branches", plain * work.conditional },
		{ "taken_branches", plain * (work.taken_conditional + work.jumps) },
		{ "taken_conditional_branches", plain * work.taken_conditional },
		{ "loads", loads },
		{ "stores", stores },
		{ "wide_loads", (plan->isa >= ISA_AVX) * loads },
		{ "wide_stores", (plan->isa >= ISA_AVX) * stores },
		{ "nt_stores", kernel_does(plan->kind, ACCESS_STORE_NT) * stores },
		{ "split_loads", loads * kernel_split_share(plan, LINE_BYTES) },
		{ "split_stores", stores * kernel_split_share(plan, LINE_BYTES) },
		{ "page_split_loads", loads * kernel_split_share(plan, SMALL_PAGE_BYTES) },
		{ "locked_accesses", plan->kind == KERNEL_ATOMIC },
		{ "software_prefetches", kernel->hint != HINT_NONE },
		{ "prefetches_t0", kernel->hint == HINT_T0 },
		{ "prefetches_t1", kernel->hint == HINT_T1 },
		{ "prefetches_t2", kernel->hint == HINT_T2 },
		{ "prefetches_nta", kernel->hint == HINT_NTA },
		{ "prefetches_w", kernel->hint == HINT_W },
		{ "fp_instructions", unfused + fp->fmas },
		{ "fma_instructions", fp->fmas },
		{ "flops", flops },
		{ "flops_double", fp->single ? 0 : flops },
		{ "flops_single", fp->single ? flops : 0 },
		{ "flops_add", lanes * fp->adds },
		{ "flops_multiply", lanes * fp->multiplies },
		{ "flops_divide", lanes * fp->divides },
		{ "flops_fma", 2 * lanes * fp->fmas },
	};

	for (size_t i = 0; i < ARRAY_SIZE(declared); i++)
		if (strcmp(declared[i].name, name) == 0)
			return declared[i].value;
	return of_one_width(plan, fp, name);
}

double kernel_declares(const struct kernel_plan *plan, const char *name)
{
	double lines =
		kernel_of(plan->kind)->arrays * (double)MIN(plan->stride, LINE_BYTES) / LINE_BYTES;

	return in_a_step(plan, name) / lines;
}
