#include "bench/measure/trial.h"

#define FLOOD_BYTES (4 * MIB)
#define FILL_LAPS   8

static struct job lines_job(struct trial *trial, enum kernel_kind kind, size_t offset,
			    size_t stride)
{
	return (struct job){
		kind, ISA_SCALAR, &trial->buffer, offset, trial->stage.bytes, stride, 1
	};
}

static double flush(struct trial *trial)
{
	const struct machine *machine = &trial->session->machine;
	/* Prefetchers also bring in the lines between the kernel's own. */
	bool own_lines = session_known_prefetch(trial->session) == PREFETCH_OFF &&
			 !trial->experiment->with_set_up && !trial->experiment->offset;
	size_t stride = own_lines ? trial->stage.stride : LINE_BYTES;
	struct job job = lines_job(trial, KERNEL_FLUSH, 0, MAX(stride, LINE_BYTES));

	job.bytes = trial->buffer.bytes;
	return machine->ops->run(machine->self, &job);
}

/*
 * An L3 that resists scans admits a set bit by bit: Zen 5's takes twenty laps of a chase, which
 * outlast a time slice. Streams take a fiftieth as long.
 */
void trial_fill(struct trial *trial)
{
	const struct machine *machine = &trial->session->machine;
	struct job job = lines_job(trial, KERNEL_LOAD, 0, trial->stage.stride);

	job.laps = FILL_LAPS;
	machine->ops->run(machine->self, &job);
}

static void warm_up(struct trial *trial)
{
	const struct machine *machine = &trial->session->machine;
	struct job lap = trial->job;

	if (trial->slow_to_fill)
		trial_fill(trial);
	lap.laps = 1;
	machine->ops->run(machine->self, &lap);
}

/* The reader takes a line from its holder only once, so this comes before every single round. */
static int prepare_caches(struct trial *trial, struct error *err)
{
	const struct machine *machine = &trial->session->machine;
	const struct experiment *experiment = trial->experiment;
	/* The first word of each line is the chain, so a holder dirties the second. */
	struct job hold = experiment->state == LINES_DIRTY
				  ? lines_job(trial, KERNEL_UPDATE, 8, trial->stage.stride)
				  : lines_job(trial, KERNEL_LOAD, 0, trial->stage.stride);

	if (experiment->keep_cached) /* each round leaves the caches as the next one wants them */
		return 0;
	if (experiment->footprint != FOOTPRINT_MEMORY) {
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
		job = (struct job){ KERNEL_STORE_NT, machine->widest_isa, NULL, 0,
				    FLOOD_BYTES,     LINE_BYTES,	  1 };
	if (trial->experiment->streamers)
		job = (struct job){
			KERNEL_LOAD, ISA_SCALAR, NULL, 0, beyond_caches(trial->session->reader),
			LINE_BYTES,  1
		};
	job.buffer = &trial->neighbours_buffer;
	job.offset = 0;
	if (machine->ops->allocate(machine->self, job.buffer, stage->neighbour_count * job.bytes,
				   stage->neighbour_node, true, err) < 0)
		return -1;
	for (size_t i = 0; i < stage->neighbour_count; i++, job.offset += job.bytes)
		if (machine->ops->background(machine->self, stage->neighbours[i], &job, err) < 0)
			return -1;
	return 0;
}

int trial_open(struct trial *trial, struct session *session, const struct experiment *experiment,
	       const struct stage *stage, struct error *err)
{
	const struct machine *machine = &session->machine;
	uint64_t lines = stage->bytes / MAX(stage->stride, LINE_BYTES);
	uint64_t enough = howmany(MIN_LINES, lines);
	bool lapped = experiment->footprint != FOOTPRINT_MEMORY;
	size_t overhang = roundup(experiment->offset, LINE_BYTES);

	*trial = (struct trial){
		.session = session,
		.experiment = experiment,
		.stage = *stage,
		.round_lines = lapped ? lines * enough : lines,
		.rounds = lapped ? 1 : enough,
	};
	trial->job = lines_job(trial, experiment->kernel, experiment->offset, stage->stride);
	trial->job.isa = experiment->vector ? machine->widest_isa : experiment->isa;
	trial->job.laps = lapped ? enough : 1;

	if (machine->ops->allocate(machine->self, &trial->buffer, stage->bytes + overhang,
				   stage->node, experiment->pages != PAGES_SMALL, err) < 0)
		return -1;
	if (experiment->kernel == KERNEL_CHASE)
		machine->ops->link(&trial->buffer, stage->bytes, stage->stride,
				   session->options.seed);
	/* Setting up leaves lines dirty, which no experiment means to measure. */
	flush(trial);
	if (experiment->keep_cached)
		warm_up(trial);
	return stage->neighbour_count ? start_neighbours(trial, err) : 0;
}

static double set_up(struct trial *trial)
{
	const struct machine *machine = &trial->session->machine;
	struct job job = lines_job(trial, KERNEL_STORE, 0, LINE_BYTES);

	return machine->ops->run(machine->self, &job);
}

static int run_window(struct trial *trial, const struct job *job, const struct window_hooks *hooks,
		      struct trial_timing *timing, struct error *err)
{
	const struct machine *machine = &trial->session->machine;
	uint64_t preemptions_before, preemptions_after;
	unsigned cpu_before, cpu_after;
	double ns;

	machine->ops->whereabouts(machine->self, &cpu_before, &preemptions_before);
	if (hooks->open(hooks->self, err) < 0)
		return -1;
	if (trial->experiment->with_set_up && job->laps)
		timing->ns += set_up(trial);
	ns = machine->ops->run(machine->self, job);
	if (hooks->flush_inside && job->laps)
		timing->ns += flush(trial);
	if (hooks->close(hooks->self, err) < 0)
		return -1;
	machine->ops->whereabouts(machine->self, &cpu_after, &preemptions_after);
	timing->ns += ns;
	timing->shortest_ns = timing->longest_ns ? MIN(timing->shortest_ns, ns) : ns;
	timing->longest_ns = MAX(timing->longest_ns, ns);
	timing->preempted |= preemptions_after != preemptions_before;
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

	return machine->ops->verify(machine->self, &trial->buffer, err);
}

void trial_close(struct trial *trial)
{
	const struct machine *machine = &trial->session->machine;

	machine->ops->dismiss(machine->self);
	machine->ops->release(machine->self, &trial->buffer);
	machine->ops->release(machine->self, &trial->neighbours_buffer);
}
