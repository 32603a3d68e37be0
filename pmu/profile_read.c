/* From a merged document to a profile. docs/profiles.md describes the keys. */
#include <string.h>

#include "msr/base/text.h"
#include "pmu/profile_keys.h"
#include "pmu/uncore/tables.h"

#define TOP_KEYS                                                                                   \
	"format name description references cpus registers uncore libpfm4 inclusive_llc "          \
	"stores_may_skip_read other_node llc_misses events requests responses bits metrics "       \
	"errata lost known_as lends_to hidden_prefetchers halves_wide_accesses l3s_per_die"
#define EVENT_KEYS "name event umask edge counters maybe includes excludes"
#define REFERENCES 32

static const char *text_at(const struct key *object, const char *name)
{
	struct key key = key_optional(object, name);

	return key_text(&key);
}

static const char *required_text_at(const struct key *object, const char *name)
{
	struct key key = key_required(object, name);

	return key_text(&key);
}

static void read_family(struct profile *profile, const struct key *top)
{
	struct key key = key_required(top, "registers");
	const char *name = key_text(&key);
	char known[256] = "";

	profile->family = name ? family_find(name) : NULL;
	if (profile->family)
		return;
	for (size_t i = 0; family_at(i); i++)
		text_join(known, sizeof(known), ", ", family_at(i)->name);
	key_fail(&key, "must be one of %s", known);
}

static void read_uncore(struct profile *profile, const struct key *top)
{
	struct key key = key_optional(top, "uncore");
	char known[256] = "";

	profile->uncore = key_text(&key);
	if (!profile->uncore || uncore_family_find(profile->uncore))
		return;
	for (size_t i = 0; uncore_family_at(i); i++)
		text_join(known, sizeof(known), ", ", uncore_family_at(i)->name);
	key_fail(&key, "must be one of %s", known);
}

static void read_traits(struct profile *profile, const struct key *top)
{
	struct key inclusive = key_optional(top, "inclusive_llc");
	struct key stores = key_optional(top, "stores_may_skip_read");
	struct key hidden = key_optional(top, "hidden_prefetchers");
	struct key halves = key_optional(top, "halves_wide_accesses");
	struct key l3s = key_optional(top, "l3s_per_die");
	struct key other_node = key_optional(top, "other_node");
	struct key libpfm = key_optional(top, "libpfm4");
	struct key references = key_optional(top, "references");

	profile->name = required_text_at(top, "name");
	profile->description = required_text_at(top, "description");
	profile->inclusive_llc = key_flag(&inclusive);
	profile->stores_may_skip_read = key_flag(&stores);
	profile->hidden_prefetchers = key_flag(&hidden);
	profile->halves_wide_accesses = key_flag(&halves);
	profile->l3s_per_die = json_integer_value(l3s.value);
	if (l3s.value && (json_integer_value(l3s.value) < 1 || json_integer_value(l3s.value) > 64))
		key_fail(&l3s, "must be a whole number from 1 to 64");
	profile->other_node = key_sources(&other_node);
	if (!profile->other_node)
		profile->other_node = SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM;
	if (key_object(&libpfm, "core stand_in uncore")) {
		profile->libpfm_core = text_at(&libpfm, "core");
		profile->libpfm_stand_in = text_at(&libpfm, "stand_in");
		profile->libpfm_uncore = text_at(&libpfm, "uncore");
	}
	for (size_t i = 0; i < key_length(&references, REFERENCES); i++) {
		struct key reference = key_item(&references, i);

		key_text(&reference);
	}
}

static void read_cpus(struct profile *profile, const struct key *top)
{
	const struct cpu_range *first = &profile->cpus.ranges[0];

	profile_read_coverage(&profile->cpus, top);
	if (!profile->cpus.count)
		return;
	profile->cpu.family = first->family;
	profile->cpu.model = first->first_model;
	profile->cpu.stepping = __builtin_ctz(first->steppings);
	profile->cpu.efficiency_core = first->cores > CORE_P;
}

