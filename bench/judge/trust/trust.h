/* The diagnosis of `trust`: a rating, and a finding, for each of the run's candidates. */
#pragma once

#include "bench/model/findings.h"

void judge_trust(const struct run *run, struct findings *findings);
