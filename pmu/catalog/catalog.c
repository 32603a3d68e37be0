#include "pmu/catalog/catalog.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/text.h"
#include "pmu/catalog/browse.h"
#include "pmu/catalog/names.h"
#include "pmu/pattern.h"

struct catalog {
	const struct profile *profile;
	char *event_dir;
	struct entry_list lists[CATALOG_SOURCES][SCOPE_COUNT];
	bool loaded[CATALOG_SOURCES][SCOPE_COUNT];
};

int catalog_open(struct catalog **catalog, const struct profile *profile, const char *event_dir,
		 struct error *err)
{
	*catalog = NULL;
	if (event_dir && mapfile_check(event_dir, err) < 0)
		return -1;

	struct catalog *fresh = calloc(1, sizeof(*fresh));

	if (!fresh || (event_dir && !(fresh->event_dir = strdup(event_dir)))) {
		free(fresh);
		return error_no_memory(err);
	}
	fresh->profile = profile;
	*catalog = fresh;
	return 0;
}

void catalog_close(struct catalog *catalog)
{
	if (!catalog)
		return;
	for (size_t source = 0; source < CATALOG_SOURCES; source++)
		for (size_t scope = 0; scope < SCOPE_COUNT; scope++)
			entry_list_clear(&catalog->lists[source][scope]);
	free(catalog->event_dir);
	free(catalog);
}

const struct profile *catalog_profile(const struct catalog *catalog)
{
	return catalog->profile;
}

const char *catalog_event_dir(const struct catalog *catalog)
{
	return catalog->event_dir;
}

const struct entry_list *catalog_list(struct catalog *catalog, enum catalog_source source,
				      enum event_scope scope, struct error *err)
{
	struct entry_list *list = &catalog->lists[source][scope];

	if (catalog->loaded[source][scope])
		return list;
	if (source != FROM_INTEL) {
		(source == FROM_PROFILE ? profile_fill : libpfm_fill)(list, catalog->profile,
								      scope);
	} else if (intel_fill(list, catalog->profile, scope, catalog->event_dir, err) < 0) {
		entry_list_clear(list);
		return NULL;
	}
	catalog->loaded[source][scope] = true;
	return list;
}

void catalog_give_role(const struct catalog *catalog, struct pmu_event *event)
{
	const struct profile *profile = catalog->profile;

	event->role = NULL;
	event->maybe = 0;
	for (size_t i = 0; i < profile->event_count; i++) {
		const struct pmu_event *own = &profile->events[i];

		if (!event_same_encoding(event, own))
			continue;
		event->role = own->role;
		event->maybe = own->maybe;
		event->counters = own->counters ? own->counters : event->counters;
		/* Two of a profile's offcore events may share a mask; the name decides. */
		if (strcasecmp(event->name, own->name) == 0)
			return;
	}
}

static const struct catalog_entry *find_role(const struct entry_list *list, const char *role)
{
	for (size_t i = 0; *role && i < list->count; i++)
		if (strcasecmp(role_name(list->entries[i].event.role), role) == 0)
			return &list->entries[i];
	return NULL;
}

static int find_listed(struct catalog *catalog, enum event_scope scope, const char *name,
		       struct catalog_entry *entry, struct error *err)
{
	const struct profile *profile = catalog->profile;

	if (scope == SCOPE_CORE && generic_find(entry, profile, name))
		return 1;
	for (enum catalog_source source = 0; source < CATALOG_SOURCES; source++) {
		const struct entry_list *list = catalog_list(catalog, source, scope, err);

		if (!list)
			return -1;

		const struct catalog_entry *found = entry_list_find(list, name);

		if (!found && source == FROM_PROFILE)
			found = find_role(list, name);
		if (found) {
			*entry = *found;
			return 1;
		}
	}
	return scope == SCOPE_CORE &&
	       (profile_compose(entry, profile, name) || libpfm_parse(entry, profile, name));
}

/* As a list has it: without VTune's _PS, request= and response=. */
static void respell(const char *name, const char *key, char text[KEY_SIZE])
{
	char words[EVENT_NAME_SIZE];

	*text = '\0';
	if (offcore_words(key, words))
		text_append(text, KEY_SIZE, OFFCORE_KEY "%s", words);
	else
		text_append(text, KEY_SIZE, "%s", name);
	if (pattern_matches("?*[._]PS", text))
		text[strlen(text) - strlen("_PS")] = '\0';
}

