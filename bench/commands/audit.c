#include "bench/commands/audit.h"

#include "bench/judge/audit/audit.h"
#include "bench/judge/audit/uncore.h"
#include "bench/measure/measure.h"
#include "bench/measure/preflight.h"

static void add_extra_events(struct event_list *list, const struct event_list *extra)
{
	for (size_t i = 0; extra && i < extra->count; i++) {
		struct pmu_event *added = event_list_add(list, &extra->events[i]);

		/* With its role it would be added to the profile's own count of that role. */
		if (added)
			added->role = NULL;
	}
}

static void measure_all(struct session *session, const struct experiments *experiments,
			const struct event_list *extra, bool whole)
{
	struct event_list *list = pool_alloc(session->run->pool, 1, sizeof(*list));
	const struct measure_options options = { whole ? uncore_meter_try(session, uncore_in_doubt)
						       : NULL,
						 audit_finds_deviation };
	const struct experiments all =
		whole ? stage_further_homes(session, experiments) : *experiments;

	for_each (experiment, all) {
		events_choose(list, session, experiment);
		if (!experiment->every_slot)
			add_extra_events(list, extra);
		measure_experiment(session, experiment, list, &options);
	}
	uncore_meter_close(options.uncore);
}

void audit_measure(struct session *session, const struct experiments *experiments,
		   enum prefetch_state prefetch, const struct event_list *extra)
{
	struct run *run = session->run;

	for (size_t i = 0; extra && i < extra->count; i++)
		list_add(run->pool, run->settings.events,
			 pool_text(run->pool, extra->events[i].name));
	if (preflight(session, prefetch))
		measure_all(session, experiments, extra, true);
	session_release(session);
}

void audit_visit(struct session *session, const struct experiments *experiments,
		 enum prefetch_state prefetch)
{
	if (preflight(session, prefetch))
		measure_all(session, experiments, NULL, false);
	session_release(session);
}
