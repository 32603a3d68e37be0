#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "bench/cli/gate.h"
#include "bench/cli/measure_args.h"
#include "bench/cli/run_list.h"
#include "bench/suite/audit.h"
#include "bench/suite/facts.h"

#define MAX_EXTRA_EVENTS 64

static const struct option_spec options[] = {
	{ "only", 0, "NAME,...", "run these experiments; a name may be a glob, as in 'chase-*'" },
	{ "list", 0, NULL, "list where each experiment would run, or why it cannot" },
	{ "topology", 0, "FILE", "with --list, plan for lstopo's XML or a synthetic string" },
	{ "prefetch", 0, "off|on", "the prefetchers during the run (default off)" },
	{ "event", 'e', "EVENT,...", "count these too in every experiment, without judging them" },
	{ 0 },
};

static int choose_matching(uint64_t *chosen, const char *word, size_t length, struct error *err)
{
	uint64_t matches = 0;
	char pattern[128];

	snprintf(pattern, sizeof(pattern), "%.*s", (int)length, word);
	for (size_t i = 0; experiment_at(i); i++)
		if (fnmatch(pattern, experiment_at(i)->name, FNM_CASEFOLD) == 0)
			matches |= BIT(i);
	*chosen |= matches;
	return matches ? 0
		       : error_set(err, ERROR_USAGE, "see 'pmuaudit run --list'",
				   "no experiment matches '%s'", pattern);
}

static int choose_experiments(uint64_t *chosen, const struct args *args, struct error *err)
{
	const char *list;

	*chosen = args_has(args, "only") ? 0 : ~UINT64_C(0);
	for (size_t i = 0; (list = args_nth(args, "only", i)); i++) {
		do {
			size_t length = strcspn(list, ", ");

			if (choose_matching(chosen, list, length, err) < 0)
				return -1;
			list += length + strspn(list + length, ", ");
		} while (*list);
	}
	return 0;
}

/* Without a profile there is nothing to count with, which the audit itself reports. */
static int resolve_events(struct event_list *list, const struct lab *lab, const struct args *args,
			  struct error *err)
{
	struct catalog *catalog;
	const char *spellings;
	int status = 0;

	if (!args_has(args, "event") || !lab->profile)
		return 0;
	if (catalog_from_args(&catalog, args, lab->profile, err) < 0)
		return -1;
	for (size_t i = 0; status == 0 && (spellings = args_nth(args, "event", i)); i++)
		status = catalog_resolve_list(catalog, spellings, list->events, &list->count,
					      MAX_EXTRA_EVENTS, err);
	for (size_t i = 0; status == 0 && i < list->count; i++)
		status = pmu_check_event(&lab->pmu, &list->events[i], err);
	catalog_close(catalog);
	return status;
}

/* Everything that can be wrong with the options is found before a register is written. */
static int audit(struct lab *lab, uint64_t chosen, const struct args *args)
{
	static const char *const switches[] = { "off", "on", NULL };
	static struct event_list extra;
	struct audit_options plan = { .chosen = chosen, .extra = &extra };
	struct gate_rules rules;
	struct output output;
	struct error err;
	int prefetch = 0;

	if (args_choice(args, "prefetch", switches, &prefetch, &err) < 0 ||
	    measure_options_from_args(&plan.measure, args, &err) < 0 ||
	    output_prepare(&output, args, stdout, &err) < 0 ||
	    resolve_events(&extra, lab, args, &err) < 0 ||
	    gate_prepare(&rules, args, lab->options.simulate ? ORIGIN_SIMULATED : ORIGIN_MEASURED,
			 &err) < 0)
		return cli_fail(&err);
	plan.prefetch_on = prefetch;
	audit_run(lab, &plan);
	release_lab(lab);
	gate_apply(&rules, lab->record);
	gate_free(&rules);
	return report_lab(lab, &output);
}

static int run(const struct args *args)
{
	struct error err;
	struct lab lab;
	uint64_t chosen;
	int status;

	if (choose_experiments(&chosen, args, &err) < 0)
		return cli_fail(&err);
	if (args_has(args, "topology") && !args_has(args, "list")) {
		error_set(&err, ERROR_USAGE, "add --list",
			  "--topology describes another machine, so nothing can run on it");
		return cli_fail(&err);
	}
	if (lab_from_args(&lab, args, "run", &err) < 0) {
		status = cli_fail(&err);
	} else {
		facts_note_memory(&lab);
		status = args_has(args, "list") ? run_list(&lab, chosen, args)
						: audit(&lab, chosen, args);
	}
	lab_close(&lab);
	return status;
}

const struct command command_run = {
	.name = "run",
	.rank = 10,
	.summary = "audit the memory counters against kernels with known answers",
	.description =
		"Runs pinned kernels whose true counts are known, counts them, and reconciles "
		"LLC_MISSES with local DRAM, remote DRAM and remote cache forwards. Every register "
		"is put back afterwards. Exits 0 if something was checked and nothing failed, 1 if "
		"a count contradicts its claim, 2 for bad usage, and 3 if it could not test.",
	.options = { options, measure_option_specs, lab_option_specs, catalog_option_specs,
		     gate_options, record_output_options },
	.examples = { "sudo pmuaudit run", "sudo pmuaudit run --only 'chase-remote*' -v",
		      "sudo pmuaudit run --format json --output before.json",
		      "pmuaudit run --simulate westmere-ep --profile nehalem" },
	.run = run,
};
