#include <errno.h>
#include <unistd.h>

#include "bench/commands/explain/view.h"
#include "bench/commands/session_args.h"
#include "bench/import/import.h"
#include "bench/judge/judge.h"
#include "bench/record/load.h"

#define MOST_FORMATS 16

/* They say how to read counts, which a record has settled. */
static const struct option_spec import_options[] = {
	{ "from", 0, "FORMAT",
	  "perf, perf-csv, perf-json, perf-c2c, perf-mem, likwid, vtune, pcm-numa, pcm-memory, "
	  "papi or plain" },
	{ "profile", 0, "NAME|FILE", "the CPU that was measured (default: as the input says)" },
	{ "expect", 0, "N", "the true number of lines or loads" },
	{ "placement", 0, "WHERE", "local or remote: where the memory was bound" },
	{ 0 },
};

static const struct option_spec judge_options[] = {
	{ "tolerance", 0, "SHARE", "as 0.03 or 3% (the default, unless a record has its own)" },
	{ 0 },
};

static int read_format(const struct args *args, struct import_request *request, struct error *err)
{
	const char *names[MOST_FORMATS] = { NULL };
	int choice = -1;

	for (size_t i = 0; reader_at(i); i++)
		names[i] = reader_at(i)->name;
	if (args_choice(args, "from", names, &choice, err) < 0)
		return -1;
	request->format = choice < 0 ? NULL : reader_at(choice);
	return 0;
}

static int read_truth(const struct args *args, struct import_request *request, struct error *err)
{
	int choice = -1;

	if (expect_from_args(&request->accesses, args, err) < 0)
		return -1;
	if (args_choice(args, "placement", placement_names + PLACEMENT_LOCAL, &choice, err) < 0)
		return -1;
	request->placement = choice < 0 ? PLACEMENT_UNKNOWN : PLACEMENT_LOCAL + choice;
	return 0;
}

/* Its run takes the place of the one that imports would have filled. */
static int reopen(struct invocation *call, FILE *file, const char *name, struct error *err)
{
	if (call->args->operand_count > 1)
		return error_set(err, ERROR_USAGE,
				 "give a record alone, or several to 'pmuaudit compare'",
				 "%s is a pmuaudit record, among other files", name);
	for (const struct option_spec *option = import_options; option->name; option++)
		if (args_has(call->args, option->name))
			return error_set(err, ERROR_USAGE,
					 "leave it out, or give the counts themselves",
					 "%s is a pmuaudit record, to which --%s does not apply",
					 name, option->name);
	record_free(call->record);
	call->record = record_read(file, name, err);
	if (!call->record)
		return -1;
	if (!judge_knows(call->record->run.command) || call->record->run.timing)
		return error_set(err, ERROR_USAGE, "show it with 'pmuaudit report'",
				 "%s is a record of '%s', which has no counts to judge again", name,
				 call->record->run.command);

	bool gated = call->record->findings.gate_notes > 0;

	if (record_reopen(call->record, name, err) < 0)
		return -1;
	if (gated)
		run_add_note(&call->record->run, "These findings are without the --allow, --strict "
						 "or --baseline that the run had.");
	return 0;
}

static int read_path(struct invocation *call, const char *path,
		     const struct import_request *request, struct error *err)
{
	bool piped = text_is(path, "-");
	const char *name = piped ? "standard input" : path;
	FILE *file = piped ? stdin : fopen(path, "re");

	if (!file)
		return error_set(err, ERROR_USAGE,
				 "name a file that can be read, or '-' for standard input",
				 "cannot open %s: %s", path, strerror(errno));

	int status = record_is_next(file)
			     ? reopen(call, file, name, err)
			     : import_input(&call->record->run, file, name, request, err);

	if (!piped)
		fclose(file);
	return status;
}

static int run(struct invocation *call, struct error *err)
{
	const struct args *args = call->args;
	struct import_request request = { .event_dir = event_dir_from_args(args) };
	struct profile *profile = NULL;
	double tolerance = 0;

	if (read_format(args, &request, err) < 0 || read_truth(args, &request, err) < 0 ||
	    tolerance_from_args(&tolerance, args, err) < 0 ||
	    (args_has(args, "profile") &&
	     profile_load(&profile, args_text(args, "profile"), err) < 0))
		return -1;
	call->record = record_new("explain", ORIGIN_IMPORTED);
	call->record->run.profile = run_keep_profile(&call->record->run, profile);
	if (args->operand_count == 0 && isatty(STDIN_FILENO))
		call->console->say("paste the counts, then press Ctrl-D");
	for (size_t i = 0; i < MAX(args->operand_count, 1); i++)
		if (read_path(call, args->operand_count ? args->operands[i] : "-", &request, err) <
		    0)
			return -1;
	if (tolerance)
		call->record->run.settings.tolerance = tolerance;
	judge(&call->record->run, &call->record->findings);
	return command_finish(call, err);
}

const struct command command_explain = {
	.name = "explain",
	.rank = 70,
	.summary = "reconcile counts from perf, LIKWID, VTune, PCM or PAPI",
	.operands = "[FILE...]",
	.description =
		"Reads what perf, likwid-perfctr, VTune, PCM or PAPI printed, or typed lines of "
		"NAME and value, from files or standard input. Says what each event includes, "
		"which sums "
		"close, what is missing, and the command that would decide. It needs no counters. "
		"Exits 1 only for a contradiction, and 3 if there is too little to reconcile. "
		"Given one of pmuaudit's own records, it judges that run again from its raw "
		"counts.",
	.options = { import_options, judge_options, catalog_option_specs, record_output_options },
	.examples = { "pmuaudit explain counts.txt",
		      "perf stat -e cache-misses,LLC-load-misses ./app 2>&1 | pmuaudit explain",
		      "pmuaudit explain vtune.txt --placement local",
		      "pmuaudit explain likwid.txt --expect 1562500000",
		      "pmuaudit explain audit.json --tolerance 5%" },
	.run = run,
	.view = &view_explain,
};
