/* Facts as a reader sees them, for tables and comparisons that treat all of them alike. */
#pragma once

#include <stddef.h>

/* "And" is the lesser of two answers, and "or" the greater. */
enum answer {
	ANSWER_NO = -1,
	ANSWER_UNKNOWN,
	ANSWER_YES,
};

struct fact {
	const char *key, *text;
};

struct facts {
	struct fact *at;
	size_t count;
};
