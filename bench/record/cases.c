#include "bench/record/cases.h"

#include <stdlib.h>
#include <strings.h>

#include "bench/record/experiments.h"
#include "bench/record/tables.h"
#include "msr/base/text.h"

static int by_rank(const void *left, const void *right)
{
	return (int)((const struct forum_case *)left)->file.rank -
	       (int)((const struct forum_case *)right)->file.rank;
}

int cases_load(struct pool *pool, struct forum_cases *cases, struct error *err)
{
	const char *text, *path;

	*cases = (struct forum_cases){ 0 };
	while ((text = experiments_built_in("cases", cases->count, &path))) {
		struct forum_case each = { 0 };

		if (experiments_parse(pool, &forum_case_table, &each, text, path, err) < 0)
			return -1;
		for_each (variant, each.file.experiments)
			variant->roles = variant->roles ? pool_format(pool, "%s %s", each.roles,
								      variant->roles)
							: each.roles;
		list_add(pool, *cases, each);
	}
	if (cases->count)
		qsort(cases->at, cases->count, sizeof(*cases->at), by_rank);
	return 0;
}

int cases_find(struct pool *pool, const char *name, const struct forum_case **found,
	       struct error *err)
{
	struct forum_cases cases;
	char names[256] = "";

	if (cases_load(pool, &cases, err) < 0)
		return -1;
	for_each (each, cases) {
		if (strcasecmp(each.file.name, or_empty(name)) == 0) {
			*found = &cases.at[each_index];
			return 0;
		}
		text_join(names, sizeof(names), ", ", each.file.name);
	}
	return error_set(err, ERROR_USAGE, pool_format(pool, "choose from %s", names),
			 "unknown case '%s'", or_empty(name));
}
