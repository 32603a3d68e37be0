#include "bench/measure/measure.h"

#include "bench/measure/calibrate.h"
#include "bench/measure/countable.h"
#include "bench/measure/plan.h"
#include "bench/measure/siblings.h"
#include "bench/measure/thread_counters.h"
#include "bench/measure/threads.h"
#include "bench/measure/window.h"

enum {
	MOST_STAGES = 4,  /* sets or holders tried for one experiment */
	MOST_RETAKES = 8, /* of one window whose latency is not the level's */
};

/* One try at an experiment, on one stage. */
struct attempt {
	struct trial trial;
	struct plan plan;
	struct measurement *measurement;
	struct latencies latencies; /* all 0 unless the clock judges the experiment */
	bool timed_a_window;
};

static bool refutes(const struct attempt *attempt, const struct latencies *ns)
{
	const struct trial *trial = &attempt->trial;

	return staging_decide(trial->stage.source, llc_is_inclusive(trial->session->run), ns) ==
	       STAGING_REFUTED;
}

static bool is_refuted(const struct attempt *attempt)
{
	return refutes(attempt, &attempt->latencies);
}

/*
 * A neighbour may empty the L3, or a host move a CPU, at any time, so each round of a counted
 * window must have the level's latency. What the window counted plays no part in keeping it.
 */
static int repeat_pass(struct attempt *attempt, unsigned index, struct error *err)
{
	struct measurement *measurement = attempt->measurement;
	const struct pmu_pass *pass = &attempt->plan.at[index];
	const struct window_log log = { measurement, index };
	struct trial *trial = &attempt->trial;
	struct latencies seen = attempt->latencies;
	struct pmu_reading reading;
	struct trial_timing timing;

	if (session_check_time(trial->session, err) < 0 ||
	    window_count_quiet(trial, pass, &reading, NULL, &log, err) < 0)
		return -1;
	for (int retakes = 0;; retakes++) {
		if (window_count_quiet(trial, pass, &reading, &timing, &log, err) < 0)
			return -1;
		seen.fastest = timing.shortest_ns / (double)trial->round_lines;
		seen.slowest = timing.longest_ns / (double)trial->round_lines;
		if (retakes == MOST_RETAKES || !refutes(attempt, &seen))
			break;
		measurement->windows.at[measurement->windows.count - 1].discarded = "latency";
		trial->slow_to_fill = true;
	}
	if (attempt->timed_a_window) {
		seen.fastest = MIN(seen.fastest, attempt->latencies.fastest);
		seen.slowest = MAX(seen.slowest, attempt->latencies.slowest);
	}
	attempt->latencies = seen;
	attempt->timed_a_window = true;
	return 0;
}

/* Only counts that will be judged have to settle: cycles, say, never would. */
static bool is_unsteady(const struct run *run, struct measurement *measurement)
{
	measurement_summarise(run->pool, measurement);
	for_each (count, measurement->counts) {
		if (count->status != COUNTED || !count->role || !count->role->sources)
			continue;

		struct summary repeats = count_repeats(count);

		if (repeats.highest - repeats.lowest >
		    run_tolerance(run) * measurement->accesses / 2)
			return true;
	}
	return false;
}

/* Passes take turns, so that a drift shows as spread and not as a difference between events. */
static int repeat_plan(struct attempt *attempt, unsigned repeats, struct error *err)
{
	struct conditions *conditions = attempt->measurement->conditions;
	const struct run *run = attempt->trial.session->run;

	while (conditions->repeats < repeats ||
	       (conditions->repeats < MIN(3 * repeats, MAX_REPEATS) &&
		is_unsteady(run, attempt->measurement))) {
		for (unsigned i = 0; i < attempt->plan.count; i++) {
			if (repeat_pass(attempt, i, err) < 0)
				return -1;
			if (is_refuted(attempt))
				return 0;
		}
		conditions->repeats++;
	}
	return 0;
}

