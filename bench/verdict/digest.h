/* What a comparison needs of a record, small enough to keep for thousands of them. */
#pragma once

#include "bench/record/record.h"

/* In rising order of weight: where findings overlap, the weightiest stands. */
enum outcome {
	OUTCOME_NONE,
	OUTCOME_SKIP,
	OUTCOME_KNOWN,
	OUTCOME_PASS,
	OUTCOME_FAIL,
};

/* One role in one experiment. With an empty role, it is the experiment as a whole. */
struct check {
	const char *experiment, *role;
	const char *cause;   /* of the outcome; may be empty */
	const char *meaning; /* what a sweep saw a bit count; may be empty */
	float share;	     /* of the true count; NAN if there is none */
	float spread;	     /* over the repeats, likewise as a share */
	float count;	     /* in place of a share, where the true count is unknown; else NAN */
	enum outcome outcome;
	bool exact;   /* held to a known answer, so that a move is no accident */
	bool varies;  /* it differs from run to run on a healthy machine */
	bool witness; /* the role is the name of a witness, such as the uncore */
	bool lost;    /* to a disturbance, which says nothing about the counters */
};

struct digest {
	const char *name, *host, *command, *origin, *verdict;
	json_t *facts;	      /* the machine and the tool, less the host name */
	struct check *checks; /* in the order of check_order() */
	size_t count;
	const char *
		*inputs; /* the files that were imported; NULL where only another digest has one */
	size_t input_count;
	bool of_program; /* it counts a program, whose work may differ from run to run */
	bool lost_any;	 /* some experiment was lost */
	bool cut_short;	 /* the run itself was, so that what is absent may not have had its turn */
	bool noisy;	 /* stray traffic cost it an experiment */
	bool witness_lost; /* another program took the uncore's counters */
};

/*
 * `names` is a JSON object in which digests share their strings. Those to be compared must use the
 * same one, and it must outlive them. Imported files are numbered in order, except that one which
 * the digest `first` has too keeps its number; `first` may be NULL. Call digest_free() whether or
 * not this fails.
 */
int digest_record(struct digest *digest, const json_t *record, const char *name, json_t *names,
		  const struct digest *first, struct error *err);

void digest_free(struct digest *digest);

/* Whether it has a share or a count. */
bool check_has_figure(const struct check *check);

/* By experiment, then by role, so that an experiment as a whole comes before its roles. */
int check_order(const struct check *left, const struct check *right);

/* Whether any finding is more than a skip, or a program was seen to count anything. */
bool digest_checked_anything(const struct digest *digest);
