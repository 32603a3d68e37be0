#include "bench/commands/emit_profile.h"
#include "bench/commands/gate.h"
#include "bench/commands/session_args.h"
#include "bench/commands/trust/survey.h"
#include "bench/commands/trust/view.h"
#include "bench/judge/judge.h"
#include "bench/judge/trust/truth.h"
#include "bench/record/claims.h"
#include "pmu/catalog/browse.h"

static const struct option_spec options[] = {
	{ "likwid", 0, "DIR|FILE", "one of LIKWID's group files, or a folder of them; repeatable" },
	{ "papi", 0, "FILE", "PAPI's papi_events.csv" },
	{ "metrics", 0, "FILE", "metrics in perf's JSON; repeatable" },
	{ "formula", 0, "EXPR", "a formula of your own over events; repeatable" },
	{ "claims", 0, "QUANTITY", "what that should give, as in loads or 64*l2_fills" },
	{ "quantities", 0, NULL, "list what a formula can claim" },
	{ "all", 0, NULL, "every core event in this CPU's lists" },
	{ "scan", 0, NULL, "every raw event code and unit-mask bit; takes minutes" },
	{ "emit-profile", 0, "FILE", "write a profile with the events that were found good" },
	{ 0 },
};

static int list_quantities(const struct invocation *call, struct error *err)
{
	struct page *page = page_new();
	struct quantity_list listing = { 0 };

	page_table(page);
	page_column(page, ALIGN_LEFT, "quantity");
	page_column(page, ALIGN_LEFT, "the number of");
	for (size_t i = 0; truth_name_at(i); i++) {
		struct truth_name each = truth_describe(page->pool, truth_name_at(i));

		list_add(page->pool, listing.quantities,
			 (struct synonym){ .name = each.name, .means = each.words });
		page_row(page);
		page_cell(page, "%s", each.name);
		page_cell(page, "%s", each.words);
	}
	return command_list(call, &quantity_list_table, &listing, page, err);
}

/* Everything that can be wrong with the options is found before a register is written. */
static int trust(struct invocation *call, struct survey *survey, struct error *err)
{
	const struct args *args = call->args;
	const char *path = args_text(args, "emit-profile");
	struct session *session = survey->session;
	struct run *run = session->run;
	struct experiments experiments;
	struct gate_rules rules;

	survey->pool = run->pool;
	survey->events = pool_alloc(run->pool, 1, sizeof(*survey->events));
	if (session->profile &&
	    (catalog_from_args(&survey->catalog, args, session->profile, err) < 0 ||
	     !catalog_list(survey->catalog, FROM_INTEL, SCOPE_CORE, err)))
		return -1;
	if (settings_from_args(&run->settings, args, err) < 0 ||
	    (path && call->console->check_file(path, err) < 0) ||
	    claims_load(run->pool, &survey->claims, err) < 0 ||
	    trust_experiments_load(run->pool, &experiments, err) < 0 ||
	    survey_choose(survey, err) < 0 || gate_prepare(&rules, args, run, err) < 0)
		return -1;
	survey_measure(survey, &experiments);
	judge(run, &call->record->findings);
	gate_apply(&rules, call->record);
	return finish_with_profile(call, &session->pmu, survey->events, err);
}

static int run(struct invocation *call, struct error *err)
{
	struct session session;
	struct survey survey = { .args = call->args, .session = &session };

	if (args_has(call->args, "quantities"))
		return list_quantities(call, err);

	int status = session_from_args(&session, call, err) < 0 ? -1 : trust(call, &survey, err);

	catalog_close(survey.catalog);
	session_close(&session);
	return status;
}

const struct command command_trust = {
	.name = "trust",
	.rank = 15,
	.summary = "say which of perf's, LIKWID's and PAPI's numbers are right here",
	.operands = "[NAME...]",
	.description = "Counts each name in kernels with known answers, and rates it good, caveat, "
		       "wrong or "
		       "untested. A NAME is a generic event of perf's, a group or metric, a "
		       "preset, an event, a "
		       "glob of those, or a tool. Without one, it surveys perf's generic events "
		       "and the files "
		       "given, or else the LIKWID and PAPI that are installed. Exits 1 if a name "
		       "is wrong, and "
		       "3 if none could be rated.",
	.options = { options, settings_option_specs, session_option_specs, catalog_option_specs,
		     gate_options, record_output_options },
	.examples = { "sudo pmuaudit trust -o trust.html",
		      "sudo pmuaudit trust LLC-load-misses MEM PAPI_L3_TCM 'L2_*'",
		      "sudo pmuaudit trust --formula '64 * L2_LINES_IN.ALL' --claims '64 * "
		      "l2_fills'",
		      "pmuaudit trust --simulate zen3 dTLB-loads cache-misses  # exit 1" },
	.run = run,
	.view = &view_trust,
};