static struct count *add_count(const struct attempt *attempt, const struct event_list *list,
			       const struct pmu_event *event)
{
	const struct session *session = attempt->trial.session;
	struct count *count = measurement_add_count(session->run->pool, attempt->measurement,
						    event->name, event->role);

	count->scope = session->backend == BACKEND_PERF ? SCOPE_TASK : SCOPE_CPU;
	count->narrow_of = list->narrow_of[event - list->events];
	count->other_sum = list->other_sum[event - list->events];
	return count;
}

/* One for each slot of each pass, and one for each event that fitted none. */
static void add_counts(const struct attempt *attempt, const struct event_list *list)
{
	const struct session *session = attempt->trial.session;
	bool planned[MAX_EVENTS] = { false };
	bool kernel_chooses = session->backend == BACKEND_PERF;

	for_each (pass, attempt->plan) {
		for (const struct pmu_slot *at = pass.slots; at < pass.slots + pass.count; at++) {
			bool offcore = !kernel_chooses && at->event->kind == EVENT_OFFCORE;
			const struct slot slot = {
				.pass = pass_index,
				.counter = kernel_chooses ? -1 : (int)at->counter,
				.offcore_register = offcore ? (int)at->offcore : -1,
				.select =
					family_select(session->pmu.family, at->event, at->offcore),
				.offcore =
					at->event->kind == EVENT_OFFCORE ? at->event->offcore : 0,
			};

			add_count(attempt, list, at->event)->slot =
				POOL_COPY(session->run->pool, slot);
			planned[at->event - list->events] = true;
		}
	}
	for (size_t i = 0; i < list->count && !attempt->trial.experiment->every_slot; i++)
		if (!planned[i])
			add_count(attempt, list, &list->events[i])->status =
				MAX(session_can_count(session, &list->events[i]), UNSUPPORTED);
}

static void describe_trial(struct measurement *measurement, const struct trial *trial)
{
	const struct conditions conditions = {
		.kernel = trial->job.kind,
		.isa = trial->job.isa,
		.stage = trial->stage,
		.prefetch = session_known_prefetch(trial->session),
		.huge_pages = trial->huge,
		.every_slot = trial->experiment->every_slot,
		.rounds = trial->rounds,
	};

	measurement->conditions = POOL_COPY(trial->session->run->pool, conditions);
	measurement->accesses = (double)(trial->round_lines * trial->rounds * trial->threads);
	measurement->status =
		trial->session->backend == BACKEND_NONE ? STATUS_TIMED : STATUS_MEASURED;
}

static int count_trial(struct attempt *attempt, const struct event_list *list,
		       const struct measure_options *options, unsigned repeats, struct error *err)
{
	struct trial *trial = &attempt->trial;
	struct session *session = trial->session;
	struct pool *pool = session->run->pool;
	struct ticks siblings;

	describe_trial(attempt->measurement, trial);
	if (threads_count(trial, err) < 0)
		return -1;
	if (is_clocked(trial->experiment) &&
	    calibrate_rehearse(trial, &attempt->latencies, err) < 0)
		return -1;
	if (is_refuted(attempt))
		return 0;
	sibling_ticks(session, &trial->stage, &siblings);
	if (trial->experiment->every_slot)
		attempt->plan = (session->listed ? plan_every_slot_at_once
						 : plan_every_slot)(pool, &session->pmu, list);
	else if (plan_passes(&attempt->plan, pool, session, list, err) < 0)
		return -1;
	add_counts(attempt, list);
	if (repeat_plan(attempt, repeats, err) < 0 ||
	    siblings_check(session, &trial->stage, &siblings, err) < 0)
		return -1;
	if (is_refuted(attempt))
		return 0;
	attempt->measurement->conditions->passes = attempt->plan.count;
	if (uncore_meter_measure(options->uncore, trial, repeats, attempt->measurement, err) < 0)
		return -1;
	return trial_verify(trial, err);
}

/* Counts from pages that had moved would blame the wrong party, so only the windows stay. */
static void skip(struct measurement *measurement)
{
	measurement->status = STATUS_SKIPPED;
	measurement->counts.count = 0;
	measurement->uncore = NULL;
	if (measurement->conditions)
		measurement->conditions->passes = 0;
}

