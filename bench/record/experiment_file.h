/* Users' files of experiments. One may come from a stranger and run as root. */
#pragma once

#include "bench/measure/session.h"
#include "bench/record/experiments.h"

/* results/experiment.schema.json and docs/experiments.md state these too. */
#define EXPERIMENT_FILE_BYTES	MIB
#define MOST_EXPERIMENTS	64
#define MOST_OWN_EVENTS		64
#define MOST_OWN_CHECKS		32
#define MOST_EXPERIMENT_BYTES	(8 * GIB)
#define EXPERIMENT_FILE_SECONDS 600

/* Appends the experiments of a file, or of standard input for "-". No two may share a name. */
int experiment_file_load(struct pool *pool, const char *path, struct experiments *all,
			 struct error *err);

/* The same for a file's text. Errors call it `name`. */
int experiment_file_parse(struct pool *pool, const char *text, const char *name,
			  struct experiments *all, struct error *err);

/* Whether a file of these would load. The cause of an error starts with the key's path. */
int experiment_file_check(const struct experiments *experiments, struct error *err);

/* The limit on memory, once this machine has given the experiment its size and its neighbours. */
int experiment_file_check_staged(const struct session *session, const struct experiment *experiment,
				 struct error *err);
