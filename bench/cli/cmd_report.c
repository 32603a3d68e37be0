#include "bench/cli/output.h"
#include "bench/record/load.h"

static int run(const struct args *args)
{
	struct output output;
	struct error err;

	if (args->operand_count != 1) {
		cli_say("report takes one record; name a file saved with --format json, or '-' for "
			"standard input");
		return EXIT_USAGE;
	}
	if (output_prepare(&output, args, stdout, &err) < 0)
		return cli_fail(&err);

	json_t *record = record_load(args->operands[0], &err);
	int code = record ? output_rendering(&output, record) : cli_fail(&err);

	json_decref(record);
	return code;
}

const struct command command_report = {
	.name = "report",
	.rank = 110,
	.summary = "render a saved record in any format",
	.operands = "RECORD",
	.description = "Renders a record that was saved with --format json; '-' reads standard "
		       "input. It needs no counters and judges nothing anew, so it exits 0 "
		       "whatever the record's verdict.",
	.options = { record_output_options },
	.examples = { "pmuaudit report audit.json",
		      "pmuaudit report audit.json --format html -o audit.html",
		      "pmuaudit report audit.json --format markdown --anonymous" },
	.run = run,
};
