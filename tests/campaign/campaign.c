/*
 * Audits a simulated machine with random faults, and prints one tab-separated line: kind, outcome,
 * largest error, where, causes, and the options that repeat it. scripts/campaign adds them up.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "msr/base/rng.h"
#include "msr/base/text.h"
#include "pmu/registers.h"
#include "tests/campaign/audit.h"
#include "tests/campaign/oracle.h"

enum {
	HABIT_SEEDS = 256, /* a multiple of the number of combinations of habits */
	MOST_DRAWS = 1000,
};

/* What the faults drawn so far oblige the audit to do, and allow it to say. */
struct trial {
	uint64_t state;
	struct setup setup;
	struct profile *profile;
	bool due;	     /* it must not pass, whatever was counted */
	bool stops_counters; /* one that does not run gives the oracle no reading */
	char failures[256];  /* the causes that a failure may name */
	char losses[256];    /* those for which it may be unable to test */
};

static unsigned below(struct trial *trial, size_t limit)
{
	return rng_next(&trial->state) % limit;
}

#define add_fault(trial, ...)                                                                      \
	snprintf((trial)->setup.faults[(trial)->setup.fault_count++], WORD_SIZE, __VA_ARGS__)

/* Most bits are in no role's mask, or change nothing there; so half come from a role's own. */
static unsigned any_bit(struct trial *trial)
{
	const struct profile *profile = trial->profile;
	uint64_t bits = profile->events[below(trial, profile->event_count)].offcore;

	if (!bits)
		bits = profile->family->offcore[0].valid;
	for (unsigned skip = bits ? below(trial, __builtin_popcountll(bits)) : 0; skip; skip--)
		bits &= bits - 1;
	return bits ? __builtin_ctzll(bits) : 0;
}

/* Half of them small, since that is where a fault can hide; and now and then a dead event. */
static double any_factor(struct trial *trial)
{
	double swing = (below(trial, 2) ? 1 : 0.15) * (2 * rng_unit(&trial->state) - 1);

	return below(trial, 8) ? 1 + swing : 0;
}

/* From 0.01 to 1, evenly on a logarithmic scale. */
static double any_share(struct trial *trial)
{
	return pow(100, -rng_unit(&trial->state));
}

static void draw_light_noise(struct trial *trial)
{
	add_fault(trial, "noise:%.4f", (1 + below(trial, 100)) / 10000.0);
}

static void draw_swap(struct trial *trial)
{
	unsigned first = any_bit(trial);

	add_fault(trial, "swap:%u,%u", first, any_bit(trial));
}

static void draw_dead_bit(struct trial *trial)
{
	add_fault(trial, "dead-bit:%u", any_bit(trial));
}

static void draw_scale(struct trial *trial)
{
	const struct profile *profile = trial->profile;
	const struct pmu_event *event;

	/* LLC_MISSES is the main claim. Dozens of roles share the offcore event. */
	do
		event = &profile->events[below(trial, 8) ? below(trial, profile->event_count) : 0];
	while (event->kind == EVENT_OFFCORE && below(trial, 4));
	add_fault(trial, "scale:0x%x,0x%x,%.3f", event->code, event->umask, any_factor(trial));
}

/* A counter that the machine lacks is refused, and drawn again. Broadwell's last four are dead. */
static unsigned any_counter(struct trial *trial)
{
	return below(trial, strcmp(trial->setup.machine, "broadwell-ep") == 0 ? 4 : 8);
}

static void draw_dead_counter(struct trial *trial)
{
	add_fault(trial, "dead-counter:%u", any_counter(trial));
	trial->due = true;
}

