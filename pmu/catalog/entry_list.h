/* The core or the uncore events of one source, found by name in any tool's spelling. */
#pragma once

#include "pmu/catalog/entry.h"

#define KEY_SIZE    (EVENT_NAME_SIZE + 8)
#define OFFCORE_KEY "OCR_"

/* A zeroed one is empty. */
struct entry_list {
	struct catalog_entry *entries;
	size_t count;
	void *by_name, *by_key; /* tsearch() trees */
	char origin[256];	/* the files or tables that it was filled from */
};

/* Upper case, with '.' and ':' as '_'. Returns `folded`. */
char *name_fold(const char *name, char folded[KEY_SIZE]);

/* Folded, and with every tool's prefix for offcore events as OFFCORE_KEY. Returns `key`. */
char *name_key(const char *name, char key[KEY_SIZE]);

/* The key less any such prefix. Returns `bare`. */
char *name_bare(const char *name, char bare[KEY_SIZE]);

/* Copies it with its texts. Of two entries with one name, the first is found. */
void entry_list_add(struct entry_list *list, const struct catalog_entry *entry);

/* By the very name in any letter case, or else by key. NULL if there is none. */
const struct catalog_entry *entry_list_find(const struct entry_list *list, const char *name);

void entry_list_clear(struct entry_list *list);
