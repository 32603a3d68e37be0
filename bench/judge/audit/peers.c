#include "bench/judge/audit/peers.h"

#include <string.h>

#include "bench/model/readers.h"
#include "msr/base/groups.h"

enum {
	MOST_FAULTS = 256,
	MOST_PARTS = 8, /* a fault that takes more to describe is scattered, and singles out none */
};

/* One judged experiment on one CPU, or that CPU's check for dead counters. */
struct test {
	const char *name, *family; /* tests of one family should come out alike */
	const char *title;
	bool staged;
	int parts[PART_KINDS]; /* -1 where it has none */
	enum {
		TEST_UNRELATED, /* to the fault in hand */
		TEST_SOUND,
		TEST_FAULTY,
		TEST_EXPLAINED,
	} state;
	bool reported; /* a finding has named a part that it belongs to */
};

struct test_count {
	unsigned sound, faulty;
};

struct suspect {
	enum machine_part kind;
	int id;
};

/* A part that explains one fault. */
struct culprit {
	struct suspect part;
	const char *cause, *text;
	LIST(struct test *) tests;
};

struct fault_search {
	const struct run *run;
	struct pool *pool;
	LIST(struct test *) tests;
	struct test_count (*test_counts)[TOPOLOGY_MAX_CPUS]; /* by kind of part, and its number */
	LIST(struct culprit *) culprits;
};

static const char *dead_counter_test(struct pool *pool, int cpu)
{
	return pool_format(pool, "%s@%d", CAUSE_DEAD_COUNTER, cpu);
}

static const char *test_of(struct pool *pool, const struct finding *finding)
{
	return text_is(finding->cause, CAUSE_DEAD_COUNTER) ? dead_counter_test(pool, finding->cpu)
							   : finding->experiment;
}

/* chase-remote-node3 is one more chase-remote. Each kind of core has its own events. */
static const char *family_of(struct pool *pool, const char *name, const struct reader_cpu *reader)
{
	const char *node = strstr(name, "-node");

	return pool_format(pool, "%.*s %s", (int)(node ? (size_t)(node - name) : strlen(name)),
			   name, or_empty(reader->kind));
}

static void add_test(struct fault_search *search, const struct reader_cpu *reader, const char *name,
		     const char *title, const struct stage *stage)
{
	const struct topology *topology = &search->run->topology;
	const struct topology_cpu *cpu = topology_cpu(topology, reader->cpu);
	struct test test = { name, family_of(search->pool, title, reader), title, .staged = stage };

	for (enum machine_part kind = 0; kind < PART_KINDS; kind++)
		test.parts[kind] = kind < PART_HOME ? part_of_cpu(cpu, kind) : -1;
	if (stage && stage->holder_count)
		test.parts[PART_HOLDER] = topology_cpu(topology, stage->holders[0])->l3;
	else if (stage && (stage->source & SOURCE_ANY_MISS))
		test.parts[PART_HOME] = (int)stage->node;
	for (enum machine_part kind = 0; kind < PART_KINDS; kind++)
		if (test.parts[kind] >= TOPOLOGY_MAX_CPUS)
			test.parts[kind] = -1;
	list_add(search->pool, search->tests, POOL_COPY(search->pool, test));
}

static void list_tests(struct fault_search *search, const struct groups *judged)
{
	for_each (reader, search->run->readers) {
		const char *counters = dead_counter_test(search->pool, (int)reader->cpu);
		const struct run own = run_of_reader(search->run, reader);
		bool counted = groups_find(judged, counters);

		for_each (measurement, own.measurements) {
			if (!measurement->conditions || !groups_find(judged, measurement->name))
				continue;
			add_test(search, reader, measurement->name,
				 or_empty(measurement->experiment->name),
				 &measurement->conditions->stage);
			counted = true;
		}
		if (counted)
			add_test(search, reader, counters, "the check for dead counters", NULL);
	}
}

/* Only a family in which some tests have the fault, and some do not, says where it lies. */
static void sort_tests(struct fault_search *search, const struct group *fault)
{
	struct pool *pool = pool_new();
	struct groups *failed = groups_new(pool);
	struct groups *families[] = { groups_new(pool), groups_new(pool) };

	for_each (finding, fault->members)
		groups_add(failed, test_of(pool, finding), NULL);
	for_each (test, search->tests)
		groups_add(families[groups_find(failed, test->name) != NULL], test->family, NULL);
	for_each (test, search->tests) {
		test->state = groups_find(failed, test->name) ? TEST_FAULTY : TEST_SOUND;
		if (!groups_find(families[0], test->family) ||
		    !groups_find(families[1], test->family))
			test->state = TEST_UNRELATED;
	}
	pool_free(pool);
}

/* How many failures a part explains: none, if any of its tests was sound. */
static unsigned weight_of(const struct fault_search *search, struct suspect part)
{
	return part.id < 0 || search->test_counts[part.kind][part.id].sound
		       ? 0
		       : search->test_counts[part.kind][part.id].faulty;
}

