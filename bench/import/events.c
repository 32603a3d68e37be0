#include "bench/import/events.h"

#include <stdlib.h>

#include "msr/base/memory.h"
#include "msr/base/text.h"

/*
 * Spellings that differ only in case or punctuation are one event, unless both count one unit.
 * `claims` has a row for each unit of each event. Returns its index, or EVENT_LIMIT.
 */
static size_t find_event(struct imported_events *events, struct rows *claims, struct row row,
			 bool by_perf)
{
	struct imported_event fresh = { .spelling = row.event };
	struct event_name *name = &fresh.name;
	size_t i;

	name_parse(span_of(row.event), name);
	if (by_perf)
		meaning_alias_key(name->bare.at, name->bare.length, name->key, sizeof(name->key));
	for (i = 0; i < events->count; i++) {
		const struct event_name *other = &events->all[i].name;

		row.event = events->all[i].spelling;
		if (strcmp(other->key, name->key) == 0 && other->rings == name->rings &&
		    span_equal(other->pmu, name->pmu) && !rows_find(claims, &row))
			break;
	}
	if (i == EVENT_LIMIT)
		return i;
	if (i == events->count)
		events->all[events->count++] = fresh;
	row.event = events->all[i].spelling;
	rows_insert(claims, row);
	return i;
}

static void add_row(struct imported_event *event, const struct row *row)
{
	event->uncore |= row->uncore;
	event->unsupported |= row->absence == ABSENT_UNSUPPORTED;
	if (row->absence)
		return;
	event->counted = true;
	event->value += row->value;
	event->has_units |= row_has_unit(row);
	event->has_total |= !row_has_unit(row);
	event->running = MAX(event->running, row_running(row));
}

/* The kind of core on which the program spent its time; the large one if that is a draw. */
static struct span busiest_core_kind(const struct imported_events *events)
{
	struct span busiest = span_of("cpu_core");
	double most = 0;

	each_event (event, events) {
		double running = event->running + span_is(event->name.pmu, "cpu_core");

		if (name_is_hybrid(&event->name) && event->counted && running > most) {
			most = running;
			busiest = event->name.pmu;
		}
	}
	return busiest;
}

static void set_other_cores_aside(struct imported_events *events)
{
	struct span kind = busiest_core_kind(events);

	each_event (event, events)
		if (name_is_hybrid(&event->name) && event->counted &&
		    !span_equal(event->name.pmu, kind))
			text_append(event->aside, sizeof(event->aside),
				    "it is of another kind of core than %.*s", (int)kind.length,
				    kind.at);
}

static bool overlap(const struct imported_event *one, const struct imported_event *other)
{
	const char *part = one->meaning.part, *other_part = other->meaning.part;

	return (one->name.rings & other->name.rings) &&
	       (!*part || !*other_part || strcmp(part, other_part) == 0);
}

static void take_or_set_aside(const struct imported_events *events, struct imported_event *event)
{
	bool joins = false;

	each_event (other, events) {
		if (!other->taken || strcmp(other->meaning.role, event->meaning.role) != 0)
			continue;
		if (overlap(event, other)) {
			text_append(event->aside, sizeof(event->aside), "%s counts the same",
				    other->spelling);
			return;
		}
		joins = true;
	}
	event->taken = joins || event->meaning.standing != STANDING_MINOR;
	if (!event->taken)
		text_append(event->aside, sizeof(event->aside), "the rest of %s was not counted",
			    event->meaning.role);
}

void events_interpret(struct imported_events *events, struct catalog *catalog)
{
	each_event (event, events)
		meaning_of(&event->name, event->uncore, events->cpus, catalog, &event->meaning);
	set_other_cores_aside(events);
	for (enum standing standing = STANDING_EXACT; standing <= STANDING_MINOR; standing++)
		each_event (event, events)
			if (event->meaning.standing == standing && *event->meaning.role &&
			    event->counted && !*event->aside)
				take_or_set_aside(events, event);
}

int events_gather(struct imported_events *events, const struct rows *rows, const char *label,
		  struct error *err)
{
	struct rows claims = { 0 };
	size_t index = 0;

	*events = (struct imported_events){
		.all = must_have(calloc(MIN(rows->count, EVENT_LIMIT) + 1, sizeof(*events->all))),
		.of_row = must_have(calloc(rows->count + 1, sizeof(*events->of_row))),
	};
	for (size_t i = 0; i < rows->count && index < EVENT_LIMIT; i++) {
		index = events->of_row[i] =
			find_event(events, &claims, *rows->all[i], rows->by_perf);
		add_row(&events->all[index], rows->all[i]);
	}
	rows_free(&claims);
	events->e_cores = span_is(busiest_core_kind(events), "cpu_atom");
	if (index < EVENT_LIMIT)
		return 0;
	return error_set(err, ERROR_USAGE, "keep the lines of the memory events",
			 "%s has more than the limit of %d events", label, EVENT_LIMIT);
}

void events_free(struct imported_events *events)
{
	free(events->all);
	free(events->of_row);
}
