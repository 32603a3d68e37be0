/* What the command line cannot show of stat: hours of counting, and any mix of events. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/commands/stat/job.h"
#include "bench/commands/stat/stay.h"
#include "bench/machine/helper.h"
#include "msr/base/rng.h"
#include "tests/unit/unit.h"

#define FULL_WIDTH_PMC0 0x4c1
#define RUN_SECONDS	3600
#define PER_SECOND	(BIT(48) / 64) /* a wrap every 64 seconds, as Core 2's counters might */

static struct run run;
static struct session session;
static struct stat_job job;
static struct error err;

static void begin(const char *machine, enum backend backend)
{
	static char *command[] = { "program", NULL };

	const struct session_options options = { .simulate = machine,
						 .backend = backend,
						 .cpu = -1 };

	run_start(&run, pool_new(), "stat", ORIGIN_SIMULATED);
	assert_ok(session_open(&session, &options, &run, &err));
	job = (struct stat_job){ &session, { command, .cpu = -1, .node = -1 }, .rerun = true };
}

static void finish(void)
{
	session_close(&session);
	pool_free(run.pool);
}

static int ready(struct program *program, struct error *unused)
{
	(void)unused;
	program->running = true;
	return 0;
}

static bool count_fast(struct program *program, double until)
{
	struct msr device;

	program->seconds = fmin(until, RUN_SECONDS);
	program->running = program->seconds < RUN_SECONDS;
	assert_ok(session.machine.ops->open_registers(session.machine.self, &device, MSR_DRIVER, 0,
						      &err));
	assert_ok(device.ops->write(device.self, session.reader->id, FULL_WIDTH_PMC0,
				    (uint64_t)program->seconds * PER_SECOND % BIT(48), &err));
	return program->running;
}

static const struct count *count_for_an_hour(double interval, __typeof__(job.show_interval) show)
{
	static const struct program_ops ops = { ready, ready, count_fast, NULL };

	begin("skylake-sp", BACKEND_MSR);
	job.interval = interval;
	job.show_interval = show;
	assert_ok(selection_add(&job.selection, &session.profile->events[0], false, 0, &err));
	assert_ok(stat_prepare(&job, &err));
	job.program = (struct program){ .ops = &ops };
	assert_ok(stat_count(&job, &err));
	return job.measurement->counts.at[0];
}

static void a_long_run_survives_many_wraps(void **state)
{
	(void)state;
	assert_int_equal(count_for_an_hour(0, NULL)->value, RUN_SECONDS * PER_SECOND);
	finish();
}

static void so_does_an_interval_longer_than_a_wrap(void **state)
{
	const struct count *count = count_for_an_hour(1000, NULL);

	(void)state;
	assert_int_equal(count->series.count, 4);
	assert_int_equal(count->series.at[2], 1000 * PER_SECOND);
	assert_int_equal(count->series.at[3], 600 * PER_SECOND);
	finish();
}

static double shown_sum;

static void add_up_interval(const void *context, const struct measurement *measurement,
			    double start)
{
	(void)context, (void)start;
	assert_int_equal(measurement->program->times.count, 1);
	assert_int_equal(measurement->counts.at[0]->series.count, 1);
	shown_sum += measurement->counts.at[0]->series.at[0];
}

static void intervals_that_are_shown_are_not_kept(void **state)
{
	const struct count *count = count_for_an_hour(1, add_up_interval);

	(void)state;
	assert_int_equal(shown_sum, RUN_SECONDS * PER_SECOND);
	assert_int_equal(count->series.count, 0);
	finish();
}

static void check_schedule(const struct selection *selection, size_t chosen)
{
	struct pmu_pass pass;
	size_t counted = 0;

	for (int nth = 0; nth < selection->runs; nth++) {
		size_t anchors = 0;

		assert_true(selection_pass(selection, nth, &session.pmu, &pass));
		for (size_t i = 0; i < pass.count; i++)
			anchors += pass.slots[i].event->role == ROLE(LLC_MISSES);
		assert_int_equal(anchors, 1);
		assert_true(nth == 0 || pass.count > 1);
		counted += pass.count - (nth > 0);
	}
	assert_int_equal(counted, chosen);
}

