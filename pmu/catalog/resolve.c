/* From what a user typed to events that a counter can be programmed with. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "pmu/catalog/browse.h"

static size_t role_parts(const struct profile *profile, const char *role)
{
	size_t parts = 0;

	for (size_t i = 0; i < profile->event_count; i++)
		parts += strcasecmp(profile->events[i].role->name, role) == 0;
	return parts;
}

/* The role with which `spelling` begins, if several events add up to it; or NULL. */
static const char *summed_role(const struct profile *profile, const char *spelling)
{
	size_t length = strcspn(spelling, ":");

	for (size_t i = 0; i < profile->event_count; i++) {
		const char *role = profile->events[i].role->name;

		if (strlen(role) == length && strncasecmp(role, spelling, length) == 0)
			return role_parts(profile, role) > 1 ? role : NULL;
	}
	return NULL;
}

int catalog_resolve(struct catalog *catalog, const char *spelling, struct pmu_event *event,
		    struct error *err)
{
	const struct profile *profile = catalog_profile(catalog);
	struct catalog_entry entry;

	if (summed_role(profile, spelling))
		return error_set(err, ERROR_USAGE, "name one: 'pmuaudit events --roles' lists them",
				 "%.150s is the sum of several events on %s", spelling,
				 profile->name);

	int found = catalog_parse(catalog, spelling, &entry, err);

	if (found == 0)
		found = catalog_find(catalog, SCOPE_UNCORE, spelling, &entry, err);
	if (found <= 0)
		return found < 0 ? -1 : catalog_unknown(catalog, spelling, false, err);
	generic_unfix(&entry, profile->family);
	if (entry_obstacle(&entry))
		return error_set(err, ERROR_USAGE,
				 "choose another event: 'pmuaudit events' lists them", "%s %s",
				 spelling, entry_obstacle(&entry));
	*event = entry.event;
	/* The kernel takes a generic event as it is, or not at all. */
	if (entry.modified && event->generic.only_perf)
		return error_set(err, ERROR_USAGE, "name the CPU's own event instead",
				 "%s has no numbers here that could be changed", spelling);
	if (entry.modified)
		event->generic.type = GENERIC_NONE;
	/* Numbers keep the name that a name= term gave them. */
	if (!strcasestr(spelling, "name=") || !strchr(spelling, '/'))
		snprintf(event->name, sizeof(event->name), "%s", spelling);
	return 0;
}

static int append_one(struct catalog *catalog, const char *spelling, struct pmu_event *events,
		      size_t *count, size_t capacity, struct error *err)
{
	if (*count == capacity)
		return error_set(err, ERROR_USAGE, "name fewer at a time", "more than %zu events",
				 capacity);
	if (catalog_resolve(catalog, spelling, &events[*count], err) < 0)
		return -1;
	++*count;
	return 0;
}

static int append(struct catalog *catalog, const char *spelling, struct pmu_event *events,
		  size_t *count, size_t capacity, struct error *err)
{
	const struct profile *profile = catalog_profile(catalog);
	const char *role = summed_role(profile, spelling);

	if (!role)
		return append_one(catalog, spelling, events, count, capacity, err);
	for (size_t i = 0; i < profile->event_count; i++) {
		char part[3 * EVENT_NAME_SIZE];

		if (strcmp(profile->events[i].role->name, role) != 0)
			continue;
		snprintf(part, sizeof(part), "%s%s", profile->events[i].name,
			 spelling + strlen(role));
		if (append_one(catalog, part, events, count, capacity, err) < 0)
			return -1;
	}
	return 0;
}

size_t catalog_item_length(const char *list)
{
	bool in_terms = false;
	size_t length = 0;

	for (; list[length] && (in_terms || list[length] != ','); length++)
		in_terms ^= list[length] == '/';
	return length;
}

int catalog_resolve_list(struct catalog *catalog, const char *list, struct pmu_event *events,
			 size_t *count, size_t capacity, struct error *err)
{
	const char *at = list;

	do {
		char spelling[EVENT_NAME_SIZE + 1]; /* one more, so that too long stays too long */

		while (isspace((unsigned char)*at))
			at++;

		size_t whole = catalog_item_length(at), length = whole;

		while (length && isspace((unsigned char)at[length - 1]))
			length--;
		if (length == 0)
			return error_set(err, ERROR_USAGE, "put one comma between names",
					 "the event list '%.150s' has an empty item", list);
		snprintf(spelling, sizeof(spelling), "%.*s", (int)MIN(length, EVENT_NAME_SIZE), at);
		if (append(catalog, spelling, events, count, capacity, err) < 0)
			return -1;
		at += whole;
	} while (*at++ == ',');
	return 0;
}

static bool is_countable(const struct catalog_entry *entry, const struct pmu_family *family)
{
	const struct pmu_event *event = &entry->event;

	return !entry_obstacle(entry) && family_counters_for(family, event) &&
	       (event->kind != EVENT_OFFCORE || family_offcore_for(family, event->offcore));
}

int catalog_match(struct catalog *catalog, const char *pattern, struct pmu_event *events,
		  size_t *count, size_t capacity, struct error *err)
{
	const struct profile *profile = catalog_profile(catalog);
	struct catalog_cursor cursor = { .scope = SCOPE_CORE };
	struct catalog_entry entry;
	size_t matches = 0, before = *count;
	int status;

	while ((status = catalog_next(catalog, &cursor, &entry, err)) > 0) {
		if (entry.deprecated || !is_countable(&entry, profile->family) ||
		    !entry_name_matches(&entry, pattern))
			continue;
		if (*count < capacity)
			events[(*count)++] = entry.event;
		matches++;
	}
	if (status < 0)
		return -1;
	if (matches > capacity - before)
		return error_set(err, ERROR_USAGE,
				 "narrow it: 'pmuaudit events' shows what matches",
				 "'%.150s' matches %zu events, and there is room for %zu", pattern,
				 matches, capacity - before);
	if (matches == 0)
		return error_set(err, ERROR_USAGE, "'pmuaudit events' lists the names",
				 "'%.150s' matches no event that %s can count", pattern,
				 profile->name);
	return 0;
}
