#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench/commands/audit.h"
#include "bench/commands/audit_view.h"
#include "bench/commands/experiment_args.h"
#include "bench/commands/gate.h"
#include "bench/commands/run/batches.h"
#include "bench/commands/run/invite.h"
#include "bench/commands/run/list.h"
#include "bench/commands/session_args.h"
#include "bench/judge/judge.h"
#include "bench/measure/facts.h"
#include "bench/measure/shape.h"
#include "bench/model/readers.h"
#include "bench/record/experiment_file.h"

#define MAX_EXTRA_EVENTS 64

static const struct option_spec options[] = {
	{ "only", 0, "NAME,...", "run these experiments; a name may be a glob, as in 'basic-*'" },
	{ "list", 0, NULL, "list where each experiment would run, or why it cannot" },
	{ "topology", 0, "FILE", "with --list, plan for lstopo's XML or a synthetic string" },
	{ "prefetch", 0, "off|on", "the prefetchers during the run (default off)" },
	{ "event", 'e', "EVENT,...", "count these too in every experiment, without judging them" },
	{ 0 },
};

static int mark_matching(bool *chosen, const struct experiments *all, const char *word,
			 size_t length, struct error *err)
{
	bool any = false;
	char pattern[128];

	snprintf(pattern, sizeof(pattern), "%.*s", (int)length, word);
	/* A report adds the reader to a name, and --cpu chooses that. */
	pattern[strcspn(pattern, "@")] = '\0';
	for_each (experiment, *all)
		if (fnmatch(pattern, experiment->name, FNM_CASEFOLD) == 0)
			any = chosen[experiment_index] = true;
	return any ? 0
		   : error_set(err, ERROR_USAGE, "see 'pmuaudit run --list'",
			       "no experiment matches '%s'", pattern);
}

static int load_file(struct experiments *all, struct pool *pool, const char *path,
		     struct error *err)
{
	struct experiments built_in;

	if (experiment_file_load(pool, path, all, err) == 0)
		return 0;
	if (access(path, F_OK) < 0 &&
	    experiments_load(pool, "audit", &built_in, &(struct error){ 0 }) == 0 &&
	    experiment_named(&built_in, path))
		error_remedy(err, "for the built-in experiment, give --only %s", path);
	return -1;
}

static int choose_experiments(struct experiments *experiments, struct pool *pool,
			      const struct args *args, struct error *err)
{
	struct experiments all = { 0 };
	bool everything = args->operand_count > 0 || args_has(args, "list");
	const char *list;

	if (args->operand_count == 0 && experiments_load(pool, "audit", &all, err) < 0)
		return -1;
	for (char **path = args->operands; *path; path++)
		if (load_file(&all, pool, *path, err) < 0)
			return -1;

	bool *chosen = pool_alloc(pool, all.count, sizeof(*chosen));

	for (size_t i = 0; (list = args_nth(args, "only", i)); i++) {
		do {
			size_t length = strcspn(list, ", ");

			if (mark_matching(chosen, &all, list, length, err) < 0)
				return -1;
			list += length + strspn(list + length, ", ");
		} while (*list);
	}
	for_each (experiment, all)
		if (chosen[experiment_index] ||
		    (!args_has(args, "only") && (!experiment->optional || everything)))
			list_add(pool, *experiments, experiment);
	return 0;
}

/* Without a profile there is nothing to count with, which the audit itself reports. */
static int resolve_events(struct event_list *list, const struct session *session,
			  const struct args *args, struct error *err)
{
	struct catalog *catalog;
	const char *spellings;
	int status = 0;

	if (!args_has(args, "event") || !session->profile)
		return 0;
	if (catalog_from_args(&catalog, args, session->profile, err) < 0)
		return -1;
	for (size_t i = 0; status == 0 && (spellings = args_nth(args, "event", i)); i++)
		status = catalog_resolve_list(catalog, spellings, list->events, &list->count,
					      MAX_EXTRA_EVENTS, err);
	for (size_t i = 0; status == 0 && i < list->count; i++)
		status = pmu_check_event(&session->pmu, &list->events[i], err);
	catalog_close(catalog);
	return status;
}

/* -e is left to the first reader: the same encoding means something else on another kind of core.
 */
static bool audit_other_kind(struct session *session, const struct experiments *experiments,
			     enum prefetch_state prefetch)
{
	const struct topology_cpu *other = session_other_kind(session);
	struct run *whole = session->run;
	struct error err;

	if (!other || (!whole->measurements.count && !session->listed))
		return true;

	struct run *part = POOL_COPY(whole->pool, readers_new_part(whole));

	readers_start(whole, session->reader->id, core_kind_name(session->reader));
	if (session_move(session, other->id, part, &err) < 0) {
		run_add_error(whole, NULL, &err);
		return false;
	}
	audit_measure(session, experiments, prefetch, NULL);
	readers_add(whole, part, other->id, core_kind_name(other), core_kind_name(other));
	return true;
}

static bool has_no_counters(const struct run *run)
{
	for_each (obstacle, run->obstacles)
		if (text_is(obstacle.cause, CAUSE_NO_COUNTERS))
			return !run->measurements.count;
	return false;
}

