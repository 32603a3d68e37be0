#include "bench/judge/known.h"

#include <math.h>
#include <string.h>

#include "bench/judge/known_memory.h"

/* A coin is mispredicted half of the time. The rest of the range is for the loop around it. */
#define FEWEST_MISPREDICTED 0.45
#define MOST_MISPREDICTED   0.6

typedef struct estimate rule(const struct scene *scene, unsigned by, uint32_t which);

static struct estimate mispredictions(const struct scene *scene, unsigned by, uint32_t which)
{
	const struct kernel_work work = kernel_work(&scene->plan);

	(void)by, (void)which;
	return estimate_scaled(
		(struct estimate){ FEWEST_MISPREDICTED * work.random, work.random / 2,
				   MOST_MISPREDICTED * work.random + work.loop_exits },
		scene->steps);
}

#define FP(id, words)                                                                              \
	{ .is = { "fp_" id, words " instructions" } },                                             \
	{                                                                                          \
		.is = { "fma_" id, words " FMA instructions" }                                     \
	}

/* A name without a rule is one that the kernel declares. */
/* clang-format off */
static const struct row {
	struct known_name is;
	rule *rule;
	unsigned by;
	uint32_t which;
} rows[] = {
	{ .is = { "instructions",               "instructions" } },
	{ .is = { "loads",                      "loads" } },
	{ .is = { "stores",                     "stores" } },
	{ .is = { "branches",                   "branches" } },
	{ .is = { "conditional_branches",       "conditional branches" } },
	{ .is = { "taken_branches",             "taken branches" } },
	{ .is = { "taken_conditional_branches", "taken conditional branches" } },
	{       { "mispredictions",             "mispredicted branches" }, .rule = mispredictions },
	{       { "squashed_steps",             "loop turns on mispredicted paths" }, .rule = squashed_steps },
	{ .is = { "wide_loads",                 "loads of 32 bytes or more" } },
	{ .is = { "wide_stores",                "stores of 32 bytes or more" } },
	{ .is = { "nt_stores",                  "non-temporal stores" } },
	{ .is = { "split_loads",                "loads that split a line" } },
	{ .is = { "split_stores",               "stores that split a line" } },
	{ .is = { "page_split_loads",           "loads that split a page" } },
	{ .is = { "locked_accesses",            "locked accesses" } },
	{ .is = { "software_prefetches",        "software prefetches" } },
	{ .is = { "prefetches_t0",              "PREFETCHT0 instructions" } },
	{ .is = { "prefetches_t1",              "PREFETCHT1 instructions" } },
	{ .is = { "prefetches_t2",              "PREFETCHT2 instructions" } },
	{ .is = { "prefetches_nta",             "PREFETCHNTA instructions" } },
	{ .is = { "prefetches_w",               "PREFETCHW instructions" } },

	{ .is = { "flops",            "FLOPs" } },
	{ .is = { "flops_double",     "double-precision FLOPs" } },
	{ .is = { "flops_single",     "single-precision FLOPs" } },
	{ .is = { "flops_add",        "FLOPs of additions" } },
	{ .is = { "flops_multiply",   "FLOPs of multiplications" } },
	{ .is = { "flops_divide",     "FLOPs of divisions" } },
	{ .is = { "flops_fma",        "FLOPs of FMA instructions" } },
	{ .is = { "fp_instructions",  "floating-point instructions" } },
	{ .is = { "fma_instructions", "FMA instructions" } },
	/* fp_WIDTH_PRECISION has an FMA once, and fma_WIDTH_PRECISION has it again. */
	FP("scalar_double", "scalar double-precision"),  FP("scalar_single", "scalar single-precision"),
	FP("128_double",    "128-bit double-precision"), FP("128_single",    "128-bit single-precision"),
	FP("256_double",    "256-bit double-precision"), FP("256_single",    "256-bit single-precision"),
	FP("512_double",    "512-bit double-precision"), FP("512_single",    "512-bit single-precision"),

	{ { "l1_fills",          "L1 fills" },                        lines_from, BY_ANY,      SOURCE_L1_MISS },
	{ { "l1_load_fills",     "L1 fills by loads" },               lines_from, BY_LOADS,    SOURCE_L1_MISS },
	{ { "l1_store_fills",    "L1 fills by stores" },              lines_from, BY_STORES,   SOURCE_L1_MISS },
	{ { "l1_prefetch_fills", "L1 fills by hardware prefetches" }, lines_from, BY_HARDWARE, SOURCE_L1_MISS },
	{ { "l1_software_fills", "L1 fills by software prefetches" }, lines_from, BY_SOFTWARE, SOURCE_L1_MISS },
	{ { "l1_evictions",      "L1 evictions" },                    lines_evicted, BY_ANY,    SOURCE_L1_MISS },
	{ { "l1_writebacks",     "L1 write-backs" },                  lines_evicted, BY_STORES, SOURCE_L1_MISS },
	{ { "l2_requests",       "L2 requests" },                     l2_requests, BY_ANY,     SOURCE_L1_MISS },
	{ { "l2_hits",           "L2 hits" },                         lines_from, BY_DEMAND,   SOURCE_L2_HIT },
	{ { "l2_load_hits",      "L2 hits by loads" },                lines_from, BY_LOADS,    SOURCE_L2_HIT },
	{ { "l2_store_hits",     "L2 hits by stores" },               lines_from, BY_STORES,   SOURCE_L2_HIT },
	{ { "l2_misses",         "L2 misses" },                       lines_from, BY_ANY,      SOURCE_L2_MISS },
	{ { "l2_fills",          "L2 fills" },                        lines_from, BY_ANY,      SOURCE_L2_MISS },
	{ { "l2_load_fills",     "L2 misses by loads" },              lines_from, BY_LOADS,    SOURCE_L2_MISS },
	{ { "l2_store_fills",    "L2 misses by stores" },             lines_from, BY_STORES,   SOURCE_L2_MISS },
	{ { "l2_prefetch_fills", "L2 fills by hardware prefetches" }, lines_from, BY_HARDWARE, SOURCE_L2_MISS },
	{ { "l2_software_fills", "L2 fills by software prefetches" }, lines_from, BY_SOFTWARE, SOURCE_L2_MISS },
	{ { "l2_evictions",      "L2 evictions" },                    lines_evicted, BY_ANY,    SOURCE_L2_MISS },
	{ { "l2_writebacks",     "L2 write-backs" },                  lines_evicted, BY_STORES, SOURCE_L2_MISS },

	{ { "llc_requests",        "LLC requests" },                      lines_from, BY_ANY,      SOURCE_L2_MISS },
	{ { "llc_load_hits",       "LLC hits by loads" },                 lines_from, BY_LOADS,    SOURCE_LLC_HIT },
	{ { "llc_store_hits",      "LLC hits by stores" },                lines_from, BY_STORES,   SOURCE_LLC_HIT },
	{ { "llc_misses",          "LLC misses" },                        lines_from, BY_ANY,      SOURCE_ANY_MISS },
	{ { "llc_load_misses",     "LLC misses by loads" },               lines_from, BY_LOADS,    SOURCE_ANY_MISS },
	{ { "llc_store_misses",    "LLC misses by stores" },              lines_from, BY_STORES,   SOURCE_ANY_MISS },
	{ { "llc_prefetch_misses", "LLC misses by hardware prefetches" }, lines_from, BY_HARDWARE, SOURCE_ANY_MISS },
	{ { "local_dram_lines",    "lines from local DRAM" },             lines_from, BY_ANY,      SOURCE_LOCAL_DRAM },
	{ { "local_dram_loads",    "loads from local DRAM" },             lines_from, BY_LOADS,    SOURCE_LOCAL_DRAM },
	{ { "local_dram_stores",   "stores that read local DRAM" },       lines_from, BY_STORES,   SOURCE_LOCAL_DRAM },
	{ { "remote_dram_lines",   "lines from remote DRAM" },            lines_from, BY_ANY,      SOURCE_REMOTE_DRAM },
	{ { "remote_dram_loads",   "loads from remote DRAM" },            lines_from, BY_LOADS,    SOURCE_REMOTE_DRAM },
	{ { "remote_dram_stores",  "stores that read remote DRAM" },      lines_from, BY_STORES,   SOURCE_REMOTE_DRAM },
	{ { "remote_cache_lines",  "lines from another socket's cache" }, lines_from, BY_ANY,      SOURCE_REMOTE_CACHE },
	{ { "dram_reads",          "DRAM reads" },                        dram_reads,  BY_ANY,     ANY_DRAM },
	{ { "dram_writes",         "DRAM writes" },                       dram_writes, BY_STORES,  ANY_DRAM },

	{ { "tlb_accesses",   "data TLB accesses" },                     .rule = tlb_accesses },
	{ { "l1_tlb_misses",  "misses of the first-level data TLB" },    l1_tlb_misses, BY_ANY, PAGES_ANY },
	{ { "walks",          "page walks" },                            walks, BY_ANY,    PAGES_ANY },
	{ { "load_walks",     "page walks for loads" },                  walks, BY_LOADS,  PAGES_ANY },
	{ { "store_walks",    "page walks for stores" },                 walks, BY_STORES, PAGES_ANY },
	{ { "walks_4k",       "page walks to 4 KiB pages" },             walks, BY_ANY,    PAGES_4K },
	{ { "walks_2m",       "page walks to 2 MiB pages" },             walks, BY_ANY,    PAGES_2M },
	{ { "walks_1g",       "page walks to 1 GiB pages" },             walks, BY_ANY,    PAGES_1G },
	{ { "load_walks_4k",  "page walks for loads from 4 KiB pages" }, walks, BY_LOADS,  PAGES_4K },
	{ { "load_walks_2m",  "page walks for loads from 2 MiB pages" }, walks, BY_LOADS,  PAGES_2M },
	{ { "load_walks_1g",  "page walks for loads from 1 GiB pages" }, walks, BY_LOADS,  PAGES_1G },
};
/* clang-format on */

