/* The CPU that an input names, in a tool's heading or in a line pasted beside it. */
#pragma once

#include "pmu/cpu_name.h"

void cpu_name_read(struct cpu_name *cpu, const char *line);
