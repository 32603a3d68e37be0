/*
 * A mask keeps its documented bits, since this machine may not reach them all. It loses those that
 * were seen to mean something else, and gains those that were seen to mean it.
 */
#include "bench/suite/rebuild.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "bench/verdict/deviation.h"
#include "bench/verdict/meanings.h"
#include "msr/base/text.h"
#include "pmu/registers.h"

#define NAME_SIZE 63

struct draft {
	struct lab *lab;
	const json_t *bits;
	json_t *document;
	struct probes probes;
	uint64_t signatures[MAX_PROBES]; /* the response bits that counted each probe's lines */
	uint64_t wrong;
	struct offcore_part responses[PROFILE_RESPONSES + MAX_PROBES];
	size_t response_count;
};

static uint64_t mask_of(const json_t *bit)
{
	return BIT((int)field_number(bit, "bit"));
}

static void read_sweep(struct draft *draft)
{
	const json_t *bit;
	size_t i;

	probes_read(&draft->probes, draft->lab->record);
	json_array_foreach (draft->bits, i, bit) {
		if (json_is_false(json_object_get(bit, "agrees")))
			draft->wrong |= mask_of(bit);
		for (size_t j = 0; j < draft->probes.count && !field_is(bit, "field", "any"); j++)
			if (probe_share(draft->probes.items[j].entry, field_text(bit, "event")) >=
			    SHARE_SOME)
				draft->signatures[j] |= mask_of(bit);
	}
}

/* The request bits seen to count `word`, less those that count another kind of demand too. */
static uint64_t request_bits(const struct draft *draft, const char *word)
{
	uint64_t found = 0;
	const json_t *bit;
	size_t i;

	json_array_foreach (draft->bits, i, bit)
		if (meaning_has(bit, "observed", word) &&
		    !(meaning_has(bit, "observed", "read") && meaning_has(bit, "observed", "rfo")))
			found |= mask_of(bit);
	return found;
}

static void rebuild_requests(struct draft *draft)
{
	const struct profile *profile = draft->lab->profile;
	json_t *requests = json_object_get(draft->document, "requests");
	uint64_t counted = profile->llc_misses_requests & ~draft->wrong;

	for (enum population each = 0; each < POPULATION_ALL; each++) {
		const char *name = population_name(each);
		uint64_t old = profile->requests[each].mask, seen = request_bits(draft, name);
		/* Which prefetches LLC_MISSES includes is the profile's choice: only mend it. */
		uint64_t gained = each == POPULATION_PREFETCH ? seen & draft->wrong : seen;
		uint64_t mask = (old & ~draft->wrong) | gained;

		if (old & profile->llc_misses_requests)
			counted |= gained;
		if (mask)
			json_object_set_new(json_object_get(requests, name), "mask",
					    value_hex(mask));
		else
			json_object_del(requests, name);
	}
	json_object_set_new(json_object_get(draft->document, "llc_misses"), "requests",
			    value_hex(counted));
}

static bool can_match(const struct draft *draft, uint64_t bits)
{
	return draft->lab->pmu.family->supplier_and_snoop
		       ? (bits & OFFCORE_SUPPLIERS) && (bits & OFFCORE_SNOOPS)
		       : bits != 0;
}

static bool is_group(uint32_t sources)
{
	return sources == SOURCE_ANY_MISS || (sources & SOURCE_LLC_HIT);
}

/* The profile's responses, and an empty one for each source of misses that has none yet. */
static void list_responses(struct draft *draft)
{
	const struct profile *profile = draft->lab->profile;
	uint32_t covered = 0;

	for (size_t i = 0; i < profile->response_count; i++) {
		draft->responses[draft->response_count++] = profile->responses[i];
		if (!is_group(profile->responses[i].sources))
			covered |= profile->responses[i].sources;
	}
	for_each_probe (probe, &draft->probes)
		if (probe->source & SOURCE_ANY_MISS & ~covered)
			draft->responses[draft->response_count++] =
				(struct offcore_part){ .sources = probe->source };
}

/* Returns the sources whose lines the corrected mask counts, beyond those that it is for. */
static uint32_t correct_mask(const struct draft *draft, struct offcore_part *response)
{
	uint64_t mask = response->mask & ~draft->wrong;
	uint32_t foreign = 0;

	for (size_t i = 0; i < draft->probes.count; i++)
		if (draft->probes.items[i].source & response->sources & ~response->maybe)
			mask |= draft->signatures[i];
	for (size_t i = 0; i < draft->probes.count; i++) {
		const struct probe *probe = &draft->probes.items[i];

		if (probe->source & response->maybe)
			continue;
		if (!can_match(draft, mask & draft->signatures[i]))
			foreign |= probe->possible & ~response->sources ? 0 : probe->source;
		else if (!(probe->possible & response->sources))
			foreign |= probe->source;
	}
	if (mask != response->mask)
		response->narrow = 0;
	response->mask = mask;
	return foreign;
}

