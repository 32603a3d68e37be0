/* What a comparison needs of a record, small enough to keep for thousands of them. */
#pragma once

#include "bench/judge/compare/rows.h"
#include "bench/judge/compare/timings.h"

/* Facts that only the counts show. The channels are those that served the reader's node. */
#define FACT_BUSY_CHANNELS  "busy_channels"
#define FACT_LLC_PREFETCHER "llc_prefetcher"

struct digest {
	const char *name, *command, *version;
	enum origin origin;
	enum verdict verdict;
	struct machine_facts machine; /* less the host's name */
	const char *host;	      /* may be NULL */
	struct facts facts;	      /* the machine and the version, as text */
	struct rows rows;	      /* in the order of row_order() */
	struct timings timings;
	LIST(const char *) inputs; /* imported files; NULL where only the first digest has one */
	bool of_program;	   /* it counts a program, whose work may differ between runs */
	bool only_timed;	   /* by `bench`, which then has no verdict of its own */
	bool of_names;		   /* its rows are the ratings of `trust` */
	bool lost_any;		   /* some experiment was lost */
	bool cut_short;		   /* the run itself was, so a row may be absent for that reason */
	bool noisy;		   /* stray traffic cost it an experiment */
	bool uncore_taken;	   /* by another program */
};

/* Digests that can be compared. Equal texts in their rows are equal pointers. */
struct digests {
	struct pool *pool;
	void *texts; /* a tree, for tsearch() */
	LIST(struct digest *) all;
};

/* They last as long as the pool. */
struct digests *digests_new(struct pool *pool);

/* A record as the judge sees it. Only `machine` must outlive the digest. */
struct digest_source {
	const char *name;
	const struct run *run;
	const struct findings *findings;
	struct machine_facts machine;
	struct facts facts; /* the same, as text */
};

/* Imported files are numbered in order, but one that the first digest has too keeps its number. */
struct digest *digests_add(struct digests *digests, const struct digest_source *source);

/* NULL if it is not known, or `key` is NULL. */
const char *digest_fact(const struct digest *digest, const char *key);

/* Whether any finding is more than a skip, a program counted anything, or `bench` timed it. */
bool digest_checked_anything(const struct digest *digest);
