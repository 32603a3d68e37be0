/* What `bench` decides and works out, apart from any clock. */
#include <stdlib.h>

#include "bench/commands/bench/modes.h"
#include "msr/base/text.h"
#include "tests/unit/unit.h"

/* CPUs 0 to 3 are the two cores of package 0, and 4 to 7 those of package 1. */
#define TWO_SOCKETS "package:2 [numa(memory=8GB)] l3:1(size=8MB) l2:2(size=256KB) core:1 pu:2"

static struct session session;
static struct run run;
static struct error err;

static void no_progress(const char *text)
{
	(void)text;
}

static void open_session(const char *simulate)
{
	const struct session_options options = { simulate, .seed = 1, .cpu = -1,
						 .progress = no_progress };

	assert_ok(session_open(&session, &options, &run, &err));
}

/* `expected` has CPU:NODE for each thread. */
static void expect_places(unsigned threads, unsigned cpu, enum home home, const char *expected)
{
	const struct experiment shape = { .home = home, .node = 1, .threads = threads };
	char places[64] = "";
	struct stage stage;

	session.reader = topology_cpu(&session.machine.topology, cpu);
	assert_null(stage_experiment(&stage, &session, &shape));
	for_each (thread, stage.threads)
		text_append(places, sizeof(places), "%s%u:%u", *places ? " " : "", thread.cpu,
			    thread.node);
	assert_string_equal(places, expected);
}

static void threads_fill_a_node_then_other_cores_then_siblings(void **state)
{
	struct topology *topology = &session.machine.topology;

	(void)state;
	open_session(NULL);
	topology_free(topology);
	assert_ok(topology_load(topology, TWO_SOCKETS, &err));
	run.topology = topology_copy(run.pool, topology);
	expect_places(5, 6, HOME_LOCAL, "6:1 4:1 0:0 2:0 5:1");
	expect_places(2, 0, HOME_NODE, "0:1 2:1");

	topology->cpus[2].allowed = false;
	topology->nodes[0].usable = false;
	expect_places(2, 0, HOME_LOCAL, "0:1 3:1");
	session_close(&session);
}

static void hwloc_variables_cannot_swap_the_machine(void **state)
{
	struct topology before, after;

	(void)state;
	assert_ok(topology_load(&before, NULL, &err));
	setenv("HWLOC_SYNTHETIC", "package:7 core:11 pu:1", 1);
	assert_ok(topology_load(&after, NULL, &err));
	unsetenv("HWLOC_SYNTHETIC");
	assert_int_equal(after.cpu_count, before.cpu_count);
	topology_free(&before);
	topology_free(&after);
}

/* The simulator's latencies tell whether the lines really were left in the other core. */
static void held_lines_cost_more_on_the_other_package(void **state)
{
	struct timing_matrix matrix = { 0 };
	double nearest_far = 1e9, farthest_near = 0;
	size_t dirty = 0;

	(void)state;
	open_session("westmere-ep");
	assert_ok(time_handovers(&matrix, &session, &(struct experiment){ .home = HOME_LOCAL },
				 &err));
	for_each (row, matrix.cores) {
		double ns = row.figures.median[FIGURE_LATENCY];

		dirty += row.state == LINES_DIRTY;
		if (text_is(row.relation, "other-package"))
			nearest_far = MIN(nearest_far, ns);
		else if (text_is(row.relation, "same-l3"))
			farthest_near = MAX(farthest_near, ns);
	}
	assert_int_equal(2 * dirty, matrix.cores.count);
	assert_true(farthest_near > 10 && farthest_near < nearest_far && nearest_far < 500);
	session_close(&session);
}

static void a_rate_turns_the_spread_of_times_around(void **state)
{
	double times[] = { 8, 1, 4, 2, 10 };
	struct figures figures = figures_none();

	(void)state;
	figures_set_rate(run.pool, &figures, FIGURE_BANDWIDTH, spread_of(times, 5), 40);

	struct spread rate = figures_spread(&figures, FIGURE_BANDWIDTH);

	assert_true(figures.median[FIGURE_BANDWIDTH] == 10 && rate.median == 10 && rate.mean == 8);
	assert_true(rate.min == 4 && rate.q1 == 5 && rate.q3 == 20 && rate.max == 40);
	assert_true(spread_of(times, 4).median == 3);
	assert_true(spread_of(times, 1).q3 == 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_fill_a_node_then_other_cores_then_siblings),
		cmocka_unit_test(hwloc_variables_cannot_swap_the_machine),
		cmocka_unit_test(held_lines_cost_more_on_the_other_package),
		cmocka_unit_test(a_rate_turns_the_spread_of_times_around),
	};

	run_start(&run, pool_new(), "bench", ORIGIN_MEASURED);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