const struct known_name *known_at(size_t index)
{
	return index < ARRAY_SIZE(rows) ? &rows[index].is : NULL;
}

static const struct row *row_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (strcmp(rows[i].is.name, name) == 0)
			return &rows[i];
	return NULL;
}

const struct known_name *known_named(const char *name)
{
	const struct row *row = row_named(name);

	return row ? &row->is : NULL;
}

bool known_is_name(const char *name, const void *context)
{
	(void)context;
	return row_named(name) != NULL;
}

static struct estimate value_in(const char *name, const void *context)
{
	const struct scene *scene = context;
	const struct row *row = row_named(name);

	if (!row)
		return exactly(NAN);
	return row->rule ? row->rule(scene, row->by, row->which)
			 : exactly(kernel_declares(&scene->plan, name));
}

struct estimate known_value(const struct run *run, const struct measurement *measurement,
			    const char *name)
{
	struct scene scene;

	return scene_of(&scene, run, measurement) ? value_in(name, &scene) : exactly(NAN);
}

struct estimate known_estimate(const struct run *run, const struct measurement *measurement,
			       const struct expression *expression)
{
	struct scene scene;

	return scene_of(&scene, run, measurement)
		       ? expression_estimate(expression, value_in, &scene)
		       : exactly(NAN);
}

struct estimate known_answer(const struct run *run, const struct measurement *measurement,
			     const char *text)
{
	struct pool *pool = pool_new();
	struct estimate answer = exactly(NAN);
	struct expression expression;
	struct error ignored;

	if (expression_parse(&expression, pool, text, known_is_name, NULL, &ignored) == 0)
		answer = known_estimate(run, measurement, &expression);
	pool_free(pool);
	return answer;
}
