/* Which events share a run. Nothing is multiplexed. */
#include "bench/commands/stat/selection.h"

struct scheduler {
	struct selection *selection;
	const struct pmu *pmu;
	const struct uncore_site *site;
	const struct choice *anchor; /* NULL if LLC_MISSES was not chosen */
};

bool selection_pass(const struct selection *selection, int run, const struct pmu *pmu,
		    struct pmu_pass *pass)
{
	*pass = (struct pmu_pass){ .count = 0 };
	for (size_t i = 0; i < selection->count; i++) {
		const struct choice *choice = &selection->choices[i];

		if (choice->run == run && choice_is_core(choice) &&
		    !pass_add(pass, pmu, &choice->event))
			return false;
	}
	return true;
}

size_t selection_uncore_names(const struct selection *selection, int run,
			      const char *names[MOST_CHOICES])
{
	size_t count = 0;

	for (size_t i = 0; i < selection->count; i++)
		if (selection->choices[i].run == run && selection->choices[i].uncore)
			names[count++] = selection->choices[i].event.name;
	return count;
}

static void assign(struct choice *first, size_t count, int run)
{
	while (count-- > 0)
		first[count].run = run;
}

static bool try_run(const struct scheduler *scheduler, struct choice *first, size_t count, int run)
{
	const char *names[MOST_CHOICES];
	struct pmu_pass pass;

	assign(first, count, run);
	if (first->uncore ? uncore_fits(scheduler->site, names,
					selection_uncore_names(scheduler->selection, run, names))
			  : selection_pass(scheduler->selection, run, scheduler->pmu, &pass))
		return true;
	assign(first, count, UNPLACED);
	return false;
}

/* The anchor shows whether the runs did the same work. */
static void add_run(const struct scheduler *scheduler)
{
	struct selection *selection = scheduler->selection;

	if (scheduler->anchor) {
		struct choice *copy = &selection->choices[selection->count++];

		*copy = *scheduler->anchor;
		copy->run = selection->runs;
		copy->aside = "it repeats the first run's";
	}
	selection->runs++;
}

static void place(const struct scheduler *scheduler, struct choice *first, size_t count)
{
	struct selection *selection = scheduler->selection;
	size_t before = selection->count;

	for (int run = 0; run < selection->runs; run++)
		if (try_run(scheduler, first, count, run))
			return;
	add_run(scheduler);
	if (try_run(scheduler, first, count, selection->runs - 1))
		return;
	selection->count = before;
	if (count == 1) { /* it needs the anchor's counter */
		first->run = selection->runs - 1;
		return;
	}
	selection->runs--;
	for (size_t i = 0; i < count; i++)
		place(scheduler, first + i, 1);
}

void selection_schedule(struct selection *selection, const struct pmu *pmu,
			const struct uncore_site *site)
{
	struct scheduler scheduler = { selection, pmu, site, NULL };
	struct choice *first = selection->choices, *end = first + selection->count;

	selection->runs = 1;
	for (struct choice *choice = first; choice < end && !scheduler.anchor; choice++) {
		if (choice->event.role == ROLE(LLC_MISSES)) {
			choice->run = 0;
			scheduler.anchor = choice;
		}
	}
	for (size_t count; first < end; first += count) {
		count = 1;
		if (first == scheduler.anchor)
			continue;
		while (first + count < end && first[count].bundle == first->bundle &&
		       first[count].run == UNPLACED)
			count++;
		place(&scheduler, first, count);
	}
}
