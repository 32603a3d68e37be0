/* How far a comparison of some totals can be trusted. */
#pragma once

#include "bench/judge/reconcile/context.h"

/* Starts as zeros. */
struct accuracy {
	double slack;	    /* a difference of up to this many counts means nothing */
	double noise;	    /* scaling up from part of the time may make one of up to this many */
	double error;	    /* the worst standard error of scaling, as a share */
	double running;	    /* the least percentage of the time that one of them ran */
	bool unjudgeable;   /* one ran so briefly that its scaled value is a guess */
	const char *unlike; /* why they do not cover the same work, or NULL */
	const struct event_total *first;
};

/* Takes one more total into the comparison. */
void accuracy_add(const struct context *context, struct accuracy *accuracy,
		  const struct role *role);

struct accuracy accuracy_of(const struct context *context, const struct totals *terms);

/* Whether it ran so briefly that its scaled value is a guess. */
bool is_guess(const struct context *context, const struct count *count);
