/*
 * A forum case is a well-known discrepancy: its reporter's run, variants that change one thing, and
 * the explanations that their counts can decide. bench/judge/cases/figures.h has the syntax of its
 * formulas, conditions and sentences.
 */
#pragma once

#include "bench/model/experiment.h"
#include "bench/model/fact.h"

/* The name of the event that counts demand reads with one response bit of OFFCORE_RSP. */
#define RESPONSE_BIT_EVENT "DEMAND_DATA_RD.BIT_%u"

enum offcore_need {
	OFFCORE_NOT_NEEDED,
	OFFCORE_ANY_LAYOUT,
	OFFCORE_NEHALEM_LAYOUT, /* one bit for each response, not a supplier and a snoop */
};

/* Something that a machine must have to host the case. */
struct case_requirement {
	LIST(const struct role *) roles;
	enum offcore_need cpu_offcore, profile_offcore;
	const char *lack; /* what to say of a machine without it */
};

/* A further name for one of two variants. */
struct case_alias {
	const char *name;
	const char *variant, *condition, *otherwise;
};

enum column_style {
	COLUMN_PERCENT,
	COLUMN_RATIO,
	COLUMN_WHOLE,
};

struct case_column {
	const char *heading, *figure;
	enum column_style style;
};

/* It has a row for each variant. */
struct case_table {
	const char *caption;
	LIST(struct case_column) columns;
};

struct explanation {
	const char *name, *claim;
	const char *cause;     /* of the finding, if it is supported; NULL if that means a fault */
	const char *condition; /* under which the counts support it */
	const char *needs;     /* what it takes to test it; said if the condition stays open */
	struct texts evidence;
	struct texts evidence_against; /* if it is not supported; empty: the same */
};

/* One file of bench/experiments/cases/. The first of its experiments is the reporter's. */
struct forum_case {
	struct experiment_file file;
	const char *report;    /* what was seen, in a sentence or two */
	const char *machine;   /* a simulated one that can host it */
	struct texts comments; /* for whoever reads the file */
	LIST(struct case_requirement) requirements;

	const char *roles;	  /* counted in every variant, besides its own */
	uint64_t response_bits;	  /* demand reads are counted with each of them, singly */
	enum uncore_need uncore;  /* with UNCORE_ANY, it can do without */
	const char *unit_variant; /* whose uncore units the report shows; may be NULL */

	/* The variants whose core counts, and whose uncore counts, have a known answer. */
	struct texts controls, uncore_controls;
	struct case_alias *alias; /* may be NULL */
	struct texts computed;	  /* the figures that its C file supplies */
	struct facts formulas;	  /* the other figures, by name; each may use those before it */
	LIST(struct case_table) tables;
	const char *appeared;	  /* a condition */
	struct texts observation; /* empty if its C file supplies it */
	LIST(struct explanation) explanations;
};

struct explanation_result {
	const char *name, *claim, *cause;
	enum answer supported;
	const char *evidence;
};

/* What the judge concluded of a case. */
struct case_result {
	const char *name, *report;
	enum answer appeared;
	const char *observation; /* the counts that say so; NULL if that is unknown */
	LIST(struct explanation_result) explanations;
};
