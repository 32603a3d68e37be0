#include "bench/cli/gate.h"

#include <string.h>

#include "bench/record/load.h"
#include "bench/verdict/compare.h"
#include "msr/base/text.h"

const struct option_spec gate_options[] = {
	{ "baseline", 0, "RECORD", "fail on any regression from this saved record" },
	{ "strict", 0, NULL, "exit 3 if anything is skipped" },
	{ "allow", 0, "CAUSE", "accept failures, and skips under --strict, that have this cause" },
	{ 0 },
};

static const char *const causes[] = {
	CAUSE_COUNTERS_TAKEN, CAUSE_DEAD_COUNTER,
	CAUSE_DEAD_EVENT,     CAUSE_DIFFERENT_POPULATIONS,
	CAUSE_ERRATUM,	      CAUSE_IMPOSSIBLE,
	CAUSE_MERGED_SOURCES, CAUSE_MISCOUNT,
	CAUSE_MISSING_TERM,   CAUSE_MULTIPLEXED,
	CAUSE_NO_COUNTERS,    CAUSE_NOISE,
	CAUSE_NOT_EXERCISED,  CAUSE_OTHER_OUTCOME,
	CAUSE_PLACEMENT,      CAUSE_PREFETCH,
	CAUSE_REGRESSION,     CAUSE_TOPOLOGY,
	CAUSE_UNATTRIBUTED,   CAUSE_UNIT_MISSING,
	CAUSE_UNIT_OUTLIER,   CAUSE_WRITE_IGNORED,
	CAUSE_WRONG_SOURCE,   CAUSE_STAGING,
};

const char *gate_cause_name(size_t index)
{
	return index < ARRAY_SIZE(causes) ? causes[index] : NULL;
}

/* 0 for an unknown cause. */
static uint64_t cause_bit(const char *name, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (strlen(causes[i]) == length && strncasecmp(causes[i], name, length) == 0)
			return BIT(i);
	return 0;
}

static int unknown_cause(const char *name, size_t length, struct error *err)
{
	char list[512] = "";

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		text_join(list, sizeof(list), ", ", causes[i]);
	error_set(err, ERROR_USAGE, "", "bad --allow '%.*s'", (int)length, name);
	return error_remedy(err, "choose from %s", list);
}

static int allow_causes(struct gate_rules *rules, const char *list, struct error *err)
{
	do {
		list += strspn(list, " ");

		size_t length = strcspn(list, ",");

		if (!cause_bit(list, length))
			return unknown_cause(list, length, err);
		rules->allowed |= cause_bit(list, length);
		list += length;
	} while (*list++ == ',');
	return 0;
}

static int read_baseline(struct gate_rules *rules, const char *path, enum origin origin,
			 struct error *err)
{
	json_t *saved = record_load(path, err);

	if (!saved)
		return -1;

	json_t *coming = record_new("run", origin);
	struct digest run = { .count = 0 };
	int status = -1;

	rules->names = json_object();
	if (digest_record(&rules->baseline, saved, path, rules->names, NULL, err) == 0 &&
	    digest_record(&run, coming, "this run", rules->names, NULL, err) == 0)
		status = compare_check_alike(&rules->baseline, &run, err);
	if (status == 0 && !digest_checked_anything(&rules->baseline))
		status = error_set(err, ERROR_USAGE, "save one from a run that could count",
				   "the baseline %s checked nothing", path);
	digest_free(&run);
	json_decref(coming);
	json_decref(saved);
	return status;
}

int gate_prepare(struct gate_rules *rules, const struct args *args, enum origin origin,
		 struct error *err)
{
	const char *baseline = args_text(args, "baseline"), *list;

	*rules = (struct gate_rules){ .strict = args_has(args, "strict") };
	for (size_t i = 0; (list = args_nth(args, "allow", i)); i++)
		if (allow_causes(rules, list, err) < 0)
			return -1;
	if (!baseline || read_baseline(rules, baseline, origin, err) == 0)
		return 0;
	gate_free(rules);
	return -1;
}

void gate_free(struct gate_rules *rules)
{
	digest_free(&rules->baseline);
	json_decref(rules->names);
	rules->names = NULL;
}

static void apply_baseline(const struct gate_rules *rules, json_t *record)
{
	double tolerance = field_number(json_object_get(record, "settings"), "tolerance");
	const json_t *fact;
	struct digest run;
	struct error err;
	size_t i;

	if (digest_record(&run, record, "this run", rules->names, NULL, &err) == 0)
		compare_pair(record, &rules->baseline, &run,
			     tolerance > 0 ? tolerance : COMPARE_TOLERANCE);
	else
		record_add_loss(record, NULL, &err);
	digest_free(&run);
	json_array_foreach (json_object_get(json_object_get(record, "comparison"), "machine"), i,
			    fact)
		record_add_note(record, "Since the baseline, %s went from '%s' to '%s'.",
				field_text(fact, "key"), field_text(fact, "before"),
				field_text(fact, "after"));
}

/* An experiment that was lost proves nothing, so no option lets it pass. */
static bool can_be_allowed(const struct gate_rules *rules, const json_t *finding)
{
	return field_is(finding, "result", "fail") ||
	       (rules->strict && field_is(finding, "result", "skip") &&
		!finding_blocks_verdict(finding));
}

static void apply_allowed(const struct gate_rules *rules, json_t *record, const char *cause)
{
	size_t i, count = 0;
	json_t *finding;

	json_array_foreach (json_object_get(record, "findings"), i, finding) {
		if (!field_is(finding, "cause", cause) || !can_be_allowed(rules, finding))
			continue;
		if (field_is(finding, "result", "fail")) {
			json_object_set_new(finding, "result", json_string("known"));
			json_object_set_new(finding, "text",
					    json_sprintf("Failed, but allowed: %s",
							 field_text(finding, "text")));
		}
		json_object_set_new(finding, "allowed", json_true());
		count++;
	}
	record_add_note(record, "--allow %s accepted %zu finding%s.", cause, count,
			count == 1 ? "" : "s");
}

/* Returns whether anything was skipped. */
static bool apply_strict(json_t *record)
{
	char list[512] = "";
	json_t *finding;
	size_t i, count = 0;

	json_array_foreach (json_object_get(record, "findings"), i, finding) {
		if (!field_is(finding, "result", "skip") || json_object_get(finding, "allowed"))
			continue;
		json_object_set_new(finding, "required", json_true());
		json_object_del(finding, "detail");
		if (!strstr(list, field_text(finding, "cause")))
			text_join(list, sizeof(list), ", ", field_text(finding, "cause"));
		count++;
	}
	if (count)
		record_add_note(record, "--strict does not accept %zu skip%s (%s).", count,
				count == 1 ? "" : "s", list);
	return count > 0;
}

void gate_apply(const struct gate_rules *rules, json_t *record)
{
	if (!rules->names && !rules->allowed && !rules->strict)
		return;
	/* The baseline comes first: a failure that it does not have is not a known one. */
	if (rules->names)
		apply_baseline(rules, record);
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (rules->allowed & BIT(i))
			apply_allowed(rules, record, causes[i]);

	bool skipped = rules->strict && apply_strict(record);

	if (record_conclude(record) == VERDICT_PASS && skipped)
		json_object_set_new(record, "verdict", json_string("untested"));
}
