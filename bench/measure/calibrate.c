#include "bench/measure/calibrate.h"

#include <math.h>

#include "bench/kernels/chain.h"
#include "bench/measure/set_size.h"
#include "msr/base/stats.h"

enum {
	STRIDE = CHASE_STRIDE,
	/* A sample is so short that most fall between two interruptions. */
	SAMPLE_LINES = 2048,
	SAMPLES = 7,
	MOST_LAPS = 32,
	PATIENCE = 4, /* laps without progress */
	REHEARSED_ROUNDS = 3,
};

#define PROGRESS 0.98

static const struct experiment cached = { .footprint = FOOTPRINT_IN_L2 };
static const struct experiment flushed = { .footprint = FOOTPRINT_MEMORY };

bool is_clocked(const struct experiment *experiment)
{
	return experiment_is_random(experiment) && experiment->chains < 2 &&
	       !experiment->keep_cached && !experiment->with_set_up;
}

static double time_job(const struct trial *trial, const struct job *job)
{
	const struct machine *machine = &trial->session->machine;
	uint64_t loads = job->bytes / job->stride * job->laps;

	return machine->ops->run(machine->self, job) / (double)loads;
}

static double time_laps(const struct trial *trial)
{
	struct job job = trial->job;

	job.laps = howmany(SAMPLE_LINES, job.bytes / job.stride);
	return time_job(trial, &job);
}

/* The least latency of a cached set, once further laps no longer lower it. */
static double time_settled(struct trial *trial)
{
	double best = INFINITY;

	time_laps(trial);
	for (int lap = 0, stalled = 0; lap < MOST_LAPS && stalled < PATIENCE; lap++) {
		if (trial->slow_to_fill)
			trial_fill(trial);

		double ns = time_laps(trial);

		trial->slow_to_fill |= ns > trial->session->levels.memory / 3;
		stalled = ns < PROGRESS * best ? 0 : stalled + 1;
		best = fmin(best, ns);
	}
	return best;
}

/* Successive stretches of a chain that trial_open() has just flushed. */
static double time_flushed(const struct trial *trial)
{
	struct job job = trial->job;
	struct chain chain = chain_plan(job.bytes, job.stride, 0, trial->session->options.seed);
	size_t lines = MIN(SAMPLE_LINES, chain.links / SAMPLES);
	double ns[SAMPLES];

	job.bytes = lines * job.stride;
	for (size_t i = 0; i < SAMPLES; i++) {
		job.offset = chain_offset(&chain, i * lines);
		ns[i] = time_job(trial, &job);
	}
	return summarise(ns, SAMPLES).median;
}

static double time_level(struct session *session, const struct experiment *level, unsigned node,
			 size_t bytes)
{
	const struct stage stage = { .node = node, .bytes = bytes, .stride = STRIDE };
	struct error ignored; /* the experiment itself will meet it, and report it */
	struct trial trial;
	double ns = 0;

	if (trial_open(&trial, session, level, &stage, &ignored) == 0)
		ns = level == &flushed ? time_flushed(&trial) : time_settled(&trial);
	trial_close(&trial);
	return ns;
}

/* A disturbance only ever adds time. */
static void keep_least(double *kept, double ns)
{
	if (ns > 0 && (!*kept || ns < *kept))
		*kept = ns;
}

struct latencies calibrate(struct session *session, const struct experiment *experiment,
			   const struct stage *stage, bool again)
{
	struct latencies *levels = &session->levels;
	unsigned node = topology_nearest_node(&session->machine.topology, session->reader)->id;

	if (again || !levels->memory) {
		keep_least(&levels->memory,
			   time_level(session, &flushed, node, (size_t)MIN_LINES * STRIDE));
		keep_least(&levels->l1, time_level(session, &cached, node, SURELY_IN_L1));
		keep_least(&levels->l2, time_level(session, &cached, node, SURELY_IN_L2));
	}

	struct latencies ns = *levels;

	if (experiment->footprint == FOOTPRINT_IN_L3)
		ns.llc = time_level(session, &cached, stage->node,
				    set_size_past_l2(session->reader));
	if (stage->holder_count && (stage->source & SOURCE_ANY_MISS))
		ns.home = time_level(session, &flushed, stage->node, stage->bytes);
	return ns;
}

int calibrate_rehearse(struct trial *trial, struct latencies *ns, struct error *err)
{
	struct trial_timing timing;
	double rounds[REHEARSED_ROUNDS];

	if (trial->experiment->footprint != FOOTPRINT_MEMORY) {
		ns->fastest = ns->slowest = time_settled(trial);
		return 0;
	}
	/* Flushed lines have nothing to settle, and their windows will tell. */
	if (!trial->stage.holder_count)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(rounds); i++) {
		if (trial_run(trial, 1, &no_hooks, &timing, err) < 0)
			return -1;
		rounds[i] = timing.ns / (double)trial->round_lines;
	}
	ns->fastest = ns->slowest = summarise(rounds, ARRAY_SIZE(rounds)).median;
	return 0;
}
