/* The document is edited, not made anew, so that it keeps every key that is not revised. */
#include "pmu/profile_write.h"

#include <inttypes.h>
#include <jansson.h>

#include "msr/base/text.h"

#define LABEL "the observed profile"

/* For a request that the base lacks. */
static const char *const request_names[REQUEST_KINDS] = {
	[QUANTITY_READ] = "DEMAND_DATA_RD",
	[QUANTITY_RFO] = "DEMAND_RFO",
	[QUANTITY_PREFETCH] = "PREFETCH",
	[QUANTITY_CODE] = "DEMAND_CODE_RD",
};

static json_t *hex(uint64_t value)
{
	return json_sprintf("0x%" PRIx64, value);
}

static void set_requests(json_t *document, const struct profile_revision *revision)
{
	json_object_update_missing_new(document, json_pack("{s:{}}", "requests"));

	json_t *requests = json_object_get(document, "requests");

	for (enum quantity each = 0; each < REQUEST_KINDS; each++) {
		json_object_update_missing_new(
			requests,
			json_pack("{s:{s:s}}", quantities[each].name, "name", request_names[each]));
		if (revision->requests[each])
			json_object_set_new(json_object_get(requests, quantities[each].name),
					    "mask", hex(revision->requests[each]));
		else
			json_object_del(requests, quantities[each].name);
	}
	json_object_set_new(json_object_get(document, "llc_misses"), "requests",
			    hex(revision->llc_misses_requests));
}

static void set_responses(json_t *document, const struct profile_revision *revision)
{
	json_t *responses = json_object();

	for_each (part, revision->responses)
		json_object_set_new(responses, SOURCES_NAME(part.sources),
				    json_pack("{s:s, s:o, s:o*, s:s*}", "name", part.name, "mask",
					      hex(part.mask), "narrow",
					      part.narrow ? hex(part.narrow) : NULL, "maybe",
					      part.maybe ? SOURCES_NAME(part.maybe) : NULL));
	json_object_set_new(document, "responses", responses);
}

static void set_bits(json_t *document, const struct profile_revision *revision)
{
	json_object_update_missing_new(document, json_pack("{s:{}}", "bits"));
	for (unsigned i = 0; i < ARRAY_SIZE(revision->bits); i++) {
		const struct revised_bit *bit = &revision->bits[i];
		char number[16];

		snprintf(number, sizeof(number), "%u", i);
		if (bit->name)
			json_object_set_new(json_object_get(document, "bits"), number,
					    json_pack("{s:s, s:s*, s:s}", "name", bit->name,
						      "counts", bit->counts, "note", bit->note));
	}
}

static bool needs_role(const struct metric *metric, const struct role *role)
{
	for (size_t i = 0; i < METRIC_TERMS; i++)
		if (text_is(metric->misses[i], role->name) ||
		    text_is(metric->hits[i], role->name) ||
		    text_is(metric->accesses[i], role->name))
			return true;
	return false;
}

static void set_events(json_t *document, const struct profile *base,
		       const struct profile_revision *revision)
{
	json_t *events = json_object_get(document, "events"), *moved = json_object();

	for_each (change, revision->events) {
		json_t *event = json_object_get(events, change.role->name);

		if (change.new_role && json_is_object(event)) {
			json_object_del(event, "maybe");
			json_object_del(event, "includes");
			json_object_del(event, "excludes");
			json_object_set(moved, change.new_role->name, event);
		}
		json_object_del(events, change.role->name);
		for (size_t i = 0; i < PROFILE_METRICS; i++)
			if (needs_role(&base->metrics[i], change.role))
				json_object_del(json_object_get(document, "metrics"),
						base->metrics[i].name);
	}
	json_object_update_missing_new(events, moved);
}

static void add_found_events(json_t *document, const struct profile_revision *revision)
{
	for_each (found, revision->found)
		json_object_set_new(json_object_get(document, "events"), found.role->name,
				    json_pack("{s:s, s:o, s:o}", "name", found.event->name, "event",
					      hex(found.event->code), "umask",
					      hex(found.event->umask)));
}

/* Whether the revised profile has the role, or has moved its sources into roles that are new. */
static bool survives(const struct role *role, const struct profile *base,
		     const struct profile *revised)
{
	uint32_t uncounted = role->sources;

	for (size_t i = 0; i < revised->event_count; i++) {
		const struct role *other = revised->events[i].role;

		if (other == role)
			return true;
		if (other->quantity == role->quantity && !profile_event(base, other))
			uncounted &= ~other->sources;
	}
	return role->sources && !uncounted;
}

/* An audit cannot fail a role that its profile lacks, so the profile has to list each. */
static void set_lost(json_t *document, const struct profile *base, const struct profile *revised)
{
	json_t *lost = json_object();

	for (size_t i = 0; i < base->lost_count; i++)
		if (!survives(role_named(base->lost[i].role), base, revised))
			json_object_set_new(lost, base->lost[i].role,
					    json_string(base->lost[i].reason));
	for (const struct pmu_event *event = base->events; event < base->events + base->event_count;
	     event++)
		if (!json_object_get(lost, event->role->name) &&
		    !survives(event->role, base, revised))
			json_object_set_new(
				lost, event->role->name,
				json_string(
					event->kind == EVENT_OFFCORE
						? "no mask was seen to count that, and only that"
						: "its event miscounted"));
	if (json_object_size(lost))
		json_object_set(document, "lost", lost);
	json_decref(lost);
}

int profile_revise(struct profile **revised, const struct profile *base,
		   const struct profile_revision *revision, struct error *err)
{
	json_t *document = json_deep_copy(base->document);
	const struct cpu_id *cpu = &revision->cpu;

	json_object_set_new(document, "name", json_string(revision->name));
	json_object_set_new(document, "description", json_string(revision->description));
	json_object_set_new(document, "cpus",
			    json_pack("[{s:o, s:[o], s:[o]}]", "family", hex(cpu->family), "models",
				      hex(cpu->model), "steppings", hex(cpu->stepping)));
	if (cpu->hybrid)
		json_object_set_new(json_array_get(json_object_get(document, "cpus"), 0), "cores",
				    json_string(cpu->efficiency_core ? "E-core" : "P-core"));
	json_object_del(document, "lends_to");
	json_object_set_new(document, "registers", json_string(revision->family->name));
	json_object_update_missing_new(document, json_pack("{s:{}}", "events"));
	if (revision->swept_bits) {
		set_requests(document, revision);
		set_responses(document, revision);
		set_bits(document, revision);
	}
	set_events(document, base, revision);
	add_found_events(document, revision);
	json_object_del(document, "lost");

	/* Which roles are left shows only once the events have been composed. */
	int status = profile_from_json(revised, document, LABEL, err);

	if (status == 0) {
		set_lost(document, base, *revised);
		profile_free(*revised);
		status = profile_from_json(revised, document, LABEL, err);
	}
	json_decref(document);
	return status;
}

void profile_write(const struct profile *profile, FILE *out)
{
	json_dumpf(profile->document, out, JSON_INDENT(2));
	fputc('\n', out);
}
