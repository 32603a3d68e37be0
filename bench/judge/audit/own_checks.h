/*
 * What a file of experiments expects of its own counts. Every name stands for a number for each
 * access: a role, one of the experiment's events, or "known." and a name of bench/judge/known.c.
 */
#pragma once

#include "bench/judge/expression.h"

int own_check_parse(struct expression *expression, struct pool *pool, const char *text,
		    const struct experiment *experiment, struct error *err);

/* The roles that the experiment's checks name, separated by spaces. */
const char *own_checks_roles(struct pool *pool, const struct experiment *experiment);

/* Adds a finding for each. Returns whether one passed that dead counters would have failed. */
bool own_checks_judge(const struct run *run, struct findings *findings,
		      const struct measurement *measurement);

/* For an experiment that cannot be judged: the run must not pass without its checks. */
void own_checks_skip(struct findings *findings, const struct measurement *measurement);

/* Whether any count is off, for a caller that can still measure again. */
bool own_checks_deviate(const struct run *run, const struct measurement *measurement);
