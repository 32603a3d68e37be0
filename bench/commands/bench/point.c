#include "bench/commands/bench/point.h"

#include "bench/commands/bench/tune.h"
#include "bench/machine/helper.h"
#include "bench/measure/sets.h"
#include "bench/measure/shape.h"
#include "bench/measure/thread_counters.h"

#define SLOW_SETUP_S 0.4

/* A long stream is cut into pieces that are taken in turn, so a sample is short at any size. */
#define PIECE_BYTES (16 * MIB)

enum {
	MAX_SETUPS = 3,
	MIN_SAMPLES = 5,
	MAX_SAMPLES = 1000,
};

const struct effort effort_full = { .tune_ns = 4e8, .measure_ns = 1e9, .setups = MAX_SETUPS };
const struct effort effort_brief = { .tune_ns = 4e7, .measure_ns = 1e8, .setups = 1 };

struct sampling {
	double ns_per_step[MAX_SAMPLES];
	size_t count, preempted;
};

static size_t largest_cache(const struct session *session)
{
	return MAX(session->reader->l2_bytes, session->reader->l3_bytes);
}

/* STREAM's rule: four times the caches that the threads could have between them. */
static size_t beyond_caches(const struct session *session, unsigned threads)
{
	const struct topology *topology = &session->machine.topology;
	size_t caches = 1;

	for (size_t i = 0; i < topology->cpu_count; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];

		caches = MAX(caches, (size_t)((cpu->l3 >= 0 ? cpu->l3 : cpu->l2) + 1));
	}
	return MAX(4 * MIN(caches, threads) * largest_cache(session), 256 * MIB);
}

int point_stage(struct stage *stage, const struct session *session, struct experiment *shape,
		struct error *err)
{
	if (!shape->bytes && shape->keep_cached && shape->kernel != KERNEL_FALSE_SHARING)
		shape->bytes = beyond_caches(session, experiment_threads(shape));
	return shape_stage(stage, session, shape, err);
}

static int switch_prefetchers(struct session *session, const struct experiment *shape,
			      const struct stage *stage, struct error *err)
{
	if (!shape->prefetch)
		return 0;
	if ((!session->registers && session_open_registers(session, err) < 0) ||
	    session_set_prefetch(session, shape->prefetch, shape->prefetch_except, err) < 0)
		return error_set(
			err, err->kind,
			"that takes root, the msr driver and bare metal; or leave out --prefetch",
			"cannot switch the prefetchers: %s", err->cause);
	return threads_set_prefetch(stage, session, err);
}

int point_set_up(struct trial *trial, struct session *session, const struct experiment *shape,
		 const struct stage *stage, struct error *err)
{
	const struct machine *machine = &session->machine;
	struct job *job = &trial->job;
	struct joined joined;

	*trial = (struct trial){ .session = session };
	if (session_check_time(session, err) < 0 ||
	    machine->ops->pin(machine->self, stage->cpu, err) < 0 ||
	    switch_prefetchers(session, shape, stage, err) < 0 ||
	    trial_place(trial, session, shape, stage, err) < 0)
		return -1;

	size_t steps = job_plan(job).steps;
	/* Some CPUs move lines of zeros faster. */
	const struct job fill = { KERNEL_STORE,	      ISA_SSE2, job->buffer, 0,
				  job->buffer->bytes, .laps = 1 };

	job->laps = 1;
	if (shape->keep_cached)
		job->pieces = shape->kernel == KERNEL_CHASE
				      ? steps / MAX(shape->chains, 1)
				      : MIN(howmany(stage->bytes, PIECE_BYTES), steps);
	return shape->kernel == KERNEL_CHASE ? 0 : trial_together(trial, &fill, &joined, err);
}

/* Two laps, or as much of them as displaces what the set-up left in the caches. */
static int warm_up(struct trial *trial, struct error *err)
{
	size_t steps = MAX(2 * largest_cache(trial->session) / LINE_BYTES, MIB);
	struct job job = trial->job;
	struct joined joined;

	job.laps = MIN(2 * job.pieces, howmany(steps, job_plan(&job).steps));
	return trial_together(trial, &job, &joined, err);
}

static bool wants_more(const struct sampling *sampling, double spent_ns,
		       const struct effort *effort)
{
	return sampling->count < MIN_SAMPLES ||
	       (sampling->count < MAX_SAMPLES && spent_ns < effort->measure_ns);
}

/* A flushed lap is short beside the clock's own time, so the least that none takes is subtracted.
 */
static int sample(struct trial *trial, const struct effort *effort, struct sampling *sampling,
		  struct error *err)
{
	bool flushes = experiment_flushes(trial->experiment);
	struct trial_timing timing, empty = { .shortest_ns = 0 };

	if (flushes ? trial_run_empty(trial, MIN_SAMPLES, &no_hooks, &empty, err)
		    : (!effort->warm && warm_up(trial, err) < 0) ||
			      tune_laps(trial, &trial->job, err) < 0)
		return -1;

	uint64_t start = clock_ns();
	double steps = (double)(trial->job.laps * job_plan(&trial->job).steps);

	while (wants_more(sampling, (double)(clock_ns() - start), effort)) {
		if (trial_run(trial, 1, &no_hooks, &timing, err) < 0)
			return -1;
		if (timing.migrated)
			return error_set(err, ERROR_PLACEMENT,
					 "stop whatever changes this process's affinity",
					 "a thread was moved off the CPU that it was pinned to");
		sampling->preempted += timing.preempted;
		sampling->ns_per_step[sampling->count++] =
			MAX(timing.ns - empty.shortest_ns, 1) / steps;
	}
	return 0;
}

