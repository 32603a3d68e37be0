/* The JSON of `events` and `decode`. */
#include <jansson.h>

#include "bench/record/record.h"
#include "bench/report/catalog.h"
#include "bench/verdict/metrics.h"

static void set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new_nocheck(object, key, value);
}

static json_t *text_or_null(const char *text)
{
	return text && *text ? value_text(text) : json_null();
}

static json_t *hex_if(bool applies, uint64_t value)
{
	return applies ? value_hex(value) : json_null();
}

/* A new array under `key`, which the object owns. */
static json_t *list_at(json_t *object, const char *key)
{
	set(object, key, json_array());
	return json_object_get(object, key);
}

static json_t *bits_json(const struct profile *profile, uint64_t mask)
{
	json_t *bits = json_array();

	for (; mask; mask &= mask - 1) {
		int bit = __builtin_ctzll(mask);

		json_array_append_new(bits, json_pack("{si ss ss? ss?}", "bit", bit, "field",
						      offcore_field(profile->family, bit), "name",
						      profile->bits[bit].name, "note",
						      profile->bits[bit].note));
	}
	return bits;
}

static json_t *value_json(const struct profile *profile, uint64_t value, bool select)
{
	json_t *reading = json_pack("{ss s[] s[]}", "profile", profile->name, "warnings", "events");
	struct warnings warnings = { .count = 0 };
	const struct select_field *field;
	char meaning[512];

	if (select) {
		json_t *fields = list_at(reading, "fields");

		select_check(profile->family, value, &warnings);
		for (size_t i = 0; (field = select_field_at(profile->family, i)); i++)
			json_array_append_new(fields,
					      json_pack("{ss ss so ss}", "name", field->name,
							"bits", BIT_LIST(field->mask), "value",
							value_hex(msr_extract(field->mask, value)),
							"meaning", field->meaning));
	} else {
		offcore_check(profile, value, &warnings);
		set(reading, "matches",
		    text_or_null(offcore_meaning(profile, value, meaning, sizeof(meaning))));
		set(reading, "bits", bits_json(profile, value));
	}
	for (size_t i = 0; i < warnings.count; i++)
		json_array_append_new(json_object_get(reading, "warnings"),
				      json_pack("{ss ss}", "cause", warnings.items[i].cause, "text",
						warnings.items[i].text));
	return reading;
}

static json_t *encoding_json(const struct catalog_entry *entry)
{
	const struct pmu_event *event = &entry->event;
	bool core = entry_is_core(entry), numbered = core || entry->uncore.encoded;
	json_t *object = json_object();

	set(object, "name", value_text(event->name));
	set(object, "event", hex_if(numbered, event->code));
	set(object, "umask", hex_if(numbered, core ? event->umask : entry->uncore.umask));
	set(object, "offcore", hex_if(event->offcore, event->offcore));
	set(object, "cmask", hex_if(core, event->cmask));
	set(object, "edge", core ? json_boolean(event->edge) : json_null());
	set(object, "invert", core ? json_boolean(event->invert) : json_null());
	set(object, "any_thread", core ? json_boolean(event->any_thread) : json_null());
	set(object, "source", json_string(catalog_source_name(entry->source)));
	return object;
}

static json_t *event_json(const struct catalog_entry *entry, const struct profile *profile)
{
	const char *kind = entry_is_core(entry) ? "core" : "kernel";
	uint32_t counters = entry_counters(entry, profile->family);
	json_t *object = encoding_json(entry), *list = counters ? json_array() : json_null();
	struct entry_erratum errata[MOST_ERRATA];
	char perf[SPELLING_SIZE];

	for (; counters; counters &= counters - 1)
		json_array_append_new(list, json_integer(__builtin_ctz(counters)));
	set(object, "role", text_or_null(entry->event.role));
	set(object, "kind", json_string(entry_is_uncore(entry) ? "uncore" : kind));
	set(object, "unit", text_or_null(entry->uncore.pmu));
	set(object, "filter", text_or_null(entry->uncore.filter));
	set(object, "msr", hex_if(entry->msr, entry->msr));
	set(object, "msr_value", hex_if(entry->msr, entry->msr_value));
	set(object, "counters", list);
	set(object, "fixed", json_boolean(entry->fixed));
	set(object, "deprecated", json_boolean(entry->deprecated));
	set(object, "uncountable", text_or_null(entry_uncountable(entry, profile->family)));
	set(object, "description", text_or_null(entry->description));
	set(object, "includes", text_or_null(entry->includes));
	set(object, "excludes", text_or_null(entry->excludes));
	list = list_at(object, "errata");
	for (size_t i = 0, count = entry_errata(entry, profile, errata); i < count; i++)
		json_array_append_new(list, json_pack("{so ss?}", "id", value_text(errata[i].id),
						      "text", errata[i].text));
	set(object, "perf", text_or_null(entry_perf(entry, profile->family, perf)));
	return object;
}

