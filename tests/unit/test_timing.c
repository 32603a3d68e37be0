/* What `bench` decides and works out, apart from any clock. */
#include <stdlib.h>

#include "bench/commands/bench/team.h"
#include "msr/base/text.h"
#include "tests/unit/unit.h"

/* CPUs 0 to 3 are the two cores of package 0, and 4 to 7 those of package 1. */
#define TWO_SOCKETS "package:2 [numa(memory=8GB)] l3:1(size=8MB) l2:2(size=256KB) core:1 pu:2"

static struct machine machine;
static struct run run;
static struct error err;

static void no_progress(const char *text)
{
	(void)text;
}

static struct timing_request request_for(unsigned threads, int cpu, int node)
{
	return (struct timing_request){ .machine = &machine,
					.run = &run,
					.kind = KERNEL_LOAD,
					.threads = threads,
					.huge = true,
					.cpu = cpu,
					.node = node,
					.progress = no_progress };
}

/* `expected` has CPU:NODE for each thread. */
static void expect_places(struct timing_request request, const char *expected)
{
	char places[64] = "";
	struct team team;

	assert_ok(team_open(&team, &request, &err));
	for (size_t i = 0; i < request.threads; i++)
		text_append(places, sizeof(places), "%s%u:%u", i ? " " : "", team.workers[i].cpu,
			    team.workers[i].node);
	assert_string_equal(places, expected);
	team_close(&team);
}

static void threads_fill_a_node_then_other_cores_then_siblings(void **state)
{
	(void)state;
	assert_ok(machine_open_native(&machine, &err));
	topology_free(&machine.topology);
	assert_ok(topology_load(&machine.topology, TWO_SOCKETS, &err));
	expect_places(request_for(5, 6, TIMING_CHOOSE), "6:1 4:1 0:0 2:0 5:1");
	expect_places(request_for(2, 0, 1), "0:1 2:1");

	machine.topology.cpus[2].allowed = false;
	machine.topology.nodes[0].usable = false;
	expect_places(request_for(2, 0, TIMING_CHOOSE), "0:1 3:1");
	machine_close(&machine);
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
	struct timing_request request = request_for(1, 0, 0);
	struct timing_matrix matrix = { 0 };
	double nearest_far = 1e9, farthest_near = 0;
	size_t dirty = 0;

	(void)state;
	assert_ok(machine_open_simulated(&machine, "westmere-ep", NULL, 0, 1, &err));
	assert_ok(time_handovers(&matrix, &request, machine.topology.cpus, &err));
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
	machine_close(&machine);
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
