#include "pmu/catalog/entry_list.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/memory.h"

struct index_node {
	char key[KEY_SIZE];
	size_t place;
};

static char *upper_case(const char *name, char upper[KEY_SIZE])
{
	size_t length = strnlen(name, KEY_SIZE - 1);

	for (size_t i = 0; i < length; i++)
		upper[i] = toupper((unsigned char)name[i]);
	upper[length] = '\0';
	return upper;
}

char *name_fold(const char *name, char folded[KEY_SIZE])
{
	for (char *at = upper_case(name, folded); (at = strpbrk(at, ".:")); at++)
		*at = '_';
	return folded;
}

char *name_key(const char *name, char key[KEY_SIZE])
{
	static const char *const prefixes[] = { "OFFCORE_RESPONSE_0_", "OFFCORE_RESPONSE_1_",
						"OFFCORE_RESPONSE_" };

	name_fold(name, key);
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (strncmp(key, prefixes[i], strlen(prefixes[i])) == 0) {
			const char *rest = key + strlen(prefixes[i]);

			memmove(stpcpy(key, OFFCORE_KEY), rest, strlen(rest) + 1);
			break;
		}
	}
	return key;
}

char *name_bare(const char *name, char bare[KEY_SIZE])
{
	const size_t prefix = strlen(OFFCORE_KEY);

	if (strncmp(name_key(name, bare), OFFCORE_KEY, prefix) == 0)
		memmove(bare, bare + prefix, strlen(bare + prefix) + 1);
	return bare;
}

static int compare_nodes(const void *one, const void *other)
{
	return strcmp(one, other); /* a node begins with its key */
}

static void index_add(void **index, const char *key, size_t place)
{
	struct index_node *node = must_have(malloc(sizeof(*node)));

	memcpy(node->key, key, strlen(key) + 1);
	node->place = place;
	if (*(void **)must_have(tsearch(node, index, compare_nodes)) != node)
		free(node);
}

static char *copy_of(const char *text)
{
	return text && *text ? must_have(strdup(text)) : NULL;
}

void entry_list_add(struct entry_list *list, const struct catalog_entry *entry)
{
	struct catalog_entry copy = *entry;
	char key[KEY_SIZE];

	copy.description = copy_of(entry->description);
	copy.errata = copy_of(entry->errata);
	copy.uncore.filter = copy_of(entry->uncore.filter);
	index_add(&list->by_name, upper_case(entry->event.name, key), list->count);
	index_add(&list->by_key, name_key(entry->event.name, key), list->count);
	list->entries = must_grow(list->entries, list->count, sizeof(copy));
	list->entries[list->count++] = copy;
}

const struct catalog_entry *entry_list_find(const struct entry_list *list, const char *name)
{
	char key[KEY_SIZE];
	struct index_node **node = tfind(upper_case(name, key), &list->by_name, compare_nodes);

	if (!node)
		node = tfind(name_key(name, key), &list->by_key, compare_nodes);
	return node ? &list->entries[(*node)->place] : NULL;
}

void entry_list_clear(struct entry_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free((char *)list->entries[i].description);
		free((char *)list->entries[i].errata);
		free((char *)list->entries[i].uncore.filter);
	}
	free(list->entries);
	tdestroy(list->by_name, free);
	tdestroy(list->by_key, free);
	*list = (struct entry_list){ .count = 0 };
}
