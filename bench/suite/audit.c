#include "bench/suite/audit.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/suite/entry.h"
#include "bench/verdict/claims.h"
#include "bench/verdict/judge.h"

#define NARROW_SUFFIX " (Intel's mask)"

enum {
	LADDER = 1 << 0, /* chase-l1 to chase-local, where the miss ratios are checked */
	OTHER_CHASES = 1 << 1,
	SCALAR_LOADS = 1 << 2,
	STORES = 1 << 3,
	UPDATES = 1 << 4,
	VECTOR_STREAMS = 1 << 5, /* full-width loads, and non-temporal stores */
	SINGLE_LOADS = LADDER | OTHER_CHASES | SCALAR_LOADS,
	EVERYWHERE = ~0,
};

/*
 * Each event costs part of a pass, so a role is counted only where it says something. First
 * match.
 */
static const struct {
	const char *roles;
	int experiments;
} relevance[] = {
	{ "*.any_miss", EVERYWHERE }, { "rfo.*", STORES | UPDATES | SCALAR_LOADS },
	{ "read.*", ~STORES },	      { "load.any", LADDER },
	{ "load.l?_miss", LADDER },   { ROLE_PAGE_WALKS, LADDER },
	{ "load.*", SINGLE_LOADS },   { "*", EVERYWHERE },
};

static int kind_of(const struct experiment *experiment)
{
	switch (experiment->kernel) {
	case KERNEL_CHASE:
		return experiment->home == HOME_LOCAL && !experiment->holder ? LADDER
									     : OTHER_CHASES;
	case KERNEL_STORE:
		return STORES;
	case KERNEL_UPDATE:
		return UPDATES;
	default:
		return experiment->vector ? VECTOR_STREAMS : SCALAR_LOADS;
	}
}

static bool is_wanted(const struct lab *lab, const struct experiment *experiment, const char *role)
{
	size_t row = 0;

	if (!*role || (lab->architectural_only && strcmp(role, ROLE_LLC_REFERENCES) != 0))
		return false;
	while (fnmatch(relevance[row].roles, role, 0) != 0)
		row++;
	return relevance[row].experiments & kind_of(experiment);
}

/* Intel's own, narrower mask for a role, to show what it misses. */
static void add_narrow_twin(struct event_list *list, const struct profile *profile,
			    const struct pmu_event *wide)
{
	uint64_t reads = profile->requests[POPULATION_READ].mask;

	for (size_t i = 0; i < profile->response_count; i++) {
		const struct offcore_part *response = &profile->responses[i];
		struct pmu_event twin = { .kind = EVENT_OFFCORE,
					  .offcore = reads | response->narrow };

		if (!response->narrow || wide->kind != EVENT_OFFCORE ||
		    wide->offcore != (reads | response->mask))
			continue;
		snprintf(twin.name, sizeof(twin.name), "%.100s" NARROW_SUFFIX, wide->name);
		event_list_add(list, &twin);
	}
}

/* Firmware's prefetcher into the L3 is beyond the register. */
static bool may_prefetch(const struct lab *lab)
{
	return lab->prefetch != PREFETCH_OFF || profile_event(lab->profile, "l3_prefetch.any_miss");
}

/* The other sums of requests that LLC_MISSES may equal. Each is counted in one window with it. */
static void add_other_sums(struct event_list *list, const struct profile *profile,
			   const struct pmu_event *sum)
{
	for (size_t i = 0; i < profile->maybe_request_count; i++) {
		struct pmu_event other = { .kind = EVENT_OFFCORE,
					   .offcore = sum->offcore | profile->maybe_requests[i] };

		snprintf(other.name, sizeof(other.name), OTHER_SUM_NAME "0x%" PRIx64,
			 profile->maybe_requests[i]);
		event_list_add(list, &other);
	}
}

