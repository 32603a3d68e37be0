/* What the parts of reconcile() share. */
#pragma once

#include "bench/record/record.h"
#include "bench/report/page.h"
#include "bench/verdict/sums.h"
#include "pmu/profile.h"

#define WORDS_SIZE 512

/* Counters start and stop one after another, so a difference this small means nothing. */
#define STRAY_COUNTS 20

struct inquiry {
	json_t *record, *experiment;
	json_t *behind; /* for each role, the array of the events that make up its total */
	json_t *places; /* for each core role, the set of CPUs, threads or cgroups that it covers */
	const struct profile *profile; /* may be NULL */
	const char *name;
	double seconds; /* 0 if unknown */
	double strays;	/* STRAY_COUNTS, or 0 among averages */
};

/* How far a comparison of some totals can be trusted. */
struct trust {
	double slack;	     /* a difference of up to this many counts means nothing */
	double running;	     /* the least percentage of the time that one of them ran */
	bool unjudgeable;    /* one ran so briefly that its scaled value is a guess */
	const char *unlike;  /* why they do not cover the same work, or NULL */
	const json_t *first; /* the first one's entry in "events" */
};

/* Likelihoods, for ranking causes. */
enum weight {
	WEIGHT_POSSIBLE = 1,
	WEIGHT_PLAUSIBLE,
	WEIGHT_LIKELY,
	WEIGHT_CONTRADICTION, /* it would explain a failure, so it comes before all others */
};

#define FIND(inquiry, ...) record_add_finding((inquiry)->record, (inquiry)->name, __VA_ARGS__)

/* For an experiment that has its "events". */
struct inquiry inquiry_begin(json_t *record, json_t *experiment, const struct profile *profile);
void inquiry_end(struct inquiry *inquiry);

/* Sets "events" from "counts". */
void reconcile_gather_events(json_t *experiment);

/* The entry in "events" behind a role's total, or NULL. */
const json_t *inquiry_event(const struct inquiry *inquiry, const char *role);

/* The event's name as the user knows it; the role if it has none, or several. */
const char *inquiry_label(const struct inquiry *inquiry, const char *role);

/* Takes one more total into a comparison. `trust` starts as zeros. */
void inquiry_trust(const struct inquiry *inquiry, const char *role, struct trust *trust);

/* Names, in `ids`, the profile's errata for a role. Returns whether there are any. */
bool inquiry_errata(const struct inquiry *inquiry, const char *role, char ids[WORDS_SIZE]);

/* Whether LLC_MISSES is known to leave out the L2 prefetchers' requests. */
bool inquiry_misses_omit_prefetch(const struct inquiry *inquiry);

/* Offers a cause, and the command that would decide on it. */
void inquiry_suspect(struct inquiry *inquiry, enum weight weight, const char *command,
		     const char *format, ...) PRINTF_LIKE(4, 5);

/* A perf stat line that counts these roles (an array of names), or else the audit's command. */
const char *inquiry_perf_line(const struct inquiry *inquiry, const json_t *roles,
			      char line[WORDS_SIZE]);

void reconcile_counts(struct inquiry *inquiry);
void reconcile_sums(struct inquiry *inquiry);
void reconcile_truth(struct inquiry *inquiry);
void reconcile_ratios(const struct inquiry *inquiry);

/* Marks a finding as shown only with -v. */
void finding_is_detail(json_t *finding);

/* `part` as a percentage of `whole`; 0 of nothing. */
static inline double percent_of(double part, double whole)
{
	return whole > 0 ? 100 * part / whole : 0;
}
