/* What only the counts of `stat` need judged. */
#pragma once

#include "bench/model/findings.h"

/* For a measurement with a `program`: the profile's ratios, and whether its runs were alike. */
void judge_program(const struct run *run, struct findings *findings, struct analysis *analysis);
