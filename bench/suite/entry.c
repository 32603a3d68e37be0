#include "bench/suite/entry.h"

#include <string.h>

#include "msr/base/text.h"

static json_t *value_sources(uint32_t sources)
{
	char text[256];

	return value_text(sources ? sources_name(sources, text, sizeof(text)) : NULL);
}

static json_t *value_populations(uint32_t populations)
{
	json_t *names = json_array();

	for (enum population each = 0; each < POPULATION_NONE; each++)
		if (populations & BIT(each))
			json_array_append_new(names, json_string(population_name(each)));
	return names;
}

static json_t *value_cpus(const unsigned *cpus, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, json_integer(cpus[i]));
	return list;
}

/* How many sums of requests LLC_MISSES may equal. AMD's is demand fills, and needs none. */
static json_t *value_sums(const struct profile *profile)
{
	if (profile && profile->family->vendor == VENDOR_AMD)
		return json_integer(0);
	return json_integer(1 + (profile ? (json_int_t)profile->maybe_request_count : 0));
}

void entry_describe(json_t *entry, const struct trial *trial)
{
	const struct stage *stage = &trial->stage;
	const struct lab *lab = trial->lab;

	json_object_set_new(entry, "llc_misses_sums", value_sums(lab->profile));
	json_object_set_new(entry, "accesses", value_count(trial->round_lines * trial->rounds));
	json_object_update_new(entry, json_pack("{s:s, s:I, s:I, s:i, s:b, s:s, s:b}", "kernel",
						kernel_of(trial->job.kind)->name, "bytes",
						(json_int_t)stage->bytes, "stride",
						(json_int_t)stage->stride, "rounds", trial->rounds,
						"huge_pages", trial->buffer.huge, "prefetch",
						prefetch_state_name(lab->prefetch), "every_slot",
						trial->experiment->every_slot));
	json_object_update_new(
		entry,
		json_pack("{s:i, s:i, s:o, s:o}", "cpu", lab->reader->id, "node", stage->node,
			  "holders", value_cpus(stage->holders, stage->holder_count), "neighbours",
			  value_cpus(stage->neighbours, stage->neighbour_count)));
	json_object_update_new(entry, json_pack("{s:o, s:o, s:o, s:o, s:o}", "source",
						value_sources(stage->source), "alternatives",
						value_sources(stage->alternatives), "spill",
						value_sources(stage->spill), "carriers",
						value_populations(stage->carriers), "silent",
						value_populations(stage->silent)));
}

/* Errata follow the real CPU, whichever table is under test. */
static void add_errata(json_t *count, const struct profile *actual, const char *role)
{
	char ids[128] = "";
	double low = 0, high = 0;

	for (size_t i = 0; actual && *role && i < actual->erratum_count; i++) {
		const struct erratum *erratum = &actual->errata[i];

		if (!erratum_applies(erratum, role))
			continue;
		text_join(ids, sizeof(ids), ", ", erratum->id);
		low = MAX(low, erratum->low);
		high = MAX(high, erratum->high);
	}
	if (*ids)
		json_object_set_new(count, "erratum",
				    json_pack("{s:o, s:f, s:f}", "id", value_text(ids), "low", low,
					      "high", high));
}

static json_t *add_count(json_t *entry, const struct lab *lab, const struct pmu_event *event,
			 const char *status, double value)
{
	const struct count fields = {
		.event = event->name,
		.role = event->role,
		.scope = lab->backend == BACKEND_PERF ? "task" : "cpu",
		.status = status,
		.value = value,
	};
	json_t *count = record_add_count(entry, &fields);

	json_object_set_new(count, "offcore",
			    event->kind == EVENT_OFFCORE ? value_hex(event->offcore) : json_null());
	if (event->maybe)
		json_object_set_new(count, "maybe", value_sources(event->maybe));
	if (strncmp(event->name, OTHER_SUM_NAME, strlen(OTHER_SUM_NAME)) == 0)
		json_object_set_new(count, "other_sum", json_true());
	add_errata(count, lab->actual, event->role);
	return count;
}

static void add_slot(json_t *entry, const struct lab *lab, const struct plan *plan, size_t pass,
		     size_t index)
{
	const struct pmu_slot *slot = &plan->passes[pass].pass.slots[index];
	const struct samples *samples = &plan->passes[pass].samples[index];
	bool counted = lab->backend != BACKEND_NONE;
	json_t *count = add_count(entry, lab, slot->event, counted ? NULL : STATUS_NOT_COUNTED,
				  plan_summary(plan, samples).median);
	json_t *values = json_array();

	for (unsigned repeat = 0; counted && repeat < plan->repeats; repeat++)
		json_array_append_new(values, value_count(plan_sample(samples, repeat)));
	json_object_update_new(
		count,
		json_pack("{s:i, s:o, s:o, s:o}", "pass", (int)pass, "select",
			  value_hex(family_select(lab->pmu.family, slot->event, slot->offcore)),
			  "samples", values, "empty_window", value_count(samples->empty)));
	if (lab->backend == BACKEND_PERF) /* the kernel chooses, and does not tell */
		return;
	json_object_set_new(count, "counter", json_integer(slot->counter));
	if (slot->event->kind == EVENT_OFFCORE)
		json_object_set_new(count, "offcore_register", json_integer(slot->offcore));
}

/* An event that ran in several passes has the median of their medians. False if it ran in none. */
static bool summarise_event(const struct plan *plan, const struct pmu_event *event, double *value,
			    double *spread)
{
	double medians[MAX_EVENTS];
	size_t found = 0;

	*spread = 0;
	for (const struct planned_pass *each = plan->passes; each < plan->passes + plan->count;
	     each++) {
		for (size_t i = 0; i < each->pass.count; i++) {
			if (each->pass.slots[i].event != event)
				continue;

			struct summary summary = plan_summary(plan, &each->samples[i]);

			medians[found++] = summary.median;
			*spread = MAX(*spread, summary.highest - summary.lowest);
		}
	}
	*value = summarise(medians, found).median;
	return found > 0;
}

void entry_add_counts(json_t *entry, const struct lab *lab, const struct plan *plan,
		      const struct event_list *list)
{
	bool every_slot = field_flag(entry, "every_slot");
	json_t *spreads = json_object();
	double value, spread;

	for (size_t pass = 0; pass < plan->count; pass++)
		for (size_t i = 0; i < plan->passes[pass].pass.count; i++)
			add_slot(entry, lab, plan, pass, i);
	for (const struct pmu_event *event = list->events; event < list->events + list->count;
	     event++) {
		if (!summarise_event(plan, event, &value, &spread)) {
			if (!every_slot)
				add_count(entry, lab, event, STATUS_UNSUPPORTED, 0);
		} else if (*event->role && lab->backend != BACKEND_NONE) {
			record_add_total(entry, event->role, value);
			json_object_set_new(
				spreads, event->role,
				value_count(field_number(spreads, event->role) + spread));
		}
	}
	json_object_update_new(entry, json_pack("{s:o, s:i, s:i}", "spread", spreads, "passes",
						(int)plan->count, "repeats", plan->repeats));
}
