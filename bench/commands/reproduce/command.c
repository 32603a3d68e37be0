#include "bench/commands/experiment_args.h"
#include "bench/commands/reproduce/reproduce.h"
#include "bench/commands/reproduce/view.h"
#include "bench/commands/session_args.h"
#include "bench/judge/judge.h"
#include "bench/record/cases.h"

static const struct option_spec options[] = {
	{ "event", 'e', "EVENT,...", "count these too in every variant, without judging them" },
	{ 0 },
};

static int list_cases(const struct invocation *call, struct error *err)
{
	struct forum_cases cases;

	if (cases_load(call->pool, &cases, err) < 0)
		return -1;

	struct page *page = page_new();

	PAGE_TABLE(page, "case", "the discrepancy");
	for_each (each, cases)
		PAGE_ROW(page, each.file.name, each.file.summary);
	page_text(page, "Run one on this machine, or on a model:");
	page_code(page, "sudo pmuaudit reproduce %s", cases.at->file.name);
	page_code(page, "pmuaudit reproduce %s --simulate %s", cases.at->file.name,
		  cases.at->machine);
	return command_list(call, &case_listing_table, &cases, page, err);
}

static int reproduce(struct invocation *call, struct session *session, struct error *err)
{
	const struct forum_case *forum_case;
	struct run *run = session->run;

	if (cases_find(run->pool, call->args->operands[0], &forum_case, err) < 0 ||
	    settings_from_args(&run->settings, call->args, err) < 0)
		return -1;

	const struct experiment_file *file = &forum_case->file;

	if (experiments_resolve_events(&file->experiments, session, call->args, EVENTS_SHOWN, err) <
		    0 ||
	    experiments_save(call, file, err) < 0)
		return -1;
	reproduce_measure(session, forum_case);
	judge(run, &call->record->findings);
	return command_finish(call, err);
}

static int run(struct invocation *call, struct error *err)
{
	struct session session;
	int status;

	if (call->args->operand_count > 1)
		return error_set(err, ERROR_USAGE, "name one case at a time",
				 "unexpected argument '%s'", call->args->operands[1]);
	if (call->args->operand_count == 0 && args_has(call->args, "save-experiment"))
		return error_set(err, ERROR_USAGE, "'pmuaudit reproduce' lists them",
				 "--save-experiment needs a case");
	if (call->args->operand_count == 0)
		return list_cases(call, err);
	status = session_from_args(&session, call, err) < 0 ? -1 : reproduce(call, &session, err);
	session_close(&session);
	return status;
}

const struct command command_reproduce = {
	.name = "reproduce",
	.rank = 65,
	.summary = "rerun a well-known discrepancy and test its explanations",
	.operands = "[CASE]",
	.description =
		"Runs a case as its reporter did, then changes one thing at a time, and says "
		"whether the discrepancy appeared and which explanations the counts support. "
		"Without a case it lists them. Exits 0 whether or not it appeared, 1 if a count "
		"contradicts its claim, 2 for bad usage, and 3 if this machine cannot host the "
		"case or is too noisy.",
	.options = { options, save_experiment_options, settings_option_specs, session_option_specs,
		     catalog_option_specs, record_output_options },
	.examples = { "pmuaudit reproduce", "sudo pmuaudit reproduce missing-llc-misses",
		      "pmuaudit reproduce remote-cache-fwd --simulate westmere-ep" },
	.run = run,
	.view = &view_reproduce,
};
