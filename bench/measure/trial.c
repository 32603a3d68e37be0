#include "bench/measure/trial.h"

#include <stdlib.h>

#include "bench/measure/sets.h"
#include "msr/base/memory.h"

#define FLOOD_BYTES (4 * MIB)
#define FILL_LAPS   8

static int do_nothing(void *self, struct error *err)
{
	(void)self, (void)err;
	return 0;
}

const struct window_hooks no_hooks = { .open = do_nothing, .close = do_nothing };

static struct job lines_job(struct trial *trial, enum kernel_kind kind, size_t offset,
			    size_t stride)
{
	return (struct job){ kind,   ISA_SCALAR, trial->buffers, offset, trial->stage.bytes,
			     stride, .laps = 1 };
}

int trial_together(struct trial *trial, const struct job *job, struct joined *joined,
		   struct error *err)
{
	const struct machine *machine = &trial->session->machine;
	bool shared = trial->experiment->kernel == KERNEL_FALSE_SHARING;

	for (unsigned i = 1; i < trial->threads; i++) {
		struct job own = *job;

		if (job->kind == KERNEL_FALSE_SHARING)
			own.offset += i * word_distance(trial->experiment);
		else if (shared)
			continue;
		else
			own.buffer = &trial->buffers[i];
		machine->ops->post(machine->self, trial->stage.threads.at[i].cpu, &own);
	}

	double ns = machine->ops->run(machine->self, job);

	*joined = (struct joined){ .ns = 0 };
	if (trial->threads > 1 && machine->ops->join(machine->self, joined, err) < 0)
		return -1;
	joined->ns = MAX(joined->ns, ns);
	return 0;
}

/* For the work around a window. A thread that has been moved is found again inside it. */
static double run_all(struct trial *trial, const struct job *job)
{
	struct joined joined;
	struct error ignored;

	trial_together(trial, job, &joined, &ignored);
	return joined.ns;
}

static double flush(struct trial *trial)
{
	/* Prefetchers also bring in the lines between the kernel's own. */
	bool own_lines = session_known_prefetch(trial->session) == PREFETCH_OFF &&
			 !trial->experiment->with_set_up && !trial->experiment->offset &&
			 kernel_of(trial->job.kind)->arrays == 1;
	size_t stride = own_lines ? trial->stage.stride : LINE_BYTES;
	struct job job = lines_job(trial, KERNEL_FLUSH, 0, MAX(stride, LINE_BYTES));

	job.bytes = trial->buffers->bytes;
	return run_all(trial, &job);
}

/*
 * An L3 that resists scans admits a set bit by bit: Zen 5's takes twenty laps of a chase, which
 * outlast a time slice. Streams take a fiftieth as long.
 */
void trial_fill(struct trial *trial)
{
	struct job job = lines_job(trial, KERNEL_LOAD, 0, trial->stage.stride);

	job.laps = FILL_LAPS;
	run_all(trial, &job);
}

static void warm_up(struct trial *trial)
{
	struct job lap = trial->job;

	if (trial->slow_to_fill)
		trial_fill(trial);
	lap.laps = 1;
	run_all(trial, &lap);
}

/* The reader takes a line from its holder only once, so this comes before every single round. */
static int prepare_caches(struct trial *trial, struct error *err)
{
	const struct machine *machine = &trial->session->machine;
	const struct experiment *experiment = trial->experiment;
	/* The first word of each line is the chain, so a holder dirties the second. */
	size_t stride = MAX(trial->stage.stride, LINE_BYTES);
	struct job hold = experiment->state == LINES_DIRTY
				  ? lines_job(trial, KERNEL_UPDATE, 8, stride)
				  : lines_job(trial, KERNEL_LOAD, 0, stride);

	/* Without a flush, each round leaves the caches as the next one wants them. */
	if (!experiment_flushes(experiment)) {
		if (!experiment->keep_cached)
			warm_up(trial);
		return 0;
	}
	flush(trial);
	for (size_t i = 0; i < trial->stage.holder_count; i++)
		if (machine->ops->hold(machine->self, trial->stage.holders[i], &hold, err) < 0)
			return -1;
	return 0;
}

/* Whatever the replacement policy, at least half of the loads from such a set miss. */
static size_t beyond_caches(const struct topology_cpu *cpu)
{
	return roundup(MAX(2 * (cpu->l2_bytes + cpu->l3_bytes), 16 * MIB), HUGE_PAGE_BYTES);
}

/* Non-temporal stores reach memory whatever the size of the L3, so a small set floods it. */
static int start_neighbours(struct trial *trial, struct error *err)
{
	const struct machine *machine = &trial->session->machine;
	const struct stage *stage = &trial->stage;
	struct job job = trial->job;

	if (trial->experiment->saturated)
		job = (struct job){ KERNEL_STORE_NT, machine->widest_isa, NULL,	    0,
				    FLOOD_BYTES,     LINE_BYTES,	  .laps = 1 };
	if (trial->experiment->streamers)
		job = (struct job){
			KERNEL_LOAD, ISA_SCALAR, NULL, 0, beyond_caches(trial->session->reader),
			LINE_BYTES,  .laps = 1
		};
	job.buffer = &trial->neighbours_buffer;
	job.offset = 0;
	job.chains = 0;
	*job.buffer = (struct buffer){ stage->neighbour_count * job.bytes,
				       .node = stage->neighbour_node };
	if (machine->ops->allocate(machine->self, job.buffer, err) < 0)
		return -1;
	for (size_t i = 0; i < stage->neighbour_count; i++, job.offset += job.bytes)
		if (machine->ops->background(machine->self, stage->neighbours[i], &job, err) < 0)
			return -1;
	return 0;
}

