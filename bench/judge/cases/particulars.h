/*
 * What a case's file cannot say: each function sets the figures that the file lists as "computed",
 * and makes the case's own checks. The controls have been judged by then.
 */
#pragma once

#include "bench/judge/cases/figures.h"

void judge_remote_cache_fwd(struct case_judge *judge);
void judge_missing_llc_misses(struct case_judge *judge);
void judge_uncore_units(struct case_judge *judge);
void judge_l1_miss_ratio(struct case_judge *judge);
