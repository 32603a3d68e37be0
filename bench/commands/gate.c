#include "bench/commands/gate.h"

#include <string.h>

#include "bench/commands/record_digest.h"
#include "bench/judge/compare/pair.h"
#include "bench/record/load.h"

#define THIS_RUN "this run"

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
	CAUSE_TIMEOUT,	      CAUSE_NOT_EXERCISED,
	CAUSE_OTHER_OUTCOME,  CAUSE_PLACEMENT,
	CAUSE_PREFETCH,	      CAUSE_REGRESSION,
	CAUSE_TOPOLOGY,	      CAUSE_UNATTRIBUTED,
	CAUSE_UNIT_MISSING,   CAUSE_UNIT_OUTLIER,
	CAUSE_WRITE_IGNORED,  CAUSE_WRONG_SOURCE,
	CAUSE_STAGING,	      CAUSE_EXPECTATION,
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

static int read_baseline(struct digests *digests, const char *path, const struct run *run,
			 struct error *err)
{
	struct record *saved = record_load(path, err);

	if (!saved)
		return -1;

	const struct digest *baseline = digests_add_record(digests, saved, path);

	record_free(saved);
	if (compare_check_alike(baseline, run, THIS_RUN, err) < 0)
		return -1;
	if (!digest_checked_anything(baseline))
		return error_set(err, ERROR_USAGE, "save one from a run that could count",
				 "the baseline %s checked nothing", path);
	return 0;
}

int gate_prepare(struct gate_rules *rules, const struct args *args, const struct run *run,
		 struct error *err)
{
	const char *baseline = args_text(args, "baseline"), *list;

	*rules = (struct gate_rules){ .digests = baseline ? digests_new(run->pool) : NULL,
				      .strict = args_has(args, "strict") };
	for (size_t i = 0; (list = args_nth(args, "allow", i)); i++)
		if (allow_causes(rules, list, err) < 0)
			return -1;
	return baseline ? read_baseline(rules->digests, baseline, run, err) : 0;
}

static void apply_baseline(struct digests *digests, struct record *record)
{
	const struct digest *now = digests_add_record(digests, record, THIS_RUN);

	compare_pair(&record->findings, digests->all.at[0], now, run_tolerance(&record->run), 0);
	for_each (change, record->findings.comparison->machine)
		run_add_note(&record->run, "Since the baseline, %s went from '%s' to '%s'.",
			     change.key, change.before, change.after);
}

/* An experiment that was lost proves nothing, so no option lets it pass. */
static bool can_be_allowed(const struct gate_rules *rules, const struct finding *finding)
{
	return finding->result == RESULT_FAIL || (rules->strict && finding->result == RESULT_SKIP &&
						  !finding_blocks_verdict(finding));
}

static void apply_allowed(const struct gate_rules *rules, struct record *record, const char *cause)
{
	size_t count = 0;

	for_each (finding, record->findings.all) {
		if (!text_is(finding->cause, cause) || !can_be_allowed(rules, finding))
			continue;
		if (finding->result == RESULT_FAIL) {
			finding->result = RESULT_KNOWN;
			finding->text = pool_format(record->run.pool, "Failed, but allowed: %s",
						    finding->text);
		}
		finding->allowed = true;
		count++;
	}
	run_add_note(&record->run, "--allow %s accepted %zu finding%s.", cause, count,
		     count == 1 ? "" : "s");
}

static void apply_strict(struct record *record)
{
	char list[512] = "";
	size_t count = 0;

	for_each (finding, record->findings.all) {
		if (finding->result != RESULT_SKIP || finding->allowed)
			continue;
		finding->required = true;
		finding->detail = false;
		if (!strstr(list, or_empty(finding->cause)))
			text_join(list, sizeof(list), ", ", finding->cause);
		count++;
	}
	if (count)
		run_add_note(&record->run, "--strict does not accept %zu skip%s (%s).", count,
			     count == 1 ? "" : "s", list);
}

void gate_apply(const struct gate_rules *rules, struct record *record)
{
	size_t own_notes = record->run.notes.count;

	/* The baseline comes first: a failure that it does not have is not a known one. */
	if (rules->digests)
		apply_baseline(rules->digests, record);
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (rules->allowed & BIT(i))
			apply_allowed(rules, record, causes[i]);
	if (rules->strict)
		apply_strict(record);
	record->findings.gate_notes = record->run.notes.count - own_notes;
	findings_conclude(&record->findings);
}
