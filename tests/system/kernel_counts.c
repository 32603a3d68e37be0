/*
 * Runs one lap of each kernel over cold memory, for callgrind to count. Each lap is a dump of its
 * own, labelled "NAME: LOADS STORES LOAD_MISSES STORE_MISSES" with what the kernel declares. With
 * an argument, the labels are "NAME: INSTRUCTIONS BRANCHES CONDITIONAL TAKEN LOADS STORES LOCKED".
 */
#include <stdio.h>
#include <stdlib.h>
#include <valgrind/callgrind.h>

#include "bench/kernels/chain.h"
#include "bench/kernels/kernel.h"
#include "msr/base/util.h"

/* callgrind.sh simulates a last-level cache of half this size. */
#define SWEEP_BYTES (512 * KIB)
/* Enough for eight sections, and no multiple of any unrolled loop. */
#define LINES 2011

static _Alignas(4096) char arrays[3 * LINES * 2 * LINE_BYTES];
static volatile char sweep[SWEEP_BYTES];

struct counts {
	size_t loads, stores, load_misses, store_misses;
};

static struct counts declared(const struct kernel_plan *plan)
{
	const struct kernel *kernel = kernel_of(plan->kind);
	size_t accesses = plan->steps * kernel_accesses_per_step(plan);
	struct counts counts = { 0 };

	for (unsigned i = 0; i < kernel->arrays; i++) {
		enum access_op op = kernel->accesses[i].op;
		int loads = op == ACCESS_CHASE || op == ACCESS_LOAD || op == ACCESS_UPDATE;

		counts.loads += loads * accesses;
		counts.stores += (!loads || op == ACCESS_UPDATE) * accesses;
		*(loads ? &counts.load_misses : &counts.store_misses) += LINES;
	}
	return counts;
}

static void count(enum kernel_kind kind, enum kernel_isa isa, size_t stride, unsigned sections)
{
	size_t bytes = LINES * MAX(stride, LINE_BYTES) * kernel_of(kind)->arrays;
	struct kernel_plan plan = kernel_plan(kind, isa, bytes, stride);
	struct counts counts = declared(&plan);
	char label[128];

	kernel_split(&plan, sections);
	if (kind == KERNEL_CHASE) {
		struct chain chain = chain_plan(bytes, stride, 0, 1);

		chain_write(&chain, arrays);
	}
	snprintf(label, sizeof(label), "%s%s, width %u, stride %zu, sections %u: %zu %zu %zu %zu",
		 kernel_of(kind)->name, kind > KERNEL_TRIAD ? "-nt" : "", kernel_width(&plan),
		 plan.stride, plan.sections, counts.loads, counts.stores, counts.load_misses,
		 counts.store_misses);
	/* callgrind ignores CLFLUSH. */
	for (size_t i = 0; i < SWEEP_BYTES; i += LINE_BYTES)
		sweep[i]++;
	kernel_run(&plan, arrays, 1);
	CALLGRIND_DUMP_STATS_AT(label);
}

static void count_retired(enum kernel_kind kind, enum kernel_isa isa, unsigned sections,
			  size_t offset)
{
	static const char *const names[] = { "instructions",   "branches", "conditional_branches",
					     "taken_branches", "loads",	   "stores",
					     "locked_accesses" };
	size_t lines = LINES * kernel_of(kind)->arrays;
	struct kernel_plan plan = kernel_plan(kind, isa, lines * LINE_BYTES, LINE_BYTES);
	struct chain chain = chain_plan(LINES * LINE_BYTES, LINE_BYTES, 0, 1);
	char label[256];

	kernel_split(&plan, sections);
	if (plan.isa != isa || plan.sections != sections ||
	    kernel_obstacle(kind, isa, offset, kernel_widest_isa(), cpuid_native()))
		return;

	int length = snprintf(label, sizeof(label),
			      "%s%s, width %u, sections %u, offset %zu:", kernel_of(kind)->name,
			      kind == KERNEL_COPY_NT || kind == KERNEL_TRIAD_NT ? "-nt" : "",
			      kernel_width(&plan), sections, offset);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		length += snprintf(label + length, sizeof(label) - length, " %.0f",
				   (double)lines * kernel_declares(&plan, names[i]));
	chain_write(&chain, arrays);
	kernel_run(&plan, arrays + offset, 1);
	CALLGRIND_DUMP_STATS_AT(label);
}

/* 2,002 links share out evenly among 2, 7, 11, 13 and 14 chains. */
static void count_chains(unsigned chains)
{
	struct kernel_plan plan =
		kernel_plan(KERNEL_CHASE, ISA_SCALAR, (size_t)2002 * LINE_BYTES, LINE_BYTES);
	struct chain chain = chain_plan(plan.pitch, LINE_BYTES, 0, 1);
	void *links[MAX_CHAINS];
	char label[128];

	plan.chains = chains;
	chain_write(&chain, arrays);
	for (unsigned i = 0; i < chains; i++)
		links[i] = arrays + chain_start(&chain, i, chains);

	/* A call fetches and leaves each link. */
	double own = chains, steps = (double)plan.steps;
	double branches = steps * kernel_declares(&plan, "branches");

	snprintf(label, sizeof(label), "chase, %u chains: %.0f %.0f %.0f %.0f %.0f %.0f 0", chains,
		 steps * kernel_declares(&plan, "instructions") + 2 * own, branches, branches,
		 branches, steps * kernel_declares(&plan, "loads") + own, own);
	kernel_run(&plan, (void *)links, 1);
	CALLGRIND_DUMP_STATS_AT(label);
	/* Each has come to where the next began, so every link was followed once. */
	for (unsigned i = 0; i < chains; i++)
		if (links[i] != arrays + chain_start(&chain, (i + 1) % chains, chains))
			abort();
}

int main(int argc, char **argv)
{
	(void)argv;
	if (argc > 1) {
		for (enum kernel_kind kind = KERNEL_CHASE; kind < KERNEL_KINDS; kind++)
			for (enum kernel_isa isa = ISA_SCALAR; isa <= ISA_AVX512; isa++)
				for (unsigned sections = 1; sections <= MAX_SECTIONS; sections *= 2)
					count_retired(kind, isa, sections, 0);
		for (unsigned chains = 2; chains <= MAX_CHAINS; chains++)
			if (2002 % chains == 0)
				count_chains(chains);
		count_retired(KERNEL_LOAD, ISA_SCALAR, 1, 60);
		count_retired(KERNEL_STORE, ISA_SCALAR, 1, 60);
		return EXIT_SUCCESS;
	}
	for (enum kernel_kind kind = KERNEL_CHASE; kind <= KERNEL_TRIAD_NT; kind++) {
		count(kind, ISA_SCALAR, LINE_BYTES, 1);
		count(kind, ISA_SCALAR, 2 * LINE_BYTES, 1);
		if (kind == KERNEL_CHASE)
			continue;
		count(kind, ISA_SCALAR, sizeof(double), 1);
		for (enum kernel_isa isa = ISA_SSE2; isa <= kernel_widest_isa(); isa++)
			for (unsigned sections = 1; sections <= MAX_SECTIONS; sections *= 2)
				count(kind, isa, LINE_BYTES, sections);
	}
	return EXIT_SUCCESS;
}
