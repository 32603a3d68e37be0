/*
 * The directory of a fleet. A job writes NODE.part and NODE.srun.log, and holds a lock on the first
 * for as long as it runs; NODE.json is only ever a whole record. .command says what they all ran.
 */
#pragma once

#include "bench/commands/command.h"

struct directory {
	struct pool *pool; /* which holds the lock */
	const char *path;  /* absolute */
};

/* Makes it if need be. Refuses one that is in use, or that has records of another command line. */
int directory_open(struct directory *directory, const struct invocation *call,
		   const char *command_line, struct error *err);

const char *directory_file(const struct directory *directory, const char *node, const char *ending);

/* Empty, and locked until every copy of the descriptor is closed. -1 after filling in *err. */
int directory_create(const struct directory *directory, const char *node, const char *ending,
		     struct error *err);

/* Whether a job, which an earlier call may have left, still writes the node's output. */
bool directory_is_written(const struct directory *directory, const char *node);

/* The record in a job's output, and its bytes there, for free(). NULL if there is none. */
struct record *directory_read_output(const struct directory *directory, const char *node,
				     char **bytes);

/* The start of the job's log, or "". */
void directory_read_log(const struct directory *directory, const char *node, char *log,
			size_t size);
