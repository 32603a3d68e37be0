#include "bench/judge/compare/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/judge/compare/grid.h"
#include "bench/judge/compare/settings.h"
#include "bench/judge/compare/speed.h"
#include "msr/base/groups.h"

enum {
	MOST_CANDIDATES = 41, /* for the typical machine; each is compared with all the others */
	MOST_CHANGES_KEPT = 10,
};

struct peers {
	struct findings *findings;
	struct machine_group *group;
	struct members members;
	const struct digest *typical;
	double tolerance;
	uint32_t ignored;
};

/*
 * What makes machines alike. Whatever can be set or updated is left out: a machine that differs
 * in that is the one to find.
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

static bool stands_out(const struct member *member)
{
	return member->settings.count || member->speed == GRAVITY_REGRESSION;
}

/*
 * The member nearest to the others, within an even sample. A tie goes to one that passes. It is
 * none that stands out otherwise, unless most do.
 */
static const struct digest *find_typical(struct pool *pool, struct members all)
{
	struct members usual = { 0 };

	for_each (member, all)
		if (!stands_out(member))
			list_add(pool, usual, member);
	if (2 * usual.count < all.count || !usual.count)
		usual = all;

	size_t sampled = MIN(usual.count, MOST_CANDIDATES);
	const struct digest *best = NULL;
	double least = INFINITY;

	for (size_t i = 0; i < sampled; i++) {
		const struct digest *candidate = usual.at[i * usual.count / sampled]->digest;
		double distance = candidate->verdict == VERDICT_PASS ? 0 : 0.5;

		for (size_t j = 0; j < sampled; j++)
			distance += compare_distance(candidate,
						     usual.at[j * usual.count / sampled]->digest);
		if (!best || distance < least) {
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

static void add_changes(const struct peers *peers, struct member *member, struct odd_record *odd)
{
	static const enum result results[] = { RESULT_FAIL, RESULT_SKIP, RESULT_KNOWN };
	struct pool *pool = peers->findings->pool;
	struct findings pair = { .pool = pool_new() };
	const char *last = NULL;

	compare_add_findings(&pair, peers->typical, member->digest, peers->tolerance);
	for (size_t rank = 0; rank < ARRAY_SIZE(results); rank++)
		for_each (change, pair.all)
			if (change->result == results[rank] && !change->detail &&
			    odd->differences++ < MOST_CHANGES_KEPT)
				list_add(pool, odd->changes, copy_change(pool, *change));
	for_each (change, pair.all)
		if (change->experiment && change->experiment != last &&
		    (change->result == RESULT_FAIL ||
		     change->before->result != change->after->result))
			last = list_add(pool, member->odd_checks, change->experiment);
	pool_free(pair.pool);
}

static void add_odd(const struct peers *peers, struct member *member, bool counts_differ)
{
	struct pool *pool = peers->findings->pool;
	const struct digest *digest = member->digest;
	struct odd_record odd = { digest->name, digest->verdict,
				  .machine = compare_facts(pool, peers->typical, digest),
				  .settings = member->settings };

	if (counts_differ)
		add_changes(peers, member, &odd);
	for (size_t i = 0; i < MIN(member->outliers.count, MOST_CHANGES_KEPT); i++)
		list_add(pool, odd.speeds, speed_change_of(&member->outliers.at[i]));
	list_add(pool, peers->group->odd, odd);
}

/* The text follows the record's name. */
PRINTF_LIKE(5, 6)
static void add_about(const struct peers *peers, const struct digest *digest, enum result result,
		      const char *cause, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct finding *finding =
		findings_add(peers->findings, NULL, result, cause, "%s%s.", digest->name,
			     pool_vformat(peers->findings->pool, format, args));
	va_end(args);

	finding->file = digest->name;
	finding->host = digest->host;
}

static void report_speed(const struct peers *peers, const struct member *member)
{
	const struct outlier *worst = member->outliers.at;
	const char *what = speed_describe(peers->findings->pool, member);

	if (member->speed == GRAVITY_REGRESSION)
		add_about(peers, member->digest, RESULT_FAIL, CAUSE_ODD_ONE_OUT,
			  " is %s than its peers: %s",
			  worst->timed->ns > worst->typical_ns ? "slower" : "faster", what);
	else if (member->speed == GRAVITY_INCONCLUSIVE)
		add_about(peers, member->digest, RESULT_SKIP, CAUSE_INCONCLUSIVE,
			  " may have been busy, so measure it again: %s", what);
	else
		add_about(peers, member->digest, RESULT_KNOWN, CAUSE_NOISE,
			  " differs in one figure alone, which proves nothing: %s", what);
}

/* For a machine that counts like the typical one, or that differs without proof. */
static void report_own_verdict(const struct peers *peers, const struct digest *digest,
			       enum gravity gravity)
{
	if (digest->verdict == VERDICT_FAIL)
		add_about(peers, digest, RESULT_FAIL, CAUSE_OWN_VERDICT,
			  " fails by itself; 'pmuaudit report' shows why");
	else if (digest->verdict != VERDICT_PASS && !digest->of_program)
		add_about(peers, digest, RESULT_SKIP, CAUSE_INCONCLUSIVE,
			  " could not be tested; 'pmuaudit report' shows why");
	else if (gravity == GRAVITY_INCONCLUSIVE)
		add_about(
			peers, digest, RESULT_SKIP, CAUSE_INCONCLUSIVE,
			" differs from the typical record, which proves no fault; compare the two");
}

/* Returns whether it is like the typical one, which may itself be wrong. */
static bool judge_member(const struct peers *peers, struct member *member)
{
	const struct digest *digest = member->digest;
	enum gravity from = compare_gravest(peers->typical, digest, peers->tolerance);
	enum gravity to = compare_gravest(digest, peers->typical, peers->tolerance);
	bool counts_differ = from == GRAVITY_REGRESSION || to == GRAVITY_REGRESSION;
	bool untimed = digest->only_timed && !member->timings_compared &&
		       peers->members.count > 1 &&
		       !(peers->ignored & (BIT(TRAIT_LATENCY) | BIT(TRAIT_BANDWIDTH)));

	if (member->settings.count)
		add_about(peers, digest, RESULT_FAIL, CAUSE_ODD_ONE_OUT,
			  " is set up unlike its peers: %s",
			  settings_describe(peers->findings->pool, &member->settings));
	if (member->guessed.count)
		add_about(peers, digest, RESULT_KNOWN, CAUSE_PREFETCH,
			  " seems by its counts to have other firmware settings: %s",
			  settings_describe(peers->findings->pool, &member->guessed));
	if (member->speed)
		report_speed(peers, member);
	if (untimed)
		add_about(peers, digest, RESULT_SKIP, CAUSE_INCONCLUSIVE,
			  " has no peer that timed the same kernel, size, threads and pages on the "
			  "same CPU");
	if (counts_differ)
		add_about(peers, digest, RESULT_FAIL, CAUSE_ODD_ONE_OUT,
			  " does not count like %s, which is typical of its %zu like machines",
			  peers->typical->name, peers->members.count);
	else
		report_own_verdict(peers, digest, from);
	if (counts_differ || stands_out(member))
		add_odd(peers, member, counts_differ);
	return !counts_differ && !stands_out(member) && !untimed &&
	       MAX(from, member->speed) < GRAVITY_INCONCLUSIVE;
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
			     "%zu of %zu like machines %s like %s.", alike, count,
			     typical->only_timed ? "run" : "count", typical->name)
			->file = typical->name;
}

/* The CPUs of one model count alike, but each part number has its own clocks, cores and boards. */
static void judge_by_cpu(const struct peers *peers)
{
	struct pool *pool = peers->findings->pool;
	struct groups *by_cpu = groups_new(pool);

	for_each (member, peers->members)
		groups_add(by_cpu, member->digest->machine.cpu, member);
	for_each (cpu, by_cpu->all) {
		struct members equals = { 0 };

		for_each (member, cpu->members)
			list_add(pool, equals, (struct member *)member);
		settings_judge(peers->findings, equals, peers->ignored);
		speed_judge(pool, equals, peers->ignored);
		for_each (member, equals)
			if (2 * equals.count <= peers->members.count)
				add_about(peers, member->digest, RESULT_SKIP, CAUSE_TOPOLOGY,
					  " has a CPU of its own kind, %s; settings and speed are "
					  "compared only between equal CPUs",
					  cpu->key);
	}
}

static void add_group(struct peers peers)
{
	struct pool *pool = peers.findings->pool;
	size_t alike = 0;

	judge_by_cpu(&peers);

	const struct digest *typical = peers.typical = find_typical(pool, peers.members);
	struct machine_group *group = peers.group = POOL_COPY(
		pool, (struct machine_group){ typical->name, typical->machine, typical->version,
					      .verdict = typical->verdict });

	list_add(pool, peers.findings->groups, group);
	for_each (member, peers.members) {
		list_add(pool, group->files, member->digest->name);
		if (member->digest->host)
			list_add(pool, group->hosts, member->digest->host);
		alike += judge_member(&peers, member);
	}
	grid_fill(pool, group, peers.members);
	conclude_group(&peers, alike);
}

void compare_in_groups(struct findings *findings, struct digests *digests, double tolerance,
		       uint32_t ignored)
{
	struct digest **all = digests->all.at;
	size_t count = digests->all.count;

	qsort(all, count, sizeof(struct digest *), by_kind_and_name);
	for (size_t first = 0, end = 0; first < count; first = end) {
		struct peers peers = { findings, .tolerance = tolerance, .ignored = ignored };

		do
			list_add(
				findings->pool, peers.members,
				POOL_COPY(findings->pool, (struct member){ .digest = all[end++] }));
		while (end < count && kind_order(all[first], all[end]) == 0);
		add_group(peers);
	}
}
