#include "bench/measure/uncore_passes.h"

#include "bench/measure/uncore_site.h"

/* Enough to dwarf the background traffic of a real machine. */
#define HARDWARE_LINES BIT(22)
#define FEWEST_PASSES  2

#define UNCORE_LOST "The memory controllers were not counted"

/* What to count, best first. */
static const struct event_choice {
	const char *events[4];
	size_t count;
	bool without_kernel;
} choices[] = {
	{ { "imc.reads", "imc.writes", "edc.reads", "edc.writes" }, 4, false },
	{ { "imc.reads", "imc.writes", "l3.misses" }, 3, false },
	{ { "imc.reads", "imc.writes" }, 2, false },
	{ { "imc.reads", "imc.writes" }, 2, true }, /* the CHAs, if perf is forbidden */
	{ { "l3.misses" }, 1, false },
};

struct uncore_meter {
	struct session *session;
	struct uncore_site site;
	struct uncore *uncore; /* NULL once another user has spoilt it */
	const struct event_choice *choice;
	uncore_doubt *in_doubt;
};

static bool sees_memory(const struct uncore_meter *meter)
{
	return meter->choice->count > 1;
}

static bool is_worth_trying(const struct session *session, enum uncore_need need,
			    const struct event_choice *choice)
{
	if ((choice->count == 3 && need != UNCORE_WITH_L3) ||
	    ((choice->count == 1 || choice->without_kernel) && need == UNCORE_CHANNELS))
		return false;
	if (choice->count == 4)
		return session->hardware->mcdram != MCDRAM_ABSENT;
	/* On AMD the core's total is the same event as its parts, so only the L3 can check it. */
	return !session->hardware->mcdram &&
	       (choice->count > 1 || session->pmu.id.vendor == VENDOR_AMD);
}

/* After a failure, *why is the reason that the best choice gave. */
static bool open_best(struct uncore_meter *meter, enum uncore_need need, struct error *why)
{
	struct error lesser, *err = why;

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		struct uncore_site site = meter->site;

		meter->choice = &choices[i];
		if (!is_worth_trying(meter->session, need, &choices[i]))
			continue;
		if (choices[i].without_kernel)
			site.perf = NULL;
		if (uncore_open(&meter->uncore, &site, choices[i].events, choices[i].count, err) ==
		    0)
			return true;
		if (err->kind != ERROR_USAGE) /* that only means a family without the event */
			err = &lesser;
	}
	return false;
}

static void note_limits(const struct uncore_meter *meter)
{
	if (!sees_memory(meter))
		run_add_note(
			meter->session->run,
			"Of the uncore, the L3 alone was counted: no memory channel was examined.");
	else if (uncore_at(meter->uncore, 0)->approximate)
		run_add_note(meter->session->run,
			     "%s stood in for the reads of the memory channels, which were not "
			     "examined.",
			     uncore_at(meter->uncore, 0)->event);
}

struct uncore_meter *uncore_meter_open(struct session *session, enum uncore_need need,
				       uncore_doubt *in_doubt, struct error *err)
{
	struct uncore_meter meter = { session, session_uncore_site(session), .in_doubt = in_doubt };

	if (!meter.site.family) {
		error_set(err, ERROR_UNAVAILABLE, "choose another machine",
			  "no uncore counters are known for this CPU");
		return NULL;
	}
	if (!open_best(&meter, need, err))
		return NULL;
	note_limits(&meter);
	return POOL_COPY(session->run->pool, meter);
}

struct uncore_meter *uncore_meter_try(struct session *session, uncore_doubt *in_doubt)
{
	struct error err;

	if (session->backend == BACKEND_NONE)
		return NULL;

	struct uncore_meter *meter = uncore_meter_open(session, UNCORE_ANY, in_doubt, &err);

	if (!meter && !session->actual->uncore)
		run_add_note(session->run, UNCORE_LOST ": %s.", err.cause);
	else if (!meter)
		run_add_note(session->run, UNCORE_LOST ": %s; %s.", err.cause, err.remedy);
	return meter;
}

void uncore_meter_close(struct uncore_meter *meter)
{
	if (meter)
		uncore_close(meter->uncore);
}

static bool merges_forwards_with_dram(const struct profile *profile)
{
	const uint32_t both = SOURCE_LOCAL_DRAM | SOURCE_REMOTE_FWD;

	for (size_t i = 0; i < profile->response_count; i++)
		if (profile->responses[i].sources == both)
			return true;
	return false;
}

/* Hits leave memory alone, and neighbours drown the kernel's traffic, unless that is the point. */
static bool has_something_to_add(const struct uncore_meter *meter, const struct trial *trial)
{
	const struct experiment *experiment = trial->experiment;

	if (experiment->footprint != FOOTPRINT_MEMORY || experiment->every_slot ||
	    experiment->basic || (trial->stage.neighbour_count > 0 && !experiment->streamers))
		return false;
	/* Their judge knows one core that takes each line once, from one socket. */
	if (trial->stage.homes.count || experiment->kernel > KERNEL_UPDATE || experiment->offset ||
	    (experiment->keep_cached && !experiment->uncore))
		return false;
	if (!sees_memory(meter))
		return experiment->kernel == KERNEL_CHASE && trial->stage.holder_count == 0;
	return trial->stage.holder_count == 0 ||
	       ((trial->stage.source & SOURCE_REMOTE_FWD) &&
		merges_forwards_with_dram(meter->session->actual));
}

