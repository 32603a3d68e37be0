#include "bench/record/import/events.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/record/import/maker.h"
#include "bench/record/record.h"
#include "msr/base/text.h"

#define KEY_SIZE (2 * NAME_LIMIT + 32)

/* Whether no other spelling of that event has given a count for the row's unit. */
static bool claim_unit(json_t *indexes, const char *event_key, const struct row *row)
{
	char key[KEY_SIZE + 2 * NAME_LIMIT + 16];

	snprintf(key, sizeof(key), "\n%s\n%s\n%s\n%u", event_key, row->place, row->box, row->copy);
	return !json_object_get(indexes, key) &&
	       json_object_set_new_nocheck(indexes, key, json_true()) == 0;
}

/* Spellings that differ only in case or punctuation are one event, unless both count one unit.
 * Returns its index. */
static size_t find_event(struct imported_events *events, json_t *indexes, const struct row *row,
			 bool by_perf)
{
	struct event_name name;
	char key[KEY_SIZE];

	name_parse(span_of(row->event), &name);
	if (by_perf)
		meaning_alias_key(name.bare.at, name.bare.length, name.key, sizeof(name.key));
	snprintf(key, sizeof(key), "%.*s/%s/%u", (int)name.pmu.length, name.pmu.at, name.key,
		 name.rings);
	if (!claim_unit(indexes, key, row))
		snprintf(key, sizeof(key), "\t%s", row->event);

	const json_t *index = json_object_get(indexes, key);

	if (index)
		return json_integer_value(index);
	if (events->count == EVENT_LIMIT)
		return EVENT_LIMIT;
	json_object_set_new_nocheck(indexes, key, json_integer((json_int_t)events->count));
	events->all[events->count] = (struct imported_event){
		.spelling = row->event,
		.name = name,
	};
	return events->count++;
}

static void add_row(struct imported_event *event, const struct row *row)
{
	event->uncore |= row->uncore;
	event->unsupported |= row->status && strcmp(row->status, STATUS_UNSUPPORTED) == 0;
	if (row->status)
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

	for (const struct imported_event *event = events->all; event < events->all + events->count;
	     event++) {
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

	for (struct imported_event *event = events->all; event < events->all + events->count;
	     event++)
		if (name_is_hybrid(&event->name) && event->counted &&
		    (event->name.pmu.length != kind.length ||
		     memcmp(event->name.pmu.at, kind.at, kind.length) != 0))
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

	for (const struct imported_event *other = events->all; other < events->all + events->count;
	     other++) {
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

static void choose_totals(struct imported_events *events)
{
	set_other_cores_aside(events);
	for (enum standing standing = STANDING_EXACT; standing <= STANDING_MINOR; standing++)
		for (struct imported_event *event = events->all;
		     event < events->all + events->count; event++)
			if (event->meaning.standing == standing && *event->meaning.role &&
			    event->counted && !*event->aside)
				take_or_set_aside(events, event);
}

static int group_rows(struct imported_events *events, const struct tally *tally, const char *label,
		      struct error *err)
{
	json_t *indexes = json_object();
	int status = 0;

	for (size_t i = 0; i < tally->row_count && status == 0; i++) {
		events->of_row[i] = find_event(events, indexes, &tally->rows[i], tally->by_perf);
		if (events->of_row[i] < EVENT_LIMIT)
			add_row(&events->all[events->of_row[i]], &tally->rows[i]);
		else
			status = error_set(err, ERROR_USAGE, "keep the lines of the memory events",
					   "%s has more than the limit of %d events", label,
					   EVENT_LIMIT);
	}
	json_decref(indexes);
	return status;
}

int events_gather(struct imported_events *events, const struct tally *tally, const char *cpu,
		  const struct profile *profile, struct catalog *catalog, const char *label,
		  struct error *err)
{
	*events = (struct imported_events){
		.all = calloc(MIN(tally->row_count, EVENT_LIMIT) + 1, sizeof(*events->all)),
		.of_row = calloc(tally->row_count + 1, sizeof(*events->of_row)),
	};
	if (!events->all || !events->of_row)
		return error_no_memory(err);
	if (group_rows(events, tally, label, err) < 0)
		return -1;
	maker_find(events, cpu, profile);
	for (struct imported_event *event = events->all; event < events->all + events->count;
	     event++)
		meaning_of(&event->name, event->uncore, events->cpus, catalog, &event->meaning);
	choose_totals(events);
	return 0;
}

void events_free(struct imported_events *events)
{
	free(events->all);
	free(events->of_row);
}
