#include "bench/record/experiments.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "bench/record/tables.h"

/* clang-format off */
#define STRUCT struct own_check
static TABLE(own_check_table,
	FIELD("count", count, REQUIRED),
	FIELD("equals", equals, OR_NUMBER),
	FIELD("at_least", at_least, OR_NUMBER),
	FIELD("at_most", at_most, OR_NUMBER),
	FIELD("tolerance", tolerance, 0),
	FIELD("summary", summary, 0));
#undef STRUCT

#define STRUCT struct experiment
TABLE(experiment_table,
	FIELD("name", name, REQUIRED),
	FIELD("summary", summary, 0),
	WORD("kernel", kernel, kernel_names, 0),
	FIELD("vector", vector, 0),
	WORD("isa", isa, isa_names, 0),
	WORD("footprint", footprint, footprint_names, 0),
	FIELD("bytes", bytes, 0),
	FIELD("stride", stride, 0),
	FIELD("offset", offset, 0),
	WORD("home", home, home_names, 0),
	FIELD("node", node, 0),
	WORD("pages", pages, pages_names, 0),
	WORD("holder", holder, holder_names, 0),
	WORD("state", state, line_state_names, 0),
	WORD("streamers", streamers, streamers_names, 0),
	WORD("each", each, each_names, 0),
	FIELD("saturated", saturated, 0),
	FIELD("threads", threads, 0),
	FIELD("chains", chains, 0),
	FIELD("sections", sections, 0),
	FIELD("window", window, 0),
	FIELD("copies", copies, 0),
	FIELD("keep_cached", keep_cached, 0),
	FIELD("with_set_up", with_set_up, 0),
	WORD("prefetch", prefetch, prefetch_state_names, 0),
	WORDS("prefetch_except", prefetch_except, prefetcher_names, 0),
	FIELD("every_slot", every_slot, 0),
	FIELD("roles", roles, 0),
	FIELD("basic", basic, 0),
	FIELD("uncore", uncore, 0),
	FIELD("optional", optional, 0),
	VALUES("events", events, 0),
	STRUCTS("expect", checks, own_check_table, 0));
#undef STRUCT

#define STRUCT struct experiment_file
TABLE(experiment_file_table,
	FIELD("$schema", schema, 0),
	FIELD("format", format, REQUIRED),
	FIELD("name", name, 0),
	FIELD("summary", summary, 0),
	FIELD("rank", rank, 0),
	POINTERS("experiments", experiments, experiment_table, REQUIRED));
#undef STRUCT
/* clang-format on */

static const struct {
	const char *path, *text;
} built_ins[] = {
#define ENTRY(path, text) { path, text },
#include "experiments.inc"
#undef ENTRY
};

int experiments_parse(struct pool *pool, const struct table *table, void *object, const char *text,
		      const char *name, struct error *err)
{
	const char *remedy = "correct the file";
	json_error_t syntax;
	json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &syntax);
	int status = 0;

	if (!document)
		return error_set(err, ERROR_USAGE, remedy, "%s is not JSON: line %d, column %d: %s",
				 name, syntax.line, syntax.column, syntax.text);
	if (json_object_get(document, "tool"))
		status = error_set(err, ERROR_USAGE,
				   "give it to 'pmuaudit explain', or to --baseline",
				   "%s is a record of a run, not a file of experiments", name);
	else if (json_number_value(json_object_get(document, "format")) != EXPERIMENT_FORMAT)
		status = error_set(err, ERROR_USAGE, remedy, "%s: .format must be %d", name,
				   EXPERIMENT_FORMAT);
	else if (fields_read(&(struct field_reader){ pool, .strict = true }, table, object,
			     document, err) < 0)
		status = error_set(err, ERROR_USAGE, remedy, "%s: %s", name, err->cause);
	json_decref(document);
	return status;
}

const char *experiments_built_in(const char *folder, size_t index, const char **name)
{
	size_t length = strlen(folder);

	for (size_t i = 0; i < ARRAY_SIZE(built_ins); i++) {
		*name = built_ins[i].path;
		if (strncmp(*name, folder, length) == 0 && (*name)[length] == '/' && index-- == 0)
			return built_ins[i].text;
	}
	return NULL;
}

/* A file without a rank comes last. */
static int by_rank(const void *left, const void *right)
{
	unsigned one = ((const struct experiment_file *)left)->rank - 1;
	unsigned other = ((const struct experiment_file *)right)->rank - 1;

	return (one > other) - (one < other);
}

int experiments_load(struct pool *pool, const char *folder, struct experiments *experiments,
		     struct error *err)
{
	struct experiment_file files[ARRAY_SIZE(built_ins)] = { 0 };
	const char *text, *name;
	size_t count = 0;

	for (; (text = experiments_built_in(folder, count, &name)); count++)
		if (experiments_parse(pool, &experiment_file_table, &files[count], text, name,
				      err) < 0)
			return -1;
	qsort(files, count, sizeof(*files), by_rank);
	*experiments = (struct experiments){ 0 };
	for (size_t i = 0; i < count; i++)
		for_each (experiment, files[i].experiments)
			list_add(pool, *experiments, experiment);
	return 0;
}
