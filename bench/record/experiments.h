/* Files of experiments: those of bench/experiments/, which are compiled in. */
#pragma once

#include "bench/model/experiment.h"
#include "bench/record/field.h"

#define EXPERIMENT_FORMAT 1

extern const struct table experiment_file_table, audit_plan_table;

/* Parses one file's text into a zeroed struct of that table. Errors call it `name`. */
int experiments_parse(struct pool *pool, const struct table *table, void *object, const char *text,
		      const char *name, struct error *err);

/* The text of built-in file `index` of a folder, with its path in *name; NULL past the last. */
const char *experiments_built_in(const char *folder, size_t index, const char **name);

/* The experiments of every built-in file in a folder, such as "audit", in order of rank. */
int experiments_load(struct pool *pool, const char *folder, struct experiments *experiments,
		     struct error *err);
