#include "bench/record/record.h"

#include <jansson.h>

#include "bench/model/fleet.h"
#include "bench/model/sweep.h"
#include "bench/model/trust.h"
#include "bench/record/tables.h"

/* clang-format off */
#define STRUCT struct role_result
static TABLE(role_result_table,
	FIELD("role", role, REQUIRED),
	FIELD("event", event, ALWAYS),
	WORD("status", status, role_status_names, ALWAYS),
	FIELD("counted_lines", counted_lines, ALWAYS),
	FIELD("counted_nothing", counted_nothing, ALWAYS),
	FIELD("cpu", cpu, 0));
#undef STRUCT

#define STRUCT struct fleet_node
static TABLE(fleet_node_table,
	FIELD("node", name, REQUIRED),
	WORD("state", state, node_state_names, ALWAYS),
	WORD("verdict", verdict, verdict_names, ALWAYS),
	FIELD("backend", backend, ALWAYS),
	FIELD("reason", reason, ALWAYS));
#undef STRUCT

#define STRUCT struct findings
static TABLE(findings_table,
	WORD("verdict", verdict, verdict_names, REQUIRED),
	POINTERS("findings", all, finding_table, REQUIRED),
	POINTERS("roles", roles, role_result_table, 0),
	POINTER("comparison", comparison, comparison_table, 0),
	POINTERS("fleet", fleet, fleet_node_table, 0),
	POINTERS("groups", groups, machine_group_table, 0),
	POINTER("", sweep, sweep_table, FLAT),
	POINTERS("trust", ratings, rating_table, 0),
	POINTER("case", forum_case, case_result_table, 0),
	FIELD("gate_notes", gate_notes, 0),
	POINTERS("experiments", analyses, analysis_table, REQUIRED));
#undef STRUCT

#define STRUCT struct record
static TABLE(record_table,
	FIELD("format", format, REQUIRED),
	INLINE("", run, run_table, FLAT),
	INLINE("", findings, findings_table, FLAT));
#undef STRUCT
/* clang-format on */

struct record *record_new(const char *command, enum origin origin)
{
	struct pool *pool = pool_new();
	struct record *record = POOL_COPY(pool, (struct record){ .format = RECORD_FORMAT });

	run_start(&record->run, pool, command, origin);
	findings_start(&record->findings, &record->run);
	return record;
}

void record_free(struct record *record)
{
	if (!record)
		return;
	json_decref(record->loaded);
	pool_free(record->run.pool);
}

void record_write(const struct record *record, FILE *out)
{
	fields_write(&record_table, record, record->loaded, out);
}

bool record_has_key(const char *key)
{
	return table_has_key(&record_table, key);
}

struct facts record_machine_facts(const struct record *record)
{
	struct facts facts = { 0 };

	fields_describe(record->run.pool, &machine_table, &record->run.machine, &facts);
	return facts;
}

struct facts record_settings_facts(const struct record *record)
{
	struct facts facts = { 0 };

	fields_describe(record->run.pool, &settings_table, &record->run.settings, &facts);
	return facts;
}

struct machine_facts record_copy_machine(const struct record *record, struct pool *pool)
{
	struct machine_facts machine = { 0 };
	struct error none; /* it was read once already */

	if (!record->loaded)
		return record->run.machine;
	fields_read(&(struct field_reader){ .pool = pool }, &machine_table, &machine,
		    json_object_get(record->loaded, "machine"), &none);
	return machine;
}

struct record *record_from_json(json_t *document, struct error *err)
{
	struct pool *pool = pool_new();
	struct record *record = POOL_COPY(pool, (struct record){ .loaded = document });
	struct run *run = &record->run;

	run->pool = record->findings.pool = pool;
	if (fields_read(&(struct field_reader){ .pool = pool }, &record_table, record, document,
			err) < 0) {
		record_free(record);
		return NULL;
	}
	run->command = run->command ? run->command : "run";
	/* In the file a measurement and its analysis share one entry. The reader made both. */
	for_each (analysis, record->findings.analyses) {
		struct measurement *measurement = (struct measurement *)analysis->measurement;

		list_add(pool, run->measurements, measurement);
		for_each (judged, analysis->counts)
			list_add(pool, measurement->counts, (struct count *)judged.count);
	}
	for_each (observation, sweep_observations(&record->findings))
		list_add(pool, run->subjects, observation->subject);
	for_each (rating, record->findings.ratings)
		list_add(pool, run->candidates, rating->candidate);
	return record;
}
