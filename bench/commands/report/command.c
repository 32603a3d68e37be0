#include "bench/commands/command.h"
#include "bench/record/load.h"

static const struct option_spec options[] = {
	{ "exit-code", 0, NULL, "exit by the record's verdict: 0 pass, 1 fail, 3 untested" },
	{ 0 },
};

static int run(struct invocation *call, struct error *err)
{
	if (call->args->operand_count != 1)
		return error_set(err, ERROR_USAGE,
				 "name a file saved with --format json, or '-' for standard input",
				 "report takes one record");
	call->record = record_load(call->args->operands[0], err);
	if (!call->record)
		return -1;
	return args_has(call->args, "exit-code") ? command_finish(call, err)
						 : call->console->write_record(call, err);
}

const struct command command_report = {
	.name = "report",
	.rank = 110,
	.summary = "render a saved record in any format",
	.operands = "RECORD",
	.description = "Renders a record that was saved with --format json; '-' reads standard "
		       "input. It needs no counters and judges nothing anew, so it exits 0 "
		       "whatever the record's verdict, unless --exit-code is given.",
	.options = { options, record_output_options },
	.examples = { "pmuaudit report audit.json",
		      "pmuaudit report audit.json --format html -o audit.html",
		      "pmuaudit report audit.json --format markdown --anonymous" },
	.run = run,
};
