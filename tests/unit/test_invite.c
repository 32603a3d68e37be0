#include <string.h>

#include "bench/commands/run/invite.h"
#include "tests/unit/unit.h"

static void only_real_counts_from_a_new_cpu_are_asked_for(void **state)
{
	struct hardware cpu = { "intel", .family = 6, .model = 15 };
	struct run run;

	(void)state;
	run_start(&run, pool_new(), "run", ORIGIN_MEASURED);
	run.machine.hardware = &cpu;
	list_add(run.pool, run.measurements, measurement_new(run.pool, "chase-local"))->status =
		STATUS_TIMED;
	assert_null(invitation_for(&run, "#\n", false));
	run.measurements.at[0]->status = STATUS_MEASURED;
	assert_non_null(strstr(invitation_for(&run, "#\nintel 6 151\namd 6 15\n", false),
			       "--anonymous -o"));
	assert_null(strstr(invitation_for(&run, "#\n", true), "--anonymous"));
	assert_null(invitation_for(&run, "#\nintel 6 151\nintel 6 15\n", false));
	run.origin = ORIGIN_SIMULATED;
	assert_null(invitation_for(&run, "#\n", false));
	pool_free(run.pool);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_real_counts_from_a_new_cpu_are_asked_for),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
