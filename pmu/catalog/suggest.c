/* The names nearest to one that is unknown. */
#include <string.h>

#include "msr/base/text.h"
#include "pmu/catalog/browse.h"
#include "pmu/catalog/meaning.h"

#define SUGGESTIONS 3

struct nearest {
	char key[KEY_SIZE];
	char names[SUGGESTIONS][EVENT_NAME_SIZE]; /* best first */
	size_t costs[SUGGESTIONS];
};

/* Levenshtein's distance. */
static size_t distance(const char *a, const char *b)
{
	size_t row[KEY_SIZE] = { 0 }, length = strlen(b);

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replaced = diagonal + (*a != b[j - 1]);

			diagonal = row[j];
			row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

static void consider(struct nearest *nearest, const char *name)
{
	char key[KEY_SIZE];
	size_t cost = distance(nearest->key, name_key(name, key));
	size_t place = SUGGESTIONS;

	/* A name of which the user gave a part is near, however long the rest. */
	if (strlen(nearest->key) > 3 && strstr(key, nearest->key))
		cost = MIN(cost, 3);
	if (!*name || cost > MAX(strlen(nearest->key) * 2 / 5, 1) + 1)
		return;
	for (size_t i = 0; i < SUGGESTIONS; i++)
		if (strcasecmp(nearest->names[i], name) == 0)
			return;
	while (place > 0 && (!*nearest->names[place - 1] || cost < nearest->costs[place - 1]))
		place--;
	for (size_t i = SUGGESTIONS - 1; i > place; i--) {
		memcpy(nearest->names[i], nearest->names[i - 1], EVENT_NAME_SIZE);
		nearest->costs[i] = nearest->costs[i - 1];
	}
	if (place < SUGGESTIONS) {
		*nearest->names[place] = '\0';
		text_append(nearest->names[place], EVENT_NAME_SIZE, "%s", name);
		nearest->costs[place] = cost;
	}
}

static void consider_generic(struct nearest *nearest)
{
	for (size_t i = 0; generic_names(i); i++) {
		char names[EVENT_NAME_SIZE] = "", *rest = names;

		text_append(names, sizeof(names), "%s", generic_names(i));
		while (rest)
			consider(nearest, strsep(&rest, " "));
	}
}

/* Where else the name might be found. */
static const char *advice(const struct catalog *catalog)
{
	if (catalog_profile(catalog)->family->vendor == VENDOR_INTEL && !catalog_event_dir(catalog))
		return "'pmuaudit events' lists the names, and --event-dir adds Intel's own lists";
	return "'pmuaudit events' lists the names";
}

int catalog_unknown(struct catalog *catalog, const char *name, bool uncore_too, struct error *err)
{
	struct nearest nearest = { .key = "" };
	struct catalog_entry entry;
	struct meaning meaning;
	char names[SUGGESTIONS * (EVENT_NAME_SIZE + 4)] = "";

	name_key(name, nearest.key);
	consider_generic(&nearest);
	for (enum event_scope scope = 0; scope <= (uncore_too ? SCOPE_UNCORE : SCOPE_CORE);
	     scope++) {
		struct catalog_cursor cursor = { .scope = scope };
		int status;

		while ((status = catalog_next(catalog, &cursor, &entry, err)) > 0) {
			consider(&nearest, entry.event.name);
			consider(&nearest, role_name(entry.event.role));
		}
		if (status < 0)
			return -1;
	}
	for (size_t i = 0; i < SUGGESTIONS && *nearest.names[i]; i++)
		text_join(names, sizeof(names), " or ", nearest.names[i]);
	error_set(err, ERROR_USAGE, advice(catalog), "unknown event '%.150s' on %s", name,
		  catalog_profile(catalog)->name);
	meaning_find(NULL, NULL, meaning_key(name, strlen(name), nearest.key, sizeof(nearest.key)),
		     profile_cpus(catalog_profile(catalog)), &meaning);
	if (*meaning.role)
		error_set(err, ERROR_USAGE, advice(catalog),
			  "unknown event '%.150s' on %s: it stands for %s, which no one event of "
			  "the profile counts",
			  name, catalog_profile(catalog)->name, meaning.role);
	return *names ? error_remedy(err, "did you mean %s? %s", names, err->remedy) : -1;
}
