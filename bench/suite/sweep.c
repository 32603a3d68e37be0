#include "bench/suite/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/suite/audit.h"
#include "bench/verdict/judge.h"
#include "bench/verdict/meanings.h"
#include "pmu/registers.h"

/*
 * One line in each page, so that no stream prefetcher follows, and so few that none is evicted: a
 * demand request is then the only traffic. A store of part of a line cannot become an ItoM.
 */
#define SCATTERED .stride = 4096 + LINE_BYTES, .bytes = 256 * (size_t)(4096 + LINE_BYTES)

static const struct experiment demand_probes[] = {
	{ PROBE_READ, .kernel = KERNEL_LOAD, SCATTERED },
	{ PROBE_RFO, .kernel = KERNEL_STORE, SCATTERED },
	{ PROBE_STORE_NT, .kernel = KERNEL_STORE_NT, .vector = true },
};

/* Each runs with the prefetchers off, and then under its second name with them on. */
static const struct {
	struct experiment off;
	const char *on;
} stream_probes[] = {
	{ { PROBE_LOAD, .kernel = KERNEL_LOAD }, PROBE_LOAD_PREFETCH },
	{ { PROBE_STORE, .kernel = KERNEL_STORE }, PROBE_STORE_PREFETCH },
};

/* The first two never leave the core, so they tell nothing about a bit. */
#define ON_CORE_PROBES 2
static const char *const source_probes[] = {
	"chase-l1",	      "chase-l2",	    "chase-llc",	"chase-peer-clean",
	"chase-peer-dirty",   "chase-local",	    "chase-other-node", "chase-remote",
	"chase-remote-clean", "chase-remote-dirty",
};

struct sweep {
	struct lab *lab;
	const struct measure_options *options;
	const struct pmu_family *family;
	uint64_t responses; /* the valid bits that select a response; bit 38 would count cycles */
	struct event_list list, audited;
};

static void start_list(struct sweep *sweep)
{
	sweep->list.count = 0;
	event_list_add(&sweep->list, &sweep->lab->profile->events[0]);
}

static void run_request_probes(struct sweep *sweep)
{
	struct lab *lab = sweep->lab;
	bool timing_only = lab->backend == BACKEND_NONE;
	struct error err;

	for (size_t i = 0; i < ARRAY_SIZE(demand_probes); i++)
		measure_experiment(lab, &demand_probes[i], &sweep->list, sweep->options);
	if (lab->prefetch != PREFETCH_OFF && !timing_only)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(stream_probes); i++)
		measure_experiment(lab, &stream_probes[i].off, &sweep->list, sweep->options);
	if (!timing_only && lab_set_prefetch(lab, true, &err) < 0)
		record_add_loss(lab->record, NULL, &err);
	for (size_t i = 0; i < ARRAY_SIZE(stream_probes); i++) {
		struct experiment on = stream_probes[i].off;

		on.name = stream_probes[i].on;
		measure_experiment(lab, &on, &sweep->list, sweep->options);
	}
	if (!timing_only && lab_set_prefetch(lab, false, &err) < 0)
		record_add_loss(lab->record, NULL, &err);
}

/*
 * The audit's events go along. Retired loads tell where the lines came from, and all of them show
 * whether the counters that the sweep relies on are exact.
 */
static void run_source_probe(struct sweep *sweep, const struct experiment *experiment)
{
	json_t *entries = json_object_get(sweep->lab->record, "experiments");
	struct measure_options options = *sweep->options;
	struct event_list *list = &sweep->list;
	size_t subjects = list->count;

	audit_choose_events(&sweep->audited, sweep->lab, experiment);
	for (size_t i = 1; i < sweep->audited.count; i++)
		if (*sweep->audited.events[i].role)
			event_list_add(list, &sweep->audited.events[i]);

	json_t *entry = measure_experiment(sweep->lab, experiment, list, &options);

	/* One window cannot tell a miscount from a passing disturbance. */
	if (options.repeats == 1 && judge_finds_deviation(entry, options.tolerance)) {
		json_array_remove(entries, json_array_size(entries) - 1);
		options.repeats = DEFAULT_REPEATS;
		measure_experiment(sweep->lab, experiment, list, &options);
	}
	list->count = subjects;
}

