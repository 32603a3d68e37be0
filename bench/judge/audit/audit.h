/* The audit's diagnosis: each experiment against its known answer. */
#pragma once

#include "bench/model/findings.h"

void judge_audit(const struct run *run, struct findings *findings);

/* For measuring: whether a count of this measurement would keep it from passing. */
bool audit_finds_deviation(const struct run *run, const struct measurement *measurement);
