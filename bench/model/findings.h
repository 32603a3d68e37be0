/* What the judge concluded from a run. */
#pragma once

#include "bench/model/staging.h"

enum result {
	RESULT_PASS,
	RESULT_FAIL,
	RESULT_KNOWN, /* a documented behaviour: shown, not failed */
	RESULT_SKIP,
};

enum verdict {
	VERDICT_UNTESTED,
	VERDICT_PASS,
	VERDICT_FAIL,
};

struct finding {
	const char *experiment; /* NULL for the whole run */
	enum result result;
	const char *cause; /* may be NULL */
	const char *text;
	const char *role;	  /* at fault; in a sweep, the bit or event */
	LIST(const char *) roles; /* that passed */
	int cpu;		  /* its reader, if the run has several; else -1 */
	const char *part;	  /* of the machine, which differs from its peers: "core 2" */
	const char *witness;	  /* "uncore" if the memory controllers showed it */
	bool detail;		  /* only -v shows it: the tables, or other findings, say as much */

	bool allowed, required, gate; /* by --allow; by --strict; made by a comparison */
	const char *file, *host;      /* the record at fault, among many, and its machine */
	struct side *before, *after;  /* of a change; NULL for any other finding */
};

/* What a count had to lie within, before the tolerance. `most` is NAN if there is no limit. */
struct bounds {
	double least, most;
};

enum zero {
	ZERO_NOT,
	ZERO_EXPECTED,
	ZERO_SUSPICIOUS,
	ZERO_UNMEASURED,
};

/* The true quantity that a count without a known answer is most like, for each access. */
struct match {
	const char *name; /* as in expressions */
	const char *words;
	double least, most; /* `most` is NAN if there is no limit */
	bool fits;	    /* in every experiment that counted the event */
	unsigned alike;	    /* other quantities that the experiments cannot tell from it */
};

struct judged_count {
	const struct count *count;
	struct bounds *expected; /* NULL unless it was held to a known answer */
	struct match *match;	 /* NULL unless it has no role, or is LLC_MISSES and not judged */
	enum zero zero;
};

/* What a healthy machine may do with the lines of an experiment. */
struct outcomes {
	uint32_t alternatives; /* sources that may take all of them from the intended one */
	uint32_t spill;	       /* caches that may serve a minor share */
	double kept; /* the most that nearer caches keep from the lap before, as a share */
	uint32_t must_count, must_not_count; /* quantities that have sources, as bits */
};

struct named_number {
	const char *name;
	double value;
};

struct named_numbers {
	struct named_number *at;
	size_t count;
};

enum sum_kind {
	SUM_PARTITION,	 /* the terms are the whole, by source */
	SUM_SUBSET,	 /* the terms are only known to lie within the whole */
	SUM_OPEN,	 /* the whole was not counted */
	SUM_POPULATIONS, /* the whole counts more kinds of request than the terms */
	SUM_SCOPES,	 /* an uncore count against core counts */
};

/* One line of the ledger. */
struct sum {
	enum sum_kind kind;
	struct total whole; /* NAN if it was not counted, and then so is the remainder */
	struct totals terms;
	LIST(const struct role *) missing; /* terms that were not counted */
	double remainder;
};

/* LLC_MISSES by request and by source. A split that has no terms has a remainder of NAN. */
struct ledger {
	struct named_numbers by_request, by_source;
	double request_remainder, source_remainder;
	double prefetches; /* all that were counted, within LLC_MISSES or not; NAN if none ran */
};

struct ratio {
	const char *name;
	const char *formula;	 /* NULL if this CPU has none */
	double value;		 /* not clamped: above 1, the counts disagree. NAN without counts */
	double misses, accesses; /* above and below the line */
	double expected;	 /* NAN unless the true ratio is known */
	const char *note;	 /* how to read it */
	const char *reason;	 /* why it has no value */
};

/* One event's counts, added up over its units. */
struct event_total {
	struct count sum;
	unsigned units;
	LIST(const struct count *) counts; /* in the order of their units' names; not saved */
	enum zero zero;
	const char *zero_reason;
};