void audit_choose_events(struct event_list *list, const struct lab *lab,
			 const struct experiment *experiment)
{
	const struct profile *profile = lab->profile;
	bool reads_dram = experiment->kernel == KERNEL_CHASE && !experiment->source;

	list->count = 0;
	event_list_add(list, &profile->events[0]);
	if (experiment->every_slot) {
		for (const char *const *role = anchor_witnesses; *role; role++)
			if (is_wanted(lab, experiment, *role))
				event_list_add(list, profile_event(profile, *role));
		return;
	}
	for (const struct pmu_event *event = profile->events + 1;
	     event < profile->events + profile->event_count; event++) {
		if (!is_wanted(lab, experiment, event->role))
			continue;
		event_list_add(list, event);
		if (reads_dram)
			add_narrow_twin(list, profile, event);
		if (strcmp(event->role, ROLE_ALL_MISSES) == 0 && may_prefetch(lab))
			add_other_sums(list, profile, event);
	}
}

static void link_narrow_twins(json_t *entry)
{
	json_t *counts = json_object_get(entry, "counts"), *wide, *twin;
	char name[2 * EVENT_NAME_SIZE];
	size_t i, j;

	json_array_foreach (counts, i, wide) {
		snprintf(name, sizeof(name), "%.100s" NARROW_SUFFIX, field_text(wide, "event"));
		json_array_foreach (counts, j, twin)
			if (field_is(twin, "event", name))
				json_object_set(twin, "narrow_of", json_object_get(wide, "role"));
	}
}

/* One window cannot tell a fault from a passing disturbance, so it may only acquit. */
static json_t *measure_surely(struct lab *lab, const struct experiment *experiment,
			      const struct event_list *list, struct measure_options options)
{
	json_t *entries = json_object_get(lab->record, "experiments");
	json_t *entry = measure_experiment(lab, experiment, list, &options);

	if (options.repeats > 1 || !judge_finds_deviation(entry, options.tolerance))
		return entry;
	json_array_remove(entries, json_array_size(entries) - 1);
	options.repeats = DEFAULT_REPEATS;
	return measure_experiment(lab, experiment, list, &options);
}

static void run_experiment(struct lab *lab, const struct experiment *experiment,
			   const struct audit_options *options, struct event_list *list)
{
	audit_choose_events(list, lab, experiment);
	for (size_t i = 0; options->extra && !experiment->every_slot && i < options->extra->count;
	     i++) {
		struct pmu_event *added = event_list_add(list, &options->extra->events[i]);

		/* With its role it would be added to the profile's own count of that role. */
		if (added)
			added->role[0] = '\0';
	}
	link_narrow_twins(measure_surely(lab, experiment, list, options->measure));
}

static int run_experiments(struct lab *lab, struct audit_options options, struct error *err)
{
	struct event_list *list = malloc(sizeof(*list));

	if (!list)
		return error_no_memory(err);
	if (lab->backend != BACKEND_NONE && witness_open(&options.measure.witness, lab, err) < 0) {
		free(list);
		return -1;
	}
	for (size_t i = 0; experiment_at(i); i++) {
		struct further_home further;

		if (!(options.chosen & BIT(i)))
			continue;
		run_experiment(lab, experiment_at(i), &options, list);
		for (size_t n = 0; stage_further_home(&further, lab, experiment_at(i), n); n++)
			run_experiment(lab, &further.experiment, &options, list);
	}
	witness_close(options.measure.witness);
	free(list);
	return 0;
}

void audit_run(struct lab *lab, const struct audit_options *options)
{
	json_t *extra = json_array();
	struct error err;

	for (size_t i = 0; options->extra && i < options->extra->count; i++)
		json_array_append_new(extra, value_text(options->extra->events[i].name));
	json_object_set_new(json_object_get(lab->record, "settings"), "events", extra);
	if (measure_begin(lab, &options->measure, options->prefetch_on)) {
		if (run_experiments(lab, *options, &err) < 0)
			record_add_loss(lab->record, NULL, &err);
		judge_audit(lab->record, lab->profile, options->measure.tolerance);
	}
	record_conclude(lab->record);
}
