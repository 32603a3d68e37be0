#include "bench/measure/window.h"

#include <math.h>

enum {
	MAX_TRIES = 10,
};

static struct window_hooks hooks_of(const struct counters *counters)
{
	return (struct window_hooks){ counters->ops->start, counters->ops->stop, counters->self,
				      false };
}

int window_count(struct trial *trial, const struct pmu_pass *pass, struct pmu_reading *reading,
		 struct trial_timing *timing, struct error *err)
{
	const struct counters *counters = &trial->counters;
	const struct window_hooks hooks = hooks_of(counters);

	if (counters->ops->program(counters->self, pass, err) < 0 ||
	    trial_run(trial, trial->rounds, &hooks, timing, err) < 0)
		return -1;
	return counters->ops->read(counters->self, reading, err);
}

/* -1, with the reason, if the window is of no use. */
static int check_quiet(const struct trial *trial, const struct pmu_reading *reading,
		       const struct trial_timing *timing, struct error *err)
{
	const char *elsewhere = "choose a quieter --cpu, or run when the machine is idle";
	unsigned cpu = trial->session->reader->id;

	if (reading->disturbance == DISTURBED_REPROGRAMMED)
		return error_set(err, ERROR_COUNTERS_TAKEN,
				 "stop the other user of the counters (perf, a monitoring agent)",
				 "another agent kept taking the counters: %s", reading->detail);
	if (timing->migrated)
		return error_set(err, ERROR_PLACEMENT,
				 "stop whatever changes this process's affinity",
				 "the thread was moved off CPU %u", cpu);
	if (reading->disturbance != DISTURBED_NOT)
		return error_set(err, ERROR_NOISE, elsewhere, "in %d windows in a row, %s",
				 MAX_TRIES, reading->detail);
	/* Without counters there is only the median time, which shrugs off a slow window. */
	if (timing->preempted && trial->session->backend != BACKEND_NONE)
		return error_set(err, ERROR_NOISE, elsewhere,
				 "in %d windows in a row, another task ran on CPU %u", MAX_TRIES,
				 cpu);
	return 0;
}

static void add_round(struct pmu_reading *sum, const struct pmu_reading *before,
		      const struct pmu_reading *after)
{
	for (size_t i = 0; i < MAX_COUNTERS; i++)
		sum->values[i] += after->values[i] - before->values[i];
	sum->instructions += after->instructions - before->instructions;
	sum->has_instructions = after->has_instructions;
}

static const char *disturbance_of(const struct pmu_reading *reading,
				  const struct trial_timing *timing)
{
	static const char *const names[] = {
		[DISTURBED_NOT] = "preempted",
		[DISTURBED_REPROGRAMMED] = "reprogrammed",
		[DISTURBED_SMI] = "smi",
		[DISTURBED_OVERFLOW] = "overflow",
	};

	return timing->migrated ? "migrated" : names[reading->disturbance];
}

static void keep(const struct trial *trial, const struct window_log *log,
		 const struct pmu_pass *pass, const struct pmu_reading *reading,
		 struct window window)
{
	struct pool *pool = trial->session->run->pool;

	if (!log)
		return;
	window.pass = log->pass;
	/* Signed, since a counter that another agent has reset goes backwards. */
	for (size_t i = 0; i < pass->count && trial->session->backend != BACKEND_NONE; i++)
		list_add(pool, window.values, (double)(int64_t)reading->values[i]);
	list_add(pool, log->measurement->windows, window);
}

/* Round by round: where SMIs are frequent, hundreds of rounds in a row are never all quiet. */
int window_count_quiet(struct trial *trial, const struct pmu_pass *pass,
		       struct pmu_reading *reading, struct trial_timing *timing,
		       const struct window_log *log, struct error *err)
{
	const struct counters *counters = &trial->counters;
	const struct window_hooks hooks = hooks_of(counters);
	struct pmu_reading before = { .instructions = 0 }, after = before;
	struct trial_timing seen, kept = { .shortest_ns = INFINITY };

	*reading = (struct pmu_reading){ .disturbance = DISTURBED_NOT };
	for (unsigned round = 0, tries = 0; round < trial->rounds; before = after) {
		if (round == 0 || tries > 0) {
			before = (struct pmu_reading){ .disturbance = DISTURBED_NOT };
			if (counters->ops->program(counters->self, pass, err) < 0)
				return -1;
		}
		if ((timing ? trial_run : trial_run_empty)(trial, 1, &hooks, &seen, err) < 0 ||
		    counters->ops->read(counters->self, &after, err) < 0)
			return -1;
		/* An empty window too: another task's counts there would look like a deficit. */
		if (check_quiet(trial, &after, &seen, err) < 0) {
			struct pmu_reading spoilt = { .instructions = 0 };

			add_round(&spoilt, &before, &after);
			keep(trial, log, pass, &spoilt,
			     (struct window){ .empty = !timing,
					      .discarded = disturbance_of(&after, &seen) });
			if (++tries == MAX_TRIES)
				return -1;
			continue;
		}
		add_round(reading, &before, &after);
		kept.ns += seen.ns;
		kept.shortest_ns = MIN(kept.shortest_ns, seen.shortest_ns);
		kept.longest_ns = MAX(kept.longest_ns, seen.longest_ns);
		tries = 0;
		round++;
	}
	if (timing)
		*timing = kept;
	keep(trial, log, pass, reading,
	     (struct window){ .empty = !timing,
			      .ns = timing ? kept.ns / (double)(trial->round_lines * trial->rounds)
					   : 0 });
	return 0;
}
