#include "bench/judge/trust/truth.h"

#include <math.h>
#include <string.h>

#include "bench/judge/known_memory.h"
#include "pmu/pattern.h"

/* The memory controllers see the whole socket, and lose some non-temporal stores to merging. */
#define MOST_BACKGROUND 0.15
#define MOST_MERGED	0.04

/* The instructions of a mispredicted path that a core may have dispatched. */
#define MOST_SPECULATED 256

#define WIDTH(id, lanes, words)                                                                    \
	{ "arith_" id, words " instructions, an FMA twice", "fp_" id " + fma_" id, NULL },         \
	{                                                                                          \
		"flops_" id, words " FLOPs", #lanes " * (fp_" id " + fma_" id ")", NULL            \
	}
#define PACKED(kind, precision)                                                                    \
	kind "_128_" precision " + " kind "_256_" precision " + " kind "_512_" precision

/* clang-format off */
static const struct sum_row {
	const char *name, *words, *answer, *may_add;
} sums[] = {
	{ "unconditional_branches", "unconditional branches", "branches - conditional_branches", NULL },
	{ "not_taken_branches",     "branches that are not taken", "branches - taken_branches", NULL },
	WIDTH("scalar_double", 1, "scalar double-precision"),  WIDTH("scalar_single", 1, "scalar single-precision"),
	WIDTH("128_double",    2, "128-bit double-precision"), WIDTH("128_single",    4, "128-bit single-precision"),
	WIDTH("256_double",    4, "256-bit double-precision"), WIDTH("256_single",    8, "256-bit single-precision"),
	WIDTH("512_double",    8, "512-bit double-precision"), WIDTH("512_single",   16, "512-bit single-precision"),
	/* An FMA may be one operation or two. */
	{ "scalar_double_operations", "scalar double-precision operations", "fp_scalar_double", "fma_scalar_double" },
	{ "scalar_single_operations", "scalar single-precision operations", "fp_scalar_single", "fma_scalar_single" },
	{ "packed_double_operations", "packed double-precision operations", PACKED("fp", "double"), PACKED("fma", "double") },
	{ "packed_single_operations", "packed single-precision operations", PACKED("fp", "single"), PACKED("fma", "single") },
};

static const struct tlb_row {
	const char *name, *words;
	unsigned by;
} tlb_misses[] = {
	{ "l1_tlb_load_misses",  "loads that miss the first-level TLB",  BY_LOADS },
	{ "l1_tlb_store_misses", "stores that miss the first-level TLB", BY_STORES },
};

/* Any role of these populations is a name. The listed ones also serve to describe a count. */
static const struct population_row {
	enum quantity quantity;
	unsigned by;
	const char *words;
} populations[] = {
	{ QUANTITY_LOAD, BY_LOADS,  "loads" },
	{ QUANTITY_READ, BY_LOADS,  "demand reads" },
	{ QUANTITY_RFO,  BY_STORES, "RFOs" },
	{ QUANTITY_FILL, BY_DEMAND, "demand fills" },
};
static const char *const listed_roles[] = {
	"read.llc_hit_clean", "read.llc_hit_hitm", "read.remote_fwd", "read.remote_hitm",
	"read.snc_dram", "read.near_cache", "read.mcdram", "load.l1_hit",
};

/* The names that count lines, and where prefetchers and page walks get the same lines from. */
static const struct {
	const char *names;
	uint32_t sources;
} line_names[] = {
	{ "l1_fills|l1_@(load|store)_fills|l2_requests|l2_*hits",           SOURCE_L1_MISS },
	{ "l2_misses|l2_fills|l2_@(load|store)_fills|llc_requests|llc_*hits", SOURCE_L2_MISS },
	{ "llc_misses|llc_@(load|store)_misses",                              SOURCE_ANY_MISS },
	{ "local_dram_*",                                                     SOURCE_LOCAL_DRAM },
	{ "remote_dram_*",                                                    SOURCE_REMOTE_DRAM },
	{ "remote_cache_*",                                                   SOURCE_REMOTE_CACHE },
};

