#include "bench/verdict/fleet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
	MOST_CANDIDATES = 41, /* for the typical machine; each is held against all the others */
	MOST_CHANGES_KEPT = 10,
};

struct group {
	json_t *record, *entry;
	const struct digest *members, *typical;
	size_t count;
	double tolerance;
};

/*
 * What makes machines alike. BIOS, microcode, kernel and backend are left out: a machine that they
 * set apart is the one to find.
 */
static int kind_order(const struct digest *one, const struct digest *other)
{
	static const char *const keys[] = { "vendor",  "family",   "model",
					    "profile", "packages", "nodes_per_package" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		double first = field_number(one->facts, keys[i]),
		       second = field_number(other->facts, keys[i]);
		int order =
			strcmp(field_text(one->facts, keys[i]), field_text(other->facts, keys[i]));

		if (order || first != second)
			return order ? order : (first > second) - (first < second);
	}
	return 0;
}

static int by_kind_and_name(const void *left, const void *right)
{
	const struct digest *one = left, *other = right;
	int order = kind_order(one, other);

	return order ? order : strverscmp(one->name, other->name);
}

/* The member nearest to the others, within an even sample. A tie goes to one that passes. */
static const struct digest *find_typical(const struct group *group)
{
	size_t sampled = MIN(group->count, MOST_CANDIDATES);
	const struct digest *best = group->members;
	double least = INFINITY;

	for (size_t i = 0; i < sampled; i++) {
		const struct digest *candidate = &group->members[i * group->count / sampled];
		double distance = strcmp(candidate->verdict, "pass") == 0 ? 0 : 0.5;

		for (size_t j = 0; j < sampled; j++)
			distance += compare_distance(candidate,
						     &group->members[j * group->count / sampled]);
		if (distance < least) {
			least = distance;
			best = candidate;
		}
	}
	return best;
}

/* The first few differences, regressions ahead of the rest. */
static json_t *list_changes(const struct group *group, const struct digest *member, size_t *count)
{
	static const char *const results[] = { "fail", "skip", "known" };
	json_t *pair = json_pack("{s:[]}", "findings"), *changes = json_array(), *finding;
	size_t i;

	*count = 0;
	compare_add_findings(pair, group->typical, member, group->tolerance);
	for (size_t rank = 0; rank < ARRAY_SIZE(results); rank++)
		json_array_foreach (json_object_get(pair, "findings"), i, finding)
			if (field_is(finding, "result", results[rank]) &&
			    !field_flag(finding, "detail") && (*count)++ < MOST_CHANGES_KEPT)
				json_array_append(changes, finding);
	json_decref(pair);
	return changes;
}

static void add_odd(const struct group *group, const struct digest *member)
{
	size_t count;
	json_t *changes = list_changes(group, member, &count);
	json_t *finding = record_add_finding(
		group->record, NULL, RESULT_FAIL, CAUSE_ODD_ONE_OUT,
		"%s does not count like %s, which is typical of its %zu like machines.",
		member->name, group->typical->name, group->count);

	json_object_set_new(finding, "file", json_string(member->name));
	json_array_append_new(json_object_get(group->entry, "odd"),
			      json_pack("{s:s, s:s, s:o, s:I, s:o}", "file", member->name,
					"verdict", member->verdict, "machine",
					compare_facts(group->typical, member), "differences",
					(json_int_t)count, "changes", changes));
}

static void add_about(const struct group *group, const struct digest *member, enum result result,
		      const char *cause, const char *what)
{
	json_t *finding = record_add_finding(group->record, NULL, result, cause, "%s %s.",
					     member->name, what);

	json_object_set_new(finding, "file", json_string(member->name));
}

/* Returns whether it counts like the typical one. To be alike is not yet to be right. */
static bool judge_member(const struct group *group, const struct digest *member)
{
	enum gravity from = compare_gravest(group->typical, member, group->tolerance);
	enum gravity to = compare_gravest(member, group->typical, group->tolerance);

	if (from == GRAVITY_REGRESSION || to == GRAVITY_REGRESSION)
		add_odd(group, member);
	else if (strcmp(member->verdict, "fail") == 0)
		add_about(group, member, RESULT_FAIL, CAUSE_OWN_VERDICT,
			  "fails by itself; 'pmuaudit report' shows why");
	else if (strcmp(member->verdict, "pass") != 0 && !member->of_program)
		add_about(group, member, RESULT_SKIP, CAUSE_INCONCLUSIVE,
			  "could not be tested; 'pmuaudit report' shows why");
	else if (from == GRAVITY_INCONCLUSIVE)
		add_about(
			group, member, RESULT_SKIP, CAUSE_INCONCLUSIVE,
			"differs from the typical record, which proves no fault; compare the two");
	return from < GRAVITY_INCONCLUSIVE && to < GRAVITY_REGRESSION;
}

static void conclude_group(const struct group *group, size_t alike)
{
	const char *name = group->typical->name;
	bool passes = strcmp(group->typical->verdict, "pass") == 0;
	json_t *finding;

	if (!digest_checked_anything(group->typical))
		finding = record_add_finding(
			group->record, NULL, RESULT_SKIP, CAUSE_NO_COUNTERS,
			"%s, which is typical of its %zu like machines, checked nothing.", name,
			group->count);
	else if (group->count == 1)
		finding = record_add_finding(
			group->record, NULL, RESULT_SKIP, CAUSE_TOPOLOGY,
			"%s has no like machine to compare with; its own verdict is %s.", name,
			group->typical->verdict);
	else
		finding = record_add_finding(
			group->record, NULL, passes ? RESULT_PASS : RESULT_KNOWN, NULL,
			"%zu of %zu like machines count like %s.", alike, group->count, name);
	json_object_set_new(finding, "file", json_string(name));
}

static void add_group(struct group *group)
{
	json_t *files = json_array(), *hosts = json_array();
	size_t alike = 0;

	group->typical = find_typical(group);
	group->entry = json_pack("{s:O, s:s, s:s, s:o, s:o, s:[]}", "machine",
				 group->typical->facts, "typical", group->typical->name, "verdict",
				 group->typical->verdict, "files", files, "hosts", hosts, "odd");
	json_array_append_new(json_object_get(group->record, "groups"), group->entry);
	for (const struct digest *member = group->members; member < group->members + group->count;
	     member++) {
		json_array_append_new(files, json_string(member->name));
		if (*member->host)
			json_array_append_new(hosts, json_string(member->host));
		alike += judge_member(group, member);
	}
	conclude_group(group, alike);
}

void fleet_compare(json_t *record, struct digest *digests, size_t count, double tolerance)
{
	qsort(digests, count, sizeof(*digests), by_kind_and_name);
	json_object_set_new(record, "groups", json_array());
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1;
		     end < count && kind_order(&digests[first], &digests[end]) == 0;)
			end++;
		add_group(&(struct group){ .record = record,
					   .members = &digests[first],
					   .count = end - first,
					   .tolerance = tolerance });
	}
}
