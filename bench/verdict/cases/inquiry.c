#include "bench/verdict/cases/inquiry.h"

#include <stdio.h>

#include "bench/verdict/deviation.h"
#include "bench/verdict/traffic.h"
#include "pmu/uncore/uncore.h"

#define NOTICEABLE 0.10

enum answer answer_if(bool condition)
{
	return condition ? ANSWER_YES : ANSWER_NO;
}

enum answer above(double figure, double limit)
{
	return isunordered(figure, limit) ? ANSWER_UNKNOWN : answer_if(figure > limit);
}

enum answer below(double figure, double limit)
{
	return above(limit, figure);
}

enum answer both(enum answer one, enum answer other)
{
	return MIN(one, other);
}

enum answer either(enum answer one, enum answer other)
{
	return MAX(one, other);
}

static json_t *value_answer(enum answer answer)
{
	return answer == ANSWER_UNKNOWN ? json_null() : json_boolean(answer == ANSWER_YES);
}

void inquiry_open(json_t *record, const char *name, const char *report)
{
	json_object_set_new(record, "case",
			    json_pack("{s:s, s:s, s:n, s:n, s:[]}", "name", name, "report", report,
				      "appeared", "observation", "explanations"));
}

json_t *variant_of(const struct inquiry *inquiry, const char *name)
{
	json_t *entry = record_experiment(inquiry->record, name);

	return field_is(entry, "status", "measured") ? entry : NULL;
}

json_t *variant_with_prefetch(const struct inquiry *inquiry, const char *name, const char *state)
{
	json_t *entry = variant_of(inquiry, name);

	return field_is(entry, "prefetch", state) ? entry : NULL;
}

double per_line(const json_t *entry, const char *role)
{
	double total;

	return record_total(entry, role, &total) ? total / field_number(entry, "accesses") : NAN;
}

double memory_reads(const json_t *entry)
{
	const char *role = field_text(json_object_get(entry, "uncore"), "reads_role");

	return field_is(json_object_get(entry, "uncore"), "reads_role", ROLE_L3_MISSES)
		       ? NAN
		       : per_line(entry, role);
}

void figure_set(json_t *entry, const char *name, double value)
{
	if (!json_object_get(entry, "figures"))
		json_object_set_new(entry, "figures", json_object());
	/* Adding zero turns -0 into 0. */
	json_object_set_new(json_object_get(entry, "figures"), name,
			    isfinite(value) ? json_real(round(1e4 * value) / 1e4 + 0.0)
					    : json_null());
}

double figure_of(const json_t *entry, const char *name)
{
	const json_t *figure = json_object_get(json_object_get(entry, "figures"), name);

	return json_is_number(figure) ? json_number_value(figure) : NAN;
}

double noticeable(const struct inquiry *inquiry)
{
	return fmax(NOTICEABLE, 2 * inquiry->tolerance);
}

void inquiry_note_noise(struct inquiry *inquiry, const json_t *entry)
{
	record_add_finding(inquiry->record, field_text(entry, "name"), RESULT_SKIP, CAUSE_NOISE,
			   "stray traffic exceeds the tolerance in most repeats; choose a quieter "
			   "--cpu, or raise --repeat.");
}

/* The audit is content with one quiet repeat, but figures are medians. */
static bool is_restless(const struct inquiry *inquiry, const struct claims *claims)
{
	const struct claim *anchor = claims_find(claims, ROLE_LLC_MISSES);

	return anchor && anchor->judged &&
	       anchor->value - anchor->at_most > claims->lines * noticeable(inquiry) / 2;
}

enum answer control_fails(struct inquiry *inquiry, const json_t *entry)
{
	bool judged = false, noisy = false, excused = false;
	struct claims claims;

	if (!entry)
		return ANSWER_UNKNOWN;
	claims_read(&claims, entry, ALL_PASSES, inquiry->tolerance);
	if (report_deviations(inquiry->record, &claims) > 0)
		return ANSWER_YES;
	for_each_claim (claim, &claims) {
		judged |= claim->judged;
		noisy |= standing_of(&claims, claim) == STANDING_NOISY ||
			 standing_of(&claims, claim) == STANDING_UNWITNESSED;
		excused |= standing_of(&claims, claim) == STANDING_EXCUSED;
	}
	noisy |= is_restless(inquiry, &claims);
	if (noisy)
		inquiry_note_noise(inquiry, entry);
	return judged && !noisy ? answer_if(excused) : ANSWER_UNKNOWN;
}

