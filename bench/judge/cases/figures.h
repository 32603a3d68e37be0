/*
 * The figures of a case, and the formulas, conditions and sentences that its file makes of them.
 *
 * NAME@VARIANT is a figure of that variant; NAME alone is of the variant in hand, or else of the
 * reporter's. A name is one of the case's figures, one that every case has (figures.c lists them),
 * or a role. Counts are for each line that the variant touched, and NAN if they were not counted:
 * whatever depends on one is then unknown, never false.
 *
 * A condition is comparisons joined by "and": "a > b", "a < b", or "a" for "a > 0". A formula is an
 * expression, which has no value unless the "if CONDITION" after it, if any, holds. In a sentence,
 * {EXPRESSION} is a percentage, {#EXPRESSION} a whole number, and {ALIAS} that variant's name.
 */
#pragma once

#include <math.h>

#include "bench/judge/check.h"
#include "bench/model/forum_case.h"

struct case_judge {
	const struct run *run;
	const struct forum_case *forum_case;
	struct findings *findings;
	LIST(struct analysis *) variants; /* those that were measured */
	const char *aliased;		  /* the variant that the case's alias stands for */
	double noticeable; /* a smaller difference of figures is no discrepancy, and explains none
			    */
	enum answer miscounted; /* a count is off its known answer, even if an erratum excuses it */

	/* From the case's C file, besides each variant's own figures. */
	struct named_numbers figures;
	const char *observation;
};

/* By its name or the alias; NULL if it was not measured. */
struct analysis *case_variant(const struct case_judge *judge, const char *name);

/* `variant` may be NULL. */
double case_figure(const struct case_judge *judge, const struct analysis *variant,
		   const char *name);

enum answer case_condition(const struct case_judge *judge, const char *condition);

/* The first of `choices` whose figures all have values, or else the last. */
const char *case_sentence(const struct case_judge *judge, const struct texts *choices);

/* 0.975 as "98%", 0.008 as "0.8%", and NAN as "-". */
const char *case_percent(const struct case_judge *judge, double figure);

/* Unknown if either is NAN. */
enum answer is_above(double figure, double limit);
