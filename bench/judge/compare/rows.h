/* What one record says of each role in each experiment. */
#pragma once

#include "bench/model/comparison.h"

/* The texts of rows are compared as pointers, so all empty ones are this. */
extern const char row_no_text[];

/* One role in one experiment. With an empty role, it is the experiment as a whole. */
struct row {
	const char *experiment, *role;
	const char *cause;   /* of its result; may be empty */
	const char *meaning; /* what a sweep saw a bit count; may be empty */
	float share;	     /* of the true count; NAN if there is none */
	float spread;	     /* over the repeats, likewise as a share */
	float count;	     /* in place of a share, where the true count is unknown; else NAN */
	enum compared_result result : 8;
	bool exact;  /* checked against a known answer, so that a move is no accident */
	bool varies; /* it differs from run to run on a healthy machine */
	bool uncore; /* it is the memory controllers' check of the experiment, and no role */
	bool lost;   /* to a disturbance, which says nothing about the counters */
};

struct rows {
	struct row *at;
	size_t count;
};

/* Whether it has a share or a count. */
bool row_has_figure(const struct row *row);

/* By experiment, then by role, so that an experiment as a whole comes before its roles. */
int row_order(const struct row *left, const struct row *right);

/* One row for each role of each experiment, in order, in `pool`. It overwrites `all`. */
struct rows rows_merge(struct pool *pool, struct rows all);
