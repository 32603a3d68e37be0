#include "bench/suite/measure.h"

#include <stdio.h>
#include <stdlib.h>

#include "bench/suite/calibrate.h"
#include "bench/suite/entry.h"
#include "bench/suite/window.h"

enum {
	MOST_STAGES = 4,  /* sets or holders tried for one experiment */
	MOST_RETAKES = 8, /* of one window whose latency is not the level's */
};

struct measurement {
	struct trial trial;
	struct plan plan;
	double *ns; /* per access, for each window */
	size_t windows;
	unsigned retries;
	struct latencies latencies; /* all 0 unless the clock judges the experiment */
};

struct ticks {
	uint64_t busy, total;
};

static enum staging staging_of(const struct stage *stage, const struct latencies *ns)
{
	return staging_decide(stage->source, stage->alternatives, ns);
}

static bool is_refuted(const struct measurement *run)
{
	return staging_of(&run->trial.stage, &run->latencies) == STAGING_REFUTED;
}

/*
 * A neighbour may empty the L3, or a host move a CPU, at any time, so each round of a counted
 * window must have the level's latency. What the window counted plays no part in keeping it.
 */
static int count_staged(struct measurement *run, const struct pmu_pass *pass,
			struct pmu_reading *reading, struct trial_timing *timing, struct error *err)
{
	struct trial *trial = &run->trial;
	struct latencies seen = run->latencies;

	for (int retakes = 0;; retakes++, run->retries++) {
		if (window_count_quiet(trial, pass, reading, timing, &run->retries, err) < 0)
			return -1;
		seen.fastest = timing->shortest_ns / (double)trial->round_lines;
		seen.slowest = timing->longest_ns / (double)trial->round_lines;
		if (retakes == MOST_RETAKES || staging_of(&trial->stage, &seen) != STAGING_REFUTED)
			break;
		trial->slow_to_fill = true;
	}
	if (run->windows) {
		seen.fastest = MIN(seen.fastest, run->latencies.fastest);
		seen.slowest = MAX(seen.slowest, run->latencies.slowest);
	}
	run->latencies = seen;
	return 0;
}

static int repeat_pass(struct measurement *run, struct planned_pass *planned, struct error *err)
{
	struct trial *trial = &run->trial;
	struct pmu_reading empty, full;
	struct trial_timing timing;
	unsigned repeat = run->plan.repeats;

	if (window_count_quiet(trial, &planned->pass, &empty, NULL, &run->retries, err) < 0 ||
	    count_staged(run, &planned->pass, &full, &timing, err) < 0)
		return -1;
	for (size_t i = 0; i < planned->pass.count; i++) {
		struct samples *samples = &planned->samples[i];

		samples->raw[repeat] = full.values[i];
		/* The least, since a stray count subtracted would look like a deficit. */
		samples->empty = repeat ? MIN(samples->empty, empty.values[i]) : empty.values[i];
	}
	run->ns[run->windows++] = timing.ns / (double)(trial->round_lines * trial->rounds);
	return 0;
}

/* Only counts that will be judged have to settle: cycles, say, never would. */
static bool is_unsteady(const struct measurement *run, double tolerance)
{
	double slack = tolerance * run->trial.round_lines * run->trial.rounds;

	for (size_t pass = 0; pass < run->plan.count; pass++) {
		const struct planned_pass *planned = &run->plan.passes[pass];

		for (size_t i = 0; i < planned->pass.count; i++) {
			struct summary summary = plan_summary(&run->plan, &planned->samples[i]);
			struct role role;

			if (role_parse(planned->pass.slots[i].event->role, &role) && role.sources &&
			    summary.highest - summary.lowest > slack / 2)
				return true;
		}
	}
	return false;
}

/* Passes take turns, so that a drift shows as spread and not as a difference between events. */
static int repeat_plan(struct measurement *run, const struct measure_options *options,
		       struct error *err)
{
	struct plan *plan = &run->plan;
	unsigned most = MIN(3 * options->repeats, MAX_REPEATS);

	run->ns = calloc(most * plan->count + 1, sizeof(*run->ns));
	if (!run->ns)
		return error_no_memory(err);
	while (plan->repeats < options->repeats ||
	       (plan->repeats < most && is_unsteady(run, options->tolerance))) {
		for (size_t i = 0; i < plan->count; i++) {
			if (repeat_pass(run, &plan->passes[i], err) < 0)
				return -1;
			if (is_refuted(run))
				return 0;
		}
		plan->repeats++;
	}
	return 0;
}

/* The reader's siblings, together. False if it has none. */
static bool sibling_ticks(const struct lab *lab, struct ticks *sum)
{
	const struct topology *topology = &lab->machine.topology;
	bool found = false;

	*sum = (struct ticks){ 0 };
	for (const struct topology_cpu *cpu = topology->cpus;
	     cpu < topology->cpus + topology->cpu_count; cpu++) {
		struct ticks each;

		if (cpu == lab->reader || cpu->core != lab->reader->core)
			continue;
		lab->machine.ops->cpu_ticks(lab->machine.self, cpu->id, &each.busy, &each.total);
		sum->busy += each.busy;
		sum->total = MAX(sum->total, each.total);
		found = true;
	}
	return found;
}

/*
 * A sibling shares L1, L2 and the TLBs. The kernel's ticks are coarse, so wait for enough of
 * them.
 */
