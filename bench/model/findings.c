#include "bench/model/findings.h"

#include <math.h>
#include <string.h>

const char *const result_names[] = { "pass", "fail", "known", "skip", NULL };
const char *const compared_result_names[] = { "", "skip", "known", "pass", "fail", NULL };
const char *const cell_names[] = { "none", "skip", "known", "pass", "odd", "fail", NULL };
const char *const trait_names[] = { "microcode", "bios",    "kernel",	 "smt",
				    "cpus",	 "numa",    "channels",	 "prefetchers",
				    "turbo",	 "latency", "bandwidth", NULL };
const char *const verdict_names[] = { "untested", "pass", "fail", NULL };
const char *const node_state_names[] = { "recorded",  "down",	   "busy",
					 "refused",   "timed-out", "silent",
					 "cancelled", "unusable",  NULL };
const char *const zero_names[] = { "", "expected", "suspicious", "unmeasured", NULL };
const char *const sum_kind_names[] = {
	"partition", "subset", "open", "populations", "scopes", NULL
};
const char *const role_status_names[] = { "not-exercised", "pass", "fail", NULL };

struct analysis *analysis_new(struct pool *pool, const struct measurement *measurement)
{
	struct analysis *analysis = POOL_COPY(pool, (struct analysis){ .measurement = measurement,
								       .expected_misses = NAN,
								       .deviation = NAN });

	for_each (count, measurement->counts)
		list_add(pool, analysis->counts, (struct judged_count){ .count = count });
	return analysis;
}

void findings_start(struct findings *findings, const struct run *run)
{
	*findings = (struct findings){ .pool = run->pool };
	for_each (measurement, run->measurements)
		list_add(run->pool, findings->analyses, analysis_new(run->pool, measurement));
}

struct finding *findings_vadd(struct findings *findings, const char *experiment, enum result result,
			      const char *cause, const char *format, va_list args)
{
	struct pool *pool = findings->pool;
	struct finding finding = { experiment, result, cause,
				   .text = pool_vformat(pool, format, args), .cpu = -1 };

	return list_add(pool, findings->all, POOL_COPY(pool, finding));
}

struct finding *findings_add(struct findings *findings, const char *experiment, enum result result,
			     const char *cause, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct finding *finding = findings_vadd(findings, experiment, result, cause, format, args);
	va_end(args);
	return finding;
}

struct analysis *findings_analysis(const struct findings *findings, const char *name)
{
	for_each (analysis, findings->analyses)
		if (text_is(analysis->measurement->name, name))
			return analysis;
	return NULL;
}

const char *finding_predicate(const struct finding *finding)
{
	size_t length = strlen(or_empty(finding->file));

	return length && strncmp(finding->text, finding->file, length) == 0 &&
			       finding->text[length] == ' '
		       ? finding->text + length + 1
		       : NULL;
}

bool finding_blocks_verdict(const struct finding *finding)
{
	static const char *const losses[] = {
		CAUSE_PLACEMENT,   CAUSE_COUNTERS_TAKEN, CAUSE_WRITE_IGNORED, CAUSE_NOISE,
		CAUSE_NO_COUNTERS, CAUSE_UNAVAILABLE,	 CAUSE_LOST_ROLE,     CAUSE_INCONCLUSIVE,
		CAUSE_TIMEOUT,	   CAUSE_BORROWED,	 CAUSE_UNREADABLE,
	};

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++)
		if (text_is(finding->cause, losses[i]))
			return finding->result == RESULT_SKIP;
	return false;
}

const struct finding *findings_deciding(const struct findings *findings, size_t *count)
{
	const struct finding *first = NULL;

	*count = 0;
	for_each (finding, findings->all) {
		bool lost = finding_blocks_verdict(finding) || finding->required;

		if ((findings->verdict == VERDICT_FAIL ? finding->result == RESULT_FAIL : lost) &&
		    ++*count == 1)
			first = finding;
	}
	return first;
}

enum verdict findings_conclude(struct findings *findings)
{
	bool failed = false, lost = false, checked = false;

	for_each (finding, findings->all) {
		failed |= finding->result == RESULT_FAIL;
		lost |= finding_blocks_verdict(finding) || finding->required;
		checked |= finding->result != RESULT_SKIP;
	}
	findings->verdict = checked && !lost ? VERDICT_PASS : VERDICT_UNTESTED;
	if (failed)
		findings->verdict = VERDICT_FAIL;
	return findings->verdict;
}

double number_named(const struct named_numbers *numbers, const char *name)
{
	for_each (number, *numbers)
		if (text_is(number.name, name))
			return number.value;
	return NAN;
}

void numbers_set(struct pool *pool, struct named_numbers *numbers, const char *name, double value)
{
	size_t at = 0;

	while (at < numbers->count && !text_is(numbers->at[at].name, name))
		at++;
	if (at == numbers->count)
		list_add(pool, *numbers, (struct named_number){ pool_text(pool, name), 0 });
	numbers->at[at].value = value;
}
