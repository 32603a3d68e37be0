/* The patterns in which tables of names are written. */
#pragma once

#include <stdbool.h>

/* Whether all of `text`, in any letter case, matches one of the extended globs in "A|B|C". */
bool pattern_matches(const char *pattern, const char *text);
