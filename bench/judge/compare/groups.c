#include "bench/judge/compare/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
	MOST_CANDIDATES = 41, /* for the typical machine; each is compared with all the others */
	MOST_CHANGES_KEPT = 10,
};

struct peers {
	struct findings *findings;
	struct machine_group *group;
	LIST(struct digest *) members;
	const struct digest *typical;
	double tolerance;
};

/*
 * What makes machines alike. BIOS, microcode, kernel and backend are left out: a machine that they
 * set apart is the one to find.
 */
static int kind_order(const struct digest *one, const struct digest *other)
{
	static const struct hardware unknown;
	const struct hardware *a = one->machine.hardware ? one->machine.hardware : &unknown;
	const struct hardware *b = other->machine.hardware ? other->machine.hardware : &unknown;
	const int orders[] = {
		strcmp(or_empty(a->vendor), or_empty(b->vendor)),
		(int)a->family - (int)b->family,
		(int)a->model - (int)b->model,
		strcmp(or_empty(one->machine.profile), or_empty(other->machine.profile)),
		(int)a->packages - (int)b->packages,
		(int)a->nodes_per_package - (int)b->nodes_per_package,
	};

	for (size_t i = 0; i < ARRAY_SIZE(orders); i++)
		if (orders[i])
			return orders[i];
	return 0;
}

static int by_kind_and_name(const void *left, const void *right)
{
	const struct digest *one = *(struct digest *const *)left;
	const struct digest *other = *(struct digest *const *)right;
	int order = kind_order(one, other);

	return order ? order : strverscmp(one->name, other->name);
}

/* The member nearest to the others, within an even sample. A tie goes to one that passes. */
static const struct digest *find_typical(struct digest *const *members, size_t count)
{
	size_t sampled = MIN(count, MOST_CANDIDATES);
	const struct digest *best = members[0];
	double least = INFINITY;

	for (size_t i = 0; i < sampled; i++) {
		const struct digest *candidate = members[i * count / sampled];
		double distance = candidate->verdict == VERDICT_PASS ? 0 : 0.5;

		for (size_t j = 0; j < sampled; j++)
			distance += compare_distance(candidate, members[j * count / sampled]);
		if (distance < least) {
			least = distance;
			best = candidate;
		}
	}
	return best;
}

static struct finding *copy_change(struct pool *pool, struct finding change)
{
	change.text = pool_text(pool, change.text);
	change.before = POOL_COPY(pool, *change.before);
	change.after = POOL_COPY(pool, *change.after);
	return POOL_COPY(pool, change);
}

static void add_odd(const struct peers *peers, const struct digest *member)
{
	static const enum result results[] = { RESULT_FAIL, RESULT_SKIP, RESULT_KNOWN };
	struct pool *pool = peers->findings->pool;
	struct findings pair = { .pool = pool_new() };
	struct odd_record odd = { member->name, member->verdict,
				  .machine = compare_facts(pool, peers->typical, member) };

	compare_add_findings(&pair, peers->typical, member, peers->tolerance);
	for (size_t rank = 0; rank < ARRAY_SIZE(results); rank++)
		for_each (change, pair.all)
			if (change->result == results[rank] && !change->detail &&
			    odd.differences++ < MOST_CHANGES_KEPT)
				list_add(pool, odd.changes, copy_change(pool, *change));
	pool_free(pair.pool);
	list_add(pool, peers->group->odd, odd);
}

/* The text follows the record's name. */
PRINTF_LIKE(5, 6)
static void add_about(const struct peers *peers, const struct digest *member, enum result result,
		      const char *cause, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	findings_add(peers->findings, NULL, result, cause, "%s%s.", member->name,
		     pool_vformat(peers->findings->pool, format, args))
		->file = member->name;
	va_end(args);
}

/* Returns whether it counts like the typical one, which may itself be wrong. */
static bool judge_member(const struct peers *peers, const struct digest *member)
{
	enum gravity from = compare_gravest(peers->typical, member, peers->tolerance);
	enum gravity to = compare_gravest(member, peers->typical, peers->tolerance);

	if (from == GRAVITY_REGRESSION || to == GRAVITY_REGRESSION) {
		add_odd(peers, member);
		add_about(peers, member, RESULT_FAIL, CAUSE_ODD_ONE_OUT,
			  " does not count like %s, which is typical of its %zu like machines",
			  peers->typical->name, peers->members.count);
	} else if (member->verdict == VERDICT_FAIL) {
		add_about(peers, member, RESULT_FAIL, CAUSE_OWN_VERDICT,
			  " fails by itself; 'pmuaudit report' shows why");
	} else if (member->verdict != VERDICT_PASS && !member->of_program) {
		add_about(peers, member, RESULT_SKIP, CAUSE_INCONCLUSIVE,
			  " could not be tested; 'pmuaudit report' shows why");
	} else if (from == GRAVITY_INCONCLUSIVE) {
		add_about(
			peers, member, RESULT_SKIP, CAUSE_INCONCLUSIVE,
			" differs from the typical record, which proves no fault; compare the two");
	}
	return from < GRAVITY_INCONCLUSIVE && to < GRAVITY_REGRESSION;
}

static void conclude_group(const struct peers *peers, size_t alike)
{
	const struct digest *typical = peers->typical;
	size_t count = peers->members.count;

	if (!digest_checked_anything(typical))
		add_about(peers, typical, RESULT_SKIP, CAUSE_NO_COUNTERS,
			  ", which is typical of its %zu like machines, checked nothing", count);
	else if (count == 1)
		add_about(peers, typical, RESULT_SKIP, CAUSE_TOPOLOGY,
			  " has no like machine to compare with; its own verdict is %s",
			  verdict_names[typical->verdict]);
	else
		findings_add(peers->findings, NULL,
			     typical->verdict == VERDICT_PASS ? RESULT_PASS : RESULT_KNOWN, NULL,
			     "%zu of %zu like machines count like %s.", alike, count, typical->name)
			->file = typical->name;
}

static void add_group(struct findings *findings, struct digest **members, size_t count,
		      double tolerance)
{
	struct pool *pool = findings->pool;
	const struct digest *typical = find_typical(members, count);
	struct machine_group *group = POOL_COPY(
		pool, (struct machine_group){ typical->name, typical->machine, typical->version,
					      .verdict = typical->verdict });
	const struct peers peers = { findings, group, { members, count }, typical, tolerance };
	size_t alike = 0;

	list_add(pool, findings->groups, group);
	for_each (member, peers.members) {
		list_add(pool, group->files, member->name);
		if (member->host)
			list_add(pool, group->hosts, member->host);
		alike += judge_member(&peers, member);
	}
	conclude_group(&peers, alike);
}

void compare_in_groups(struct findings *findings, struct digests *digests, double tolerance)
{
	struct digest **all = digests->all.at;
	size_t count = digests->all.count;

	qsort(all, count, sizeof(struct digest *), by_kind_and_name);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && kind_order(all[first], all[end]) == 0)
			end++;
		add_group(findings, all + first, end - first, tolerance);
	}
}
