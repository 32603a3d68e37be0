#include "bench/commands/compare/view.h"
#include "bench/commands/record_digest.h"
#include "bench/commands/session_args.h"
#include "bench/judge/compare/groups.h"
#include "bench/record/load.h"

static const struct option_spec options[] = {
	{ "tolerance", 0, "SHARE", "by which shares may differ, as 0.03 or 3% (the default)" },
	{ 0 },
};

/* Only a digest is kept of each record, so that thousands fit. */
static int keep_digest(const struct record *record, const char *path, void *context,
		       struct error *err)
{
	struct digests *digests = context;

	digests_add_record(digests, record, path);
	return compare_check_alike(digests->all.at[0], &record->run, path, err);
}

static int run(struct invocation *call, struct error *err)
{
	const struct args *args = call->args;
	struct record *record = call->record = record_new("compare", ORIGIN_IMPORTED);
	struct digests *digests = digests_new(record->run.pool);
	double tolerance = DEFAULT_TOLERANCE;

	if (args->operand_count < 2)
		return error_set(err, ERROR_USAGE, "name files saved with --format json",
				 "compare takes two records or more");
	if (tolerance_from_args(&tolerance, args, err) < 0 ||
	    record_load_each(args->operands, args->operand_count, keep_digest, digests, err) < 0)
		return -1;
	record->run.origin = digests->all.at[0]->origin;
	record->run.settings.tolerance = tolerance;
	if (digests->all.count == 2) {
		record->run.machine = digests->all.at[1]->machine;
		compare_pair(&record->findings, digests->all.at[0], digests->all.at[1], tolerance);
	} else {
		compare_in_groups(&record->findings, digests, tolerance);
	}
	findings_conclude(&record->findings);
	return command_finish(call, err);
}

const struct command command_compare = {
	.name = "compare",
	.rank = 120,
	.summary = "show what changed between records, or find the odd ones out",
	.operands = "RECORD RECORD...",
	.description =
		"Given two records, the earlier first, shows which verdicts and shares changed "
		"beyond noise and what changed in the machine, and exits 1 on a regression. "
		"A check that the machine no longer offers is one; an experiment lost to noise, "
		"or a program's counts that differ, give 3. Given more, groups like machines and "
		"exits 1 if any fails or counts unlike its group. All must have one origin.",
	.options = { options, record_output_options },
	.examples = { "pmuaudit compare before.json after.json",
		      "pmuaudit compare rack7/*.json --format markdown" },
	.run = run,
	.view = &view_compare,
};