static int check_siblings(const struct lab *lab, const struct ticks *before, struct error *err)
{
	enum {
		ENOUGH_TICKS = 5,
		TICK_NS = 10 * 1000 * 1000,
	};
	struct ticks after;

	if (lab->backend == BACKEND_NONE || !sibling_ticks(lab, &after))
		return 0;
	if (after.total - before->total < ENOUGH_TICKS) {
		lab->machine.ops->idle(lab->machine.self,
				       (double)(ENOUGH_TICKS - (after.total - before->total)) *
					       TICK_NS);
		sibling_ticks(lab, &after);
	}

	uint64_t busy = after.busy - before->busy;

	if (busy < 2 || 4 * busy <= after.total - before->total)
		return 0;
	return error_set(err, ERROR_NOISE, "choose a --cpu on an idle core",
			 "the SMT sibling of CPU %u was busy, and it shares that core's caches",
			 lab->reader->id);
}

static int take_measurement(struct measurement *run, json_t *entry, const struct event_list *list,
			    const struct measure_options *options, struct error *err)
{
	struct lab *lab = run->trial.lab;
	struct ticks siblings;

	entry_describe(entry, &run->trial);
	if (is_clocked(run->trial.experiment) &&
	    calibrate_rehearse(&run->trial, &run->latencies, err) < 0)
		return -1;
	if (is_refuted(run))
		return 0;
	sibling_ticks(lab, &siblings);
	if ((run->trial.experiment->every_slot ? plan_every_slot : plan_passes)(
		    &run->plan, &lab->pmu, list, err) < 0 ||
	    repeat_plan(run, options, err) < 0 || check_siblings(lab, &siblings, err) < 0)
		return -1;
	if (is_refuted(run))
		return 0;
	if (witness_measure(options->witness, &run->trial, options->repeats, entry, err) < 0 ||
	    trial_verify(&run->trial, err) < 0)
		return -1;

	entry_add_counts(entry, lab, &run->plan, list);
	json_object_update_new(entry,
			       json_pack("{s:s, s:f, s:i}", "status",
					 lab->backend == BACKEND_NONE ? "timed" : "measured",
					 "ns_per_access", summarise(run->ns, run->windows).median,
					 "retries", run->retries));
	return 0;
}

/* Counts from pages that had moved would blame the wrong party, so a lost experiment keeps none. */
static void discard(struct lab *lab, json_t *entry, const struct error *err)
{
	json_object_clear(json_object_get(entry, "totals"));
	json_array_clear(json_object_get(entry, "counts"));
	json_object_del(entry, "uncore");
	record_add_loss(lab->record, field_text(entry, "name"), err);
}

static void add_staging(json_t *entry, const struct measurement *run)
{
	const struct latencies *ns = &run->latencies;

	json_object_set_new(entry, "staging",
			    json_string(staging_name(staging_of(&run->trial.stage, ns))));
	json_object_set_new(entry, "latency",
			    json_pack("{s:f, s:f, s:f, s:f, s:f, s:f, s:f}", "fastest", ns->fastest,
				      "slowest", ns->slowest, "l1", ns->l1, "l2", ns->l2, "llc",
				      ns->llc, "memory", ns->memory, "home", ns->home));
}

static void add_refutation(json_t *entry, const struct measurement *run)
{
	const struct stage *stage = &run->trial.stage;
	const struct latencies *ns = &run->latencies;
	struct latency_range range = staging_range(stage->source, stage->alternatives, ns);
	bool fast = ns->fastest < range.low;
	double seen = fast ? ns->fastest : ns->slowest;
	char source[256], reason[384];

	json_object_set_new(entry, "ns_per_access", json_real(seen));
	sources_words(stage->source, source, sizeof(source));
	if (fast || seen > range.high)
		snprintf(reason, sizeof(reason), "but one from %s takes at %s %.1f here", source,
			 fast ? "least" : "most", fast ? range.low : range.high);
	else
		snprintf(reason, sizeof(reason), "and even a small set did not stay in L2");
	record_add_finding(run->trial.lab->record, field_text(entry, "name"), RESULT_SKIP,
			   CAUSE_STAGING,
			   "a load took %.1f ns, %s. The lines were elsewhere, so no counter is "
			   "judged; try an idle machine or another --cpu.",
			   seen, reason);
}

static void end_trial(struct measurement *run)
{
	trial_close(&run->trial);
	plan_free(&run->plan);
	free(run->ns);
}

json_t *measure_experiment(struct lab *lab, const struct experiment *experiment,
			   const struct event_list *list, const struct measure_options *options)
{
	json_t *entry = record_add_experiment(lab->record, experiment->name, 0);
	struct latencies references = { 0 };
	struct measurement run;
	struct stage stage;
	struct error err;
	int status;
	const char *obstacle = stage_experiment(&stage, lab, experiment);

	json_object_set_new(entry, "status", json_string("skipped"));
	if (obstacle) {
		record_add_finding(lab->record, experiment->name, RESULT_SKIP, CAUSE_TOPOLOGY,
				   "%s.", obstacle);
		return entry;
	}
	if (lab->options.progress)
		lab->options.progress(experiment->name);
	for (int stages = 1;; stages++) {
		if (is_clocked(experiment))
			references = calibrate(lab, experiment, &stage, stages > 1);
		run = (struct measurement){ .latencies = references };
		status = trial_open(&run.trial, lab, experiment, &stage, &err);
		if (status == 0)
			status = take_measurement(&run, entry, list, options, &err);
		if (status < 0 || !is_refuted(&run) || stages == MOST_STAGES)
			break;
		end_trial(&run);
		stage_again(&stage, lab, experiment);
	}
	if (status < 0) {
		run.latencies = references;
		discard(lab, entry, &err);
	}
	if (experiment->kernel == KERNEL_CHASE)
		add_staging(entry, &run);
	if (is_refuted(&run))
		add_refutation(entry, &run);
	end_trial(&run);
	return entry;
}