int trial_place(struct trial *trial, struct session *session, const struct experiment *experiment,
		const struct stage *stage, struct error *err)
{
	uint64_t lines = MAX(stage->bytes / MAX(stage->stride, LINE_BYTES), 1);
	uint64_t enough = howmany(MIN_LINES, lines);
	bool lapped = !experiment_flushes(experiment);
	unsigned threads = MAX(stage->threads.count, 1);

	*trial = (struct trial){
		.session = session,
		.experiment = experiment,
		.stage = *stage,
		.threads = threads,
		.buffers = must_have(calloc(threads, sizeof(*trial->buffers))),
		.counters = session->counters,
		.round_lines = lapped ? lines * enough : lines,
		.rounds = lapped ? 1 : enough,
	};
	trial->job = lines_job(trial, experiment->kernel, experiment->offset, stage->stride);
	trial->job.isa = experiment->vector ? session->machine.widest_isa : experiment->isa;
	trial->job.laps = lapped ? enough : 1;
	trial->job.chains = experiment->chains;
	trial->job.sections = experiment->sections;
	if (sets_place(trial->buffers, &trial->stage, session, experiment, err) < 0)
		return -1;
	trial->huge = true;
	for (unsigned i = 0; i < threads && trial->buffers[i].state; i++)
		trial->huge &= trial->buffers[i].huge;
	return 0;
}

int trial_open(struct trial *trial, struct session *session, const struct experiment *experiment,
	       const struct stage *stage, struct error *err)
{
	if (trial_place(trial, session, experiment, stage, err) < 0)
		return -1;
	/* Setting up leaves lines dirty, which no experiment means to measure. */
	flush(trial);
	if (experiment->keep_cached)
		warm_up(trial);
	return stage->neighbour_count ? start_neighbours(trial, err) : 0;
}

static double set_up(struct trial *trial)
{
	struct job job = lines_job(trial, KERNEL_STORE, 0, LINE_BYTES);

	return run_all(trial, &job);
}

static int run_window(struct trial *trial, const struct job *job, const struct window_hooks *hooks,
		      struct trial_timing *timing, struct error *err)
{
	const struct machine *machine = &trial->session->machine;
	uint64_t preemptions_before, preemptions_after;
	unsigned cpu_before, cpu_after;
	struct joined joined;
	struct error moved;

	machine->ops->whereabouts(machine->self, &cpu_before, &preemptions_before);
	if (hooks->open(hooks->self, err) < 0)
		return -1;
	if (trial->experiment->with_set_up && job->laps)
		timing->ns += set_up(trial);
	timing->migrated |= trial_together(trial, job, &joined, &moved) < 0;
	if (hooks->flush_inside && job->laps)
		timing->ns += flush(trial);
	if (hooks->close(hooks->self, err) < 0)
		return -1;
	machine->ops->whereabouts(machine->self, &cpu_after, &preemptions_after);
	timing->ns += joined.ns;
	timing->shortest_ns = timing->longest_ns ? MIN(timing->shortest_ns, joined.ns) : joined.ns;
	timing->longest_ns = MAX(timing->longest_ns, joined.ns);
	timing->preempted |= joined.preempted || preemptions_after != preemptions_before;
	timing->migrated |= cpu_before != trial->session->reader->id || cpu_after != cpu_before;
	return 0;
}

int trial_run(struct trial *trial, unsigned rounds, const struct window_hooks *hooks,
	      struct trial_timing *timing, struct error *err)
{
	*timing = (struct trial_timing){ .ns = 0 };
	for (unsigned round = 0; round < rounds; round++)
		if (prepare_caches(trial, err) < 0 ||
		    run_window(trial, &trial->job, hooks, timing, err) < 0)
			return -1;
	return 0;
}

int trial_run_empty(struct trial *trial, unsigned rounds, const struct window_hooks *hooks,
		    struct trial_timing *timing, struct error *err)
{
	struct job empty = trial->job;

	*timing = (struct trial_timing){ .ns = 0 };
	empty.laps = 0;
	for (unsigned round = 0; round < rounds; round++)
		if (run_window(trial, &empty, hooks, timing, err) < 0)
			return -1;
	return 0;
}

int trial_verify(struct trial *trial, struct error *err)
{
	const struct machine *machine = &trial->session->machine;

	trial->huge = true;
	for (unsigned i = 0; i < trial->threads && trial->buffers[i].state; i++) {
		if (machine->ops->verify(machine->self, &trial->buffers[i], err) < 0)
			return -1;
		trial->huge &= trial->buffers[i].huge;
	}
	return 0;
}

void trial_close(struct trial *trial)
{
	const struct machine *machine = &trial->session->machine;

	machine->ops->dismiss(machine->self);
	for (unsigned i = 0; i < trial->threads; i++)
		machine->ops->release(machine->self, &trial->buffers[i]);
	machine->ops->release(machine->self, &trial->neighbours_buffer);
	free(trial->buffers);
	trial->buffers = NULL;
	trial->threads = 0;
}
