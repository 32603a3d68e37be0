#include "bench/verdict/meanings.h"

#include <math.h>
#include <string.h>

#include "bench/verdict/deviation.h"
#include "bench/verdict/judge.h"
#include "msr/base/text.h"

#define SHARE_BEYOND_LINES 1.5 /* an event that counts this much counts something else */
#define TEXT_SIZE	   512

struct inquiry {
	json_t *record;
	struct probes probes;
	bool requests_seen, responses_disagree;
};

/* What one subject came to. */
struct reading {
	json_t *observed;
	bool confirmed;		    /* it counted something that it is documented to count */
	char unexpected[TEXT_SIZE]; /* what it counted, and should not have */
	char missing[TEXT_SIZE];    /* the reverse */
	const char *first_probe;    /* where either first showed */
};

/* The kinds of request. A kind with a control is one that appears only with the prefetchers on. */
static const struct kind {
	const char *word, *probe, *control;
	double share;
	const char *demand; /* its name in a sentence, if every line must make such a request */
} kinds[] = {
	{ "read", PROBE_READ, NULL, SHARE_MOST, "demand reads" },
	{ "rfo", PROBE_RFO, NULL, SHARE_MOST, "demand RFOs" },
	{ "store_nt", PROBE_STORE_NT, NULL, SHARE_MOST, NULL },
	{ "writeback", PROBE_STORE, PROBE_RFO, SHARE_SOME, NULL },
	{ "prefetch", PROBE_LOAD_PREFETCH, PROBE_LOAD, SHARE_SILENT, NULL },
	{ "prefetch", PROBE_STORE_PREFETCH, PROBE_STORE, SHARE_SILENT, NULL },
};

json_t *meaning_from_sources(uint32_t sources)
{
	json_t *names = json_array();
	char name[ROLE_SIZE];

	for (; sources; sources &= sources - 1)
		json_array_append_new(
			names, json_string(sources_name(sources & -sources, name, sizeof(name))));
	return names;
}

uint32_t meaning_sources(const json_t *subject, const char *key)
{
	uint32_t sources = 0;
	const json_t *name;
	size_t i;

	json_array_foreach (json_object_get(subject, key), i, name)
		sources |= sources_parse(json_string_value(name));
	return sources;
}

static bool lists(const json_t *words, const char *word)
{
	const json_t *each;
	size_t i;

	json_array_foreach (words, i, each)
		if (strcmp(json_string_value(each), word) == 0)
			return true;
	return false;
}

bool meaning_has(const json_t *subject, const char *key, const char *word)
{
	return lists(json_object_get(subject, key), word);
}

/* NAN unless the experiment ran and is of use, so that every comparison with it is false. */
static double share_in(const struct inquiry *inquiry, const char *name, const json_t *subject)
{
	const json_t *entry = record_experiment(inquiry->record, name);

	return field_flag(entry, "usable") ? probe_share(entry, field_text(subject, "event")) : NAN;
}

/* NAN if the field has no bit, or the experiment did not count them. */
static double field_share(const struct inquiry *inquiry, const char *field, const char *probe)
{
	const json_t *bit;
	double sum = NAN;
	size_t i;

	json_array_foreach (json_object_get(inquiry->record, "bits"), i, bit)
		if (field_is(bit, "field", field))
			sum = (isnan(sum) ? 0 : sum) + share_in(inquiry, probe, bit);
	return sum;
}

/* A dead supplier bit silences every snoop bit, and the reverse, so neither can be blamed. */
static bool no_pair_counts(const struct inquiry *inquiry, const char *probe)
{
	return field_share(inquiry, "supplier", probe) < SHARE_SILENT &&
	       field_share(inquiry, "snoop", probe) < SHARE_SILENT;
}

static void contradict(struct reading *reading, char *list, const char *what, const char *probe)
{
	text_join(list, TEXT_SIZE, ", ", what);
	if (!reading->first_probe)
		reading->first_probe = probe;
}

static void read_kinds(const struct inquiry *inquiry, const json_t *subject, bool judged,
		       struct reading *reading)
{
	/* An event that counts L1 hits counts more of them with the prefetchers on, but no
	 * prefetch. */
	bool counts_chases = json_array_size(reading->observed) > 0;