static void conclude(struct pool *pool, const struct attempt *attempt)
{
	struct measurement *measurement = attempt->measurement;
	struct conditions *conditions = measurement->conditions;
	LIST(double) ns = { 0 };

	if (!conditions)
		return;
	for_each (window, measurement->windows) {
		conditions->retries += window.discarded != NULL;
		if (!window.discarded && !window.empty)
			list_add(pool, ns, window.ns);
	}
	conditions->ns_per_access =
		ns.count ? summarise(ns.at, ns.count).median : attempt->latencies.fastest;
	if (conditions->kernel == KERNEL_CHASE)
		conditions->latencies = POOL_COPY(pool, attempt->latencies);
	measurement_summarise(pool, measurement);
}

static struct measurement *measurement_of(struct pool *pool, const struct experiment *experiment)
{
	struct measurement *measurement = measurement_new(pool, experiment->name);

	measurement->experiment = experiment;
	measurement->status = STATUS_SKIPPED;
	return measurement;
}

static struct measurement *measure_on_stages(struct session *session,
					     const struct experiment *experiment,
					     struct stage stage, const struct event_list *list,
					     const struct measure_options *options,
					     unsigned repeats)
{
	struct latencies references = { 0 };
	struct attempt attempt;
	struct error err;
	int status;

	for (int stages = 1;; stages++) {
		if (is_clocked(experiment))
			references = calibrate(session, experiment, &stage, stages > 1);
		attempt = (struct attempt){ .measurement =
						    measurement_of(session->run->pool, experiment),
					    .latencies = references };
		status = trial_open(&attempt.trial, session, experiment, &stage, &err);
		if (status == 0)
			status = count_trial(&attempt, list, options, repeats, &err);
		trial_close(&attempt.trial);
		if (status < 0 || !is_refuted(&attempt) || stages == MOST_STAGES)
			break;
		stage_again(&stage, session, experiment);
	}
	if (status < 0) {
		attempt.latencies = references;
		run_add_error(session->run, experiment->name, &err);
	}
	if (status < 0 || is_refuted(&attempt))
		skip(attempt.measurement);
	conclude(session->run->pool, &attempt);
	return attempt.measurement;
}

/* After a failure the experiment still runs, and its conditions say that they were not controlled.
 */
static void switch_prefetchers(struct session *session, const struct experiment *experiment)
{
	enum prefetch_state wanted =
		experiment->prefetch ? experiment->prefetch : session->usual_prefetch;
	struct error err;

	if (!session->usual_prefetch ||
	    (session->prefetch == wanted && !experiment->prefetch_except))
		return;
	session->run->machine.prefetch = "varied";
	if (session_set_prefetch(session, wanted, experiment->prefetch_except, &err) < 0)
		run_add_error(session->run, experiment->name, &err);
}

struct measurement *measure_experiment(struct session *session, const struct experiment *experiment,
				       const struct event_list *list,
				       const struct measure_options *options)
{
	struct run *run = session->run;
	unsigned repeats = run->settings.repeat ? run->settings.repeat : DEFAULT_REPEATS;
	struct stage stage;
	struct error late;
	const char *obstacle = stage_experiment(&stage, session, experiment);

	if (!obstacle && session->backend != BACKEND_NONE)
		obstacle = threads_obstacle(&stage, session);
	if (obstacle || session_check_time(session, &late) < 0) {
		if (obstacle)
			run_add_obstacle(run, experiment->name, CAUSE_TOPOLOGY, "%s.", obstacle);
		else
			run_add_error(run, experiment->name, &late);
		return list_add(run->pool, run->measurements,
				measurement_of(run->pool, experiment));
	}
	if (session->options.progress)
		session->options.progress(experiment->name);
	switch_prefetchers(session, experiment);

	struct measurement *measurement =
		measure_on_stages(session, experiment, stage, list, options, repeats);

	if (repeats == 1 && options->deviates && options->deviates(run, measurement))
		measurement = measure_on_stages(session, experiment, stage, list, options,
						DEFAULT_REPEATS);
	return list_add(run->pool, run->measurements, measurement);
}
