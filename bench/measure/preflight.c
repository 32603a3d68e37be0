#include "bench/measure/preflight.h"

#include "bench/measure/window.h"

#define ONE_PAGE_TRIES 16

static const struct pmu_event instructions = { .name = "instructions", .code = 0xc0 };
/* perf would count the first `instructions` on a fixed counter, and leave a general one untried. */
static const struct pmu_event retiring = { .name = "instructions:c=1", .code = 0xc0, .cmask = 1 };

/* Whatever else disturbs a window cannot turn a whole loop into nothing. */
static int count_once(struct trial *trial, const struct pmu_pass *pass, struct pmu_reading *reading,
		      struct error *err)
{
	struct trial_timing timing;

	if (window_count(trial, pass, reading, &timing, err) < 0)
		return -1;
	if (reading->disturbance != DISTURBED_REPROGRAMMED)
		return 0;
	return window_count_quiet(trial, pass, reading, &timing, NULL, err);
}

static void report_dead(struct session *session, const char *names, bool goes_on)
{
	run_add_obstacle(session->run, "counter-slots", CAUSE_DEAD_COUNTER,
			 "%s accepted the settings but stayed at zero while a loop ran that had to "
			 "be counted; %s.",
			 names,
			 goes_on ? "the other counters were used" : "nothing else was tried");
}

/* A guest's counter stays at zero while the host has none to lend: its watchdog may hold one. */
static int do_without(struct session *session, const char *names, struct error *err)
{
	if (__builtin_popcount(session->pmu.counters) < 2)
		return error_set(err, ERROR_UNAVAILABLE,
				 "run on bare metal, or free the host's counters",
				 "the hypervisor offers counters, but leaves %s at zero", names);
	run_add_note(session->run, "The hypervisor leaves %s at zero, so the others were used.",
		     names);
	return 1;
}

/* Returns 1 if enough counters work to go on with, 0 if not. */
static int find_dead_counters(struct trial *trial, struct error *err)
{
	struct session *session = trial->session;
	struct pmu_pass pass = { .count = 0 };
	bool avoid_fixed = session->backend == BACKEND_PERF && session->pmu.id.fixed_counters;
	const struct pmu_event *event = avoid_fixed ? &retiring : &instructions;
	struct pmu_reading reading;
	char names[256] = "";

	for (unsigned i = 0; i < MAX_COUNTERS; i++)
		if (session->pmu.counters & BIT(i))
			pass.slots[pass.count++] = (struct pmu_slot){ event, i, 0 };
	if (count_once(trial, &pass, &reading, err) < 0)
		return -1;
	for (size_t i = 0; i < pass.count; i++) {
		if (reading.values[i])
			continue;
		session->pmu.counters &= ~BIT(pass.slots[i].counter);
		text_append(names, sizeof(names), "%scounter %u", *names ? ", " : "",
			    pass.slots[i].counter);
	}
	if (reading.has_instructions && !reading.instructions)
		text_join(names, sizeof(names), ", ", "fixed counter 0");
	if (!*names)
		return 1;
	if (session->pmu.id.hypervisor)
		return do_without(session, session->backend == BACKEND_PERF ? "a counter" : names,
				  err);

	/* perf can neither be told to avoid a counter, nor says which it used. */
	bool goes_on =
		session->backend == BACKEND_MSR && __builtin_popcount(session->pmu.counters) >= 2;

	report_dead(session, session->backend == BACKEND_PERF ? "a counter" : names, goes_on);
	return goes_on;
}

static bool is_filtered(struct trial *trial, const struct role *role)
{
	const struct pmu_event *event = profile_event(trial->session->profile, role);
	struct pmu_pass pass = { .count = 0 };
	struct pmu_reading reading;
	struct error refused;

	if (!event || !pass_add(&pass, &trial->session->pmu, event))
		return false;
	return count_once(trial, &pass, &reading, &refused) < 0 || reading.values[0] == 0;
}

