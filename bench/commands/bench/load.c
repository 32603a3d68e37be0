/* Loaded latency: a chase on one core, while the others stream with ever shorter pauses. */
#include <math.h>

#include "bench/commands/bench/modes.h"
#include "bench/machine/helper.h"

/* About a microsecond of streaming, so that the load is even over a few of the chase's own. */
#define BURST_BYTES (16 * KIB)
#define POINT_NS    4e8
#define UNPAUSED_NS 1e8

/* The share of the time for which the others stream, at the speed that they have flat out. */
static const double duties[] = { 0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1 };

/* The first of the trial's threads is the chase's. */
static int start_load(struct trial *load, double pause_ns, struct error *err)
{
	const struct machine *machine = &load->session->machine;
	struct job job = load->job;

	job.pieces = job.bytes / BURST_BYTES;
	job.sections = 1;
	job.pause_ns = pause_ns;
	for (unsigned i = 1; i < load->threads; i++) {
		job.buffer = &load->buffers[i];
		if (machine->ops->background(machine->self, load->stage.threads.at[i].cpu, &job,
					     err) < 0)
			return -1;
	}
	return 0;
}

struct progress {
	double bytes, ns;
};

static struct progress progress_of(const struct trial *load)
{
	struct progress progress = { 0, (double)clock_ns() };

	for (unsigned i = 1; i < load->threads; i++)
		progress.bytes += (double)load->buffers[i].cursor.pieces * BURST_BYTES;
	return progress;
}

static double drawn_since(const struct trial *load, struct progress before)
{
	struct progress now = progress_of(load);

	return (now.bytes - before.bytes) / (now.ns - before.ns);
}

static int add_point(struct trial *chase, const struct trial *load, double duty, struct error *err)
{
	struct run *run = chase->session->run;
	const char *value = pool_format(run->pool, "%.0f%%", 100 * duty);
	const struct effort effort = { .measure_ns = POINT_NS, .warm = duty > 0 };
	struct progress before = progress_of(load);
	struct timing_point point;

	chase->session->options.progress(pool_format(run->pool, "load %s", value));
	if (point_sample(&point, chase, &effort, err) < 0)
		return -1;
	point.value = value;
	point.load = drawn_since(load, before);
	list_add(run->pool, run->timing->curve, point);
	return 0;
}

static int trace(struct trial *chase, struct trial *load, struct error *err)
{
	const struct machine *machine = &chase->session->machine;

	if (add_point(chase, load, duties[0], err) < 0 || start_load(load, 0, err) < 0)
		return -1;

	struct progress before = progress_of(load);

	machine->ops->idle(machine->self, UNPAUSED_NS);

	double burst_ns = fmin(BURST_BYTES * (load->threads - 1.0) / drawn_since(load, before),
			       UNPAUSED_NS / 100);

	for (size_t i = 1; i < ARRAY_SIZE(duties); i++)
		if (start_load(load, burst_ns * (1 / duties[i] - 1), err) < 0 ||
		    add_point(chase, load, duties[i], err) < 0)
			return -1;
	return 0;
}

static unsigned allowed_cores(const struct topology *topology)
{
	unsigned cores = 0;

	for (const struct topology_cpu *cpu = topology->cpus;
	     cpu < topology->cpus + topology->cpu_count; cpu++) {
		bool first = cpu->allowed;

		for (const struct topology_cpu *other = topology->cpus; first && other < cpu;
		     other++)
			first = !other->allowed || other->core != cpu->core;
		cores += first;
	}
	return cores;
}

int time_under_load(struct session *session, struct experiment *chase, unsigned threads,
		    struct error *err)
{
	struct experiment load = {
		.kernel = KERNEL_LOAD,
		.home = chase->home,
		.node = chase->node,
		.vector = true,
		.keep_cached = true,
		.threads = threads ? threads : MAX(allowed_cores(&session->machine.topology), 2),
		.prefetch = chase->prefetch,
		.prefetch_except = chase->prefetch_except,
	};
	struct trial chasing = { .session = session }, loading = chasing;
	struct stage chase_stage, load_stage;

	if (chase->kernel != KERNEL_CHASE || !chase->keep_cached)
		return error_set(err, ERROR_USAGE, "run 'pmuaudit bench chase --load'",
				 "--load applies only to a chase without a holder or a flush");
	if (threads == 1)
		return error_set(
			err, ERROR_USAGE, "give 2 or more",
			"--load takes one thread for the chase, and the rest draw the load");
	chase->threads = 1;
	if (point_stage(&chase_stage, session, chase, err) < 0 ||
	    point_stage(&load_stage, session, &load, err) < 0)
		return -1;
	/* The chase's own thread streams nothing, so the others' sets must outgrow the caches
	 * alone. */
	load.bytes = roundup(load.bytes / (load.threads - 1), BURST_BYTES) * load.threads;
	if (point_stage(&load_stage, session, &load, err) < 0)
		return -1;

	struct timing *timing = timing_start(session, chase, &chase_stage);
	int status = -1;

	timing->varied = "load";
	timing->threads = load.threads;
	for (unsigned i = 1; i < load.threads; i++)
		list_add(session->run->pool, timing->cpus, load_stage.threads.at[i].cpu);
	if (point_set_up(&loading, session, &load, &load_stage, err) == 0 &&
	    point_set_up(&chasing, session, chase, &chase_stage, err) == 0)
		status = trace(&chasing, &loading, err);
	trial_close(&loading);
	trial_close(&chasing);
	return status;
}
