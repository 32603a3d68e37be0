/* Counts that left their bounds: the cause of each, and the finding that says so. */
#pragma once

#include "bench/judge/audit/deviation.h"

/* Adds a finding for each failed or excused count. Returns how many failed. */
size_t report_deviations(struct findings *findings, const struct expectations *all);
