/* A record is a saved run with its findings. results/record.schema.json describes the keys. */
#pragma once

#include <stdio.h>

#include "bench/model/findings.h"
#include "bench/record/field.h"

#define RECORD_FORMAT 1

struct record {
	unsigned format;
	struct run run;
	struct findings findings;
	struct json_t *loaded; /* the document that it was read from, or NULL */
};

/* Call it first of all: from then on, no JSON loses a piece for want of memory. */
void record_prepare_codec(void);

/* An empty one, with a pool of its own. */
struct record *record_new(const char *command, enum origin origin);

/* Accepts NULL. */
void record_free(struct record *record);

void record_write(const struct record *record, FILE *out);

/* The machine, then the settings, as text. */
struct facts record_machine_facts(const struct record *record);
struct facts record_settings_facts(const struct record *record);

/* The machine of a loaded record, copied into `pool`. That of any other is shared. */
struct machine_facts record_copy_machine(const struct record *record, struct pool *pool);

/* Whether a record can have that key at its top. */
bool record_has_key(const char *key);

/* For the loader: takes the document, also on failure. */
struct record *record_from_json(struct json_t *document, struct error *err);

/*
 * Makes a loaded record ready to be judged again: its profiles are resolved, its totals worked out
 * anew from its windows, and its findings dropped. Fails if it does not hold what the judge needs.
 */
int record_reopen(struct record *record, const char *name, struct error *err);