/* Only lines that stay in the L3 tell its misses from the L2's, and an L3 need not keep any. */
static const struct {
	const char *names, *rival;
} rivals[] = {
	{ "llc_misses|local_dram_lines|fill.@(any_miss|local_dram)",             "l2_misses" },
	{ "llc_load_misses|local_dram_loads|@(load|read).@(any_miss|local_dram)", "l2_load_fills" },
	{ "llc_store_misses|local_dram_stores|rfo.@(any_miss|local_dram)",        "l2_store_fills" },
};
/* clang-format on */

#define AGAIN	   "*split_*|locked_accesses|wide_*|fma_*|unconditional_branches|not_taken_branches"
#define APART	   "unconditional_branches|not_taken_branches"
#define NO_STRAYS  "fp_*|fma_*|flops*|arith_*|*_operations"
#define DISPATCHED "loads|stores|tlb_accesses|*split_*|software_prefetches|prefetches_*"

const char *truth_name_at(size_t index)
{
	size_t known = 0;

	while (known_at(known))
		known++;
	if (index < known)
		return known_at(index)->name;
	index -= known;
	if (index < ARRAY_SIZE(sums))
		return sums[index].name;
	index -= ARRAY_SIZE(sums);
	if (index < ARRAY_SIZE(tlb_misses))
		return tlb_misses[index].name;
	index -= ARRAY_SIZE(tlb_misses);
	return index < ARRAY_SIZE(listed_roles) ? listed_roles[index] : NULL;
}

static const struct sum_row *sum_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
		if (strcmp(sums[i].name, name) == 0)
			return &sums[i];
	return NULL;
}

static const struct tlb_row *tlb_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(tlb_misses); i++)
		if (strcmp(tlb_misses[i].name, name) == 0)
			return &tlb_misses[i];
	return NULL;
}

static const struct population_row *population_of(const struct role *role)
{
	for (size_t i = 0; role && role->population && i < ARRAY_SIZE(populations); i++)
		if (populations[i].quantity == role->quantity)
			return &populations[i];
	return NULL;
}

bool truth_is_name(const char *name, const void *context)
{
	(void)context;
	return known_named(name) || sum_named(name) || tlb_named(name) ||
	       population_of(role_listed(name));
}

static const char *words_of(struct pool *pool, const char *name)
{
	const struct role *role = role_listed(name);

	if (known_named(name))
		return known_named(name)->words;
	if (sum_named(name))
		return sum_named(name)->words;
	if (tlb_named(name))
		return tlb_named(name)->words;
	return pool_format(pool, "%s from %s", population_of(role)->words,
			   SOURCES_WORDS(role->sources));
}

struct truth_name truth_describe(struct pool *pool, const char *name)
{
	const char *rival = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(rivals); i++)
		rival = pattern_matches(rivals[i].names, name) ? rivals[i].rival : rival;
	return (struct truth_name){ name, words_of(pool, name),
				    (pattern_matches(AGAIN, name) ? COUNTED_AGAIN : 0) |
					    (pattern_matches(APART, name) ? COUNTED_APART : 0) |
					    (pattern_matches(NO_STRAYS, name) ? 0 : STRAYS_ADD),
				    rival };
}

static struct estimate role_lines(const struct scene *scene, const struct role *role)
{
	/* Only where each line has one scalar load does a retired load stand for a line. */
	if (role->quantity == QUANTITY_LOAD && scene->plan.kind != KERNEL_CHASE &&
	    ((role->sources & ~SOURCE_L1_MISS) || scene->plan.isa != ISA_SCALAR))
		return exactly(NAN);
	return lines_from(scene, population_of(role)->by, role->sources);
}

