#include "bench/cli/measure_args.h"
#include "bench/suite/reproduce.h"
#include "msr/base/text.h"

static int list_cases(const struct args *args)
{
	json_t *rows = json_array();
	struct page *page = page_new();
	const struct forum_case *each;

	page_table(page);
	page_column(page, ALIGN_LEFT, "case");
	page_column(page, ALIGN_LEFT, "the discrepancy");
	for (size_t i = 0; (each = case_at(i)); i++) {
		json_array_append_new(rows,
				      json_pack("{s:s, s:s, s:s}", "name", each->name, "summary",
						each->summary, "simulate", each->machine));
		page_row(page);
		page_cell(page, "%s", each->name);
		page_cell(page, "%s", each->summary);
	}
	page_text(page, "Run one on this machine, or on a model:");
	page_code(page, "sudo pmuaudit reproduce %s", case_at(0)->name);
	page_code(page, "pmuaudit reproduce %s --simulate %s", case_at(0)->name,
		  case_at(0)->machine);

	return output_listing(args, json_pack("{s:o}", "cases", rows), page);
}

static const struct forum_case *choose_case(const struct args *args, struct error *err)
{
	const struct forum_case *chosen = case_find(args->operands[0]);
	char names[256] = "";

	if (args->operand_count > 1) {
		error_set(err, ERROR_USAGE, "name one case at a time", "unexpected argument '%s'",
			  args->operands[1]);
		return NULL;
	}
	if (chosen)
		return chosen;
	for (size_t i = 0; case_at(i); i++)
		text_join(names, sizeof(names), ", ", case_at(i)->name);
	error_set(err, ERROR_USAGE, "", "unknown case '%s'", args->operands[0]);
	error_remedy(err, "choose from %s", names);
	return NULL;
}

static int run(const struct args *args)
{
	const struct forum_case *chosen;
	struct measure_options options;
	struct output output;
	struct error err;
	struct lab lab;
	int status;

	if (args->operand_count == 0)
		return list_cases(args);
	if (!(chosen = choose_case(args, &err)) ||
	    measure_options_from_args(&options, args, &err) < 0 ||
	    output_prepare(&output, args, stdout, &err) < 0)
		return cli_fail(&err);
	if (lab_from_args(&lab, args, "reproduce", &err) < 0) {
		status = cli_fail(&err);
	} else {
		reproduce_run(&lab, chosen, &options);
		release_lab(&lab);
		status = report_lab(&lab, &output);
	}
	lab_close(&lab);
	return status;
}

const struct command command_reproduce = {
	.name = "reproduce",
	.rank = 65,
	.summary = "rerun a well-known discrepancy and test its explanations",
	.operands = "[CASE]",
	.description =
		"Runs a case as its reporter did, then changes one thing at a time, and says "
		"whether "
		"the discrepancy appeared and which explanations the counts support. Without a "
		"case "
		"it lists them. Exits 0 whether or not it appeared, 1 if a count contradicts its "
		"claim, 2 for bad usage, and 3 if this machine cannot host the case or is too "
		"noisy.",
	.options = { measure_option_specs, lab_option_specs, record_output_options },
	.examples = { "pmuaudit reproduce", "sudo pmuaudit reproduce missing-llc-misses",
		      "pmuaudit reproduce remote-cache-fwd --simulate westmere-ep" },
	.run = run,
};
