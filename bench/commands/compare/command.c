#include "bench/commands/peers.h"
#include "bench/commands/peers_view.h"
#include "bench/commands/session_args.h"
#include "bench/judge/compare/compare.h"
#include "bench/record/load.h"

static const struct option_spec options[] = {
	{ "tolerance", 0, "SHARE", "by which shares may differ, as 0.03 or 3% (the default)" },
	{ 0 },
};

static int add_peer(const struct record *record, const char *path, void *peers, struct error *err)
{
	return peers_add(peers, record, path, err);
}

static int run(struct invocation *call, struct error *err)
{
	const struct args *args = call->args;
	struct record *record = call->record = record_new("compare", ORIGIN_IMPORTED);
	double tolerance = DEFAULT_TOLERANCE;

	if (args->operand_count < 2)
		return error_set(err, ERROR_USAGE, "name files saved with --format json",
				 "compare takes two records or more");
	if (tolerance_from_args(&tolerance, args, err) < 0)
		return -1;

	struct peer_records peers = peers_start(record, tolerance);

	if (record_load_each(args->operands, args->operand_count, add_peer, &peers, err) < 0)
		return -1;
	if (args->operand_count == 2) {
		struct digest **pair = peers.digests->all.at;

		record->run.machine = pair[1]->machine;
		compare_pair(&record->findings, pair[0], pair[1], tolerance);
		findings_conclude(&record->findings);
	} else {
		peers_conclude(&peers);
	}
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
