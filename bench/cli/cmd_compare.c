#include <stdlib.h>

#include "bench/cli/measure_args.h"
#include "bench/record/load.h"
#include "bench/verdict/fleet.h"
#include "msr/base/memory.h"

static const struct option_spec options[] = {
	{ "tolerance", 0, "SHARE", "by which shares may differ, as 0.03 or 3% (the default)" },
	{ 0 },
};

struct reading {
	struct digest *digests;
	char *const *paths;
	json_t *names;
};

/* Only a digest is kept of each record, so that thousands fit. */
static int keep_digest(const json_t *record, size_t i, void *context, struct error *err)
{
	const struct reading *reading = context;
	struct digest *digests = reading->digests;

	if (digest_record(&digests[i], record, reading->paths[i], reading->names,
			  i ? digests : NULL, err) < 0)
		return -1;
	return compare_check_alike(&digests[0], &digests[i], err);
}

static int compare(struct digest *digests, size_t count, double tolerance,
		   const struct output *output)
{
	json_t *record = record_new("compare", ORIGIN_IMPORTED);

	json_object_update_new(record, json_pack("{s:s, s:{s:f}}", "origin", digests[0].origin,
						 "settings", "tolerance", tolerance));
	if (count == 2) {
		json_object_update(json_object_get(record, "machine"), digests[1].facts);
		json_object_del(json_object_get(record, "machine"), "pmuaudit");
		compare_pair(record, &digests[0], &digests[1], tolerance);
	} else {
		fleet_compare(record, digests, count, tolerance);
	}
	record_conclude(record);

	int code = output_record(output, record);

	json_decref(record);
	return code;
}

static int run(const struct args *args)
{
	struct measure_options measure;
	struct output output;
	struct error err;

	if (args->operand_count < 2) {
		cli_say("compare takes two records or more; name files saved with --format json");
		return EXIT_USAGE;
	}
	if (measure_options_from_args(&measure, args, &err) < 0 ||
	    output_prepare(&output, args, stdout, &err) < 0)
		return cli_fail(&err);

	struct digest *digests = must_have(calloc(args->operand_count, sizeof(*digests)));
	json_t *names = json_object();
	int status = record_load_each(args->operands, args->operand_count, keep_digest,
				      &(struct reading){ digests, args->operands, names }, &err);
	int code = status == 0 ? compare(digests, args->operand_count, measure.tolerance, &output)
			       : cli_fail(&err);

	for (size_t i = 0; i < args->operand_count; i++)
		digest_free(&digests[i]);
	free(digests);
	json_decref(names);
	return code;
}

const struct command command_compare = {
	.name = "compare",
	.rank = 120,
	.summary = "show what changed between records, or find the odd ones out",
	.operands = "RECORD RECORD...",
	.description =
		"Given two records, the earlier first, shows which verdicts and shares changed "
		"beyond noise and what changed in the machine, and exits 1 on a regression. "
		"A check that the machine no longer offers is one; an experiment lost to noise, or "
		"a "
		"program's counts that differ, give 3. Given more, groups like machines and exits "
		"1 "
		"if any fails or counts unlike its group. All must have one origin.",
	.options = { options, record_output_options },
	.examples = { "pmuaudit compare before.json after.json",
		      "pmuaudit compare rack7/*.json --format markdown" },
	.run = run,
};
