#include "bench/measure/plan.h"

#include "bench/measure/countable.h"

static void place(struct plan *plan, struct pool *pool, const struct pmu *pmu,
		  const struct pmu_pass *anchored, const struct pmu_event *event)
{
	struct pmu_pass fresh = *anchored;

	for (size_t i = 0; i < plan->count; i++)
		if (pass_add(&plan->at[i], pmu, event))
			return;
	if (pass_add(&fresh, pmu, event))
		list_add(pool, *plan, fresh);
}

int plan_passes(struct plan *plan, struct pool *pool, const struct session *session,
		const struct event_list *list, struct error *err)
{
	const struct pmu *pmu = &session->pmu;
	struct pmu_pass anchored = { .count = 0 };

	*plan = (struct plan){ .count = 0 };
	if (!pass_add(&anchored, pmu, &list->events[0]))
		return error_set(err, ERROR_UNAVAILABLE, "see 'pmuaudit doctor'",
				 "no working counter can count %s", list->events[0].name);
	list_add(pool, *plan, anchored);
	/*
	 * Offcore registers are the scarcest, so their events go first and the rest fill the
	 * gaps.
	 */
	for (int offcore = 1; offcore >= 0; offcore--)
		for (size_t i = 1; i < list->count; i++)
			if ((list->events[i].kind == EVENT_OFFCORE) == offcore &&
			    session_can_count(session, &list->events[i]) == COUNTED)
				place(plan, pool, pmu, &anchored, &list->events[i]);
	return 0;
}

static void add_companion(struct pmu_pass *pass, const struct pmu *pmu,
			  const struct event_list *list, unsigned turn)
{
	struct pmu rest = *pmu;
	struct pmu_pass companion = { .count = 0 };

	for (size_t i = 0; i < pass->count; i++)
		rest.counters &= ~BIT(pass->slots[i].counter);
	for (size_t i = 1; i < list->count && !companion.count; i++)
		pass_add(&companion, &rest, &list->events[i]);
	if (!companion.count)
		return;

	struct pmu_slot slot = companion.slots[0];
	unsigned wanted = turn % MAX(pmu->offcore_count, 1);

	if (slot.event->kind == EVENT_OFFCORE &&
	    (family_offcore_for(pmu->family, slot.event->offcore) & BIT(wanted)))
		slot.offcore = wanted;
	pass->slots[pass->count++] = slot;
}

struct plan plan_every_slot(struct pool *pool, const struct pmu *pmu, const struct event_list *list)
{
	uint32_t counters = pmu->counters & family_counters_for(pmu->family, &list->events[0]);
	struct plan plan = { .count = 0 };

	for (unsigned counter = 0; counter < MAX_COUNTERS; counter++) {
		struct pmu_pass pass = { { { &list->events[0], counter, 0 } }, 1 };

		if (!(counters & BIT(counter)))
			continue;
		add_companion(&pass, pmu, list, plan.count);
		list_add(pool, plan, pass);
	}
	return plan;
}

struct plan plan_every_slot_at_once(struct pool *pool, const struct pmu *pmu,
				    const struct event_list *list)
{
	struct plan plan = plan_every_slot(pool, pmu, list);
	struct pmu_pass rest = { .count = 0 };

	if (plan.count < 2)
		return plan;
	for (size_t i = 1; i < plan.count; i++)
		rest.slots[rest.count++] = plan.at[i].slots[0];
	add_companion(&rest, pmu, list, 1);

	/* perf fills counters in the group's order, and the first pass has tried the lowest. */
	const struct pmu_slot last = rest.slots[rest.count - 1];

	rest.slots[rest.count - 1] = rest.slots[0];
	rest.slots[0] = last;
	plan.at[1] = rest;
	plan.count = 2;
	return plan;
}
