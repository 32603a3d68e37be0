/* The one evaluator: whether something counted lies within its bounds. */
#pragma once

#include "bench/model/findings.h"

/* A value, and how far its repeats or its error reach. All NAN if it was not counted. */
struct estimate {
	double lowest, value, highest;
};

static inline struct estimate exactly(double value)
{
	return (struct estimate){ value, value, value };
}

struct check {
	struct estimate counted;
	double least, most; /* either may be infinite */
	double slack;	    /* the tolerance, in counts */
	/* What errata allow: in all below `least`, and beyond the slack above `most`. */
	double excused_below, excused_above;
};

/* A deviation counts only if the whole estimate shows it: it is there in every repeat. */
enum deviation {
	DEVIATION_UNKNOWN, /* something was not counted */
	DEVIATION_NONE,
	DEVIATION_EXCUSED_SHORT,
	DEVIATION_EXCUSED_OVER,
	DEVIATION_SHORT,
	DEVIATION_OVER,
};

enum deviation check_evaluate(const struct check *check);

/* Whether the estimate comes within `slack` of one answer. */
bool estimate_fits(struct estimate counted, double answer, double slack);

/* What a CPU's errata allow a role, as shares of its true count. */
struct allowance {
	double low, high;
	char ids[128]; /* empty if no erratum is listed */
};

/* `profile` may be NULL. */
struct allowance errata_allowance(const struct profile *profile, const struct role *role);
