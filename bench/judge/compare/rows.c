#include "bench/judge/compare/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char row_no_text[] = "";

bool row_has_figure(const struct row *row)
{
	return !isnan(row->share) || !isnan(row->count);
}

int row_order(const struct row *left, const struct row *right)
{
	if (left->experiment != right->experiment)
		return strverscmp(left->experiment, right->experiment);
	return left->role == right->role ? 0 : strcmp(left->role, right->role);
}

static int weightiest_first(const void *left, const void *right)
{
	const struct row *one = left, *other = right;
	int order = row_order(one, other);

	if (order == 0)
		order = (int)other->result - (int)one->result;
	return order ? order : strcmp(one->cause, other->cause);
}

/* The uncore's check may pass in an experiment that is lost. Only a failure outweighs the loss. */
static void absorb(struct row *kept, const struct row *other)
{
	if (other->lost && kept->result != COMPARED_FAIL) {
		kept->result = COMPARED_SKIP;
		kept->cause = other->cause;
	}
	kept->lost |= other->lost;
	if (!row_has_figure(kept)) {
		kept->share = other->share;
		kept->spread = other->spread;
		kept->count = other->count;
		kept->exact = other->exact;
		kept->varies = other->varies;
	}
}

/* Only a judged role is exact. Where no finding names roles, an experiment's stands for them all.
 */
static void keep_judged_exact(struct rows rows)
{
	const struct row *whole = NULL;
	bool names_roles = false;

	for_each (row, rows)
		names_roles |= *row.role && row.result == COMPARED_PASS;
	for (size_t i = 0; i < rows.count; i++) {
		struct row *row = &rows.at[i];

		if (!*row->role)
			whole = row;
		if (row->result == COMPARED_NONE)
			row->exact &= !names_roles && whole && whole->result > COMPARED_SKIP &&
				      whole->experiment == row->experiment;
		else
			row->exact &= row->result >= COMPARED_PASS;
	}
}

struct rows rows_merge(struct pool *pool, struct rows all)
{
	struct rows merged = { 0 };

	if (all.count)
		qsort(all.at, all.count, sizeof(*all.at), weightiest_first);
	for_each (row, all) {
		if (merged.count && row_order(&all.at[merged.count - 1], &row) == 0)
			absorb(&all.at[merged.count - 1], &row);
		else
			all.at[merged.count++] = row;
	}
	merged.at = pool_alloc(pool, merged.count, sizeof(*merged.at));
	for (size_t i = 0; i < merged.count; i++)
		merged.at[i] = all.at[i];
	keep_judged_exact(merged);
	return merged;
}