/* One window is enough for a visit: a count that is off is repeated anyway. */
static void audit_other_cpus(struct session *session, const struct experiments *experiments,
			     const struct visits *visits, const struct args *args,
			     enum prefetch_state prefetch)
{
	struct run *whole = session->run;
	struct visit_rules rules = {
		whole, { *session }, prefetch, args_has(args, "repeat") ? whole->settings.repeat : 1
	};

	if (has_no_counters(whole) || !audit_other_kind(session, experiments, prefetch) ||
	    !visits->count)
		return;
	rules.kinds[1] = *session;
	if (!whole->readers.count)
		readers_start(whole, session->reader->id,
			      session->pmu.id.hybrid ? core_kind_name(session->reader) : NULL);
	batches_measure(&rules, visits);
}

/* The audit passes without what a machine cannot host; a file does so only if it is optional. */
static int prepare_files(struct session *session, struct experiments *experiments,
			 const struct invocation *call, struct error *err)
{
	const struct args *args = call->args;
	struct run *run = session->run;
	struct experiments possible = { 0 };
	struct error why;

	if (args->operand_count == 0)
		return 0;
	if (args_has(args, "cpu") && !text_to_u64(args_text(args, "cpu"), &(uint64_t){ 0 }))
		return error_set(err, ERROR_USAGE, "give --cpu one number",
				 "a file of experiments runs on one CPU at a time");
	if (!args_has(args, "timeout"))
		limit_time(&session->options, call, EXPERIMENT_FILE_SECONDS);
	for_each (experiment, *experiments) {
		if (shape_check_on(session, experiment, &why) == 0 &&
		    experiment_file_check_staged(session, experiment, &why) == 0)
			list_add(run->pool, possible, experiment);
		else
			run_add_obstacle(run, experiment->name,
					 experiment->optional ? CAUSE_TOPOLOGY : CAUSE_UNAVAILABLE,
					 "this machine cannot host it: %s; %s.", why.cause,
					 why.remedy);
	}
	*experiments = possible;
	return experiments_resolve_events(experiments, session, args, EVENTS_OF_FILE, err);
}

/* Everything that can be wrong with the options is found before a register is written. */
static int audit(struct invocation *call, struct session *session, struct error *err)
{
	static const char *const switches[] = { "off", "on", NULL };
	const struct args *args = call->args;
	struct run *run = session->run;
	struct event_list *extra = pool_alloc(run->pool, 1, sizeof(*extra));
	struct experiments experiments = { 0 };
	struct visits visits = { 0 };
	struct gate_rules rules;
	int prefetch = 0;

	if (choose_experiments(&experiments, run->pool, args, err) < 0)
		return -1;
	if (args->operand_count == 0 &&
	    visits_plan(&visits, session, &experiments, args_has(args, "only"), err) < 0)
		return -1;
	facts_note_memory(session, &visits);
	if (args_has(args, "list"))
		return list_experiments(call, session, &experiments, &visits, err);
	if (args_choice(args, "prefetch", switches, &prefetch, err) < 0 ||
	    settings_from_args(&run->settings, args, err) < 0 ||
	    resolve_events(extra, session, args, err) < 0 ||
	    prepare_files(session, &experiments, call, err) < 0 ||
	    gate_prepare(&rules, args, run, err) < 0)
		return -1;
	audit_measure(session, &experiments, prefetch ? PREFETCH_ON : PREFETCH_OFF, extra);
	/* A file's events, like those of -e, were resolved for one kind of core. */
	if (args->operand_count == 0)
		audit_other_cpus(session, &experiments, &visits, args,
				 prefetch ? PREFETCH_ON : PREFETCH_OFF);
	experiments_require_prefetch(run);
	judge(run, &call->record->findings);
	gate_apply(&rules, call->record);

	int status = command_finish(call, err);
	const char *invitation = args->operand_count ? NULL
						     : invitation_for(run, recorded_cpus,
								      args_has(args, "anonymous"));

	if (status >= 0 && invitation)
		call->console->say("%s", invitation);
	return status;
}

static int run(struct invocation *call, struct error *err)
{
	struct session session;

	if (args_has(call->args, "topology") && !args_has(call->args, "list"))
		return error_set(err, ERROR_USAGE, "add --list",
				 "--topology describes another machine, so nothing can run on it");

	int status = session_from_args(&session, call, err) < 0 ? -1 : audit(call, &session, err);

	session_close(&session);
	return status;
}

const struct command command_run = {
	.name = "run",
	.rank = 10,
	.summary = "audit the memory counters against kernels with known answers",
	.operands = "[FILE...]",
	.description =
		"Runs pinned kernels whose true counts are known, counts them, and reconciles "
		"LLC_MISSES with local DRAM, remote DRAM and remote cache forwards. Given files of "
		"experiments, it runs those instead. Every register "
		"is put back afterwards. Exits 0 if something was checked and nothing failed, 1 if "
		"a count contradicts its claim, 2 for bad usage, and 3 if it could not test.",
	.options = { options, settings_option_specs, session_option_specs, catalog_option_specs,
		     gate_options, record_output_options },
	.examples = { "sudo pmuaudit run", "sudo pmuaudit run --only 'chase-remote*' -v",
		      "sudo pmuaudit run --cpu all --format html --output node.html",
		      "sudo pmuaudit run --format json --output before.json",
		      "pmuaudit run --simulate westmere-ep --profile nehalem  # exit 1" },
	.run = run,
	.many_cpus = true,
	.view = &view_run,
};