static void run_source_probes(struct sweep *sweep, size_t first)
{
	for (size_t i = first; i < ARRAY_SIZE(source_probes); i++)
		run_source_probe(sweep, experiment_find(source_probes[i]));
}

static json_t *documented_meaning(const struct offcore_bit *bit)
{
	json_t *words = meaning_from_sources(bit->sources);

	for (enum population each = 0; each < POPULATION_ALL; each++)
		if (bit->populations & BIT(each))
			json_array_append_new(words, json_string(population_name(each)));
	return words;
}

/* Counts `group`, which is one bit or the linked suppliers, together with the bits `beside`. */
static void add_bits(struct sweep *sweep, uint64_t group, const char *field, uint64_t beside)
{
	struct pmu_event event = { .kind = EVENT_OFFCORE, .offcore = group | beside };
	int first = __builtin_ctzll(group), last = 63 - __builtin_clzll(group);

	snprintf(event.name, sizeof(event.name), first == last ? "bit %d" : "bits %d-%d", first,
		 last);
	event_list_add(&sweep->list, &event);
	for (int number = first; number <= last; number++) {
		const struct offcore_bit *bit = &sweep->lab->profile->bits[number];
		bool named = bit->name && (bit->maybe || strcmp(bit->name, "UNNAMED") != 0);

		json_array_append_new(json_object_get(sweep->lab->record, "bits"),
				      json_pack("{s:i, s:s, s:s, s:o, s:o, s:o, s:o, s:b}", "bit",
						number, "event", event.name, "field", field,
						"offcore", value_hex(event.offcore), "name",
						value_text(bit->name), "documented",
						documented_meaning(bit), "maybe",
						meaning_from_sources(bit->maybe), "judged", named));
	}
}

static void add_field(struct sweep *sweep, uint64_t bits, const char *field, uint64_t beside)
{
	while (bits) {
		uint64_t lowest = bits & -bits;
		uint64_t linked = sweep->family->linked_suppliers;
		uint64_t group = lowest & linked ? linked : lowest;

		add_bits(sweep, group, field, beside);
		bits &= ~group;
	}
}

static void add_response_bits(struct sweep *sweep, uint64_t reads)
{
	uint64_t suppliers = sweep->responses & OFFCORE_SUPPLIERS;
	uint64_t snoops = sweep->responses & OFFCORE_SNOOPS;

	if (!sweep->family->supplier_and_snoop) {
		add_field(sweep, sweep->responses, "response", reads);
		return;
	}
	add_field(sweep, sweep->responses & OFFCORE_ANY_RESPONSE, "any", reads);
	add_field(sweep, suppliers, "supplier", reads | snoops);
	add_field(sweep, snoops, "snoop", reads | suppliers);
}

/*
 * The request bit that was seen to count demand reads. 0 if RFOs were counted, and reads by
 * none.
 */
static uint64_t find_read_bit(const struct sweep *sweep)
{
	const json_t *record = sweep->lab->record, *bit;
	const json_t *reads = record_experiment(record, PROBE_READ);
	const json_t *rfos = record_experiment(record, PROBE_RFO);
	uint64_t documented = sweep->lab->profile->requests[POPULATION_READ].mask, seen = 0;
	bool rfos_seen = false;
	size_t i;

	json_array_foreach (json_object_get(record, "bits"), i, bit) {
		if (probe_share(reads, field_text(bit, "event")) >= SHARE_MOST)
			seen |= BIT((int)field_number(bit, "bit"));
		rfos_seen |= probe_share(rfos, field_text(bit, "event")) >= SHARE_MOST;
	}
	if (seen)
		return seen & documented ? seen & documented : seen & -seen;
	if (rfos_seen && field_is(reads, "status", "measured"))
		return 0;
	return documented ? documented : BIT(0);
}

static void sweep_bits(struct sweep *sweep)
{
	const struct pmu_family *family = sweep->family;

	sweep->responses = family->offcore[0].valid & ~family->request_bits & MSR_BITS(37, 0);
	start_list(sweep);
	add_field(sweep, family->request_bits, "request", sweep->responses);
	run_request_probes(sweep);

	uint64_t reads = find_read_bit(sweep);

	start_list(sweep);
	add_response_bits(sweep, reads);
	if (reads)
		run_source_probes(sweep, ON_CORE_PROBES);
	else
		record_add_finding(sweep->lab->record, NULL, RESULT_SKIP, CAUSE_UNAVAILABLE,
				   "no request bit counts demand reads, so the response bits "
				   "could not be swept.");
}

