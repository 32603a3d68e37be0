#include "bench/commands/session_args.h"
#include "bench/commands/sweep/measure.h"
#include "bench/commands/sweep/view.h"
#include "bench/judge/judge.h"
#include "bench/judge/sweep/revision.h"
#include "bench/measure/preflight.h"
#include "bench/record/probes.h"

#define MAX_SWEPT_EVENTS (MAX_EVENTS - PROFILE_EVENTS - 1)

static const struct option_spec options[] = {
	{ "events", 0, "PATTERN", "classify the core events that match, instead of the bits" },
	{ "emit-profile", 0, "FILE", "write a profile with the masks that were observed" },
	{ 0 },
};

/* Without a profile there is nothing to count with, which preflight() reports. */
static int match_events(struct event_list *list, const struct session *session,
			const struct args *args, struct error *err)
{
	struct catalog *catalog;
	const char *pattern;
	int status = 0;

	if (!args_has(args, "events") || !session->profile)
		return 0;
	if (catalog_from_args(&catalog, args, session->profile, err) < 0)
		return -1;
	for (size_t i = 0; status == 0 && (pattern = args_nth(args, "events", i)); i++)
		status = catalog_match(catalog, pattern, list->events, &list->count,
				       MAX_SWEPT_EVENTS, err);
	catalog_close(catalog);
	return status;
}

static bool is_complete(const struct findings *findings)
{
	for_each (finding, findings->all)
		if (finding_blocks_verdict(finding) && !text_is(finding->cause, CAUSE_LOST_ROLE))
			return false;
	return true;
}

static void note_lost_roles(struct run *run, const struct profile *revised)
{
	for (const struct lost_role *lost = revised->lost;
	     lost < revised->lost + revised->lost_count; lost++)
		if (profile_event(run->profile, role_named(lost->role)))
			run_add_note(run, "The profile leaves out %s: %s.", lost->role,
				     lost->reason);
}

static void write_profile(const void *profile, FILE *out)
{
	profile_write(profile, out);
}

static int emit_profile(const struct invocation *call, const struct pmu *pmu, const char *path,
			struct error *err)
{
	struct run *run = &call->record->run;
	struct profile *revised;

	if (!is_complete(&call->record->findings))
		return error_set(err, ERROR_UNAVAILABLE,
				 "remove the cause of its skips, and sweep again",
				 "no profile was written, since the sweep is incomplete");

	struct profile_revision revision = {
		.name = pool_format(run->pool, "%s-observed", run->profile->name),
		.description = pool_format(run->pool, "%s, corrected by a sweep of a %s %s",
					   run->profile->name,
					   run->origin == ORIGIN_SIMULATED ? "SIMULATED" : "real",
					   or_empty(run->machine.cpu)),
		.cpu = pmu->id,
		.family = pmu->family,
	};

	revise_by_sweep(&revision, run, &call->record->findings);
	if (profile_revise(&revised, run->profile, &revision, err) < 0)
		return error_set(err, ERROR_UNAVAILABLE,
				 "write the profile by hand, from the matrix",
				 "no profile was written: %s", err->cause);
	note_lost_roles(run, run_keep_profile(run, revised));
	if (call->console->write_file(path, (struct content){ write_profile, revised }, err) < 0)
		return -1;
	run_add_note(run, "The observed profile is in %s.", path);
	return 0;
}

static int sweep(struct invocation *call, struct session *session, struct error *err)
{
	const struct args *args = call->args;
	const char *path = args_text(args, "emit-profile");
	struct run *run = session->run;
	struct event_list *events = pool_alloc(run->pool, 1, sizeof(*events));
	struct probe_file probes;
	struct error unwritten;

	if (path && args_has(args, "events"))
		return error_set(err, ERROR_USAGE, "give one of them",
				 "--emit-profile needs the bits, which --events does not sweep");
	if (settings_from_args(&run->settings, args, err) < 0 ||
	    (path && call->console->check_file(path, err) < 0) ||
	    match_events(events, session, args, err) < 0 ||
	    probes_load(run->pool, &probes, err) < 0)
		return -1;
	if (preflight(session, PREFETCH_OFF)) {
		if (args_has(args, "events"))
			sweep_events(session, &probes, events);
		else
			sweep_bits(session, &probes);
	}
	/* Two probes switch the prefetchers on, but the run is reported in the state of its chases.
	 */
	run->machine.prefetch = NULL;
	session_release(session);
	judge(run, &call->record->findings);
	if (!path || emit_profile(call, &session->pmu, path, &unwritten) == 0)
		return command_finish(call, err);

	/* The results are still shown, and a verdict other than a pass keeps its exit code. */
	int status = command_finish(call, err);

	if (status == EXIT_PASS) {
		*err = unwritten;
		return -1;
	}
	call->console->say("%s; %s", unwritten.cause, unwritten.remedy);
	return status;
}

/* Timing the plan needs bits to plan with, which this CPU may not have. */
static int open_session(struct session *session, struct invocation *call, struct error *err)
{
	if (session_from_args(session, call, err) < 0)
		return -1;

	struct session_options borrowed = session->options;
	struct run *run = session->run;

	if (borrowed.backend != BACKEND_NONE || borrowed.profile || session->pmu.offcore_count ||
	    args_has(call->args, "events"))
		return 0;
	borrowed.profile = "skylake-sp";
	session_close(session);
	run_start(run, run->pool, run->command, run->origin);
	if (session_open(session, &borrowed, run, err) < 0)
		return -1;
	run_add_note(run, "This CPU has no OFFCORE_RSP; the plan is that of %s.", borrowed.profile);
	return 0;
}

static int run(struct invocation *call, struct error *err)
{
	struct session session;
	int status = open_session(&session, call, err) < 0 ? -1 : sweep(call, &session, err);

	session_close(&session);
	return status;
}

const struct command command_sweep = {
	.name = "sweep",
	.rank = 50,
	.summary = "find out by experiment what each OFFCORE_RSP bit counts",
	.description =
		"Counts each request and response bit on its own under every kind of traffic, "
		"infers its meaning from the counts, and sets that beside the documented one. A "
		"bit that no experiment here can reach is not exercised, not dead. For an unknown "
		"CPU, --profile names the nearest known one. Exits 1 on a disagreement.",
	.options = { options, settings_option_specs, session_option_specs, catalog_option_specs,
		     record_output_options },
	.examples = { "sudo pmuaudit sweep", "sudo pmuaudit sweep --events 'MEM_LOAD*'",
		      "pmuaudit sweep --simulate westmere-ep --profile nehalem --emit-profile "
		      "x5650.json  # exit 1" },
	.run = run,
	.view = &view_sweep,
};
