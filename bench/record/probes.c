#include "bench/record/probes.h"

#include "bench/record/experiments.h"
#include "bench/record/tables.h"

/* clang-format off */
#define STRUCT struct probe
static TABLE(request_table,
	FIELD("heading", heading, REQUIRED),
	POINTER("", experiment, experiment_table, FLAT | REQUIRED));
static TABLE(source_table,
	FIELD("name", name, 0),
	FIELD("heading", heading, REQUIRED));
#undef STRUCT

#define STRUCT struct probe_file
static TABLE(probe_file_table,
	FIELD("format", format, REQUIRED),
	FIELD("summary", summary, 0),
	STRUCTS("requests", requests, request_table, REQUIRED),
	STRUCTS("sources", sources, source_table, KEYED | REQUIRED));
#undef STRUCT
/* clang-format on */

int probes_load(struct pool *pool, struct probe_file *file, struct error *err)
{
	const char *path, *text = experiments_built_in("sweep", 0, &path);
	struct experiments audit;

	*file = (struct probe_file){ 0 };
	if (experiments_parse(pool, &probe_file_table, file, text, path, err) < 0 ||
	    experiments_load(pool, "audit", &audit, err) < 0)
		return -1;
	for_each (probe, file->requests)
		file->requests.at[probe_index].name = probe.experiment->name;
	for_each (probe, file->sources) {
		file->sources.at[probe_index].experiment = experiment_named(&audit, probe.name);
		if (!file->sources.at[probe_index].experiment)
			return error_set(err, ERROR_USAGE, "correct the file",
					 "%s: the audit has no experiment %s", path, probe.name);
	}
	return 0;
}