	for (const struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		double share = share_in(inquiry, kind->probe, subject);
		bool documented = meaning_has(subject, "documented", kind->word);
		bool seen =
			share >= kind->share &&
			(!kind->control || (!counts_chases && share_in(inquiry, kind->control,
								       subject) < SHARE_SILENT));

		if (seen && !lists(reading->observed, kind->word))
			json_array_append_new(reading->observed, json_string(kind->word));
		reading->confirmed |= judged && seen && documented;
		if (judged && kind->demand && seen && !documented)
			contradict(reading, reading->unexpected, kind->demand, kind->probe);
		if (judged && kind->demand && share < SHARE_SILENT && documented)
			contradict(reading, reading->missing, kind->demand, kind->probe);
	}
}

/* Only what holds for every outcome that the experiment may have had is a contradiction. */
static void read_sources(const struct inquiry *inquiry, const json_t *subject, bool judged,
			 struct reading *reading)
{
	uint32_t documented = meaning_sources(subject, "documented");
	uint32_t allowed = documented | meaning_sources(subject, "maybe"), seen = 0;
	char words[128];

	for_each_probe (probe, &inquiry->probes) {
		const char *name = field_text(probe->entry, "name");
		double share = share_in(inquiry, name, subject);

		sources_words(probe->source, words, sizeof(words));
		/* Bits may split one source between them, as near and far memory do. */
		if (share >= (field_is(probe->entry, "alternatives", "") &&
					      field_is(probe->entry, "spill", "")
				      ? SHARE_SOME
				      : SHARE_MOST))
			seen |= probe->source;
		if (judged && share >= SHARE_MOST && !(allowed & probe->possible))
			contradict(reading, reading->unexpected, words, name);
		if (judged && share < SHARE_SILENT && !(probe->possible & ~documented) &&
		    !no_pair_counts(inquiry, name))
			contradict(reading, reading->missing, words, name);
	}
	reading->confirmed |= judged && (seen & allowed);

	json_t *names = meaning_from_sources(seen);

	json_array_extend(reading->observed, names);
	json_decref(names);
}

/* Returns the highest. */
static double note_shares(const struct inquiry *inquiry, json_t *subject)
{
	json_t *shares = json_object();
	const json_t *entry;
	double highest = 0;
	size_t i;

	json_array_foreach (json_object_get(inquiry->record, "experiments"), i, entry) {
		double share = probe_share(entry, field_text(subject, "event"));

		if (!isnan(share))
			json_object_set_new(shares, field_text(entry, "name"),
					    json_real(round(1000 * share) / 1000));
		highest = fmax(highest, share);
	}
	json_object_set_new(subject, "shares", shares);
	return highest;
}

static void report(struct inquiry *inquiry, const json_t *subject, const struct reading *reading)
{
	const char *event = field_text(subject, "event"), *name = field_text(subject, "name");
	bool surplus = *reading->unexpected, lack = *reading->missing;
	char label[256] = "";
	json_t *finding;

	text_append(label, sizeof(label), strcmp(event, name) == 0 ? "%s" : "%s, documented as %s,",
		    event, name);
	if (!reading->first_probe) {
		finding = record_add_finding(inquiry->record, NULL, RESULT_PASS, NULL,
					     "%s counts nothing but what the profile says.", label);
		json_object_set_new(finding, "detail", json_true());
	} else {
		finding = record_add_finding(inquiry->record, reading->first_probe, RESULT_FAIL,
					     json_array_size(reading->observed) ? CAUSE_WRONG_SOURCE
										: CAUSE_DEAD_EVENT,
					     "%s %s%s%s%s%s.", label, surplus ? "counts " : "",
					     reading->unexpected, surplus && lack ? ", and " : "",
					     lack ? "does not count " : "", reading->missing);
	}
	json_object_set_new(finding, "role", json_string(event));
}

/* The adjacent-line prefetcher makes one request for each demand, if it cannot be switched off. */
static bool may_shadow_demand(const struct inquiry *inquiry, const json_t *bit, bool judged)
{
	return !field_is(record_experiment(inquiry->record, PROBE_READ), "prefetch", "off") &&
	       (!judged || meaning_has(bit, "documented", "prefetch"));
}

static const char *status_of(const struct reading *reading, double highest)
{
	if (reading->first_probe)
		return "disagrees";
	if (reading->confirmed)
		return "agrees";
	return highest >= SHARE_SILENT ? "not-judged" : "not-exercised";
}

