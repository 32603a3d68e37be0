/* The tables of tests/profiles, and Intel's event lists. Tests run from the top of the tree. */
#pragma once

#include "pmu/catalog/browse.h"

#define TABLE_COLUMNS 6
#define TABLE_ROWS    256

struct text_row {
	const char *cells[TABLE_COLUMNS];
	unsigned line;
};

struct table_file {
	char *text;
	struct text_row rows[TABLE_ROWS];
	size_t count;
};

/* Rows of `columns` cells with '|' between them; '#' begins a comment line. Free `text` after. */
void table_file_read(struct table_file *table, const char *path, size_t columns);

/* Reads the next hexadecimal number of a cell, and moves past it. False at the end. */
bool table_next_hex(const char **cell, uint64_t *value);

/* $PMUAUDIT_EVENT_DIR, or else a checkout of intel/perfmon in ../shared; NULL if there is none. */
const char *intel_event_dir(void);

/* The path of Intel's core list for a profile; false if there is none, or it is not checked out. */
bool intel_core_list(const struct profile *profile, char *path, size_t size);

struct opened {
	struct profile *profile;
	struct catalog *catalog;
};

/* `event_dir` may be NULL. */
struct opened opened_new(const char *profile, const char *event_dir);
void opened_free(struct opened *opened);
