/* `trust` holds what other tools call their numbers against what those numbers turn out to be. */
#pragma once

#include "bench/model/findings.h"
#include "bench/model/syntax.h"

#define MOST_TERMS 256

enum tool_kind {
	TOOL_PERF,
	TOOL_LIKWID,
	TOOL_PAPI,
	TOOL_METRIC, /* from perf's JSON, or the user's own */
	TOOL_EVENT,
};

enum term_kind {
	TERM_EVENT,
	TERM_CHANNELS, /* the memory controllers' counts of `role` */
	TERM_SECONDS,
	TERM_CONSTANT,
	TERM_FORMULA, /* over the terms before it */
};

/* What one name in a formula stands for. */
struct term {
	const char *name;
	enum term_kind kind;
	const char *event;	 /* as its tool spells it; once it is counted, its counts' name */
	const struct role *role; /* that the profile gives the event; may be NULL */
	int channel;		 /* -1 for all */
	double value;
	const char *formula;
};

/* A name that is on trial: an event, or a formula over events. */
struct candidate {
	enum tool_kind tool;
	const char *name, *group;
	const char *unit;   /* as its tool states it; may be NULL */
	const char *source; /* "FILE, line N"; not saved */

	enum syntax syntax;
	const char *formula; /* NULL if it is its only term */
	LIST(struct term *) terms;

	/* Expressions over known quantities. Without `claims`, it is only said what it counts. */
	const char *claims, *may_add;
	double scale; /* from those to its unit */
	bool per_second;

	const char *twin;     /* an event of another name that has the same encoding */
	const char *obstacle; /* why it cannot be judged, as a sentence; or NULL */
};

struct candidates {
	struct candidate **at;
	size_t count;
};

enum trust_status {
	TRUST_UNTESTED,
	TRUST_GOOD,
	TRUST_CAVEAT,
	TRUST_WRONG,
};

struct rating {
	const struct candidate *candidate;
	enum trust_status status;
	const char *text;
	const char *fits;   /* the simplest formula of known quantities that does; or NULL */
	const char *better; /* an event that is good for the same claim; or NULL */
	bool silent;	    /* it counted nothing in any experiment */

	/* The evidence that the text gives. The numbers are NAN without an experiment. */
	const char *experiment;
	double value, least, most;
};

/* A row of the table of claims, bench/experiments/trust/claims.json. */
struct claim {
	const char *names, *groups, *events; /* patterns; the last two may be NULL, for any */
	const char *claims, *may_add;
	const char *unit;     /* that is meant where none is stated; NULL for a plain number */
	const char *untested; /* in place of a claim: why no experiment can test it */
};

/* Another tool's name for something that the catalog does not know by it. */
struct synonym {
	const char *name, *means;
	const char *folders; /* of LIKWID's, in which that holds: a pattern; or NULL */
};

struct synonyms {
	struct synonym *at;
	size_t count;
};

struct claims {
	struct claim *at;
	size_t count;
};

struct claim_file {
	unsigned format;
	const char *summary;
	struct claims perf, likwid, papi, metric, event;
	struct synonyms likwid_folders; /* by profile */
	struct synonyms likwid_events;
	struct synonyms channel_events; /* from a pattern to a role */
	LIST(const char *) surveyed;	/* perf's generic events */
};

/* The experiments that `trust` runs, bench/experiments/trust/plan.json. */
struct trust_plan {
	unsigned format;
	const char *summary;
	LIST(const char *) audit; /* globs */
	struct experiments experiments;
};

/* By enum, each ending with NULL. */
extern const char *const tool_names[];
extern const char *const term_kind_names[];
extern const char *const syntax_names[];
extern const char *const trust_status_names[];

/* Appends one that has no term yet. */
struct candidate *candidates_add(struct pool *pool, struct candidates *list, enum tool_kind tool,
				 const char *name);

struct term *candidate_add_term(struct pool *pool, struct candidate *candidate, const char *name,
				enum term_kind kind);

/* The index of the term of that name; the number of terms if there is none. */
size_t candidate_find_term(const struct candidate *candidate, const char *name);

/* Unless it has one already. */
void candidate_obstruct(struct pool *pool, struct candidate *candidate, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* "likwid FLOPS_DP: DP [MFLOP/s]", which tells it from every other. */
const char *candidate_label(struct pool *pool, const struct candidate *candidate);
