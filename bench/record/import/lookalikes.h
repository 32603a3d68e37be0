/* Output of a known tool that holds no counts, so that its refusal can say what to give instead. */
#pragma once

#include <stdbool.h>

struct lookalike {
	const char *clue; /* part of a line */
	const char *what, *remedy;
	bool untyped; /* its lines pass for typed counts, and are none */
};

/* What the line shows the input to be, unless `known`, which may be NULL, says more. */
const struct lookalike *lookalike_of(const char *line, const struct lookalike *known);
