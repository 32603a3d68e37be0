/* The reconciliation set: LLC_MISSES, its sources, and the terms of the miss ratios. */
#include "bench/commands/stat/selection.h"

struct chooser {
	struct selection *selection;
	const struct session *session;
	bool one_run;
};

static void add_role(const struct chooser *chooser, const struct role *role, unsigned bundle)
{
	const struct session *session = chooser->session;
	struct error ignored; /* a profile has fewer events than a selection holds */

	for (size_t i = 0; i < session->profile->event_count; i++) {
		const struct pmu_event *event = &session->profile->events[i];

		if (event->role == role && pmu_check_event(&session->pmu, event, &ignored) == 0)
			selection_add(chooser->selection, event, false, bundle, &ignored);
	}
}

/* Part of a role or of a ratio is worth nothing, so a bundle stays whole or goes. */
static void end_bundle(const struct chooser *chooser, size_t first)
{
	struct pmu_pass pass;

	if (chooser->one_run &&
	    !selection_pass(chooser->selection, UNPLACED, &chooser->session->pmu, &pass))
		chooser->selection->count = first;
}

/* Of the roles that match, only those that lie beyond the last cache. */
static void add_misses(const struct chooser *chooser, const char *pattern)
{
	const struct profile *profile = chooser->session->profile;

	for (size_t i = 0; i < profile->event_count; i++) {
		const struct role *role = profile->events[i].role;
		size_t first = chooser->selection->count;

		if (!role_matches(role, pattern) || (role->sources & ~SOURCE_ANY_MISS))
			continue;
		add_role(chooser, role, first);
		end_bundle(chooser, first);
	}
}

static void add_ratio(const struct chooser *chooser, const struct metric *metric)
{
	const char *const *lists[] = { metric->misses, metric->hits, metric->accesses };
	size_t first = chooser->selection->count;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		for (const char *const *role = lists[i]; *role; role++)
			add_role(chooser, role_named(*role), first);
	end_bundle(chooser, first);
}

void selection_set_defaults(struct selection *selection, const struct session *session,
			    bool one_run)
{
	static const char *const the_rest[] = { "read.*", "load.any_miss", "rfo.any_miss",
						"prefetch.any_miss", "code.any_miss" };
	const struct chooser chooser = { selection, session, one_run };

	selection->count = 0;
	add_role(&chooser, ROLE(LLC_MISSES), 0);
	add_misses(&chooser, "read.*dram*");
	add_misses(&chooser, "fill.*");
	if (selection->count == 1) /* no OFFCORE_RSP, as in most virtual machines */
		add_misses(&chooser, "load.*dram*");
	for (size_t i = PROFILE_METRICS; i-- > 0;)
		add_ratio(&chooser, &session->profile->metrics[i]);
	for (size_t i = 0; i < ARRAY_SIZE(the_rest); i++)
		add_misses(&chooser, the_rest[i]);
}