static void check_event(const struct profile *profile, const struct key *key,
			const struct pmu_event *event)
{
	const struct pmu_family *family = profile->family;

	if (!family_counters_for(family, event))
		key_fail(key, "is left with no counter that %s allows it", family->name);
	for (unsigned i = 0; i < family->offcore_count; i++)
		if (event->code == family->offcore[i].code)
			key_fail(key, "is an offcore event: list its mask under responses");
	for (const struct pmu_event *other = profile->events; other < event; other++)
		if (strcasecmp(other->name, event->name) == 0 ||
		    (other->code == event->code && other->umask == event->umask))
			key_fail(key, "repeats the name or the encoding of %s", other->name);
}

static void read_event(struct profile *profile, const struct key *key, const char *role)
{
	struct pmu_event *event = profile_add_event(profile, key);
	struct key name = key_required(key, "name");
	struct key code = key_required(key, "event"), umask = key_required(key, "umask");
	struct key edge = key_optional(key, "edge"), counters = key_optional(key, "counters");
	struct key maybe = key_optional(key, "maybe");
	const char *text = key_name(&name, EVENT_NAME_SIZE - 1);

	if (!event || !text)
		return;
	text_append(event->name, sizeof(event->name), "%s", text);
	event->role = role_named(role);
	event->code = key_hex(&code, profile->family->vendor == VENDOR_AMD ? 0xfff : 0xff);
	event->umask = key_hex(&umask, 0xff);
	event->edge = key_flag(&edge);
	event->counters = key_hex(&counters, 0xff);
	event->maybe = key_sources(&maybe);
	profile->words[event - profile->events] =
		(struct event_words){ text_at(key, "includes"), text_at(key, "excludes") };
	check_event(profile, key, event);
}

static void read_llc_misses(struct profile *profile, const struct key *top)
{
	struct key key = key_required(top, "llc_misses");
	struct key requests = key_optional(&key, "requests");
	struct key maybe = key_optional(&key, "maybe_requests");

	if (!key_object(&key, EVENT_KEYS " requests maybe_requests"))
		return;
	read_event(profile, &key, "llc_misses");
	profile->llc_misses_requests = key_hex(&requests, profile->family->request_bits);
	for (size_t i = 0; i < key_length(&maybe, PROFILE_OTHER_SUMS); i++) {
		struct key item = key_item(&maybe, i);

		profile->maybe_requests[profile->maybe_request_count++] =
			key_hex(&item, profile->family->request_bits);
	}
}

static bool is_composed(const struct profile *profile, enum quantity population)
{
	if (population == QUANTITY_PREFETCH)
		return profile->family->offcore_count > 0;
	return population <= QUANTITY_ALL || population == QUANTITY_L3_PREFETCH;
}

static void check_role(const struct profile *profile, const struct key *key, const char *name)
{
	const struct role *role = role_listed(name);

	if (!role)
		key_fail(key, "is not a role, such as load.local_dram");
	else if (role_has(role, UNCORE) || role_is(role, QUANTITY_LLC_MISSES))
		key_fail(key, "does not belong under events");
	else if (is_composed(profile, role->quantity))
		key_fail(key, "is composed from requests and responses, not listed");
	else if (role->population && role != role_from(role->population, role->sources))
		key_fail(key, "must be spelled %s",
			 role_from(role->population, role->sources)->name);
}

/* A role holds one event, or a list of events that add up to it. */
static void read_events(struct profile *profile, const struct key *top)
{
	struct key events = key_optional(top, "events");
	const char *role;
	json_t *value;

	if (!key_object(&events, NULL))
		return;
	json_object_foreach (events.value, role, value) {
		struct key key = key_optional(&events, role);
		bool list = json_is_array(value);

		check_role(profile, &key, role);
		if (list && json_array_size(value) == 0)
			key_fail(&key, "is empty");
		for (size_t i = 0; i < (list ? key_length(&key, PROFILE_EVENTS) : 1); i++) {
			struct key event = list ? key_item(&key, i) : key;

			if (key_object(&event, EVENT_KEYS))
				read_event(profile, &event, role);
		}
	}
}

static void read_terms(const struct profile *profile, const struct key *metric, const char *name,
		       const char **terms)
{
	struct key list = key_optional(metric, name);

	for (size_t i = 0; i < key_length(&list, METRIC_TERMS); i++) {
		struct key term = key_item(&list, i);

		terms[i] = key_text(&term);
		if (terms[i] && !profile_event(profile, role_named(terms[i])))
			key_fail(&term, "is %s, which no event of this profile counts", terms[i]);
	}
}