static void draw_drop_write(struct trial *trial)
{
	const struct pmu_family *family = trial->profile->family;
	unsigned counter = any_counter(trial);
	const uint32_t registers[] = {
		family_select_msr(family, counter),
		family_counter_msr(family, counter),
		family->prefetch_msr,
		MSR_OFFCORE_RSP_0,
		MSR_OFFCORE_RSP_0 + 1,
		IA32_PERF_GLOBAL_CTRL,
		IA32_FIXED_CTR_CTRL,
	};
	uint32_t reg = registers[below(trial, ARRAY_SIZE(registers))];

	add_fault(trial, "drop-write:0x%x", reg);
	/* The prefetchers are on already. Through perf it is the kernel that writes, unchecked. */
	if (trial->setup.perf) {
		trial->stops_counters = true;
		/* A fixed counter has one event, so the two cannot be told apart. */
		text_append(trial->failures, sizeof(trial->failures), " %s",
			    reg == IA32_FIXED_CTR_CTRL ? "dead-event" : "dead-counter");
		return;
	}
	trial->due |= reg != family->prefetch_msr || !trial->setup.prefetch_on;
}

static void draw_steal(struct trial *trial)
{
	add_fault(trial, "steal");
	trial->due = true;
}

static void draw_misplace(struct trial *trial)
{
	add_fault(trial, "misplace:%.3f", any_share(trial));
	trial->due = true;
}

static void draw_noise(struct trial *trial)
{
	add_fault(trial, "noise:%.3f", any_share(trial));
}

static void draw_scale_unit(struct trial *trial)
{
	unsigned unit = below(trial, 12);
	double factor = any_factor(trial);

	add_fault(trial, "scale-unit:%u,%.3f", unit, factor * (1 + below(trial, 2)));
}

#define MISCOUNTS "wrong-source dead-event miscount"

static const struct kind {
	const char *name;
	void (*draw)(struct trial *);
	const char *failures, *losses;
} kinds[] = {
	{ "healthy", draw_light_noise, "", "" },
	{ "noise", draw_noise, "", "noise inconclusive" },
	{ "swap", draw_swap, MISCOUNTS, "" },
	{ "dead-bit", draw_dead_bit, MISCOUNTS, "" },
	{ "scale", draw_scale, MISCOUNTS, "" },
	{ "scale-unit", draw_scale_unit, "unit-outlier", "" },
	{ "dead-counter", draw_dead_counter, "dead-counter", "" },
	{ "drop-write", draw_drop_write, "", "write-ignored unavailable" },
	{ "steal", draw_steal, "", "counters-taken" },
	{ "misplace", draw_misplace, "", "placement" },
};

enum {
	HEALTHY_KINDS = 2,
};

static void draw_kind(struct trial *trial, const struct kind *kind)
{
	kind->draw(trial);
	text_append(trial->failures, sizeof(trial->failures), " %s", kind->failures);
	text_append(trial->losses, sizeof(trial->losses), " %s", kind->losses);
}

static void draw_faults(struct trial *trial, const struct kind *kind)
{
	draw_kind(trial, kind);
	if (kind >= kinds + HEALTHY_KINDS && !below(trial, 4)) {
		draw_kind(trial, &kinds[below(trial, ARRAY_SIZE(kinds))]);
		/* Beside noise or another bad channel, no one unit accounts for a wrong sum. */
		if (strstr(trial->failures, "unit-outlier"))
			text_append(trial->failures, sizeof(trial->failures), " miscount");
	}
	if (!below(trial, 4))
		add_fault(trial, "firmware");
	if (!below(trial, 4))
		add_fault(trial, "smi");
	if (!below(trial, 4))
		add_fault(trial, "small-l3:%.3f", any_share(trial));
}

static int load_profile(struct trial *trial, struct error *err)
{
	struct cpu_id id;
	struct sim *sim;

	if (sim_open(&sim, trial->setup.machine, NULL, 0, trial->setup.seed, err) < 0)
		return -1;

	struct cpuid cpuid = sim_cpuid(sim);

	cpu_identify(&id, &cpuid);
	sim_close(sim);
	return profile_for_cpu(&trial->profile, &id, err);
}