static json_t *listed_json(const struct event_listing *listing, const struct listed_event *listed)
{
	const struct profile *profile = listing->profile;
	const struct catalog_entry *entry = &listed->entry;
	json_t *object = event_json(entry, profile);
	char lines[WRMSR_LINES][WRMSR_SIZE], difference[DIFFERENCE_SIZE];

	if (listing->kind == LISTING_EXACT) {
		size_t count = entry_wrmsr(entry, profile->family, lines);

		set(object, "wrmsr", count ? json_array() : json_null());
		for (size_t i = 0; i < count; i++)
			json_array_append_new(json_object_get(object, "wrmsr"),
					      json_string(lines[i]));
		set(object, "mask",
		    entry->event.offcore && profile->family->offcore_count
			    ? value_json(profile, entry->event.offcore, false)
			    : json_null());
	}
	if (listing->kind == LISTING_EXACT || listing->kind == LISTING_CONFLICTS)
		list_at(object, "conflicts");
	for (size_t i = 0; i < listed->conflict_count; i++) {
		json_t *conflict = encoding_json(&listed->conflicts[i]);

		set(conflict, "difference",
		    json_string(entry_difference(entry, &listed->conflicts[i], difference)));
		json_array_append_new(json_object_get(object, "conflicts"), conflict);
	}
	return object;
}

static json_t *role_list(const char *const *roles)
{
	json_t *list = *roles ? json_array() : json_null();

	for (; *roles; roles++)
		json_array_append_new(list, json_string(*roles));
	return list;
}

static json_t *metric_json(const struct metric *metric)
{
	char formula[METRIC_TEXT_SIZE];

	return json_pack("{ss so so so so ss? ss?}", "name", metric->name, "formula",
			 text_or_null(metric_formula(metric, formula, sizeof(formula))), "misses",
			 role_list(metric->misses), "hits", role_list(metric->hits), "accesses",
			 role_list(metric->accesses), "note", metric->note, "unavailable",
			 metric->unavailable);
}

json_t *listing_json(const struct event_listing *listing)
{
	const struct profile *profile = listing->profile;
	json_t *document =
		json_pack("{ss ss}", "profile", profile->name, "description", profile->description);
	json_t *events = list_at(document, "events"), *notes = list_at(document, "notes");

	for (size_t i = 0; i < listing->count; i++)
		json_array_append_new(events, listed_json(listing, &listing->events[i]));
	for (size_t i = 0; i < listing->note_count; i++)
		json_array_append_new(notes, value_text(listing->notes[i]));
	if (listing->has_sources)
		set(document, "sources",
		    json_pack("{so so}", "intel", text_or_null(listing->sources[FROM_INTEL]),
			      "libpfm4", text_or_null(listing->sources[FROM_LIBPFM])));
	if (listing->bits)
		set(document, "bits", bits_json(profile, listing->bits));
	if (listing->kind == LISTING_METRICS) {
		json_t *metrics = list_at(document, "metrics");

		for (size_t i = 0; i < PROFILE_METRICS; i++)
			json_array_append_new(metrics, metric_json(&profile->metrics[i]));
	}
	return document;
}

json_t *profiles_json(struct profile *const *profiles, size_t count)
{
	json_t *document = json_object(), *list = list_at(document, "profiles");

	for (size_t i = 0; i < count; i++)
		json_array_append_new(
			list, json_pack("{ss ss ss ss ss?}", "name", profiles[i]->name,
					"description", profiles[i]->description, "vendor",
					vendor_name(profiles[i]->family->vendor), "registers",
					profiles[i]->family->name, "uncore", profiles[i]->uncore));
	return document;
}

json_t *decoding_json(const struct decoding *decoding)
{
	json_t *document =
		json_pack("{ss so}", "register", decoding->select ? "PERFEVTSEL" : "OFFCORE_RSP",
			  "value", value_hex(decoding->value));
	json_t *list = list_at(document, "profiles");

	for (const struct decoded *reading = decoding->readings;
	     reading < decoding->readings + decoding->count; reading++) {
		json_t *object = value_json(reading->profile, decoding->value, decoding->select);

		for (size_t i = 0; i < reading->count; i++)
			json_array_append_new(json_object_get(object, "events"),
					      event_json(&reading->events[i], reading->profile));
		json_array_append_new(list, object);
	}
	return document;
}
