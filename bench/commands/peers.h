/* The comparison of many machines' records, with which both `compare` and `fleet` end. */
#pragma once

#include "bench/commands/args.h"
#include "bench/commands/record_digest.h"

/* Only a digest is kept of each record, so that thousands fit. */
struct peer_records {
	struct record *result;
	struct digests *digests;
	double tolerance;
	uint32_t ignored; /* by enum trait */
};

extern const struct option_spec peer_options[];

struct peer_records peers_start(struct record *result, double tolerance);

/* Reads `peer_options`. */
int peers_from_args(struct peer_records *peers, const struct args *args, struct error *err);

/* Refuses a record of another command or origin than the first. Reports call it `name`. */
int peers_add(struct peer_records *peers, const struct record *record, const char *name,
	      struct error *err);

/* A machine without a record, which keeps the result from passing. */
void peers_add_absent(struct peer_records *peers, const char *name, const char *reason);

/* Sorts any number of records into groups of like machines, and gives the result its verdict. */
void peers_conclude(struct peer_records *peers);
