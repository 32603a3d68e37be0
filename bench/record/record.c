#include "bench/record/record.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *const origin_names[] = {
	[ORIGIN_MEASURED] = "measured",
	[ORIGIN_SIMULATED] = "simulated",
	[ORIGIN_IMPORTED] = "imported",
};

static const char *const result_names[] = {
	[RESULT_PASS] = "pass",
	[RESULT_FAIL] = "fail",
	[RESULT_KNOWN] = "known",
	[RESULT_SKIP] = "skip",
};

static const char *const verdict_names[] = {
	[VERDICT_PASS] = "pass",
	[VERDICT_FAIL] = "fail",
	[VERDICT_UNTESTED] = "untested",
};

const char *field_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

double field_number(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

bool field_flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

bool field_is(const json_t *object, const char *key, const char *text)
{
	return strcmp(field_text(object, key), text) == 0;
}

json_t *value_hex(uint64_t value)
{
	return json_sprintf("0x%" PRIx64, value);
}

json_t *value_count(double value)
{
	return fabs(value) < 0x1p63 ? json_integer(llround(value)) : json_real(value);
}

json_t *value_amount(double value)
{
	return value == floor(value) ? value_count(value) : json_real(value);
}

json_t *value_text(const char *text)
{
	if (!text)
		return json_null();

	json_t *value = json_string(text);
	char *ascii = value ? NULL : strdup(text);

	if (!ascii)
		return value;
	for (char *at = ascii; *at; at++)
		if (*at & 0x80)
			*at = '?';
	value = json_string(ascii);
	free(ascii);
	return value;
}

json_t *value_vformat(const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		return NULL;

	json_t *value = value_text(text);

	free(text);
	return value;
}

static json_t *append(json_t *object, const char *list, json_t *item)
{
	return json_array_append_new(json_object_get(object, list), item) == 0 ? item : NULL;
}

static json_t *value_now(void)
{
	time_t now = time(NULL);
	struct tm utc;
	char text[32];

	strftime(text, sizeof(text), "%FT%TZ", gmtime_r(&now, &utc));
	return json_string(text);
}

/* Only a measurement has a date: any other record is the same whenever it is made. */
json_t *record_new(const char *command, enum origin origin)
{
	return json_pack("{s:i, s:s, s:s, s:s, s:o*, s:{s:s, s:s}, s:{s:n}, s:[], s:[], s:[]}",
			 "format", RECORD_FORMAT, "origin", origin_names[origin], "command",
			 command, "verdict", verdict_names[VERDICT_UNTESTED], "date",
			 origin == ORIGIN_MEASURED ? value_now() : NULL, "tool", "name", "pmuaudit",
			 "version", PMUAUDIT_VERSION, "machine", "profile", "experiments",
			 "findings", "notes");
}

json_t *record_add_experiment(json_t *record, const char *name, uint64_t accesses)
{
	return append(record, "experiments",
		      json_pack("{s:o, s:o, s:{}, s:[]}", "name", value_text(name), "accesses",
				value_count(accesses), "totals", "counts"));
}

json_t *record_add_count(json_t *experiment, const struct count *count)
{
	const char *status = count->status ? count->status : STATUS_COUNTED;
	bool counted = strcmp(status, STATUS_COUNTED) == 0;

	return append(experiment, "counts",
		      json_pack("{s:o, s:s?, s:o, s:s?, s:s, s:o}", "event",
				value_text(count->event), "role",
				count->role && *count->role ? count->role : NULL, "unit",
				value_text(count->unit), "scope", count->scope, "status", status,
				"value", counted ? value_count(count->value) : json_null()));
}

json_t *record_add_finding(json_t *record, const char *experiment, enum result result,
			   const char *cause, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	json_t *text = value_vformat(format, args);
	va_end(args);
	return append(record, "findings",
		      json_pack("{s:o, s:s, s:s?, s:o}", "experiment", value_text(experiment),
				"result", result_names[result], "cause", cause, "text", text));
}

json_t *record_add_loss(json_t *record, const char *experiment, const struct error *err)
{
	static const char *const causes[] = {
		[ERROR_USAGE] = CAUSE_UNAVAILABLE,
		[ERROR_UNAVAILABLE] = CAUSE_UNAVAILABLE,
		[ERROR_PLACEMENT] = CAUSE_PLACEMENT,
		[ERROR_COUNTERS_TAKEN] = CAUSE_COUNTERS_TAKEN,
		[ERROR_WRITE_IGNORED] = CAUSE_WRITE_IGNORED,
		[ERROR_NOISE] = CAUSE_NOISE,
	};

	return record_add_finding(record, experiment, RESULT_SKIP, causes[err->kind], "%s; %s.",
				  err->cause, err->remedy);
}

void record_add_note(json_t *record, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(record, "notes", value_vformat(format, args));
	va_end(args);
}

void record_add_total(json_t *experiment, const char *role, double value)
{
	json_t *totals = json_object_get(experiment, "totals");

	json_object_set_new(totals, role, value_count(field_number(totals, role) + value));
}

bool record_total(const json_t *experiment, const char *role, double *value)
{
	const json_t *total = json_object_get(json_object_get(experiment, "totals"), role);

	*value = json_number_value(total);
	return json_is_number(total);
}

json_t *record_experiment(const json_t *record, const char *name)
{
	json_t *experiment;
	size_t i;

	json_array_foreach (json_object_get(record, "experiments"), i, experiment)
		if (field_is(experiment, "name", name))
			return experiment;
	return NULL;
}

bool finding_blocks_verdict(const json_t *finding)
{
	static const char *const losses[] = {
		CAUSE_PLACEMENT,   CAUSE_COUNTERS_TAKEN, CAUSE_WRITE_IGNORED, CAUSE_NOISE,
		CAUSE_NO_COUNTERS, CAUSE_UNAVAILABLE,	 CAUSE_LOST_ROLE,     CAUSE_INCONCLUSIVE,
	};

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++)
		if (field_is(finding, "cause", losses[i]))
			return field_is(finding, "result", result_names[RESULT_SKIP]);
	return false;
}

enum verdict record_conclude(json_t *record)
{
	bool failed = false, lost = false, checked = false;
	const json_t *finding;
	size_t i;

	json_array_foreach (json_object_get(record, "findings"), i, finding) {
		failed |= field_is(finding, "result", result_names[RESULT_FAIL]);
		lost |= finding_blocks_verdict(finding);
		checked |= !field_is(finding, "result", result_names[RESULT_SKIP]);
	}

	enum verdict verdict = checked && !lost ? VERDICT_PASS : VERDICT_UNTESTED;

	if (failed)
		verdict = VERDICT_FAIL;
	json_object_set_new(record, "verdict", json_string(verdict_names[verdict]));
	return verdict;
}

enum verdict record_verdict(const json_t *record)
{
	for (size_t i = 0; i < ARRAY_SIZE(verdict_names); i++)
		if (field_is(record, "verdict", verdict_names[i]))
			return i;
	return VERDICT_UNTESTED;
}
