#include "bench/judge/sums.h"

#include <math.h>

#include "bench/judge/cover.h"

#define MOST_TERMS   4
#define MOST_CHOICES 6

/* What a sum is expected to hold, widest first. Rarer sources appear only where counted. */
static const uint32_t usual_terms[] = {
	SOURCE_L1_MISS,	    SOURCE_L2_MISS,    SOURCE_ANY_MISS,	   SOURCE_L1_HIT,
	SOURCE_FB_HIT,	    SOURCE_L2_HIT,     SOURCE_LLC_HIT,	   SOURCE_LOCAL_DRAM,
	SOURCE_REMOTE_DRAM, SOURCE_REMOTE_FWD, SOURCE_REMOTE_HITM,
};

#define CORE_MISSES "llc_misses", "all_reads", "all", "read", "load", "fill"

/*
 * The sums across populations. A term is the first of its choices that was counted, and a whole
 * has the first of its rows that can be filled.
 */
static const struct sum_row {
	enum sum_kind kind;
	const char *whole, *terms[MOST_TERMS][MOST_CHOICES + 1];
	bool partial; /* one term will do, and the others are named as missing */
} sum_rows[] = {
	/* clang-format off */
	{ SUM_SUBSET, "llc_references", .terms = { { "llc_misses" } } },
	{ SUM_SUBSET, "l2.references", .terms = { { "l2.misses" } } },
	{ SUM_PARTITION, "l2.misses", .terms = { { "l2_data.l2_miss" }, { "l2_code.l2_miss" } } },
	{ SUM_POPULATIONS, "l1.misses", .terms = { { "l1.lines_in" }, { "l2_code.l1_miss" } } },
	{ SUM_POPULATIONS, "llc_misses", .terms = { { "all" } } },
	{ SUM_POPULATIONS, "llc_misses", { { "read", "load", "fill" }, { "rfo" }, { "code" }, { "prefetch" } }, true },
	{ SUM_POPULATIONS, "read.any_miss", .terms = { { "load" } } },
	{ SUM_PARTITION, "imc.traffic", .terms = { { "imc.reads" }, { "imc.writes" } } },
	{ SUM_SCOPES, "l3.misses", .terms = { { CORE_MISSES } } },
	{ SUM_SCOPES, "imc.reads", .terms = { { CORE_MISSES } } },
	/* clang-format on */
};

bool terms_add(struct pool *pool, const struct totals *totals, const char *name,
	       struct totals *terms)
{
	const struct total total = { role_named(name), total_of(totals, role_named(name)) };

	if (isnan(total.value))
		return cover(pool, totals, total.role, SOURCE_ANY_MISS, GRAIN_WIDEST, terms);
	list_add(pool, *terms, total);
	return true;
}

static void add_sum(struct pool *pool, struct analysis *analysis, struct sum sum)
{
	sum.remainder = sum.whole.value - sum_of(&sum.terms);
	list_add(pool, analysis->sums, POOL_COPY(pool, sum));
}

static void name_missing(struct pool *pool, struct sum *sum, uint32_t uncovered)
{
	const struct role *population = sum->whole.role->population;

	uncovered &= quantities[population->quantity].sources;
	/* AMD's fills have one class for both kinds of remote cache. */
	if (role_is(population, QUANTITY_FILL) && (~uncovered & SOURCE_REMOTE_CACHE))
		uncovered &= ~SOURCE_REMOTE_CACHE;
	for (size_t i = 0; i < ARRAY_SIZE(usual_terms); i++) {
		if (usual_terms[i] & ~uncovered)
			continue;
		uncovered &= ~usual_terms[i];
		list_add(pool, sum->missing, role_from(population, usual_terms[i]));
	}
}

static void add_partition(struct pool *pool, struct analysis *analysis, struct total whole)
{
	struct sum sum = { .kind = SUM_PARTITION, .whole = whole };
	uint32_t sources = whole.role->sources;
	uint32_t covered = cover(pool, &analysis->measurement->totals, whole.role->population,
				 sources, GRAIN_PARTS, &sum.terms);

	if (!covered)
		return;
	/* Accesses and their misses make a ratio, not a sum with a term left out. */
	if (sum.terms.count == 1 && (sources & ~SOURCE_ANY_MISS) && (covered & SOURCE_ANY_MISS))
		sum.kind = SUM_SUBSET;
	else
		name_missing(pool, &sum, sources & ~covered);
	add_sum(pool, analysis, sum);
}

static void add_population(struct pool *pool, struct analysis *analysis,
			   const struct role *population)
{
	const struct totals *totals = &analysis->measurement->totals;
	struct sum open = { SUM_OPEN, .whole = { role_from(population, SOURCE_ANY_MISS), NAN } };
	uint32_t covered =
		cover(pool, totals, population, SOURCE_ANY_MISS, GRAIN_WIDEST, &open.terms);

	for (int width = __builtin_popcount(SOURCE_ANY); width > 1; width--)
		for_each (total, *totals)
			if (total.role->population == population &&
			    __builtin_popcount(total.role->sources) == width)
				add_partition(pool, analysis, total);
	if (open.terms.count < 2)
		return;
	name_missing(pool, &open, SOURCE_ANY_MISS & ~covered);
	add_sum(pool, analysis, open);
}

static bool add_row(struct pool *pool, struct analysis *analysis, const struct sum_row *row)
{
	const struct totals *totals = &analysis->measurement->totals;
	const struct role *whole = role_named(row->whole);
	struct sum sum = { row->kind, .whole = { whole, total_of(totals, whole) } };

	if (isnan(sum.whole.value))
		return false;
	for (size_t i = 0; i < MOST_TERMS && row->terms[i][0]; i++) {
		const char *const *choice = row->terms[i];

		while (*choice && !terms_add(pool, totals, *choice, &sum.terms))
			choice++;
		if (!*choice && !row->partial)
			return false;
		if (!*choice)
			list_add(pool, sum.missing,
				 role_from(role_named(row->terms[i][0]), SOURCE_ANY_MISS));
	}
	if (sum.terms.count)
		add_sum(pool, analysis, sum);
	return sum.terms.count;
}

void sums_compute(struct pool *pool, struct analysis *analysis)
{
	const struct totals *totals = &analysis->measurement->totals;
	const char *done = NULL;

	/* Besides those of the registry, any offcore request mask is a population. */
	for_each (total, *totals) {
		const struct total *first = totals->at;

		while (first->role->population != total.role->population)
			first++;
		if (total.role->population && first->role == total.role)
			add_population(pool, analysis, total.role->population);
	}
	for (const struct sum_row *row = sum_rows; row < sum_rows + ARRAY_SIZE(sum_rows); row++)
		if (!text_is(row->whole, done) && add_row(pool, analysis, row))
			done = row->whole;
}
