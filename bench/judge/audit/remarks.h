/* Findings of result "known": what a healthy machine did that a reader should still hear of. */
#pragma once

#include "bench/judge/audit/deviation.h"

/* For an experiment in which nothing failed. */
void add_remarks(struct findings *findings, const struct analysis *analysis,
		 const struct expectations *all);