static bool has_finding(const json_t *record, const char *result, const char *cause)
{
	const json_t *finding;
	size_t i;

	json_array_foreach (json_object_get(record, "findings"), i, finding)
		if (field_is(finding, "result", result) &&
		    (!cause || field_is(finding, "cause", cause)))
			return true;
	return false;
}

bool has_failure(const struct inquiry *inquiry)
{
	return has_finding(inquiry->record, "fail", NULL);
}

const char *percent_text(double figure, char text[24])
{
	double tenths = round(1000 * figure) + 0.0;

	if (!isfinite(figure))
		return "-";
	snprintf(text, 24, "%.*f%%", tenths != 0 && fabs(tenths) < 10, tenths / 10);
	return text;
}

/* Stray traffic can open any gap, so one noisy variant leaves every question open. */
static bool is_too_noisy(const struct inquiry *inquiry)
{
	return has_finding(inquiry->record, "skip", CAUSE_NOISE);
}

void inquiry_observe(struct inquiry *inquiry, enum answer appeared, const char *format, ...)
{
	va_list args;

	if (appeared == ANSWER_UNKNOWN || is_too_noisy(inquiry))
		return;
	va_start(args, format);
	json_object_update_new(json_object_get(inquiry->record, "case"),
			       json_pack("{s:o, s:o}", "appeared", value_answer(appeared),
					 "observation", value_vformat(format, args)));
	va_end(args);
}

static json_t *explanations_of(const struct inquiry *inquiry)
{
	return json_object_get(json_object_get(inquiry->record, "case"), "explanations");
}

void inquiry_weigh(struct inquiry *inquiry, const struct explanation *explanation,
		   enum answer supported, const char *format, ...)
{
	const char *needs = is_too_noisy(inquiry) ? "a quieter machine" : explanation->needs;
	va_list args;

	if (is_too_noisy(inquiry))
		supported = ANSWER_UNKNOWN;
	va_start(args, format);
	json_array_append_new(explanations_of(inquiry),
			      json_pack("{s:s, s:s, s:s?, s:o, s:o}", "name", explanation->name,
					"claim", explanation->claim, "cause", explanation->cause,
					"supported", value_answer(supported), "evidence",
					supported == ANSWER_UNKNOWN
						? json_sprintf("The test needs %s.", needs)
						: value_vformat(format, args)));
	va_end(args);
}

/* The view shows all of this; as findings it reaches the formats that show nothing else. */
static void in_detail(json_t *finding)
{
	json_object_set_new(finding, "detail", json_true());
}

static size_t report_supported(struct inquiry *inquiry)
{
	const json_t *each;
	size_t i, supported = 0;

	json_array_foreach (explanations_of(inquiry), i, each) {
		if (!json_is_true(json_object_get(each, "supported")))
			continue;
		supported++;
		if (*field_text(each, "cause"))
			in_detail(record_add_finding(
				inquiry->record, NULL, RESULT_KNOWN, field_text(each, "cause"),
				"The counts support %s: %s. %s", field_text(each, "name"),
				field_text(each, "claim"), field_text(each, "evidence")));
	}
	return supported;
}

static bool is_explained_loss(const json_t *record)
{
	const json_t *finding;
	size_t i;

	json_array_foreach (json_object_get(record, "findings"), i, finding)
		if (finding_blocks_verdict(finding) || field_is(finding, "result", "fail"))
			return true;
	return false;
}

void inquiry_close(struct inquiry *inquiry)
{
	const json_t *summary = json_object_get(inquiry->record, "case");
	const json_t *appeared = json_object_get(summary, "appeared");

	if (json_is_null(appeared)) {
		if (!is_explained_loss(inquiry->record))
			record_add_finding(
				inquiry->record, NULL, RESULT_SKIP, CAUSE_UNAVAILABLE,
				"the events that would show the discrepancy could not be "
				"counted; see 'pmuaudit doctor'.");
		return;
	}
	in_detail(record_add_finding(
		inquiry->record, NULL, json_is_true(appeared) ? RESULT_KNOWN : RESULT_PASS, NULL,
		"The discrepancy %s. %s", json_is_true(appeared) ? "appeared" : "did not appear",
		field_text(summary, "observation")));
	if (report_supported(inquiry) == 0 && json_is_true(appeared) && !has_failure(inquiry))
		record_add_finding(
			inquiry->record, NULL, RESULT_KNOWN, CAUSE_UNATTRIBUTED,
			"None of the explanations that could be tested accounts for it.");
}
