/* The diagnosis of `reproduce`: whether the discrepancy appeared, and what explains it. */
#pragma once

#include "bench/model/findings.h"

void judge_case(const struct run *run, struct findings *findings);
