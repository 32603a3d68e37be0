/* What the parts of judge_counts() share while they work on one measurement. */
#pragma once

#include "bench/judge/check.h"
#include "bench/judge/cover.h"
#include "bench/judge/sums.h"

/* Counters start and stop one after another, so a difference this small means nothing. */
#define STRAY_COUNTS 20

#define AUDIT	      "pmuaudit run"
#define REPRODUCE(of) "pmuaudit reproduce " of

struct context {
	struct pool *pool;
	struct findings *findings;
	struct analysis *analysis;
	const struct measurement *measurement;
	const struct import *import;   /* all zeros for pmuaudit's own counts */
	const struct profile *profile; /* NULL if the CPU is not known */
	double tolerance;
	double strays; /* STRAY_COUNTS, or 0 among averages */
	double cached; /* how many of a region's lines may have been in a cache when it began */
};

/* Also adds up the measurement's counts by event. */
struct context context_new(const struct run *run, struct findings *findings,
			   struct analysis *analysis);

#define FIND(context, ...)                                                                         \
	findings_add((context)->findings, (context)->measurement->name, __VA_ARGS__)

/* NAN if it was not counted. */
double role_total(const struct context *context, const struct role *role);

/* The totals of a population that lie within `sources`. */
struct totals source_totals(const struct context *context, const struct role *population,
			    uint32_t sources);

/* Whether the event is in the total of its role. */
static inline bool is_taken(const struct event_total *event)
{
	return event->sum.role && event->sum.status == COUNTED && !event->sum.aside;
}

/* The first event in a role's total, or NULL. */
const struct event_total *role_event(const struct context *context, const struct role *role);

/* The event's name as the user knows it; the role's if it has none, or several. */
const char *role_label(const struct context *context, const struct role *role);

/* Those of some terms, with " + " between them. */
const char *terms_label(const struct context *context, const struct totals *terms);

/* `list`, which may be NULL, with one more item. */
const char *joined(struct pool *pool, const char *list, const char *separator, const char *item);

/* Likelihoods, for ranking causes. */
enum weight {
	WEIGHT_POSSIBLE = 1,
	WEIGHT_PLAUSIBLE,
	WEIGHT_LIKELY,
	WEIGHT_CONTRADICTION, /* it would explain a contradiction, so it comes first */
};

/* A cause of the last finding, and the command that would decide. Of equals, the first leads. */
void suspect(const struct context *context, enum weight weight, const char *command,
	     const char *format, ...) PRINTF_LIKE(4, 5);

/* `part` as a percentage of `whole`; 0 of nothing. */
static inline double percent_of(double part, double whole)
{
	return whole > 0 ? 100 * part / whole : 0;
}
