#include "tests/unit/support_cases.h"

#include <math.h>
#include <stdlib.h>

#include "bench/record/cases.h"

static struct error err;
static char saved_name[64], *saved;
struct record *case_record;

struct record *open_simulated(struct session *session, const char *machine)
{
	const struct session_options options = { .simulate = machine, .seed = 1, .cpu = -1 };
	struct record *record = record_new("reproduce", ORIGIN_SIMULATED);

	record->run.settings.repeat = 1;
	assert_ok(session_open(session, &options, &record->run, &err));
	return record;
}

const char *saved_record(const char *name)
{
	if (text_is(saved_name, name))
		return saved;

	struct pool *pool = pool_new();
	const struct forum_case *forum_case;
	struct session session;
	size_t size;

	assert_ok(cases_find(pool, name, &forum_case, &err));
	free(saved);

	struct record *record = open_simulated(&session, forum_case->machine);
	FILE *out = open_memstream(&saved, &size);

	reproduce_measure(&session, forum_case);
	judge(&record->run, &record->findings);
	record_write(record, out);
	fclose(out);
	snprintf(saved_name, sizeof(saved_name), "%s", name);
	session_close(&session);
	record_free(record);
	pool_free(pool);
	return saved;
}

void start_from(const char *name)
{
	const char *text = saved_record(name);

	record_free(case_record);
	case_record = record_parse(text, strlen(text), name, &err);
	assert_ok(case_record ? record_reopen(case_record, name, &err) : -1);
}

int free_case_records(void **state)
{
	(void)state;
	record_free(case_record);
	free(saved);
	return 0;
}

struct measurement *case_measurement(const char *variant)
{
	const struct measurement *measurement = run_measurement(&case_record->run, variant);

	assert_non_null(measurement);
	return (struct measurement *)measurement;
}

static void set_total(struct measurement *measurement, const char *role, double value)
{
	for_each (total, measurement->totals)
		if (text_is(total.role->name, role))
			measurement->totals.at[total_index].value = value;
}

void set_count(const char *variant, const char *event, double share)
{
	struct measurement *measurement = case_measurement(variant);
	double value = round(share * measurement->accesses);
	size_t found = 0;

	for_each (count, measurement->counts) {
		if (text_is(role_name(count->role), event) || text_is(count->event, event)) {
			count->value = count->slot->samples.at[0] = value;
			count->slot->samples.count = 1;
			found++;
		}
	}
	set_total(measurement, event, value);
	assert_true(found > 0);
}

void set_units(const char *variant, const char *role, const double *shares)
{
	struct measurement *measurement = case_measurement(variant);
	double sum = 0;

	for_each (count, measurement->counts) {
		if (!text_is(role_name(count->role), role) || count->socket != 0)
			continue;
		count->value = *shares++ * measurement->accesses;
		sum += count->value;
		*count->passes = (struct uncore_passes){ .accesses = measurement->accesses };
		for (int pass = 0; pass < 2; pass++) {
			list_add(case_record->run.pool, count->passes->busy, count->value);
			list_add(case_record->run.pool, count->passes->idle, 0);
		}
	}
	set_total(measurement, role, sum);
}

const char *case_conclusion(void)
{
	static const char *const appearances[] = { "absent", "unknown", "appeared" };
	struct findings *findings = &case_record->findings;

	judge(&case_record->run, findings);

	const char *text = pool_format(findings->pool, "%s %s", verdict_names[findings->verdict],
				       appearances[findings->forum_case->appeared - ANSWER_NO]);

	for_each (each, findings->forum_case->explanations)
		if (each.supported != ANSWER_NO)
			text = pool_format(findings->pool, "%s %s%s", text, each.name,
					   each.supported == ANSWER_UNKNOWN ? "?" : "");
	return text;
}

bool case_finds(enum result result, const char *cause)
{
	for_each (finding, case_record->findings.all)
		if (finding->result == result && text_is(finding->cause, cause))
			return true;
	return false;
}

double figure_of(const char *variant, const char *name)
{
	return number_named(&findings_analysis(&case_record->findings, variant)->figures, name);
}
