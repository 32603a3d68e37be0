#include "bench/record/claims.h"

#include <fnmatch.h>

#include "bench/record/experiments.h"
#include "bench/record/tables.h"

/* clang-format off */
#define STRUCT struct claim
static TABLE(claim_table,
	FIELD("names", names, REQUIRED),
	FIELD("groups", groups, 0),
	FIELD("events", events, 0),
	FIELD("claims", claims, 0),
	FIELD("may_add", may_add, 0),
	FIELD("unit", unit, 0),
	FIELD("untested", untested, 0));
#undef STRUCT

#define STRUCT struct synonym
static TABLE(synonym_table,
	FIELD("name", name, 0),
	FIELD("means", means, REQUIRED));
static TABLE(likwid_event_table,
	FIELD("name", name, REQUIRED),
	FIELD("folders", folders, REQUIRED),
	FIELD("means", means, REQUIRED));
#undef STRUCT

#define STRUCT struct quantity_list
TABLE(quantity_list_table,
	STRUCTS("quantities", quantities, synonym_table, KEYED | REQUIRED));
#undef STRUCT

#define STRUCT struct claim_file
static TABLE(claim_file_table,
	FIELD("format", format, REQUIRED),
	FIELD("summary", summary, 0),
	VALUES("surveyed", surveyed, REQUIRED),
	STRUCTS("likwid_folders", likwid_folders, synonym_table, KEYED | REQUIRED),
	STRUCTS("likwid_events", likwid_events, likwid_event_table, REQUIRED),
	STRUCTS("channel_events", channel_events, synonym_table, KEYED | REQUIRED),
	STRUCTS("perf", perf, claim_table, REQUIRED),
	STRUCTS("likwid", likwid, claim_table, REQUIRED),
	STRUCTS("papi", papi, claim_table, REQUIRED),
	STRUCTS("metric", metric, claim_table, REQUIRED),
	STRUCTS("event", event, claim_table, REQUIRED));
#undef STRUCT

#define STRUCT struct trust_plan
static TABLE(plan_table,
	FIELD("format", format, REQUIRED),
	FIELD("summary", summary, 0),
	VALUES("audit", audit, REQUIRED),
	POINTERS("experiments", experiments, experiment_table, REQUIRED));
#undef STRUCT
/* clang-format on */

enum {
	CLAIMS_JSON,
	PLAN_JSON
};

int claims_load(struct pool *pool, struct claim_file *file, struct error *err)
{
	const char *path, *text = experiments_built_in("trust", CLAIMS_JSON, &path);

	*file = (struct claim_file){ 0 };
	return experiments_parse(pool, &claim_file_table, file, text, path, err);
}

int trust_experiments_load(struct pool *pool, struct experiments *experiments, struct error *err)
{
	const char *path, *text = experiments_built_in("trust", PLAN_JSON, &path);
	struct trust_plan plan = { 0 };
	struct experiments audit;

	*experiments = (struct experiments){ 0 };
	if (experiments_parse(pool, &plan_table, &plan, text, path, err) < 0 ||
	    experiments_load(pool, "audit", &audit, err) < 0)
		return -1;
	for_each (glob, plan.audit)
		for_each (experiment, audit)
			if (fnmatch(glob, experiment->name, 0) == 0 &&
			    !experiment_named(experiments, experiment->name))
				list_add(pool, *experiments, experiment);
	for_each (experiment, plan.experiments)
		list_add(pool, *experiments, experiment);
	return 0;
}
