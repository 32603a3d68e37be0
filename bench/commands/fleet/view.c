/* What became of each node, with like rows folded, and then the comparison. */
#include "bench/commands/fleet/view.h"

#include <string.h>

#include "bench/commands/peers_chart.h"
#include "bench/commands/peers_view.h"
#include "bench/model/fleet.h"
#include "msr/base/hostlist.h"

/* Longer lists of names leave the table no room, and go below it. */
#define WIDEST_NAMES 24

static const char *result_of(const struct fleet_node *node)
{
	return node->state ? node_state_names[node->state] : verdict_names[node->verdict];
}

static const char *names_of(struct pool *pool, const struct group *nodes)
{
	LIST(const char *) names = { 0 };

	for_each (node, nodes->members)
		list_add(pool, names, or_empty(((const struct fleet_node *)node)->name));
	return hostlist_fold(pool, names.at, names.count);
}

static void add_nodes(struct page *page, const struct findings *findings)
{
	static const enum verdict order[] = { VERDICT_FAIL, VERDICT_UNTESTED, VERDICT_PASS };
	struct groups *rows = groups_new(page->pool);
	LIST(const char *) long_lists = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		for_each (node, findings->fleet)
			if (node->verdict == order[i])
				groups_add(rows,
					   pool_format(page->pool, "%s %s %s", result_of(node),
						       or_empty(node->backend),
						       or_empty(node->reason)),
					   node);
	PAGE_TABLE(page, "nodes", "result", "backend", "reason");
	for_each (row, rows->all) {
		const struct fleet_node *first = row->members.at[0];
		const char *names = names_of(page->pool, row);

		if (strlen(names) > WIDEST_NAMES && row->members.count > 1) {
			list_add(page->pool, long_lists, names);
			names = pool_format(page->pool, "%zu nodes (%zu)", row->members.count,
					    long_lists.count);
		}
		PAGE_ROW(page, names, result_of(first), first->backend, first->reason);
	}
	for_each (names, long_lists)
		page_code(page, "(%zu) %s", names_index + 1, names);
}

static void fill(struct page *page, const struct record *record, bool verbose)
{
	add_nodes(page, &record->findings);
	if (record->findings.groups.count)
		view_compare.fill(page, record, verbose);
}

static const char *verdict(const struct record *record)
{
	const struct findings *findings = &record->findings;
	struct pool *pool = findings->pool;
	struct groups *by_verdict = groups_new(pool);

	for_each (node, findings->fleet)
		groups_add(by_verdict, verdict_names[node->verdict], node);

	const struct group *failed = groups_find(by_verdict, verdict_names[VERDICT_FAIL]);
	const struct group *untested = groups_find(by_verdict, verdict_names[VERDICT_UNTESTED]);
	const char *rest =
		untested ? pool_format(pool, "could not test %s", names_of(pool, untested)) : NULL;

	if (findings->verdict == VERDICT_FAIL && failed)
		return pool_format(pool, "FAIL, %s failed%s%s", names_of(pool, failed),
				   rest ? "; " : "", or_empty(rest));
	if (findings->verdict == VERDICT_UNTESTED && rest)
		return pool_format(pool, "UNTESTED, %s", rest);
	return findings->verdict == VERDICT_PASS
		       ? pool_format(pool, "PASS, every node of %zu passed", findings->fleet.count)
		       : NULL;
}

const struct view view_fleet = { .fill = fill, .chart = chart_peers, .verdict = verdict };
