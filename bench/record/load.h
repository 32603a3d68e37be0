/* Saved records: reading them, and refusing what is not one. */
#pragma once

#include "bench/record/record.h"

#define RECORD_MAX_MIB	 64
#define RECORD_MAX_DEPTH 32

/* Reads `path`, or standard input for "-". For record_free(); NULL after filling *err. */
struct record *record_load(const char *path, struct error *err);

/* The same, but its experiments may lack their `counts`: a comparison reads only their totals. */
struct record *record_load_to_compare(const char *path, struct error *err);

/* record_load() for the rest of a stream, and for bytes in memory. Errors call them `name`. */
struct record *record_read(FILE *file, const char *name, struct error *err);
struct record *record_parse(const char *bytes, size_t size, const char *name, struct error *err);

/* Whether the stream goes on as a record starts, in any layout. It takes nothing from it. */
bool record_is_next(FILE *file);

struct record_paths {
	const char **at;
	size_t count;
};

/*
 * Appends `path`, or, if that is a directory, its *.json in natural order. Returns 1 for a
 * directory, 0 for anything else, and -1 for a directory that is unreadable or has none.
 */
int record_list(struct pool *pool, struct record_paths *paths, const char *path, struct error *err);

/*
 * `record` is NULL if it could not be loaded, and *err then says why. Returns 0, or -1 with *err
 * filled in. It must keep nothing of the record, and no JSON.
 */
typedef int record_visitor(const struct record *record, const char *path, void *context,
			   struct error *err);

/* Loads several to compare at once, but visits them singly, in order, until a visit fails. */
int record_load_each(struct record_paths paths, record_visitor *visit, void *context,
		     struct error *err);
