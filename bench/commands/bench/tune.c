#include "bench/commands/bench/tune.h"

#include <math.h>
#include <stdlib.h>

/* Shorter than a time slice, so that most samples escape preemption, yet long beside a barrier. */
#define SAMPLE_NS	     1e6
#define SAMPLE_NS_PER_THREAD 5e4

enum {
	MAX_CANDIDATES = 16, /* two instruction sets, two kinds of store, four splits */
	MIN_ROUNDS = 3,
	MAX_ROUNDS = 101,
};

struct candidate {
	struct variant variant;
	double times[MAX_ROUNDS]; /* since the last candidates dropped out */
	double median;
};

int tune_units(struct team *team, struct variant variant, uint64_t *units, struct error *err)
{
	double sample_ns = SAMPLE_NS + SAMPLE_NS_PER_THREAD * team->request->threads;

	for (*units = 1;; *units *= 4) {
		double first, second;

		/* Twice, since one preemption would make every later sample too short. */
		if (team_run(team, variant, *units, &first, err) < 0 ||
		    team_run(team, variant, *units, &second, err) < 0)
			return -1;
		if (MIN(first, second) >= sample_ns / 8) {
			*units = MAX(lround((double)*units * sample_ns / MIN(first, second)), 1);
			return 0;
		}
	}
}

static enum kernel_kind with_stores(enum kernel_kind kind, enum stores stores)
{
	if (stores == STORES_CACHED)
		return kind;
	return kind == KERNEL_COPY ? KERNEL_COPY_NT : KERNEL_TRIAD_NT;
}

struct range {
	int first, last;
};

static struct range unless_given(int given, int first, int last)
{
	return given == TIMING_CHOOSE ? (struct range){ first, last }
				      : (struct range){ given, given };
}

static size_t list_candidates(const struct team *team, struct candidate *candidates)
{
	const struct timing_request *request = team->request;
	int widest = team->machine->widest_isa;
	bool large = team->share >= MIN_SECTIONED_BYTES;
	bool copies = kernel_of(request->kind)->arrays > 1;
	struct range isas = unless_given(request->isa, MAX(widest - 1, ISA_SSE2), widest);
	struct range stores = unless_given(request->stores, STORES_CACHED,
					   large && copies ? STORES_NT : STORES_CACHED);
	struct range splits = unless_given(request->sections, 1,
					   large && request->isa != ISA_SCALAR ? MAX_SECTIONS : 1);
	size_t count = 0;

	for (int isa = isas.last; isa >= isas.first; isa--)
		for (int store = stores.first; store <= stores.last; store++)
			for (int split = splits.first; split <= splits.last; split *= 2)
				candidates[count++] = (struct candidate){
					.variant = { with_stores(request->kind, store), isa, split }
				};
	return count;
}

/* Each time is taken relative to the round's best, which cancels a drift in the machine's speed. */
static int run_round(struct team *team, struct candidate *candidates, size_t count, size_t round,
		     uint64_t units, struct error *err)
{
	double best = INFINITY, ignored;

	for (struct candidate *next = candidates; next < candidates + count; next++) {
		/* The variant before may have left the caches otherwise. */
		if (team->pieces == 1 && team_run(team, next->variant, 1, &ignored, err) < 0)
			return -1;
		if (team_run(team, next->variant, units, &next->times[round], err) < 0)
			return -1;
		best = MIN(best, next->times[round]);
	}
	for (struct candidate *next = candidates; next < candidates + count; next++) {
		next->times[round] /= best;
		next->median = spread_of(next->times, round + 1).median;
	}
	return 0;
}

static int faster_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return (a->median > b->median) - (a->median < b->median);
}

/* The slower half drops out at each step, so that the close ones get most of the rounds. */
int tune_variant(struct team *team, double budget_ns, struct variant *best, struct error *err)
{
	struct candidate candidates[MAX_CANDIDATES];
	size_t count = list_candidates(team, candidates);
	double halvings = ceil(log2((double)count));
	uint64_t units = 1;

	if (count > 1 && tune_units(team, candidates[0].variant, &units, err) < 0)
		return -1;
	for (; count > 1; count = howmany(count, 2)) {
		uint64_t end = clock_ns() + (uint64_t)(budget_ns / halvings);

		for (size_t round = 0; round < MAX_ROUNDS; round++) {
			if (round >= MIN_ROUNDS && clock_ns() > end)
				break;
			if (run_round(team, candidates, count, round, units, err) < 0)
				return -1;
		}
		qsort(candidates, count, sizeof(*candidates), faster_first);
	}
	*best = candidates[0].variant;
	return 0;
}