static void read_metric(const struct profile *profile, const struct key *key, struct metric *metric)
{
	if (!key_object(key, "misses hits accesses note unavailable")) {
		metric->unavailable = "the profile gives no formula";
		return;
	}
	read_terms(profile, key, "misses", metric->misses);
	read_terms(profile, key, "hits", metric->hits);
	read_terms(profile, key, "accesses", metric->accesses);
	metric->note = text_at(key, "note");
	metric->unavailable = text_at(key, "unavailable");

	bool formula = metric->accesses[0] && !metric->misses[0] != !metric->hits[0];

	if (metric->unavailable ? json_object_size(key->value) > 1 : !formula)
		key_fail(key,
			 "needs accesses with either misses or hits, or else unavailable alone");
}

static void read_metrics(struct profile *profile, const struct key *top)
{
	static const char *const names[] = { "l1_miss_ratio", "l2_miss_ratio", "l3_miss_ratio" };
	struct key metrics = key_optional(top, "metrics");

	key_object(&metrics, "l1_miss_ratio l2_miss_ratio l3_miss_ratio");
	for (size_t i = 0; i < PROFILE_METRICS; i++) {
		struct key key = key_optional(&metrics, names[i]);

		profile->metrics[i].name = names[i];
		read_metric(profile, &key, &profile->metrics[i]);
	}
}

/* A misspelt role would quietly leave a documented deviation to fail the audit. */
static void check_erratum(const struct profile *profile, const struct key *key,
			  const struct erratum *erratum)
{
	struct key roles = key_optional(key, "roles");

	/* One that is spelled out may be an uncore's, or one that an extending profile dropped. */
	if (key->faults->failed || role_listed(erratum->roles))
		return;
	for (size_t i = 0; i < profile->event_count; i++)
		if (role_matches(profile->events[i].role, erratum->roles))
			return;
	key_fail(&roles, "matches no role of this profile");
}

static void read_errata(struct profile *profile, const struct key *top)
{
	struct key errata = key_optional(top, "errata");

	for (size_t i = 0; i < key_length(&errata, PROFILE_ERRATA); i++) {
		struct key key = key_item(&errata, i);
		struct key low = key_optional(&key, "low"), high = key_optional(&key, "high");

		if (!key_object(&key, "id roles text low high"))
			return;
		profile->errata[profile->erratum_count++] = (struct erratum){
			.id = required_text_at(&key, "id"),
			.roles = required_text_at(&key, "roles"),
			.text = required_text_at(&key, "text"),
			.low = key_share(&low),
			.high = key_share(&high),
		};
		check_erratum(profile, &key, &profile->errata[i]);
	}
}

static void read_lost(struct profile *profile, const struct key *top)
{
	struct key lost = key_optional(top, "lost");
	const char *name;
	json_t *value;

	if (!key_object(&lost, NULL))
		return;
	json_object_foreach (lost.value, name, value) {
		struct key key = key_optional(&lost, name);

		if (!role_listed(name))
			key_fail(&key, "is not a role, such as read.local_dram");
		else if (profile->lost_count == ARRAY_SIZE(profile->lost))
			key_fail(&key, "is past the limit of %d roles", PROFILE_EVENTS);
		else
			profile->lost[profile->lost_count++] =
				(struct lost_role){ name, key_text(&key) };
	}
}

int profile_read(struct profile *profile, const char *label, struct error *err)
{
	struct key_faults faults = { .label = label, .err = err };
	struct key top = { .faults = &faults, .value = profile->document };

	key_object(&top, TOP_KEYS);
	read_family(profile, &top);
	if (faults.failed || !profile->family)
		return -1;
	profile->cpu.vendor = profile->family->vendor;
	read_traits(profile, &top);
	read_uncore(profile, &top);
	read_cpus(profile, &top);
	read_llc_misses(profile, &top);
	read_events(profile, &top);
	profile_read_offcore(profile, &top);
	read_metrics(profile, &top);
	read_errata(profile, &top);
	read_lost(profile, &top);
	return faults.failed ? -1 : 0;
}
