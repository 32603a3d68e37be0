#include "bench/commands/emit_profile.h"
#include "bench/commands/session_args.h"
#include "bench/commands/sweep/measure.h"
#include "bench/commands/sweep/view.h"
#include "bench/judge/judge.h"
#include "bench/measure/preflight.h"
#include "bench/measure/scan.h"
#include "bench/record/probes.h"

#define MAX_SWEPT_EVENTS (MAX_EVENTS - PROFILE_EVENTS - 1)

static const struct option_spec options[] = {
	{ "events", 0, "PATTERN", "classify the core events that match, instead of the bits" },
	{ "emit-profile", 0, "FILE",
	  "write a profile with the masks or events that were observed" },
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

static int sweep(struct invocation *call, struct session *session, struct error *err)
{
	const struct args *args = call->args;
	const char *path = args_text(args, "emit-profile");
	struct run *run = session->run;
	struct event_list *events = pool_alloc(run->pool, 1, sizeof(*events));
	struct probe_file probes;

	if (settings_from_args(&run->settings, args, err) < 0 ||
	    (path && call->console->check_file(path, err) < 0) ||
	    match_events(events, session, args, err) < 0 ||
	    probes_load(run->pool, &probes, err) < 0)
		return -1;
	if (preflight(session, PREFETCH_OFF)) {
		/* Without OFFCORE_RSP, a profile's sources can only be events. */
		if (path && !events->count && !session->pmu.offcore_count)
			events_scan(events, session);
		if (events->count)
			sweep_events(session, &probes, events);
		else
			sweep_bits(session, &probes);
	}
	/* Two probes switch the prefetchers on, but the run is reported in the state of its chases.
	 */
	run->machine.prefetch = NULL;
	session_release(session);
	judge(run, &call->record->findings);
	return finish_with_profile(call, &session->pmu, events->count ? events : NULL, err);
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
