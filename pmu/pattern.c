#include "pmu/pattern.h"

#include <fnmatch.h>
#include <string.h>

bool pattern_matches(const char *pattern, const char *text)
{
	/* One glob at a time: within "@(A|B)", fnmatch() would try each at every length of text. */
	while (*pattern) {
		size_t length = 0;

		for (int depth = 0; pattern[length] && (depth || pattern[length] != '|'); length++)
			depth += (pattern[length] == '(') - (pattern[length] == ')');

		char glob[length + 1];

		*(char *)mempcpy(glob, pattern, length) = '\0';
		if (fnmatch(glob, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
			return true;
		pattern += length + (pattern[length] == '|');
	}
	return false;
}
