/* The ways in which tools write a formula. */
#pragma once

enum syntax {
	SYNTAX_OWN,
	SYNTAX_LIKWID,	/* adds %, and ^ for a power */
	SYNTAX_PERF,	/* adds %, < >, the logical & ^ |, and "a if c else b" */
	SYNTAX_POSTFIX, /* PAPI's: "N0|N1|2|*|+|" */
};
