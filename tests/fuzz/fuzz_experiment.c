/*
 * Any text as a file of experiments: it is refused with a cause and a remedy, or it can be staged
 * within the limit on memory, and loads again once it is saved.
 */
#include <stdlib.h>
#include <string.h>

#include "bench/measure/stage.h"
#include "bench/record/experiment_file.h"
#include "bench/record/record.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void stage_on_a_model(const struct experiments *experiments)
{
	static const struct session_options options = { .simulate = "skylake-sp", .cpu = -1 };
	static struct session session;
	struct stage stage;
	struct error err;

	if (!session.run &&
	    session_open(&session, &options, &record_new("run", ORIGIN_SIMULATED)->run, &err) < 0)
		abort();
	for_each (experiment, *experiments)
		if (!stage_experiment(&stage, &session, experiment) &&
		    experiment_file_check_staged(&session, experiment, &err) == 0 &&
		    (stage.bytes > MOST_EXPERIMENT_BYTES || !stage.bytes))
			abort();
}

static void save_and_load(struct pool *pool, const struct experiments *experiments)
{
	struct experiments again = { 0 };
	struct error err;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	fields_write(&experiment_file_table,
		     &(struct experiment_file){ .format = EXPERIMENT_FORMAT,
						.experiments = *experiments },
		     NULL, out);
	fclose(out);
	if (experiment_file_parse(pool, text, "saved", &again, &err) < 0 ||
	    again.count != experiments->count)
		abort();
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pool *pool = pool_new();
	char *text = memcpy(pool_alloc(pool, size + 1, 1), data, size);
	struct experiments experiments = { 0 };
	struct error err;

	if (experiment_file_parse(pool, text, "input", &experiments, &err) == 0) {
		stage_on_a_model(&experiments);
		save_and_load(pool, &experiments);
	} else if (!*err.cause || !*err.remedy) {
		abort();
	}
	pool_free(pool);
	return 0;
}