/* Of the L3s, only the reader's own has anything to say. */
static bool is_concerned(const struct uncore_meter *meter, const struct uncore_counter *counter)
{
	const struct session *session = meter->session;

	return sees_memory(meter) ||
	       topology_cpu(&session->machine.topology, counter->cpu)->l3 == session->reader->l3;
}

static struct uncore_conditions describe(const struct uncore_meter *meter,
					 const struct trial *trial, unsigned rounds)
{
	const struct session *session = meter->session;
	const struct uncore_counter *first = uncore_at(meter->uncore, 0);
	bool on_mcdram = trial->stage.source & SOURCE_MCDRAM;
	bool through_cache = session->hardware->mcdram > MCDRAM_FLAT && !on_mcdram;
	const char *const *roles = meter->choice->events + (through_cache || on_mcdram ? 2 : 0);

	for (size_t i = 1; first && first->role != role_named(roles[0]); i++)
		first = uncore_at(meter->uncore, i);
	return (struct uncore_conditions){
		.lines = (double)(rounds * trial->round_lines),
		.reads_role = role_named(roles[0]),
		.writes_role = role_named(roles[1]),
		.home_socket = sees_memory(meter) ? topology_node(&session->machine.topology,
								  trial->stage.node)
							    ->package
						  : session->reader->package,
		.reader_socket = session->reader->package,
		.unit_slots = first ? first->slots : 0,
		.memory_side_cache = through_cache,
		.unseen_memory = uncore_has_unseen_memory(&meter->site),
		.stores_may_skip_read =
			session->actual->stores_may_skip_read && trial->experiment->vector,
	};
}

/* For each of the uncore's counters, where its passes go; NULL if nowhere. */
struct destinations {
	struct uncore_passes **at;
	size_t count;
};

static struct destinations add_counts(const struct uncore_meter *meter,
				      struct measurement *measurement)
{
	struct pool *pool = meter->session->run->pool;
	struct destinations destinations = { 0 };
	const struct uncore_counter *counter;

	for (size_t i = 0; (counter = uncore_at(meter->uncore, i)); i++) {
		struct count *count =
			is_concerned(meter, counter)
				? measurement_add_uncore_count(pool, measurement, counter)
				: NULL;

		if (count && count->status == COUNTED)
			count->passes = pool_alloc(pool, 1, sizeof(*count->passes));
		list_add(pool, destinations, count ? count->passes : NULL);
	}
	return destinations;
}

/* As many windows as the pass had, so that the traffic of reading the counters is subtracted too.
 */
static int stay_idle(const struct uncore_meter *meter, unsigned rounds, double ns,
		     struct error *err)
{
	const struct machine *machine = &meter->session->machine;

	uncore_clear(meter->uncore);
	for (unsigned round = 0; round < rounds; round++) {
		if (uncore_skip(meter->uncore, err) < 0)
			return -1;
		machine->ops->idle(machine->self, ns / rounds);
		if (uncore_read(meter->uncore, err) < 0)
			return -1;
	}
	return 0;
}

static int run_pass(const struct uncore_meter *meter, struct trial *trial, unsigned rounds,
		    struct destinations destinations, struct error *err)
{
	struct pool *pool = meter->session->run->pool;
	enum kernel_kind kernel = trial->experiment->kernel;
	struct window_hooks hooks =
		uncore_window_hooks(meter->uncore, kernel != KERNEL_CHASE && kernel != KERNEL_LOAD);
	struct trial_timing timing;

	uncore_clear(meter->uncore);
	if (trial_run(trial, rounds, &hooks, &timing, err) < 0)
		return -1;
	for_each (passes, destinations) {
		if (!passes)
			continue;
		list_add(pool, passes->busy, (double)uncore_at(meter->uncore, passes_index)->value);
		list_add(pool, passes->seconds, timing.ns / 1e9);
	}
	if (stay_idle(meter, rounds, timing.ns, err) < 0)
		return -1;
	for_each (passes, destinations)
		if (passes)
			list_add(pool, passes->idle,
				 (double)uncore_at(meter->uncore, passes_index)->value);
	return 0;
}

static bool was_disturbed(const struct uncore *uncore)
{
	const struct uncore_counter *counter;

	for (size_t i = 0; (counter = uncore_at(uncore, i)); i++)
		if (counter->state == UNCORE_DISTURBED)
			return true;
	return false;
}

int uncore_meter_measure(struct uncore_meter *meter, struct trial *trial, unsigned repeats,
			 struct measurement *measurement, struct error *err)
{
	if (!meter || !meter->uncore || !has_something_to_add(meter, trial))
		return 0;

	struct run *run = meter->session->run;
	unsigned rounds = meter->session->machine.simulated
				  ? trial->rounds
				  : howmany(HARDWARE_LINES, trial->round_lines);
	size_t core_counts = measurement->counts.count;
	struct destinations destinations = add_counts(meter, measurement);
	unsigned pass = 0;

	measurement->uncore = POOL_COPY(run->pool, describe(meter, trial, rounds));
	do {
		if (run_pass(meter, trial, rounds, destinations, err) < 0)
			return -1;
	} while (++pass < MAX(repeats, FEWEST_PASSES) && meter->in_doubt(measurement));
	if (!was_disturbed(meter->uncore))
		return 0;
	run_add_note(run, UNCORE_LOST " from %s on: another program took their counters.",
		     measurement->name);
	run->uncore_taken = true;
	uncore_close(meter->uncore);
	meter->uncore = NULL;
	measurement->counts.count = core_counts;
	measurement->uncore = NULL;
	return 0;
}