static void every_event_gets_one_run_beside_the_anchor(void **state)
{
	static const char *const machines[] = { "nehalem", "haswell-ep", "sapphire-rapids",
						"knights-landing", "zen3" };
	struct selection *selection = &job.selection;
	uint64_t rng = 1;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		begin(machines[i], BACKEND_MSR);
		for (int round = 0; round < 100; round++) {
			size_t draws = 1 + rng_next(&rng) % 30, anchor_at = rng_next(&rng) % draws;
			unsigned bundle = 0;

			selection->count = 0;
			for (size_t draw = 0; draw < draws; draw++) {
				size_t index =
					draw == anchor_at
						? 0
						: rng_next(&rng) % session.profile->event_count;

				bundle += rng_next(&rng) % 2;
				assert_ok(selection_add(selection, &session.profile->events[index],
							false, bundle, &err));
			}

			size_t chosen = selection->count;

			selection_schedule(selection, &session.pmu, &job.site);
			check_schedule(selection, chosen);
		}
		finish();
	}
}

/* In a grandchild, which reports on the pipe and ends once its parent has. */
static _Noreturn void widen_affinity(const struct affinity *wide, int pipe_end)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sched_setaffinity(0, sizeof(*wide), wide->sets);
	close(pipe_end);
	for (;;)
		pause();
}

static void a_descendant_that_leaves_its_cpu_is_seen_without_perf(void **state)
{
	unsigned cpu = sched_getcpu();
	struct affinity wide;
	struct error why;
	int ends[2];
	char nothing;

	(void)state;
	sched_getaffinity(0, sizeof(wide), wide.sets);
	if (CPU_COUNT_S(sizeof(wide), wide.sets) < 2 ||
	    access("/proc/thread-self/children", R_OK) < 0)
		skip();
	assert_ok(pin_thread(cpu, &why));
	assert_false(child_is_unpinned(getpid(), cpu));
	assert_true(child_is_unpinned(getpid(), cpu + 1));
	assert_ok(pipe(ends));

	pid_t child = fork();

	if (child == 0) {
		if (fork() == 0)
			widen_affinity(&wide, ends[1]);
		close(ends[1]);
		for (;;)
			pause();
	}
	close(ends[1]);

	bool seen = read(ends[0], &nothing, 1) == 0 && child_is_unpinned(getpid(), cpu);

	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	close(ends[0]);
	sched_setaffinity(0, sizeof(wide), wide.sets);
	assert_true(seen);
}

/* Reads all the while, and returns whether the script was ever said to have left. */
static bool leaves(const char *script, unsigned here, unsigned there)
{
	struct pmu pmu = { .family = family_find("architectural") };
	struct perf perf = perf_kernel(PERF_SYSFS);
	struct stay stay = { .there.ops = NULL };
	char number[16], go;
	bool left = false;
	int ends[2], status;

	snprintf(number, sizeof(number), "%u", there);
	assert_ok(pipe(ends));

	pid_t child = fork();

	if (child == 0) {
		close(ends[1]);
		if (read(ends[0], &go, 1) == 0 && pin_thread(here, &err) == 0)
			execlp("sh", "sh", "-c", script, number, NULL);
		_exit(1);
	}
	stay_open(&stay, &perf, &pmu, child, here);
	close(ends[0]);
	close(ends[1]);
	for (bool ended = false; !ended; usleep(200)) {
		ended = waitpid(child, &status, WNOHANG) == child;
		left |= stay_was_left(&stay, &err) != 0;
	}
	if (!stay.there.ops)
		skip();
	stay_close(&stay);
	assert_int_equal(status, 0);
	return left;
}

static void perf_sees_a_short_absence_and_no_other(void **state)
{
	unsigned here = sched_getcpu(), there = 0;
	struct affinity wide;

	(void)state;
	sched_getaffinity(0, sizeof(wide), wide.sets);
	if (CPU_COUNT_S(sizeof(wide), wide.sets) < 2)
		skip();
	while (there == here || !CPU_ISSET_S(there, sizeof(wide), wide.sets))
		there++;
	assert_false(leaves("for i in $(seq 100); do : & (: & wait) & wait; done", here, there));
	for (int i = 0; i < 10; i++)
		assert_true(leaves("taskset -c $0 true; true", here, there));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(perf_sees_a_short_absence_and_no_other),
		cmocka_unit_test(a_descendant_that_leaves_its_cpu_is_seen_without_perf),
		cmocka_unit_test(a_long_run_survives_many_wraps),
		cmocka_unit_test(so_does_an_interval_longer_than_a_wrap),
		cmocka_unit_test(intervals_that_are_shown_are_not_kept),
		cmocka_unit_test(every_event_gets_one_run_beside_the_anchor),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