/* An explanation of counts that do not fit together, and the command that would decide on it. */
struct likely_cause {
	const char *text, *command;
	unsigned weight;
	const struct finding *finding; /* that it explains; not saved */
};

/* What the judge worked out for one measurement. */
struct analysis {
	const struct measurement *measurement;
	LIST(struct judged_count) counts; /* one for each of the measurement's */
	LIST(struct sum *) sums;
	LIST(struct ratio *) ratios;

	/* Of an experiment. */
	struct outcomes outcomes;
	enum staging staging;
	struct ledger *ledger;
	double expected_misses; /* NAN unless there is one right answer */
	double deviation; /* of the count farthest outside its bounds, over the true count; or NAN
			   */
	struct named_numbers figures; /* that a forum case tabulates */

	/* Of a sweep's experiment. */
	enum answer usable; /* it went as planned, so that meanings may be inferred from it */
	uint32_t possible;  /* the sources of its lines that no count rules out */

	/* Of counts whose conditions are unknown. */
	LIST(struct event_total *) events;
	LIST(struct likely_cause) causes; /* the likeliest first */
	const char *next;		  /* a command */
	const char *answer;		  /* the gist, in a few sentences */
};

enum role_status {
	ROLE_NOT_EXERCISED,
	ROLE_PASSED,
	ROLE_FAILED,
};

/* What the whole audit showed of one of the profile's events. */
struct role_result {
	const struct role *role;
	const char *event;
	enum role_status status;
	bool counted_lines, counted_nothing; /* where it had to */
	int cpu;			     /* as in a finding */
};

struct findings {
	struct pool *pool;
	enum verdict verdict;
	LIST(struct finding *) all;
	LIST(struct analysis *) analyses; /* one for each of the run's measurements */
	LIST(struct role_result *) roles;
	LIST(struct rating *) ratings;	     /* one for each of the run's candidates */
	struct sweep_findings *sweep;	     /* NULL unless it is one */
	struct comparison *comparison;	     /* of two records; or NULL */
	LIST(struct machine_group *) groups; /* of more than two */
	LIST(struct fleet_node *) fleet;     /* the nodes that `fleet` was to test */
	struct case_result *forum_case;	     /* NULL unless `reproduce` ran one */
	unsigned gate_notes;		     /* how many of the run's last notes are a gate's */
};

/* By enum, each ending with NULL. */
extern const char *const result_names[],
	*const verdict_names[], *const zero_names[], *const sum_kind_names[],
							     *const role_status_names[];

/* `experiment` and `cause` may be NULL. */
struct finding *findings_add(struct findings *findings, const char *experiment, enum result result,
			     const char *cause, const char *format, ...) PRINTF_LIKE(5, 6);

struct finding *findings_vadd(struct findings *findings, const char *experiment, enum result result,
			      const char *cause, const char *format, va_list args)
	PRINTF_LIKE(5, 0);

/* Without a finding, and with an analysis for each measurement in which nothing is worked out. */
void findings_start(struct findings *findings, const struct run *run);

/* An analysis of its own, outside any findings. */
struct analysis *analysis_new(struct pool *pool, const struct measurement *measurement);

/* NULL if no measurement has that name. */
struct analysis *findings_analysis(const struct findings *findings, const char *name);

/* What the text says of its file, if it starts with that name: "fails by itself". Or else NULL. */
const char *finding_predicate(const struct finding *finding);

/* Whether it is a skip that keeps the whole run from passing. */
bool finding_blocks_verdict(const struct finding *finding);

/* The first of those that keep the verdict from being a pass, or NULL, and how many there are. */
const struct finding *findings_deciding(const struct findings *findings, size_t *count);

/* Derives the verdict from the findings, and stores it. */
enum verdict findings_conclude(struct findings *findings);

/* NAN if there is none of that name. */
double number_named(const struct named_numbers *numbers, const char *name);
void numbers_set(struct pool *pool, struct named_numbers *numbers, const char *name, double value);
