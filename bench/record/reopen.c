/* A loaded record, made ready for the judge. A file may hold anything, so all of it is checked. */
#include <jansson.h>

#include "bench/model/readers.h"
#include "bench/record/cases.h"
#include "bench/record/load.h"

static int resolve_profile(struct record *record, const json_t *owner, const char *key,
			   const struct profile **resolved, const char *name, struct error *err)
{
	json_t *document = json_object_get(owner, key);
	struct profile *profile = NULL;

	if (document &&
	    profile_from_json(&profile, document,
			      pool_format(record->run.pool, "the %s in %s", key, name), err) < 0)
		return -1;
	*resolved = run_keep_profile(&record->run, profile);
	return 0;
}

static int resolve_profiles(struct record *record, const char *name, struct error *err)
{
	const json_t *top = record->loaded;
	struct run *run = &record->run;

	for_each (reader, run->readers) {
		const json_t *own = json_array_get(json_object_get(top, "readers"), reader_index);

		if (resolve_profile(record, own, "profile", &reader->profile, name, err) < 0 ||
		    resolve_profile(record, own, "cpu_profile", &reader->cpu_profile, name, err) <
			    0)
			return -1;
	}
	if (resolve_profile(record, top, "profile", &run->profile, name, err) < 0)
		return -1;
	return resolve_profile(record, top, "cpu_profile", &run->cpu_profile, name, err);
}

/* The run's own, or a built-in one: a record must not make us open a file that it names. */
static int resolve_import(struct run *run, struct import *import, const char *name,
			  struct error *err)
{
	struct profile *profile = NULL;

	import->profile = run->profile;
	if (import->profile || !import->profile_name)
		return 0;
	for (size_t i = 0; profile_name(i); i++)
		if (text_is(profile_name(i), import->profile_name) &&
		    profile_load(&profile, profile_name(i), err) < 0)
			return -1;
	import->profile = run_keep_profile(run, profile);
	if (profile)
		return 0;
	return error_set(err, ERROR_USAGE, "explain the counts themselves, with --profile",
			 "%s cannot be judged again: it lacks the profile '%s'", name,
			 import->profile_name);
}

static bool is_on_topology(const struct topology *topology, const struct stage *stage)
{
	for (size_t i = 0; i < stage->holder_count; i++)
		if (!topology_cpu(topology, stage->holders[i]))
			return false;
	for_each (home, stage->homes)
		if (!topology_cpu(topology, home.cpu) || !topology_node(topology, home.node))
			return false;
	return topology_cpu(topology, stage->cpu) && topology_node(topology, stage->node);
}

static bool can_be_judged(const struct run *run, const struct measurement *measurement)
{
	const struct conditions *conditions = measurement->conditions;

	if (!conditions)
		return measurement->status == STATUS_NONE || measurement->status == STATUS_SKIPPED;
	return run->profile && run->machine.hardware && measurement->experiment &&
	       measurement->accesses > 0 && conditions->stage.stride > 0 &&
	       conditions->stage.source && conditions->passes <= measurement->counts.count &&
	       is_on_topology(&run->topology, &conditions->stage) &&
	       (measurement->status != STATUS_MEASURED || measurement->windows.count > 0);
}

static bool all_can_be_judged(const struct run *run)
{
	for_each (reader, run->readers) {
		const struct run part = run_of_reader(run, reader);

		if (!all_can_be_judged(&part))
			return false;
	}
	for_each (measurement, run->measurements)
		if (!can_be_judged(run, measurement))
			return false;
	return true;
}

static int refuse(const struct record *record, const char *name, struct error *err)
{
	return error_set(err, ERROR_USAGE,
			 "measure again with this version, or show it with 'pmuaudit report'",
			 "%s cannot be judged again: it lacks the raw windows, the topology or the "
			 "profile, which %s",
			 name,
			 record->run.topology.cpu_count ? "have been changed or taken out"
							: "older versions did not save");
}

int record_reopen(struct record *record, const char *name, struct error *err)
{
	struct run *run = &record->run;

	if (resolve_profiles(record, name, err) < 0)
		return -1;
	if ((run->origin != ORIGIN_IMPORTED && !run->topology.cpu_count) ||
	    !readers_are_consistent(run) || !all_can_be_judged(run))
		return refuse(record, name, err);
	for_each (measurement, run->measurements) {
		if (measurement->import && resolve_import(run, measurement->import, name, err) < 0)
			return -1;
		if (measurement->conditions)
			measurement_summarise(run->pool, measurement);
	}
	if (record->findings.forum_case &&
	    cases_find(run->pool, record->findings.forum_case->name, &run->forum_case, err) < 0)
		return -1;
	run->notes.count -= MIN(record->findings.gate_notes, run->notes.count);
	findings_start(&record->findings, run);
	json_decref(record->loaded);
	record->loaded = NULL;
	return 0;
}
