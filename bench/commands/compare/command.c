#include "bench/commands/peers.h"
#include "bench/commands/peers_view.h"
#include "bench/commands/session_args.h"
#include "bench/judge/compare/pair.h"
#include "bench/record/load.h"

static const struct option_spec options[] = {
	{ "tolerance", 0, "SHARE", "by which shares may differ, as 0.03 or 3% (the default)" },
	{ 0 },
};

struct inputs {
	struct peer_records peers;
	struct record_paths paths;
	bool many;		 /* and not a pair of an earlier and a later one */
	struct error unreadable; /* the first such */
};

/* Among many, a crashed node must not hide the others. */
static int add_record(const struct record *record, const char *path, void *context,
		      struct error *err)
{
	struct inputs *inputs = context;
	struct record *result = inputs->peers.result;

	if (!record && (!inputs->many || err->kind != ERROR_USAGE))
		return -1;
	if (!record) {
		if (!result->findings.all.count)
			inputs->unreadable = *err;
		findings_add(&result->findings, NULL, RESULT_SKIP, CAUSE_UNREADABLE, "%s; %s.",
			     err->cause, err->remedy)
			->file = path;
		return 0;
	}
	/* An earlier report may lie among the records that it was made from. */
	if (inputs->many &&
	    (text_is(record->run.command, "compare") || text_is(record->run.command, "fleet"))) {
		run_add_note(&result->run, "A saved comparison among the records was left out.");
		return 0;
	}
	return peers_add(&inputs->peers, record, path, err);
}

static int find_records(struct inputs *inputs, const struct args *args, struct error *err)
{
	struct pool *pool = inputs->peers.result->run.pool;

	inputs->many = args->operand_count > 2;
	for (size_t i = 0; i < args->operand_count; i++) {
		int listed = record_list(pool, &inputs->paths, args->operands[i], err);

		if (listed < 0)
			return -1;
		inputs->many |= listed;
	}
	if (inputs->many || args->operand_count == 2)
		return 0;
	return error_set(err, ERROR_USAGE,
			 "name files saved with --format json, or their directory",
			 "compare takes two records or more");
}

static int run(struct invocation *call, struct error *err)
{
	struct record *record = call->record = record_new("compare", ORIGIN_IMPORTED);
	double tolerance = DEFAULT_TOLERANCE;

	if (tolerance_from_args(&tolerance, call->args, err) < 0)
		return -1;

	struct inputs inputs = { .peers = peers_start(record, tolerance) };
	const struct digests *digests = inputs.peers.digests;

	if (peers_from_args(&inputs.peers, call->args, err) < 0 ||
	    find_records(&inputs, call->args, err) < 0 ||
	    record_load_each(inputs.paths, add_record, &inputs, err) < 0)
		return -1;
	if (!digests->all.count && record->findings.all.count)
		return error_set(err, ERROR_USAGE, inputs.unreadable.remedy,
				 "no record could be read: %s", inputs.unreadable.cause);
	if (!digests->all.count)
		return error_set(err, ERROR_USAGE, "name the machines' own records",
				 "these records are comparisons themselves");
	if (inputs.many) {
		peers_conclude(&inputs.peers);
	} else {
		record->run.machine = digests->all.at[1]->machine;
		compare_pair(&record->findings, digests->all.at[0], digests->all.at[1], tolerance,
			     inputs.peers.ignored);
		findings_conclude(&record->findings);
	}
	return command_finish(call, err);
}

const struct command command_compare = {
	.name = "compare",
	.rank = 120,
	.summary = "show what changed between records, or find the odd ones out",
	.operands = "RECORD RECORD... | DIRECTORY",
	.description =
		"Given two records, the earlier first, shows which verdicts and shares changed "
		"beyond noise and what changed in the machine, and exits 1 on a regression. "
		"A check that the machine no longer offers is one; an experiment lost to noise, "
		"or a program's counts that differ, give 3. Given more, or a directory of *.json, "
		"groups like machines and exits 1 if any fails, or differs from its peers in "
		"counts, latency, bandwidth or a setting: microcode, bios, kernel, smt, cpus, "
		"numa, "
		"channels, prefetchers or turbo. All must have one origin and one command.",
	.options = { options, peer_options, record_output_options },
	.examples = { "pmuaudit compare before.json after.json",
		      "pmuaudit compare rack7 --ignore bios -o rack7.html" },
	.run = run,
	.view = &view_compare,
};
