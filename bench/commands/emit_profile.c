#include "bench/commands/emit_profile.h"

#include "bench/judge/sweep/revision.h"
#include "bench/judge/trust/roles.h"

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

static int emit_profile(const struct invocation *call, const struct pmu *pmu,
			const struct event_list *counted, const char *path, struct error *err)
{
	struct run *run = &call->record->run;
	struct profile *revised;

	if (!is_complete(&call->record->findings))
		return error_set(err, ERROR_UNAVAILABLE,
				 "remove the cause of its skips, and run it again",
				 "no profile was written, since the %s is incomplete",
				 counted ? "run" : "sweep");

	struct profile_revision revision = {
		.name = pool_format(run->pool, "%s-observed", run->profile->name),
		.description = pool_format(run->pool, "%s, corrected by a sweep of a %s %s",
					   run->profile->name,
					   run->origin == ORIGIN_SIMULATED ? "SIMULATED" : "real",
					   or_empty(run->machine.cpu)),
		.cpu = pmu->id,
		.family = pmu->family,
	};

	if (counted)
		revise_by_counts(&revision, run, &call->record->findings, counted->events,
				 counted->count);
	else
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

int finish_with_profile(const struct invocation *call, const struct pmu *pmu,
			const struct event_list *counted, struct error *err)
{
	const char *path = args_text(call->args, "emit-profile");
	struct error unwritten;

	if (!path || emit_profile(call, pmu, counted, path, &unwritten) == 0)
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