static void judge_subject(struct inquiry *inquiry, json_t *subject)
{
	struct reading reading = { .observed = json_array() };
	bool judged = field_flag(subject, "judged");
	bool request = field_is(subject, "field", "request");
	bool event = field_is(subject, "field", "event");
	double highest = note_shares(inquiry, subject);
	/* Cycles, say, would seem to count every source. */
	bool per_line = !event || judged || highest < SHARE_BEYOND_LINES;

	if (!request && per_line)
		read_sources(inquiry, subject, judged, &reading);
	if ((request || event) && per_line &&
	    !(request && may_shadow_demand(inquiry, subject, judged)))
		read_kinds(inquiry, subject, judged && request && inquiry->requests_seen, &reading);
	if (reading.first_probe || reading.confirmed)
		report(inquiry, subject, &reading);
	inquiry->responses_disagree |= reading.first_probe && !request;
	json_object_del(subject, "judged");
	json_object_update_new(
		subject,
		json_pack("{s:o, s:o, s:s}", "observed", reading.observed, "agrees",
			  reading.first_probe ? json_false()
					      : (reading.confirmed ? json_true() : json_null()),
			  "status", per_line ? status_of(&reading, highest) : "not-per-line"));
}

/* Many bits are documented only as "maybe". Each may stay silent, but not all of them. */
static void find_unclaimed_lines(const struct inquiry *inquiry)
{
	char words[128];

	for_each_probe (probe, &inquiry->probes) {
		const char *name = field_text(probe->entry, "name");
		bool pairs = no_pair_counts(inquiry, name);
		bool single = !inquiry->responses_disagree &&
			      field_share(inquiry, "response", name) < SHARE_SILENT;

		if ((pairs || single) && !(probe->possible & ~SOURCE_L2_MISS))
			record_add_finding(
				inquiry->record, name, RESULT_FAIL, CAUSE_DEAD_EVENT,
				pairs ? "no pair of a supplier and a snoop bit counts lines "
					"from %s; either of the two may be dead."
				      : "no response bit counts lines from %s.",
				sources_words(probe->source, words, sizeof(words)));
	}
}

/* A bit can have the right meaning and the wrong count. */
static void find_miscounts(json_t *record, double tolerance)
{
	struct claims claims;
	const json_t *entry;
	size_t i;

	json_array_foreach (json_object_get(record, "experiments"), i, entry) {
		if (!field_is(entry, "status", "measured") || !field_is(entry, "kernel", "chase") ||
		    field_is(entry, "staging", "refuted") ||
		    !judge_finds_deviation(entry, tolerance))
			continue;
		claims_read(&claims, entry, ALL_PASSES, tolerance);
		if (report_deviations(record, &claims) == 0 && field_flag(entry, "usable"))
			record_add_finding(
				record, field_text(entry, "name"), RESULT_SKIP, CAUSE_NOISE,
				"stray traffic exceeds the tolerance in every repeat; choose a "
				"quieter --cpu, or raise --repeat.");
	}
}

void judge_sweep(json_t *record, const struct profile *profile, double tolerance)
{
	static const char *const lists_of_subjects[] = { "bits", "events" };
	struct inquiry inquiry = { .record = record };
	json_t *subject;
	size_t i;

	probes_examine(record);
	probes_read(&inquiry.probes, record);
	/* If no request bit counts at all, it is the response to local DRAM that is at fault. */
	inquiry.requests_seen = field_share(&inquiry, "request", PROBE_READ) >= SHARE_MOST ||
				field_share(&inquiry, "request", PROBE_RFO) >= SHARE_MOST;
	for (size_t list = 0; list < ARRAY_SIZE(lists_of_subjects); list++)
		json_array_foreach (json_object_get(record, lists_of_subjects[list]), i, subject)
			judge_subject(&inquiry, subject);
	find_unclaimed_lines(&inquiry);
	/* Masks made of bits that disagree would only fail again, in other words. */
	if (record_conclude(record) != VERDICT_FAIL)
		find_miscounts(record, tolerance);
	for (i = 0; i < profile->lost_count; i++)
		record_add_finding(record, NULL, RESULT_SKIP, CAUSE_LOST_ROLE,
				   "the profile leaves out %s, which an earlier sweep saw broken; "
				   "sweep with the built-in profile to test it.",
				   profile->lost[i].role);
}
