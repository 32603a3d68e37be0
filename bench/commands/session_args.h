/* The options of every command that counts. */
#pragma once

#include "bench/commands/command.h"
#include "bench/measure/session.h"
#include "pmu/catalog/catalog.h"

/* --profile, --backend, --simulate, --fault, --seed, --cpu, --force. */
extern const struct option_spec session_option_specs[];

/* --repeat, --tolerance. */
extern const struct option_spec settings_option_specs[];

/* --event-dir. */
extern const struct option_spec catalog_option_specs[];

/* Starts the invocation's record, and opens a session on its run. Always call session_close(). */
int session_from_args(struct session *session, struct invocation *call, struct error *err);

/* Sets the repeats and the tolerance, to their defaults if need be. */
int settings_from_args(struct settings *settings, const struct args *args, struct error *err);

/* Leaves *tolerance alone if the option was not given. */
int tolerance_from_args(double *tolerance, const struct args *args, struct error *err);

/* What --event-dir or PMUAUDIT_EVENT_DIR names, or NULL; and the catalog with that. */
const char *event_dir_from_args(const struct args *args);
int catalog_from_args(struct catalog **catalog, const struct args *args,
		      const struct profile *profile, struct error *err);

/* The true number of lines that --expect gives, or 0. */
int expect_from_args(double *accesses, const struct args *args, struct error *err);

/* What --timeout does, from now. */
void limit_time(struct session_options *options, const struct invocation *call, double seconds);
