/* One machine among its peers, and what sets it apart from them. */
#pragma once

#include "bench/judge/compare/compare.h"

/* A figure beyond the spread of its peers. */
struct outlier {
	const struct timed *timed;
	double typical_ns;
	double excess;	/* how many times the limit its distance is, on a logarithmic scale */
	bool disturbed; /* other work on the machine may account for it */
};

struct member {
	const struct digest *digest;
	struct fact_changes settings;  /* `before` is what most of its peers have */
	struct fact_changes guessed;   /* likewise, but too uncertain to make it odd */
	LIST(struct outlier) outliers; /* the gravest first */
	enum gravity speed;
	size_t timings_compared;
	LIST(const char *) odd_checks; /* experiments in which it counts or runs unlike its peers */
};

struct members {
	struct member **at;
	size_t count;
};
