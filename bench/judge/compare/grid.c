#include "bench/judge/compare/grid.h"

#include <stdlib.h>
#include <string.h>

#include "msr/base/groups.h"

struct grid {
	struct pool *pool;
	struct machine_group *group;
	struct groups *columns; /* by name; the one member of each is its index */
};

/* A check that has no column yet gets one, if there is room. */
static void mark(struct grid *grid, char cells[MOST_CHECKS], const char *check, enum cell cell)
{
	const struct group *column = groups_find(grid->columns, check);

	if (!column && grid->group->checks.count < MOST_CHECKS) {
		column = groups_add(grid->columns, check,
				    POOL_COPY(grid->columns->pool, grid->group->checks.count));
		list_add(grid->pool, grid->group->checks, check);
	}
	if (column) {
		char *at = &cells[*(const size_t *)column->members.at[0]];

		*at = (char)MAX(*at, (char)cell);
	}
}

static void mark_member(struct grid *grid, char cells[MOST_CHECKS], const struct member *member)
{
	static const enum cell results[] = {
		[COMPARED_NONE] = CELL_NONE,   [COMPARED_SKIP] = CELL_SKIP,
		[COMPARED_KNOWN] = CELL_KNOWN, [COMPARED_PASS] = CELL_PASS,
		[COMPARED_FAIL] = CELL_FAIL,
	};
	const struct digest *digest = member->digest;

	memset(cells, CELL_NONE, MOST_CHECKS);
	for_each (setting, member->settings)
		mark(grid, cells, setting.key, CELL_ODD);
	for_each (row, digest->rows)
		if (*row.experiment && !*row.role)
			mark(grid, cells, row.experiment, results[row.result]);
	for_each (timed, digest->timings)
		if (digest->only_timed)
			mark(grid, cells, timed.check,
			     member->timings_compared && member->speed != GRAVITY_INCONCLUSIVE
				     ? CELL_PASS
				     : CELL_SKIP);
	for_each (check, member->odd_checks)
		mark(grid, cells, check, CELL_ODD);
}

/* 0 for an odd machine, and most for one that passes. */
static int rank_of(const struct member *member)
{
	if (member->settings.count || member->odd_checks.count)
		return 0;
	if (member->digest->verdict == VERDICT_FAIL)
		return 1;
	return member->digest->verdict == VERDICT_UNTESTED ? 2 : 3;
}

static int rarest_first(const void *left, const void *right)
{
	const struct group *one = *(struct group *const *)left;
	const struct group *other = *(struct group *const *)right;

	if (*one->key != *other->key)
		return *one->key - *other->key;
	if (one->members.count != other->members.count)
		return one->members.count < other->members.count ? -1 : 1;
	return strverscmp(((const struct digest *)one->members.at[0])->name,
			  ((const struct digest *)other->members.at[0])->name);
}

static void add_row(const struct grid *grid, const struct group *alike)
{
	struct grid_row row = { 0 };

	for_each (member, alike->members) {
		const struct digest *digest = member;

		row.verdict = digest->verdict;
		list_add(grid->pool, row.files, digest->name);
		if (digest->host)
			list_add(grid->pool, row.hosts, digest->host);
	}
	for (const char *cell = alike->key + 1; *cell; cell++)
		list_add(grid->pool, row.cells, (enum cell)(*cell - '0'));
	list_add(grid->pool, grid->group->grid, row);
}

void grid_fill(struct pool *pool, struct machine_group *group, struct members members)
{
	struct pool *scratch = pool_new();
	struct grid grid = { pool, group, groups_new(scratch) };
	struct groups *rows = groups_new(scratch);
	char cells[MOST_CHECKS];

	/* Settings come first, and every column must be known before a row is spelt. */
	for_each (member, members)
		for_each (setting, member->settings)
			mark(&grid, memset(cells, 0, sizeof(cells)), setting.key, CELL_NONE);
	for_each (member, members)
		mark_member(&grid, cells, member);
	for_each (member, members) {
		char *key = pool_alloc(scratch, group->checks.count + 2, 1);

		mark_member(&grid, cells, member);
		key[0] = (char)('0' + 3 * rank_of(member) + member->digest->verdict);
		for (size_t i = 0; i < group->checks.count; i++)
			key[i + 1] = (char)('0' + cells[i]);
		groups_add(rows, key, member->digest);
	}
	qsort(rows->all.at, rows->all.count, sizeof(struct group *), rarest_first);
	for_each (alike, rows->all)
		add_row(&grid, alike);
	pool_free(scratch);
}