static enum stores stores_of(const struct kernel_plan *plan)
{
	if (kernel_does(plan->kind, ACCESS_STORE_NT))
		return STORES_NT;
	return kernel_cost(plan).stores && !kernel_is_string(plan->kind) ? STORES_CACHED
									 : STORES_NONE;
}

static struct figures figures_of(const struct trial *trial, const struct kernel_plan *plan,
				 struct spread ns)
{
	struct pool *pool = trial->session->run->pool;
	struct kernel_cost cost = kernel_cost(plan);
	struct figures figures = figures_none();
	double threads = trial->threads;

	if (cost.loads)
		figures_set_time(pool, &figures, FIGURE_LATENCY, ns, cost.loads);
	if (cost.nominal_bytes)
		figures_set_rate(pool, &figures, FIGURE_BANDWIDTH, ns,
				 threads * cost.nominal_bytes);
	if (plan->kind != KERNEL_FALSE_SHARING)
		figures_set_rate(pool, &figures, FIGURE_TRAFFIC, ns, threads * cost.traffic_bytes);
	return figures;
}

int point_sample(struct timing_point *point, struct trial *trial, const struct effort *effort,
		 struct error *err)
{
	const struct experiment *shape = trial->experiment;
	struct run *run = trial->session->run;
	struct sampling sampling = { .count = 0 };

	if ((shape->keep_cached &&
	     tune_variant(trial, effort->tune_ns, effort->any_stores, err) < 0) ||
	    sample(trial, effort, &sampling, err) < 0)
		return -1;

	const struct kernel_plan plan = job_plan(&trial->job);

	*point = (struct timing_point){
		.bytes = shape->bytes ? shape->bytes : trial->stage.bytes * trial->threads,
		.covered_bytes = MAX(trial->job.pieces, 1) * plan.steps * plan.stride *
				 kernel_of(plan.kind)->arrays * trial->threads,
		.isa = plan.isa,
		.stores = stores_of(&plan),
		.sections = plan.sections,
		.samples = sampling.count,
		.preempted_samples = sampling.preempted,
		.figures =
			figures_of(trial, &plan, spread_of(sampling.ns_per_step, sampling.count)),
	};
	if (plan.kind == KERNEL_FALSE_SHARING)
		point->bytes = point->covered_bytes = trial->buffers->bytes;
	if (trial_verify(trial, err) < 0)
		return -1;
	point->pages = !trial->huge			? PAGES_SMALL
		       : shape->pages == PAGES_GIGANTIC ? PAGES_GIGANTIC
							: PAGES_HUGE;
	if (shape->pages == PAGES_HUGE && !trial->huge)
		run_add_note(
			run,
			"Huge pages were asked for, but not all were granted, so TLB misses "
			"weigh on the figures. See /sys/kernel/mm/transparent_hugepage/enabled.");
	if (2 * sampling.preempted > sampling.count)
		run_add_note(run,
			     "Other work preempted most samples, so the figures understate this "
			     "machine. Choose an idle CPU with --cpu.");
	return 0;
}

static int set_up(struct trial *trial, const struct experiment *shape, const struct stage *stage,
		  unsigned repeats, struct spread *seconds, struct error *err)
{
	double taken[MAX_SETUPS];
	size_t count = 0;

	do {
		trial_close(trial);

		uint64_t start = clock_ns();

		if (point_set_up(trial, trial->session, shape, stage, err) < 0)
			return -1;
		taken[count++] = (double)(clock_ns() - start) / 1e9;
	} while (count < repeats && taken[count - 1] < SLOW_SETUP_S);
	*seconds = spread_of(taken, count);
	return 0;
}

int time_point(struct timing_point *point, struct session *session, const struct experiment *shape,
	       const struct stage *stage, const struct effort *effort, struct error *err)
{
	struct trial trial = { .session = session };
	struct spread setup;
	int status = set_up(&trial, shape, stage, effort->setups, &setup, err);

	if (status == 0)
		status = point_sample(point, &trial, effort, err);
	if (status == 0)
		figures_set_time(session->run->pool, &point->figures, FIGURE_SETUP, setup, 1);
	trial_close(&trial);
	return status;
}

struct timing *timing_start(const struct session *session, const struct experiment *shape,
			    const struct stage *stage)
{
	struct pool *pool = session->run->pool;
	const struct chase_order order = { session->options.seed, shape->window };
	bool strides =
		!shape->vector && shape->isa == ISA_SCALAR && !kernel_is_string(shape->kernel);
	struct timing timing = {
		.kernel = named_kernel(shape->kernel),
		.experiment = shape,
		.threads = experiment_threads(shape),
		.stride = shape->kernel == KERNEL_FALSE_SHARING ? word_distance(shape)
			  : strides				? stage->stride
								: 0,
		.order = shape->kernel == KERNEL_CHASE ? POOL_COPY(pool, order) : NULL,
	};

	for (size_t i = 0; i < timing.threads; i++) {
		list_add(pool, timing.cpus, i ? stage->threads.at[i].cpu : stage->cpu);
		if (shape->home != HOME_INTERLEAVE)
			list_add(pool, timing.nodes, i ? stage->threads.at[i].node : stage->node);
	}
	if (shape->home == HOME_INTERLEAVE) {
		const struct node_ids nodes = interleaved_nodes(session);

		timing.nodes = (struct timing_ids){ nodes.at, nodes.count };
	}
	return session->run->timing = POOL_COPY(pool, timing);
}
