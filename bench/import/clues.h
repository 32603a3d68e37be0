/* What an input's lines show besides counts: its CPU, or why it has none that can be read. */
#pragma once

#include "pmu/cpu_name.h"

/* Output of a known tool that holds no counts. */
struct lookalike {
	const char *pattern; /* of one of its lines, for span_like() */
	const char *what, *remedy;
	bool untyped; /* its lines pass for typed counts, and are none */
};

/* What the line shows the input to be, unless `known`, which may be NULL, says more. */
const struct lookalike *lookalike_of(const char *line, const struct lookalike *known);

/* Whether the line, with that number, is from a record or a report of pmuaudit's. */
bool line_is_own_output(const char *line, size_t number);

/* Takes in the CPU that a tool's heading, or a line pasted beside it, names. */
void cpu_name_read(struct cpu_name *cpu, const char *line);