/* A hypervisor's event filter leaves a counter at zero, which is no fault of the CPU's. */
static int find_filtered_events(struct trial *trial, struct error *err)
{
	struct session *session = trial->session;

	if (is_filtered(trial, ROLE(LLC_MISSES)))
		return error_set(err, ERROR_UNAVAILABLE,
				 "run on bare metal, or let the hypervisor pass cache events",
				 "the hypervisor filters %s, the anchor of every pass",
				 session->profile->events[0].name);
	session->architectural_only = is_filtered(trial, ROLE_FROM(LOAD, ANY_MISS));
	if (session->architectural_only || is_filtered(trial, ROLE_FROM(READ, ANY_MISS))) {
		session->pmu.offcore_count = 0;
		run_add_note(session->run,
			     "The hypervisor filters %s events, so they were left out.",
			     session->architectural_only ? "all but the architectural" : "offcore");
	}
	return 1;
}

/* The first of these that the machine can host; if none, there is nothing to run later either. */
static const struct experiment *choose_loop(struct stage *stage, const struct session *session)
{
	static const struct experiment chases[] = { { .home = HOME_LOCAL },
						    { .home = HOME_OTHER_NODE },
						    { .home = HOME_REMOTE } };

	for (size_t i = 0; i < ARRAY_SIZE(chases); i++)
		if (!stage_experiment(stage, session, &chases[i]))
			return &chases[i];
	return NULL;
}

/* `bytes` is 0 for the usual set. */
static int try_counters(struct session *session, size_t bytes, struct error *err)
{
	struct stage stage;
	struct trial trial;
	const struct experiment *loop = choose_loop(&stage, session);

	if (!loop)
		return 1;
	stage.bytes = bytes ? bytes : stage.bytes;

	int status = trial_open(&trial, session, loop, &stage, err) < 0
			     ? -1
			     : find_dead_counters(&trial, err);

	if (status == 1 && session->pmu.id.hypervisor)
		status = find_filtered_events(&trial, err);
	trial_close(&trial);
	return status;
}

static void switch_prefetchers(struct session *session, enum prefetch_state state)
{
	struct error err;

	if (session_set_prefetch(session, state, 0, &err) == 0)
		session->usual_prefetch = state;
	else if (err.kind == ERROR_WRITE_IGNORED)
		run_add_error(session->run, NULL, &err);
	else
		run_add_note(session->run, "The prefetchers were left as they are: %s.", err.cause);
}

bool preflight(struct session *session, enum prefetch_state prefetch)
{
	struct run *run = session->run;
	struct error err;

	if (session_claim(session, &err) < 0) {
		run_add_error(run, NULL, &err);
		if (err.kind == ERROR_UNAVAILABLE)
			run->obstacles.at[run->obstacles.count - 1].cause = CAUSE_NO_COUNTERS;
		return false;
	}
	if (session->backend == BACKEND_NONE) {
		run_add_obstacle(run, NULL, CAUSE_NO_COUNTERS,
				 "--backend none times the kernels, and counts nothing.");
		return true;
	}

	int status = try_counters(session, 0, &err);

	if (status < 0)
		run_add_error(session->run, NULL, &err);
	/* A small set may yet be placed, and a dead counter would then be taken for a dead event.
	 */
	for (int tries = 0; tries < ONE_PAGE_TRIES && status < 0 && err.kind == ERROR_PLACEMENT;
	     tries++) {
		status = try_counters(session, PAGE_BYTES, &err);
		if (status < 0 && err.kind != ERROR_PLACEMENT)
			run_add_error(session->run, NULL, &err);
	}
	/* Misplaced pages are found again, and named, by each experiment that they spoil. */
	if (status == 0 || (status < 0 && err.kind != ERROR_PLACEMENT))
		return false;
	switch_prefetchers(session, prefetch);
	return true;
}