/* An outcome in capitals breaks a promise. */
static const char *outcome_of(const struct trial *trial, const struct audited *audited,
			      const struct symptoms *symptoms)
{
	bool due = trial->due || symptoms->worst >= MUST_CATCH;
	bool failure = false, loss = false; /* with a cause that fits a fault */

	if (audited->passed)
		return due ? "MISSED" : (symptoms->miscounted ? "unseen" : "pass");
	for (size_t i = 0; i < audited->alarm_count; i++) {
		const struct alarm *alarm = &audited->alarms[i];
		bool fits = strstr(alarm->failure ? trial->failures : trial->losses, alarm->cause);

		if (alarm->failure && !fits)
			return symptoms->miscounted ? "WRONG-CAUSE" : "FALSE-ALARM";
		*(alarm->failure ? &failure : &loss) |= fits;
	}
	if (failure && !symptoms->miscounted && !trial->stops_counters)
		return "FALSE-ALARM";
	if (failure || (loss && trial->due))
		return due ? "caught" : "caught-below";
	if (loss || (symptoms->miscounted && !due))
		return "untested";
	return due ? "UNNAMED" : "FALSE-ALARM";
}

static void print_trial(const struct trial *trial, const struct kind *kind,
			const struct audited *audited, const struct symptoms *symptoms)
{
	const struct setup *setup = &trial->setup;
	char causes[512] = "";

	for (size_t i = 0; i < audited->alarm_count; i++)
		text_join(causes, sizeof(causes), ",", audited->alarms[i].cause);
	printf("%s\t%s\t%.3f\t%s\t%s\t--simulate %s --seed %" PRIu64 " --backend %s --prefetch %s",
	       kind->name, outcome_of(trial, audited, symptoms), symptoms->worst, symptoms->where,
	       *causes ? causes : "-", setup->machine, setup->seed, setup->perf ? "perf" : "msr",
	       setup->prefetch_on ? "on" : "off");
	for (size_t i = 0; i < setup->fault_count; i++)
		printf(" --fault %s", setup->faults[i]);
	putchar('\n');
}

/* Fails if the machine refuses a fault, as one socket refuses misplaced pages. */
static int try_once(const struct kind *kind, uint64_t *state, struct error *err)
{
	struct trial trial = { .state = rng_next(state) };
	struct audited audited;
	size_t machines = 1;

	while (sim_machine_name(machines))
		machines++;
	trial.setup.machine = sim_machine_name(below(&trial, machines));
	trial.setup.seed = 2 + below(&trial, HABIT_SEEDS);
	trial.setup.perf = below(&trial, 5) < 2;
	trial.setup.prefetch_on = below(&trial, 2);
	if (load_profile(&trial, err) < 0)
		return -1;
	draw_faults(&trial, kind);
	oracle_open(trial.profile, trial.setup.perf || trial.setup.prefetch_on ||
					   !trial.profile->family->prefetch_msr);

	int status = audit(&trial.setup, oracle_begin, oracle_observe, &audited, err);
	struct symptoms symptoms = oracle_close();

	if (status == 0)
		print_trial(&trial, kind, &audited, &symptoms);
	profile_free(trial.profile);
	return status;
}

int main(int argc, char **argv)
{
	const struct kind *kind = NULL;
	struct error err;
	uint64_t number;

	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(kinds); i++)
		if (strcmp(argv[1], kinds[i].name) == 0)
			kind = &kinds[i];
	if (!kind || !text_to_u64(argv[2], &number)) {
		fputs("usage: campaign KIND TRIAL_NUMBER\n", stderr);
		return 2;
	}

	uint64_t state = number * ARRAY_SIZE(kinds) + (kind - kinds);

	for (int draws = 0; draws < MOST_DRAWS; draws++)
		if (try_once(kind, &state, &err) == 0)
			return 0;
	fprintf(stderr, "no simulated machine takes a %s fault: %s\n", kind->name, err.cause);
	return 1;
}