/* Sources that no mask tells apart become one response. A mask that cannot be right is dropped. */
static void correct_responses(struct draft *draft)
{
	struct offcore_part *end = draft->responses + draft->response_count;

	for (struct offcore_part *response = draft->responses; response < end; response++) {
		uint32_t trouble = response->sources ? correct_mask(draft, response) : 0;

		if (!trouble)
			continue;
		if (is_group(response->sources) ||
		    (trouble & (response->sources | SOURCE_LLC_HIT))) {
			response->mask = 0;
			continue;
		}
		for (struct offcore_part *other = draft->responses; other < end; other++) {
			if (other == response || is_group(other->sources) ||
			    !(other->sources & trouble))
				continue;
			response->sources |= other->sources;
			response->mask |= other->mask;
			other->sources = 0;
		}
		response->sources |= trouble;
		response->name = NULL;
		response--; /* the wider mask is corrected in its turn */
	}
}

/* "local_dram+remote_fwd" as "LOCAL_DRAM_OR_REMOTE_FWD". */
static json_t *name_for(const char *meaning)
{
	char name[NAME_SIZE] = "";

	for (; *meaning; meaning++)
		text_append(name, sizeof(name), *meaning == '+' ? "_OR_" : "%c",
			    toupper((unsigned char)*meaning));
	return json_string(name);
}

static void write_responses(struct draft *draft)
{
	json_t *responses = json_object();
	char key[ROLE_SIZE], maybe[ROLE_SIZE];

	for (size_t i = 0; i < draft->response_count; i++) {
		const struct offcore_part *response = &draft->responses[i];

		sources_name(response->sources, key, sizeof(key));
		if (response->sources && can_match(draft, response->mask))
			json_object_set_new(
				responses, key,
				json_pack("{s:o, s:o, s:o*, s:s*}", "name",
					  response->name ? value_text(response->name)
							 : name_for(key),
					  "mask", value_hex(response->mask), "narrow",
					  response->narrow ? value_hex(response->narrow) : NULL,
					  "maybe",
					  response->maybe ? sources_name(response->maybe, maybe,
									 sizeof(maybe))
							  : NULL));
	}
	json_object_set_new(draft->document, "responses", responses);
}

static void rewrite_bit(json_t *bits, const json_t *bit)
{
	char number[8], meaning[ROLE_SIZE] = "", note[128] = "";

	if (!field_is(bit, "field", "request"))
		sources_name(meaning_sources(bit, "observed"), meaning, sizeof(meaning));
	for (enum population each = 0; each < POPULATION_ALL; each++)
		if (meaning_has(bit, "observed", population_name(each)))
			text_join(meaning, sizeof(meaning), "+", population_name(each));
	text_append(note, sizeof(note), "by a sweep; it was documented as %s",
		    *field_text(bit, "name") ? field_text(bit, "name") : "nothing");
	snprintf(number, sizeof(number), "%.0f", field_number(bit, "bit"));
	json_object_set_new(bits, number,
			    json_pack("{s:o, s:s*, s:o}", "name",
				      name_for(*meaning ? meaning : "unnamed"), "counts",
				      *meaning ? meaning : NULL, "note", value_text(note)));
}

static void rebuild_bits(struct draft *draft)
{
	const json_t *bit;
	size_t i;

	json_object_update_missing_new(draft->document, json_pack("{s:{}}", "bits"));
	json_array_foreach (draft->bits, i, bit)
		if ((draft->wrong & mask_of(bit)) ||
		    (field_is(bit, "name", "") &&
		     json_array_size(json_object_get(bit, "observed"))))
			rewrite_bit(json_object_get(draft->document, "bits"), bit);
}

static void drop_metrics(struct draft *draft, const char *role)
{
	json_t *metrics = json_object_get(draft->document, "metrics"), *metric;
	const char *name;
	void *next;

	json_object_foreach_safe (metrics, next, name, metric)
		if (meaning_has(metric, "misses", role) || meaning_has(metric, "hits", role) ||
		    meaning_has(metric, "accesses", role))
			json_object_del(metrics, name);
}

/* The sources whose lines a role counted. */
static uint32_t sources_counted(const struct draft *draft, const char *role)
{
	uint32_t sources = 0;
	double total;

	for_each_probe (probe, &draft->probes)
		if (record_total(probe->entry, role, &total) &&
		    total >= SHARE_MOST * field_number(probe->entry, "accesses"))
			sources |= probe->source;
	return sources;
}

/* An event for one source of misses that counts others goes into `moved`, under their role. */
static void withdraw_event(struct draft *draft, const struct claim *claim, json_t *moved)
{
	json_t *events = json_object_get(draft->document, "events");
	json_t *event = json_object_get(events, claim->role);
	uint32_t seen = sources_counted(draft, claim->role);
	char role[ROLE_SIZE] = "load.", sources[ROLE_SIZE];

	if (json_is_object(event) && !((claim->sources | seen) & ~SOURCE_ANY_MISS) &&
	    (seen & ~(claim->sources | claim->maybe))) {
		text_append(role, sizeof(role), "%s", sources_name(seen, sources, sizeof(sources)));
		json_object_del(event, "maybe");
		json_object_del(event, "includes");
		json_object_del(event, "excludes");
		json_object_set(moved, role, event);
	}
	json_object_del(events, claim->role);
	drop_metrics(draft, claim->role);
}

