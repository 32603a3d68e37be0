/* The field tables that more than one file of the codec uses. */
#pragma once

#include "bench/record/field.h"

extern const struct table finding_table, comparison_table, machine_group_table;

extern const struct table forum_case_table, case_result_table;
extern const struct table experiment_table, count_table, measurement_table, total_table,
	analysis_table, run_table, machine_table, tool_table, settings_table;

extern const struct table timing_table;
extern const struct table sweep_table, rating_table;