/* The smallest part that explains the most, and one test of it. NULL if there is none. */
static const struct test *find_suspect(struct fault_search *search, struct suspect *best)
{
	const struct test *example = NULL;
	unsigned most = 0;

	memset(search->test_counts, 0, PART_KINDS * sizeof(*search->test_counts));
	for (enum machine_part kind = 0; kind < PART_KINDS; kind++) {
		for_each (test, search->tests) {
			if (test->parts[kind] < 0)
				continue;
			search->test_counts[kind][test->parts[kind]].sound +=
				test->state == TEST_SOUND;
			search->test_counts[kind][test->parts[kind]].faulty +=
				test->state == TEST_FAULTY;
		}
		for_each (test, search->tests) {
			const struct suspect part = { kind, test->parts[kind] };

			if (test->state == TEST_FAULTY && weight_of(search, part) > most) {
				most = weight_of(search, part);
				*best = part;
				example = test;
			}
		}
	}
	return example;
}

/* One CPU stands for its L3 in some tests, and each home or holder has few readers. */
static const char *other_suspects(const struct fault_search *search, struct suspect best,
				  const struct test *example)
{
	const int *parts = example->parts;
	const bool distinct[PART_KINDS] = {
		[PART_L3] = best.kind == PART_CPU && parts[PART_HOME] != parts[PART_NODE] &&
			    example->staged,
		[PART_HOME] = best.kind < PART_HOME && parts[PART_HOME] != parts[PART_NODE],
		[PART_HOLDER] = best.kind < PART_HOME && parts[PART_HOLDER] != parts[PART_L3],
	};
	char text[128] = "";

	for (enum machine_part kind = 0; kind < PART_KINDS; kind++)
		if (distinct[kind] && weight_of(search, (struct suspect){ kind, parts[kind] }) ==
					      weight_of(search, best))
			text_join(text, sizeof(text), " or ",
				  part_name(search->pool, kind, parts[kind]));
	return *text ? pool_format(
			       search->pool,
			       " The fault may instead lie with %s, which had no other such test.",
			       text)
		     : "";
}

static void add_culprit(struct fault_search *search, const char *cause, struct suspect part,
			const struct test *example)
{
	struct pool *pool = search->pool;
	struct culprit *culprit = POOL_COPY(pool, (struct culprit){ part, .cause = cause });
	struct cpu_ids own = { 0 }, peers = { 0 };

	for_each (test, search->tests) {
		if (test->state == TEST_SOUND && text_is(test->family, example->family))
			list_add(pool, peers, test->parts[PART_CPU]);
		if (test->state != TEST_FAULTY || test->parts[part.kind] != part.id)
			continue;
		list_add(pool, own, test->parts[PART_CPU]);
		list_add(pool, culprit->tests, test)->state = TEST_EXPLAINED;
	}

	const char *where = cpu_ids_text(pool, &own);

	if (part.kind >= PART_HOME)
		where = pool_format(pool, "its lines, read by %s, but not on others", where);
	else
		where = pool_format(pool, "%s, but not on %s", part.kind == PART_CPU ? "it" : where,
				    cpu_ids_text(pool, &peers));
	culprit->text = pool_format(pool, "%s shows a fault on %s.%s", example->title, where,
				    other_suspects(search, part, example));
	list_add(pool, search->culprits, culprit);
}

static void locate(struct fault_search *search, const struct group *fault)
{
	const struct finding *first = fault->members.at[0];
	size_t before = search->culprits.count;
	const struct test *example;
	struct suspect part = { PART_CPU, -1 };

	sort_tests(search, fault);
	for (int parts = 0; (example = find_suspect(search, &part)); parts++) {
		if (parts == MOST_PARTS) {
			search->culprits.count = before;
			return;
		}
		add_culprit(search, first->cause, part, example);
	}
}

/* One defect shows in many events, and in some of them only through a part of its tests. */
static void report_culprits(const struct fault_search *search, struct findings *findings)
{
	struct groups *named = groups_new(search->pool);

	for (;;) {
		const struct culprit *best = NULL;
		size_t most = 0;

		for_each (culprit, search->culprits) {
			size_t unreported = 0;

			for_each (test, culprit->tests)
				unreported += !test->reported;
			best = unreported > most ? culprit : best;
			most = MAX(most, unreported);
		}
		if (!best)
			return;
		for_each (test, best->tests)
			test->reported = true;

		const char *name = part_name(search->pool, best->part.kind, best->part.id);

		if (groups_add(named, name, NULL)->members.count > 1)
			continue;

		struct finding *finding =
			findings_add(findings, NULL, RESULT_FAIL, best->cause,
				     "%s differs from its peers: %s", name, best->text);

		finding->part = name;
		finding->cpu = best->part.kind == PART_CPU ? best->part.id : -1;
	}
}

void peers_compare(const struct run *run, struct findings *findings)
{
	struct pool *pool = findings->pool;
	struct fault_search search = { run, .pool = pool };
	struct groups *faults = groups_new(pool), *judged = groups_new(pool);
	const struct findings rest = *findings;

	for_each (finding, rest.all) {
		if (finding->result == RESULT_SKIP || finding->witness || !finding->experiment)
			continue;
		groups_add(judged, test_of(pool, finding), NULL);
		if (finding->result == RESULT_FAIL)
			groups_add(faults,
				   pool_format(pool, "%s %s", or_empty(finding->cause),
					       finding->role ? finding->role : finding->text),
				   finding);
	}
	if (!faults->all.count)
		return;
	search.test_counts = pool_alloc(pool, PART_KINDS, sizeof(*search.test_counts));
	list_tests(&search, judged);
	for (size_t i = 0; i < MIN(faults->all.count, MOST_FAULTS); i++)
		locate(&search, faults->all.at[i]);
	list_clear(findings->all);
	report_culprits(&search, findings);
	for_each (finding, rest.all)
		list_add(pool, findings->all, finding);
}