static bool find_amd(const struct profile *profile, const char *key, struct catalog_entry *entry)
{
	*entry = (struct catalog_entry){ .source = FROM_PERF };
	return amd_encode(key, profile_cpus(profile), &entry->event);
}

/* The profile's event that counts what the name stands for elsewhere. */
static bool borrow(struct catalog *catalog, enum event_scope scope, const char *key,
		   struct catalog_entry *entry)
{
	const struct entry_list *own = &catalog->lists[FROM_PROFILE][scope];
	const struct catalog_entry *found = NULL;
	struct meaning meaning;
	size_t count = 0;

	if (!meaning_from_table(key, profile_cpus(catalog->profile), &meaning))
		return scope == SCOPE_CORE && offcore_borrow(entry, catalog->profile, key);
	for (size_t i = 0; i < own->count; i++) {
		if (own->entries[i].event.role == role_named(meaning.role)) {
			found = &own->entries[i];
			count++;
		}
	}
	if (count != 1 || meaning.standing != STANDING_EXACT || *meaning.part)
		return false;
	*entry = *found;
	return true;
}

int catalog_find(struct catalog *catalog, enum event_scope scope, const char *name,
		 struct catalog_entry *entry, struct error *err)
{
	char key[EVENT_NAME_SIZE], other[KEY_SIZE];
	int found = find_listed(catalog, scope, name, entry, err);

	if (found != 0 || strchr(name, ','))
		return found;
	respell(name, meaning_key(name, strlen(name), key, sizeof(key)), other);
	if (strcmp(other, name) != 0 &&
	    (found = find_listed(catalog, scope, other, entry, err)) != 0)
		return found;
	if (strncmp(other, OFFCORE_KEY, strlen(OFFCORE_KEY)) != 0)
		meaning_key(other, strlen(other), key, sizeof(key));
	if (scope == SCOPE_UNCORE || !(find_amd(catalog->profile, key, entry) ||
				       libpfm_parse_qualified(entry, catalog->profile, key))) {
		if (!borrow(catalog, scope, key, entry))
			return 0;
		entry->borrowed = true;
	}
	if (!*entry->event.name)
		text_append(entry->event.name, sizeof(entry->event.name), "%s", name);
	return 1;
}

static bool is_shadowed(const struct catalog *catalog, const struct catalog_cursor *cursor,
			const char *name)
{
	for (enum catalog_source source = 0; source < cursor->source; source++)
		if (entry_list_find(&catalog->lists[source][cursor->scope], name))
			return true;
	return false;
}

int catalog_next(struct catalog *catalog, struct catalog_cursor *cursor,
		 struct catalog_entry *entry, struct error *err)
{
	enum catalog_source last = cursor->own_only ? FROM_PROFILE : FROM_LIBPFM;

	for (; cursor->source <= last; cursor->source++, cursor->index = 0) {
		const struct entry_list *list =
			catalog_list(catalog, cursor->source, cursor->scope, err);

		if (!list)
			return -1;
		while (cursor->index < list->count) {
			const struct catalog_entry *next = &list->entries[cursor->index++];

			if (is_shadowed(catalog, cursor, next->event.name))
				continue;
			*entry = *next;
			if (cursor->scope == SCOPE_CORE)
				catalog_give_role(catalog, &entry->event);
			return 1;
		}
	}
	return 0;
}

static bool folded_matches(const char *name, const char *pattern)
{
	char text[KEY_SIZE], wanted[KEY_SIZE];

	name_fold(name, text);
	name_fold(pattern, wanted);
	if (strpbrk(wanted, "*?["))
		return *text && fnmatch(wanted, text, 0) == 0;
	return strstr(text, wanted) != NULL;
}

bool entry_name_matches(const struct catalog_entry *entry, const char *pattern)
{
	const struct pmu_event *event = &entry->event;
	char bare[KEY_SIZE], other[2 * KEY_SIZE];

	if (folded_matches(event->name, pattern) || folded_matches(role_name(event->role), pattern))
		return true;
	if (event->kind != EVENT_OFFCORE)
		return false;

	/* Whichever prefix the source uses, the user may know the other. */
	name_bare(event->name, bare);
	snprintf(other, sizeof(other), "OFFCORE_RESPONSE_%s", bare);
	if (folded_matches(other, pattern))
		return true;
	snprintf(other, sizeof(other), OFFCORE_KEY "%s", bare);
	return folded_matches(other, pattern);
}
