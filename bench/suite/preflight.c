/* Before any experiment: do these counters count at all? A zero proves nothing until they do. */
#include "bench/suite/measure.h"
#include "bench/suite/window.h"
#include "msr/base/text.h"

static const struct pmu_event instructions = { .name = "instructions", .code = 0xc0 };
/* perf would count the first `instructions` on a fixed counter, and leave a general one untried. */
static const struct pmu_event retiring = { .name = "instructions:c=1", .code = 0xc0, .cmask = 1 };

/* Whatever else disturbs a window cannot turn a whole loop into nothing. */
static int count_once(struct trial *trial, const struct pmu_pass *pass, struct pmu_reading *reading,
		      struct error *err)
{
	struct trial_timing timing;
	unsigned retries = 0;

	if (window_count(trial, pass, reading, &timing, err) < 0)
		return -1;
	if (reading->disturbance != DISTURBED_REPROGRAMMED)
		return 0;
	return window_count_quiet(trial, pass, reading, &timing, &retries, err);
}

static void report_dead(struct lab *lab, const char *names, bool goes_on)
{
	record_add_finding(
		lab->record, "counter-slots", RESULT_FAIL, CAUSE_DEAD_COUNTER,
		"%s accepted the settings but stayed at zero while a loop ran that had to "
		"be counted; %s.",
		names, goes_on ? "the other counters were used" : "nothing else was tried");
}

/* A guest's counter stays at zero while the host has none to lend: its watchdog may hold one. */
static int do_without(struct lab *lab, const char *names, struct error *err)
{
	if (__builtin_popcount(lab->pmu.counters) < 2)
		return error_set(err, ERROR_UNAVAILABLE,
				 "run on bare metal, or free the host's counters",
				 "the hypervisor offers counters, but leaves %s at zero", names);
	record_add_note(lab->record, "The hypervisor leaves %s at zero, so the others were used.",
			names);
	return 1;
}

/* Returns 1 if enough counters work to go on with, 0 if not. */
static int find_dead_counters(struct trial *trial, struct error *err)
{
	struct lab *lab = trial->lab;
	struct pmu_pass pass = { .count = 0 };
	bool avoid_fixed = lab->backend == BACKEND_PERF && lab->pmu.id.fixed_counters;
	const struct pmu_event *event = avoid_fixed ? &retiring : &instructions;
	struct pmu_reading reading;
	char names[256] = "";

	for (unsigned i = 0; i < MAX_COUNTERS; i++)
		if (lab->pmu.counters & BIT(i))
			pass.slots[pass.count++] = (struct pmu_slot){ event, i, 0 };
	if (count_once(trial, &pass, &reading, err) < 0)
		return -1;
	for (size_t i = 0; i < pass.count; i++) {
		if (reading.values[i])
			continue;
		lab->pmu.counters &= ~BIT(pass.slots[i].counter);
		text_append(names, sizeof(names), "%scounter %u", *names ? ", " : "",
			    pass.slots[i].counter);
	}
	if (reading.has_instructions && !reading.instructions)
		text_join(names, sizeof(names), ", ", "fixed counter 0");
	if (!*names)
		return 1;
	if (lab->pmu.id.hypervisor)
		return do_without(lab, lab->backend == BACKEND_PERF ? "a counter" : names, err);

	/* perf can neither be told to avoid a counter, nor says which it used. */
	bool goes_on = lab->backend == BACKEND_MSR && __builtin_popcount(lab->pmu.counters) >= 2;

	report_dead(lab, lab->backend == BACKEND_PERF ? "a counter" : names, goes_on);
	return goes_on;
}

static bool is_filtered(struct trial *trial, const char *role)
{
	const struct pmu_event *event = profile_event(trial->lab->profile, role);
	struct pmu_pass pass = { .count = 0 };
	struct pmu_reading reading;
	struct error refused;

	if (!event || !pass_add(&pass, &trial->lab->pmu, event))
		return false;
	return count_once(trial, &pass, &reading, &refused) < 0 || reading.values[0] == 0;
}

/* A hypervisor's event filter leaves a counter at zero, which is no fault of the CPU's. */
static int find_filtered_events(struct trial *trial, struct error *err)
{
	struct lab *lab = trial->lab;

	if (is_filtered(trial, ROLE_LLC_MISSES))
		return error_set(err, ERROR_UNAVAILABLE,
				 "run on bare metal, or let the hypervisor pass cache events",
				 "the hypervisor filters %s, the anchor of every pass",
				 lab->profile->events[0].name);
	lab->architectural_only = is_filtered(trial, "load.any_miss");
	if (lab->architectural_only || is_filtered(trial, "read.any_miss")) {
		lab->pmu.offcore_count = 0;
		record_add_note(lab->record,
				"The hypervisor filters %s events, so they were left out.",
				lab->architectural_only ? "all but the architectural" : "offcore");
	}
	return 1;
}

/* The first of these that the machine can host; if none, there is nothing to run later either. */
static const struct experiment *choose_loop(struct stage *stage, const struct lab *lab)
{
	static const char *const names[] = { "chase-local", "chase-other-node", "chase-remote" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!stage_experiment(stage, lab, experiment_find(names[i])))
			return experiment_find(names[i]);
	return NULL;
}

static int preflight(struct lab *lab, struct error *err)
{
	struct stage stage;
	struct trial trial;
	const struct experiment *loop = choose_loop(&stage, lab);

	if (!loop)
		return 1;

	int status = trial_open(&trial, lab, loop, &stage, err) < 0
			     ? -1
			     : find_dead_counters(&trial, err);

	if (status == 1 && lab->pmu.id.hypervisor)
		status = find_filtered_events(&trial, err);
	trial_close(&trial);
	return status;
}

static void switch_prefetchers(struct lab *lab, bool on)
{
	struct error err;

	if (lab_set_prefetch(lab, on, &err) == 0)
		return;
	if (err.kind == ERROR_WRITE_IGNORED)
		record_add_loss(lab->record, NULL, &err);
	else
		record_add_note(lab->record, "The prefetchers were left as they are: %s.",
				err.cause);
}

bool measure_begin(struct lab *lab, const struct measure_options *options, bool prefetch_on)
{
	struct error err;

	json_object_update_new(json_object_get(lab->record, "settings"),
			       json_pack("{s:i, s:f}", "repeat", options->repeats, "tolerance",
					 options->tolerance));

	if (lab_claim(lab, &err) < 0) {
		json_t *loss = record_add_loss(lab->record, NULL, &err);

		if (err.kind == ERROR_UNAVAILABLE)
			json_object_set_new(loss, "cause", json_string(CAUSE_NO_COUNTERS));
		return false;
	}
	if (lab->backend == BACKEND_NONE) {
		record_add_finding(lab->record, NULL, RESULT_SKIP, CAUSE_NO_COUNTERS,
				   "--backend none times the kernels, and counts nothing.");
		return true;
	}

	int status = preflight(lab, &err);

	if (status < 0)
		record_add_loss(lab->record, NULL, &err);
	/* Misplaced pages are found again, and named, by each experiment that they spoil. */
	if (status == 0 || (status < 0 && err.kind != ERROR_PLACEMENT))
		return false;
	switch_prefetchers(lab, prefetch_on);
	return true;
}
