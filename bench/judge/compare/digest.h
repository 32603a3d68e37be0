/* What a comparison needs of a record, small enough to keep for thousands of them. */
#pragma once

#include "bench/judge/compare/rows.h"

struct digest {
	const char *name, *command, *version;
	enum origin origin;
	enum verdict verdict;
	struct machine_facts machine; /* less the host's name */
	const char *host;	      /* may be NULL */
	struct facts facts;	      /* the machine and the version, as text */
	struct rows rows;	      /* in the order of row_order() */
	LIST(const char *) inputs;    /* imported files; NULL where only the first digest has one */
	bool of_program;	      /* it counts a program, whose work may differ between runs */
	bool lost_any;		      /* some experiment was lost */
	bool cut_short;	   /* the run itself was, so a row may be absent for that reason */
	bool noisy;	   /* stray traffic cost it an experiment */
	bool uncore_taken; /* by another program */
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

/* Whether any finding is more than a skip, or a program was seen to count anything. */
bool digest_checked_anything(const struct digest *digest);
