#include "bench/commands/bench/point.h"

#include "bench/commands/bench/tune.h"

#define SLOW_SETUP_S 0.4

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

static int set_up(struct team *team, size_t bytes, unsigned repeats, struct spread *seconds,
		  struct error *err)
{
	double taken[MAX_SETUPS];
	size_t count = 0;

	do {
		team_release(team);

		uint64_t start = clock_ns();

		if (team_set_up(team, bytes, err) < 0)
			return -1;
		taken[count++] = (double)(clock_ns() - start) / 1e9;
	} while (count < repeats && taken[count - 1] < SLOW_SETUP_S);
	*seconds = spread_of(taken, count);
	return 0;
}

/* Two laps, or as much of them as displaces what the set-up left in the caches. */
static int warm_up(struct team *team, struct variant variant, struct error *err)
{
	size_t cache_lines = request_cache_bytes(team->request) / LINE_BYTES;
	size_t steps = MAX(2 * cache_lines, MIB);
	double ignored;

	return team_run(team, variant, MIN(2 * team->pieces, howmany(steps, team->unit.steps)),
			&ignored, err);
}

static uint64_t preemptions(const struct machine *machine)
{
	uint64_t count;
	unsigned cpu;

	machine->ops->whereabouts(machine->self, &cpu, &count);
	return count;
}

static int sample(struct team *team, struct variant variant, double budget_ns,
		  struct sampling *sampling, struct error *err)
{
	uint64_t units;
	double spent = 0, ns;

	if (warm_up(team, variant, err) < 0 || tune_units(team, variant, &units, err) < 0)
		return -1;
	while (sampling->count < MIN_SAMPLES ||
	       (sampling->count < MAX_SAMPLES && spent < budget_ns)) {
		uint64_t before = preemptions(team->machine);

		if (team_run(team, variant, units, &ns, err) < 0)
			return -1;
		sampling->preempted += preemptions(team->machine) != before;
		sampling->ns_per_step[sampling->count++] = ns / (double)(units * team->unit.steps);
		spent += ns;
	}
	return 0;
}

static enum stores stores_of(enum kernel_kind kind)
{
	if (kernel_does(kind, ACCESS_STORE_NT))
		return STORES_NT;
	return kind == KERNEL_CHASE || kind == KERNEL_LOAD ? STORES_NONE : STORES_CACHED;
}

static struct figures figures_of(const struct team *team, struct spread ns, struct spread setup)
{
	struct pool *pool = team->request->run->pool;
	struct kernel_cost cost = kernel_cost(&team->unit);
	struct figures figures = figures_none();
	double threads = team->request->threads;

	if (cost.loads)
		figures_set_time(pool, &figures, FIGURE_LATENCY, ns, cost.loads);
	figures_set_rate(pool, &figures, FIGURE_BANDWIDTH, ns, threads * cost.nominal_bytes);
	figures_set_rate(pool, &figures, FIGURE_TRAFFIC, ns, threads * cost.traffic_bytes);
	figures_set_time(pool, &figures, FIGURE_SETUP, setup, 1);
	return figures;
}

int time_point(struct timing_point *point, struct team *team, size_t bytes,
	       const struct effort *effort, struct error *err)
{
	const struct timing_request *request = team->request;
	const struct kernel_plan *unit = &team->unit;
	struct sampling sampling = { .count = 0 };
	struct variant variant;
	struct spread setup;
	bool huge;

	if (set_up(team, bytes, effort->setups, &setup, err) < 0 ||
	    tune_variant(team, effort->tune_ns, &variant, err) < 0 ||
	    sample(team, variant, effort->measure_ns, &sampling, err) < 0 ||
	    team_verify(team, &huge, err) < 0)
		return -1;
	*point = (struct timing_point){
		.bytes = bytes,
		.covered_bytes = team->pieces * unit->steps * unit->stride *
				 kernel_of(unit->kind)->arrays * request->threads,
		.pages = huge ? PAGES_HUGE : PAGES_SMALL,
		.isa = unit->isa,
		.stores = stores_of(unit->kind),
		.sections = unit->sections,
		.samples = sampling.count,
		.preempted_samples = sampling.preempted,
		.figures = figures_of(team, spread_of(sampling.ns_per_step, sampling.count), setup),
	};
	if (request->huge && !huge)
		run_add_note(
			request->run,
			"Huge pages were asked for, but not all were granted, so TLB misses "
			"weigh on the figures. See /sys/kernel/mm/transparent_hugepage/enabled.");
	if (2 * sampling.preempted > sampling.count)
		run_add_note(request->run,
			     "Other work preempted most samples, so the figures understate this "
			     "machine. Choose an idle CPU with --cpu.");
	return 0;
}