static struct estimate estimate_of(const struct scene *scene, const struct measurement *measurement,
				   const char *name)
{
	const struct sum_row *sum = sum_named(name);

	if (known_named(name))
		return known_value(scene->run, measurement, name);
	if (tlb_named(name))
		return l1_tlb_misses(scene, tlb_named(name)->by, PAGES_ANY);
	if (!sum)
		return role_lines(scene, role_listed(name));

	struct estimate answer = known_answer(scene->run, measurement, sum->answer);

	if (sum->may_add)
		answer.highest += known_answer(scene->run, measurement, sum->may_add).highest;
	return answer;
}

/* 0 unless it counts lines on their way in. */
static uint32_t sources_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(line_names); i++)
		if (pattern_matches(line_names[i].names, name))
			return line_names[i].sources;
	return strchr(name, '.') ? role_listed(name)->sources & SOURCE_L1_MISS : 0;
}

/* Firmware's prefetcher into the L3 has no switch, but it has an event. */
static bool saw_no_prefetch(const struct run *run, const struct measurement *measurement)
{
	return measurement->conditions->prefetch == PREFETCH_OFF &&
	       share_of(measurement, ROLE_FROM(L3_PREFETCH, ANY_MISS)) <= run_tolerance(run) / 2;
}

struct truth truth_of(const struct run *run, const struct measurement *measurement,
		      const char *name)
{
	const struct estimate unknown = { 0, 0, INFINITY };
	uint32_t sources = sources_of(name);
	struct scene scene;

	if (!scene_of(&scene, run, measurement))
		return (struct truth){ unknown, unknown };

	struct estimate strict = estimate_of(&scene, measurement, name);

	if (isnan(strict.value))
		return (struct truth){ unknown, unknown };
	/* A name seldom says whether it is counted at dispatch or at retirement. */
	if (pattern_matches(DISPATCHED, name))
		strict.highest *= 1 + squashed_steps(&scene, 0, 0).highest +
				  MOST_SPECULATED * kernel_work(&scene.plan).random * scene.steps;
	/* A locked update may pass for one access, and a prefetch into the L2 asks it for its line.
	 */
	if (text_is(name, "stores"))
		strict.lowest -= known_value(run, measurement, "locked_accesses").value;
	if (pattern_matches("l2_requests|l2_hits", name))
		strict.highest +=
			known_answer(run, measurement, "prefetches_t1 + prefetches_t2").highest;
	if (pattern_matches("dram_*", name)) {
		strict.lowest *= 1 - MOST_MERGED;
		strict.highest += MOST_BACKGROUND;
	}
	if (!sources)
		return (struct truth){ strict, strict };

	/* Nor whether the reads of a page walk are among its loads. */
	strict.highest += lines_from(&scene, BY_WALKER, sources).highest;

	if (!(sources & ~SOURCE_ANY_MISS) && saw_no_prefetch(run, measurement) &&
	    !kernel_does(scene.plan.kind, ACCESS_UPDATE))
		strict.lowest =
			fmax(strict.lowest,
			     fmin(strict.value, lines_from(&scene, BY_ANY, sources).lowest));

	double prefetched = lines_from(&scene, BY_HARDWARE, sources).highest;
	struct estimate lenient = strict;

	lenient.highest += prefetched;
	/* No prefetcher gets ahead of a chase. */
	if (scene.plan.kind != KERNEL_CHASE)
		lenient.lowest = fmax(lenient.lowest - prefetched, 0);
	return (struct truth){ strict, lenient };
}

bool truth_of_role(struct pool *pool, const struct role *role, uint32_t maybe, const char **claims,
		   const char **may_add)
{
	if (!role_is_judged(role))
		return false;
	if (role_answer(role)) {
		*claims = role_answer(role);
		*may_add = quantities[role->quantity].may_add;
		return true;
	}
	if (!population_of(role) || !(role->sources & ~maybe))
		return false;
	*claims = pool_text(pool, role_from(role->population, role->sources & ~maybe)->name);
	*may_add = maybe ? role_from(role->population, maybe)->name : NULL;
	return truth_is_name(*claims, NULL);
}