/* A sweep cannot find a better encoding for a retired-load event, only see what it counts. */
static void rebuild_events(struct draft *draft, double tolerance)
{
	json_t *moved = json_object();
	struct claims claims;

	for_each_probe (probe, &draft->probes) {
		claims_read(&claims, probe->entry, ALL_PASSES, tolerance);
		for_each_claim (claim, &claims)
			if (claim->population == POPULATION_LOAD &&
			    standing_of(&claims, claim) >= STANDING_SHORT)
				withdraw_event(draft, claim, moved);
	}
	json_object_update_missing_new(json_object_get(draft->document, "events"), moved);
}

/* Whether the new profile has the role, or has moved its sources into roles that are new. */
static bool survives(const char *name, const struct profile *old, const struct profile *new)
{
	struct role role, heir;

	if (profile_event(new, name))
		return true;
	if (!role_parse(name, &role) || !role.sources)
		return false;
	for (size_t i = 0; i < new->event_count; i++)
		if (role_parse(new->events[i].role, &heir) && heir.population == role.population &&
		    !profile_event(old, new->events[i].role))
			role.sources &= ~heir.sources;
	return !role.sources;
}

/* An audit cannot fail a role that its profile lacks, so the profile has to own up to each. */
static json_t *list_lost_roles(const struct draft *draft, const struct profile *new)
{
	const struct profile *old = draft->lab->profile;
	json_t *lost = json_object();

	for (size_t i = 0; i < old->lost_count; i++)
		if (!survives(old->lost[i].role, old, new))
			json_object_set_new(lost, old->lost[i].role,
					    value_text(old->lost[i].reason));
	for (const struct pmu_event *event = old->events; event < old->events + old->event_count;
	     event++) {
		const char *reason = event->kind == EVENT_OFFCORE
					     ? "no mask was seen to count that, and only that"
					     : "its event miscounted";

		if (!*event->role || json_object_get(lost, event->role) ||
		    survives(event->role, old, new))
			continue;
		json_object_set_new(lost, event->role, json_string(reason));
		record_add_note(draft->lab->record, "The profile leaves out %s: %s.", event->role,
				reason);
	}
	return lost;
}

static void name_draft(struct draft *draft)
{
	const struct lab *lab = draft->lab;
	const struct cpu_id *id = &lab->pmu.id;
	char name[64] = "", description[256] = "";

	text_append(name, sizeof(name), "%.48s-observed", lab->profile->name);
	text_append(description, sizeof(description), "%.48s, corrected by a sweep of a %s %s",
		    lab->profile->name, lab->options.simulate ? "SIMULATED" : "real",
		    field_text(json_object_get(lab->record, "machine"), "cpu"));
	json_object_update_new(draft->document,
			       json_pack("{s:o, s:o, s:[{s:o, s:[o], s:[o]}], s:s}", "name",
					 value_text(name), "description", value_text(description),
					 "cpus", "family", value_hex(id->family), "models",
					 value_hex(id->model), "steppings", value_hex(id->stepping),
					 "registers", lab->pmu.family->name));
}

static bool lost_an_experiment(const json_t *record)
{
	const json_t *finding;
	size_t i;

	json_array_foreach (json_object_get(record, "findings"), i, finding)
		if (finding_blocks_verdict(finding) && !field_is(finding, "cause", CAUSE_LOST_ROLE))
			return true;
	return false;
}

json_t *rebuild_profile(struct lab *lab, struct error *err)
{
	const char *by_hand = "write the profile by hand, from the matrix";
	struct draft draft = { lab, json_object_get(lab->record, "bits"), .wrong = 0 };
	struct profile *loaded;

	if (lost_an_experiment(lab->record)) {
		error_set(err, ERROR_UNAVAILABLE, "remove the cause of its skips, and sweep again",
			  "no profile was written, since the sweep is incomplete");
		return NULL;
	}
	draft.document = json_deep_copy(lab->profile->document);
	read_sweep(&draft);
	name_draft(&draft);
	rebuild_requests(&draft);
	list_responses(&draft);
	correct_responses(&draft);
	write_responses(&draft);
	rebuild_bits(&draft);
	rebuild_events(&draft, field_number(json_object_get(lab->record, "settings"), "tolerance"));
	json_object_del(draft.document, "lost");
	if (profile_from_json(&loaded, draft.document, "the observed profile", err) < 0) {
		error_set(err, ERROR_UNAVAILABLE, by_hand, "no profile was written: %s",
			  err->cause);
		json_decref(draft.document);
		return NULL;
	}

	json_t *lost = list_lost_roles(&draft, loaded);

	profile_free(loaded);
	if (json_object_size(lost))
		json_object_set(draft.document, "lost", lost);
	json_decref(lost);
	return draft.document;
}
