/* Saved records: reading them, and refusing what is not one. */
#pragma once

#include "bench/record/record.h"

#define RECORD_MAX_MIB	 64
#define RECORD_MAX_DEPTH 32

/* Reads `path`, or standard input for "-". Returns a new reference, or NULL after filling *err. */
json_t *record_load(const char *path, struct error *err);

/* The same for bytes in memory. Errors call them `name`. */
json_t *record_parse(const char *bytes, size_t size, const char *name, struct error *err);

/* Returns 0, or -1 after filling in *err. */
typedef int record_visitor(const json_t *record, size_t index, void *context, struct error *err);

/* Parses several files at once, but visits one record at a time, in order, up to the first error.
 */
int record_load_each(char *const *paths, size_t count, record_visitor *visit, void *context,
		     struct error *err);

/* The command that wrote it. The key is optional, and an audit's record may lack it. */
const char *record_command(const json_t *record);
