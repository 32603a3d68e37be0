#include "bench/commands/bench/tune.h"

#include <math.h>
#include <stdlib.h>

#include "bench/machine/helper.h"

/* Shorter than a time slice, so that most samples escape preemption, yet long beside a barrier. */
#define SAMPLE_NS	     1e6
#define SAMPLE_NS_PER_THREAD 5e4

enum {
	MAX_CANDIDATES = 16, /* two instruction sets, two kinds of store, four splits */
	SIZING_TRIES = 4,
	MIN_ROUNDS = 3,
	MAX_ROUNDS = 101,
};

struct candidate {
	struct job job;
	double times[MAX_ROUNDS]; /* since the last candidates dropped out */
	double median;
};

static int time_laps(struct trial *trial, struct job job, uint64_t laps, double *ns,
		     struct error *err)
{
	struct joined joined;

	job.laps = laps;
	if (trial_together(trial, &job, &joined, err) < 0)
		return -1;
	*ns = joined.ns;
	return 0;
}

int tune_laps(struct trial *trial, struct job *job, struct error *err)
{
	double sample_ns = SAMPLE_NS + SAMPLE_NS_PER_THREAD * trial->threads;

	for (uint64_t laps = 1;; laps *= 4) {
		double least = INFINITY, ns;

		/* Several times, since one preemption would make every later sample too short. */
		for (int i = 0; i < SIZING_TRIES && least >= sample_ns / 8; i++) {
			if (time_laps(trial, *job, laps, &ns, err) < 0)
				return -1;
			least = MIN(least, ns);
		}
		if (least >= sample_ns / 8) {
			job->laps = MAX(lround((double)laps * sample_ns / least), 1);
			return 0;
		}
	}
}

static size_t list_candidates(const struct trial *trial, bool any_stores,
			      struct candidate *candidates)
{
	const struct experiment *shape = trial->experiment;
	const struct job *given = &trial->job;
	bool large = trial->stage.bytes >= MIN_SECTIONED_BYTES;
	bool copies = given->kind == KERNEL_COPY || given->kind == KERNEL_TRIAD;
	int narrowest = shape->vector ? MAX((int)given->isa - 1, ISA_SSE2) : (int)given->isa;
	unsigned most = shape->sections			    ? shape->sections
			: large && given->isa != ISA_SCALAR ? MAX_SECTIONS
							    : 1;
	size_t count = 0;

	for (int isa = given->isa; isa >= narrowest; isa--) {
		for (int nt = 0; nt <= (any_stores && large && copies); nt++) {
			for (unsigned split = MAX(shape->sections, 1); split <= most; split *= 2) {
				struct job job = *given;

				if (nt)
					job.kind = job.kind == KERNEL_COPY ? KERNEL_COPY_NT
									   : KERNEL_TRIAD_NT;
				job.isa = isa;
				job.sections = split;
				candidates[count++] = (struct candidate){ .job = job };
			}
		}
	}
	return count;
}

/* Each time is taken relative to the round's best, which cancels a drift in the machine's speed. */
static int run_round(struct trial *trial, struct candidate *candidates, size_t count, size_t round,
		     uint64_t laps, struct error *err)
{
	double best = INFINITY, ignored;

	for (struct candidate *next = candidates; next < candidates + count; next++) {
		/* The variant before may have left the caches otherwise. */
		if (next->job.pieces == 1 && time_laps(trial, next->job, 1, &ignored, err) < 0)
			return -1;
		if (time_laps(trial, next->job, laps, &next->times[round], err) < 0)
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
int tune_variant(struct trial *trial, double budget_ns, bool any_stores, struct error *err)
{
	struct candidate candidates[MAX_CANDIDATES];
	size_t count = list_candidates(trial, any_stores, candidates);
	double halvings = ceil(log2((double)count));
	struct job sized = candidates[0].job;

	if (count > 1 && tune_laps(trial, &sized, err) < 0)
		return -1;
	for (; count > 1; count = howmany(count, 2)) {
		uint64_t end = clock_ns() + (uint64_t)(budget_ns / halvings);

		for (size_t round = 0; round < MAX_ROUNDS; round++) {
			if (round >= MIN_ROUNDS && clock_ns() > end)
				break;
			if (run_round(trial, candidates, count, round, sized.laps, err) < 0)
				return -1;
		}
		qsort(candidates, count, sizeof(*candidates), faster_first);
	}
	trial->job = candidates[0].job;
	return 0;
}
