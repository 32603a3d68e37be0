/* An expectation is one role in one experiment: what it counted, and what it may count. */
#pragma once

#include "bench/judge/check.h"

#define ALL_PASSES (-1)

struct expectation {
	char name[ROLE_SIZE + 8]; /* the role's, or "read+rfo.SOURCES" */
	enum quantity quantity;
	bool joint; /* reads and RFOs together, where only their sum is known */
	uint32_t sources, maybe;
	const struct count *count; /* the first of its counts */

	struct estimate counted; /* over the repeats */
	struct allowance errata;
	bool must_count; /* its quantity must count the experiment's lines */
	bool judged;
	bool known;		  /* its bounds are those of its quantity's answer */
	double at_least, at_most; /* before the tolerance; at_most may be infinite */
	double prefetched;	  /* by how many lines prefetchers have lowered at_least */
};

/* An event that was counted in the same windows as LLC_MISSES. */
struct companion {
	uint64_t offcore;
	double value;
	struct estimate gap; /* LLC_MISSES less this, over those windows */
};

struct expectations {
	const struct run *run;
	const struct measurement *measurement;
	int pass; /* ALL_PASSES, or the index of the one count of LLC_MISSES to judge, with its pass
		   */
	const struct count *anchor; /* that count, or NULL */
	double lines;		    /* the true count */
	double slack;		    /* the tolerance, in counts */
	uint32_t source;
	struct outcomes outcomes;
	bool chase, held; /* the order is random; another core has the lines */
	bool sparse;	  /* the kernel skips lines, which a prefetcher may fetch in vain */

	bool switched_off; /* the prefetchers, as far as their register reaches */
	bool prefetching;  /* they are not switched off, or were seen at work anyway */
	uint32_t nearer;   /* where they may have put a line before the kernel asks for it */
	double prefetches; /* the most that were counted at the lines' source; NAN if none can be */

	/* The sums of requests that LLC_MISSES may equal: the documented one, then wider ones. */
	struct companion sums[1 + PROFILE_OTHER_SUMS];
	size_t sum_count;
	size_t sums_wanted;	     /* 0 where LLC_MISSES includes no prefetch */
	struct companion references; /* which it cannot exceed; all 0 if they were not counted */

	struct expectation items[PROFILE_EVENTS];
	size_t count;
};

#define for_each_expectation(each, all)                                                            \
	for (const struct expectation *(each) = (all)->items;                                      \
	     (each) < (all)->items + (all)->count; (each)++)

/* The counts of LLC_MISSES in turn; NULL past the last. */
const struct count *anchor_at(const struct measurement *measurement, int index);

/* Gathers what each role counted. expectations_of() in bounds.h goes on from there. */
void expectations_gather(struct expectations *all, const struct run *run,
			 const struct measurement *measurement, int pass);

/* NULL if the role was not counted. */
const struct expectation *expectation_for(const struct expectations *all, const struct role *role);

/* Whether `count`, of their measurement, is one of those that make up `one`. */
bool expectation_includes(const struct expectations *all, const struct expectation *one,
			  const struct count *count);

/* The count of `one` that was taken in the same windows as `count`, or NULL. */
const struct count *count_beside(const struct expectations *all, const struct expectation *one,
				 const struct count *count);

/* One repeat of a count; 0 past the last. */
double sample_of(const struct count *count, size_t repeat);

static inline bool is_anchor(const struct expectation *one)
{
	return one->quantity == QUANTITY_LLC_MISSES;
}

static inline bool has_flag(const struct expectation *one, enum quantity_flag flag)
{
	return role_has(one->count->role, flag);
}

/* What LLC_MISSES has beyond all demand, as far as counted prefetches explain it. */
double prefetches_in_anchor(const struct expectations *all);
