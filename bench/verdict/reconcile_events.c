/* An experiment's counts, added up by event. */
#include "bench/verdict/reconcile_case.h"

static json_t *event_new(const json_t *count)
{
	static const char *const kept[] = {
		"event", "role",    "scope",	 "status",  "rings",	      "run",
		"aside", "assumed", "core_kind", "measure", "converted_from",
	};
	json_t *event = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		if (json_object_get(count, kept[i]))
			json_object_set(event, kept[i], json_object_get(count, kept[i]));
	json_object_set_new(event, "value", json_null());
	return event;
}

static void add_to(json_t *event, const char *key, double value)
{
	json_object_set_new(event, key, value_amount(field_number(event, key) + value));
}

static void keep_highest(json_t *event, const json_t *count, const char *key)
{
	if (field_number(count, key) > field_number(event, key))
		json_object_set(event, key, json_object_get(count, key));
}

/* A CPU that hardly ran, and hardly counted, must not spoil the whole: weigh by the count. */
static void blend_running(json_t *event, const json_t *count)
{
	double had = MAX(field_number(event, "value"), 0);
	double adds = MAX(field_number(count, "value"), 0);
	double old = json_object_get(event, "running") ? field_number(event, "running") : 100;
	double own = json_object_get(count, "running") ? field_number(count, "running") : 100;

	if (old != 100 || own != 100)
		json_object_set_new(
			event, "running",
			json_real(had > 0 ? old + (own - old) * adds / (had + adds) : own));
}

static void add_count(json_t *event, const json_t *count)
{
	add_to(event, "units", 1);
	if (!field_is(count, "status", STATUS_COUNTED))
		return;
	json_object_set(event, "status", json_object_get(count, "status"));
	blend_running(event, count);
	add_to(event, "value", field_number(count, "value"));
	keep_highest(event, count, "period");
	keep_highest(event, count, "intervals");
}

void reconcile_gather_events(json_t *experiment)
{
	json_t *events = json_array(), *by_name = json_object();
	const json_t *count;
	size_t i;

	json_array_foreach (json_object_get(experiment, "counts"), i, count) {
		json_t *key = json_sprintf("%s\n%s", field_text(count, "event"),
					   field_text(count, "aside"));
		json_t *event = json_object_get(by_name, json_string_value(key));

		if (!event) {
			event = event_new(count);
			json_array_append_new(events, event);
			json_object_set(by_name, json_string_value(key), event);
		}
		add_count(event, count);
		json_decref(key);
	}
	json_decref(by_name);
	json_object_set_new(experiment, "events", events);
}
