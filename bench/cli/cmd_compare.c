#include <stdlib.h>

#include "bench/cli/measure_args.h"
#include "bench/record/anonymous.h"
#include "bench/record/load.h"
#include "bench/verdict/fleet.h"

static const struct option_spec options[] = {
	{ "tolerance", 0, "SHARE", "by which shares may differ, as 0.03 or 3% (the default)" },
	{ 0 },
};

/* Only a digest is kept of each record, so that thousands fit. */
static int read_digests(struct digest *digests, const struct args *args, json_t *names,
			struct error *err)
{
	for (size_t i = 0; i < args->operand_count; i++) {
		json_t *record = record_load(args->operands[i], err);

		/* Only the record itself knows which host its facts may name. */
		if (args_has(args, "anonymous") &&
		    json_object_get(json_object_get(record, "machine"), "host"))
			record_anonymise(record);

		int status = record ? digest_record(&digests[i], record, args->operands[i], names,
						    i ? digests : NULL, err)
				    : -1;

		json_decref(record);
		if (status < 0 || compare_check_alike(&digests[0], &digests[i], err) < 0)
			return -1;
	}
	return 0;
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

	struct digest *digests = calloc(args->operand_count, sizeof(*digests));
	json_t *names = json_object();
	int status = digests ? read_digests(digests, args, names, &err) : error_no_memory(&err);
	int code = digests && status == 0
			   ? compare(digests, args->operand_count, measure.tolerance, &output)
			   : cli_fail(&err);

	for (size_t i = 0; digests && i < args->operand_count; i++)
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