/* A role speaks for an event alone only if it has no other, and no erratum excuses a lost count. */
static bool stands_for_role(const struct lab *lab, const struct pmu_event *event)
{
	size_t sharing = 0;

	for (size_t i = 0; i < lab->profile->event_count; i++)
		sharing += strcmp(lab->profile->events[i].role, event->role) == 0;
	for (size_t i = 0; lab->actual && i < lab->actual->erratum_count; i++)
		if (erratum_applies(&lab->actual->errata[i], event->role) &&
		    lab->actual->errata[i].low > 1 - SHARE_SILENT)
			return false;
	return sharing == 1;
}

static json_t *describe_event(const struct lab *lab, const struct pmu_event *event)
{
	static const uint32_t chased = BIT(POPULATION_READ) | BIT(POPULATION_ALL) |
				       BIT(POPULATION_LOAD) | BIT(POPULATION_FILL) |
				       BIT(POPULATION_NONE);
	struct role role = { .sources = 0 };
	bool judged = role_parse(event->role, &role) && role.sources &&
		      (chased & BIT(role.population)) &&
		      strcmp(event->role, ROLE_LLC_REFERENCES) != 0;
	uint32_t certain = stands_for_role(lab, event) ? role.sources & ~event->maybe : 0;

	return json_pack("{s:o, s:[], s:o, s:s, s:o, s:o, s:o, s:b}", "name",
			 value_text(event->name), "aliases", "event", value_text(event->name),
			 "field", "event", "role", value_text(*event->role ? event->role : NULL),
			 "documented", meaning_from_sources(certain), "maybe",
			 meaning_from_sources((role.sources | event->maybe) & ~certain), "judged",
			 judged);
}

static bool same_encoding(const struct sweep *sweep, const struct pmu_event *one,
			  const struct pmu_event *other)
{
	return one->offcore == other->offcore &&
	       family_select(sweep->family, one, 0) == family_select(sweep->family, other, 0);
}

static void sweep_events(struct sweep *sweep, const struct event_list *events)
{
	json_t *subjects = json_array();

	start_list(sweep);
	for (size_t i = 0; i < events->count; i++) {
		size_t twin = 0;

		/* The list starts with the anchor, so its members are one ahead of the subjects. */
		while (twin < json_array_size(subjects) &&
		       !same_encoding(sweep, &sweep->list.events[twin + 1], &events->events[i]))
			twin++;
		if (twin < json_array_size(subjects)) {
			json_array_append_new(
				json_object_get(json_array_get(subjects, twin), "aliases"),
				value_text(events->events[i].name));
			continue;
		}

		json_array_append_new(subjects, describe_event(sweep->lab, &events->events[i]));
		event_list_add(&sweep->list, &events->events[i])->role[0] = '\0';
	}
	json_object_set_new(sweep->lab->record, "events", subjects);
	run_request_probes(sweep);
	run_source_probes(sweep, 0);
}

static int sweep_all(struct sweep *sweep, const struct event_list *events, struct error *err)
{
	struct lab *lab = sweep->lab;

	if (!events && !lab->pmu.offcore_count)
		return error_set(err, ERROR_UNAVAILABLE,
				 "for an unknown Intel CPU name the nearest with --profile; "
				 "elsewhere classify events with --events PATTERN",
				 "there is no OFFCORE_RSP register to sweep under profile %s",
				 lab->profile->name);
	if (events)
		sweep_events(sweep, events);
	else
		sweep_bits(sweep);
	judge_sweep(lab->record, lab->profile, sweep->options->tolerance);
	return 0;
}

void sweep_run(struct lab *lab, const struct measure_options *options,
	       const struct event_list *events)
{
	struct sweep sweep = { lab, options, lab->pmu.family, .responses = 0 };
	struct error err;

	json_object_set_new(lab->record, "bits", json_array());
	if (measure_begin(lab, options, false) && sweep_all(&sweep, events, &err) < 0)
		record_add_loss(lab->record, NULL, &err);
	record_conclude(lab->record);
}
