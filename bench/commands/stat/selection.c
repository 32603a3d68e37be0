#include "bench/commands/stat/selection.h"

#include <stdio.h>
#include <string.h>

#include "bench/measure/countable.h"

#define BLANKS " \t\r\n"

bool choice_is_core(const struct choice *choice)
{
	return !choice->uncore && choice->event.kind != EVENT_SOFTWARE;
}

static bool has_name(const struct selection *selection, size_t before, const char *name)
{
	for (size_t i = 0; i < before; i++)
		if (strcasecmp(selection->choices[i].event.name, name) == 0)
			return true;
	return false;
}

int selection_add(struct selection *selection, const struct pmu_event *event, bool uncore,
		  unsigned bundle, struct error *err)
{
	if (has_name(selection, selection->count, event->name))
		return 0;
	if (selection->count == MOST_CHOICES)
		return error_set(err, ERROR_USAGE, "give fewer", "more than %d events",
				 MOST_CHOICES);
	selection->choices[selection->count++] =
		(struct choice){ *event, uncore, bundle, UNPLACED, NULL };
	return 0;
}

int selection_add_uncore(struct selection *selection, const char *name, struct error *err)
{
	struct pmu_event event = { .rings = RINGS_BOTH };

	snprintf(event.name, sizeof(event.name), "%s", name);
	return selection_add(selection, &event, true, selection->count, err);
}

/* A role may stand for several events. */
static int add_core(struct selection *selection, struct catalog *catalog, const char *name,
		    struct error *err)
{
	struct pmu_event events[MAX_COUNTERS];
	unsigned bundle = selection->count;
	size_t count = 0;

	if (catalog_resolve_list(catalog, name, events, &count, ARRAY_SIZE(events), err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++) {
		/* Context switches, and the faults of a read(), happen in the kernel. */
		if (events[i].kind == EVENT_SOFTWARE && !strchr(name, ':'))
			events[i].rings = RINGS_BOTH;
		if (selection_add(selection, &events[i], false, bundle, err) < 0)
			return -1;
	}
	return 0;
}

/* The commas between a PMU's slashes separate its terms. */
static size_t name_length(const char *list)
{
	bool in_terms = false;
	size_t length = 0;

	for (; list[length] && (in_terms || !strchr("," BLANKS, list[length])); length++)
		in_terms ^= list[length] == '/';
	return length;
}

int selection_add_list(struct selection *selection, struct catalog *catalog, const char *list,
		       struct error *err)
{
	char name[EVENT_NAME_SIZE];

	list += strspn(list, "," BLANKS);
	if (!*list)
		return error_set(err, ERROR_USAGE, "'pmuaudit events' lists them",
				 "--event names no event");
	if (strpbrk(list, "{}"))
		return error_set(err, ERROR_USAGE,
				 "leave out the braces: the events of a run are always one group",
				 "bad --event '%.150s'", list);
	while (*list) {
		size_t length = name_length(list);

		if (length >= sizeof(name))
			return error_set(err, ERROR_USAGE, "separate events with commas",
					 "the event '%.40s...' is longer than %zu characters", list,
					 sizeof(name) - 1);
		snprintf(name, sizeof(name), "%.*s", (int)length, list);
		if (uncore_claims(name) ? selection_add_uncore(selection, name, err) < 0
					: add_core(selection, catalog, name, err) < 0)
			return -1;
		list += length + strspn(list + length, "," BLANKS);
	}
	return 0;
}

static bool same_encoding(const struct pmu_event *one, const struct pmu_event *other)
{
	return one->kind == other->kind && one->offcore == other->offcore &&
	       (one->kind == EVENT_OFFCORE ||
		(one->code == other->code && one->umask == other->umask));
}

/* The first choice before `end` that counts this part of a role, or NULL. */
static const struct choice *find_part(const struct selection *selection, const struct choice *end,
				      const struct pmu_event *part, bool any_encoding)
{
	for (const struct choice *choice = selection->choices; choice < end; choice++)
		if (choice->event.role == part->role &&
		    (any_encoding || same_encoding(&choice->event, part)))
			return choice;
	return NULL;
}

static const char *why_aside(const struct selection *selection, const struct choice *choice,
			     const struct profile *profile)
{
	const struct choice *end = selection->choices + selection->count;
	size_t parts = 0, chosen = 0;

	for (size_t i = 0; profile && i < profile->event_count; i++) {
		if (profile->events[i].role != choice->event.role)
			continue;
		parts++;
		chosen += find_part(selection, end, &profile->events[i], false) != NULL;
	}
	if (parts > 1 && chosen < parts)
		return "it is only a part of its role";
	if (find_part(selection, choice, &choice->event, parts <= 1))
		return "an earlier event has the same role";
	return NULL;
}

static void add_absent(struct selection *selection, const struct session *session,
		       const struct pmu_event *event)
{
	struct measurement holder = { .name = NULL };
	struct count *count = measurement_add_count(session->run->pool, &holder, event->name, NULL);

	count->status = session_can_count(session, event);
	count->run = 1;
	count->rings = event->rings == RINGS_USER ? "user" : NULL;
	list_add(session->run->pool, selection->absent, count);
}

int selection_check(struct selection *selection, const struct session *session,
		    const struct uncore_site *site, struct error *err)
{
	size_t kept = 0;

	for (size_t i = 0; i < selection->count; i++) {
		struct choice choice = selection->choices[i];

		if (choice.uncore &&
		    uncore_identify(site, selection->choices[i].event.name, &choice.event, err) < 0)
			return -1;
		if (choice_is_core(&choice) &&
		    pmu_check_event(&session->pmu, &choice.event, err) < 0)
			return -1;
		if (choice.event.kind == EVENT_SOFTWARE && session->machine.simulated)
			return error_set(err, ERROR_USAGE, "leave out that event, or --simulate",
					 "a simulated machine has no kernel to count %s",
					 choice.event.name);
		if (choice_is_core(&choice) && session_can_count(session, &choice.event) != COUNTED)
			add_absent(selection, session, &choice.event);
		else if (!has_name(selection, kept, choice.event.name))
			selection->choices[kept++] = choice;
	}
	if (!kept && selection->absent.count)
		return error_set(err, ERROR_UNAVAILABLE,
				 "choose another event: 'pmuaudit events' lists them",
				 "%s is %s on this machine", selection->absent.at[0]->event,
				 count_absence(selection->absent.at[0]));
	selection->count = kept;
	for (struct choice *choice = selection->choices; choice < selection->choices + kept;
	     choice++)
		if (choice->event.role)
			choice->aside = why_aside(selection, choice, session->profile);
	return 0;
}

static bool counts_time(const struct pmu_event *event)
{
	return event->kind == EVENT_SOFTWARE &&
	       (event->code == PERF_COUNT_SW_TASK_CLOCK || event->code == PERF_COUNT_SW_CPU_CLOCK);
}

void choice_describe(struct count *count, const struct choice *choice)
{
	static const char *const rings[] = {
		[RINGS_USER] = "user", [RINGS_KERNEL] = "kernel", [RINGS_BOTH] = NULL
	};

	count->run = choice->run + 1;
	count->rings = rings[choice->event.rings];
	count->aside = choice->aside;
	count->quantity = counts_time(&choice->event) ? "ns" : NULL;
}

struct count *choice_add_count(struct pool *pool, struct measurement *measurement,
			       const struct choice *choice)
{
	struct count *count =
		measurement_add_count(pool, measurement, choice->event.name, choice->event.role);

	choice_describe(count, choice);
	return count;
}
