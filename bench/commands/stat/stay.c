/*
 * A count of migrations would need leave to count the kernel, and one event's enabled time can miss
 * a child that ends elsewhere. Two clocks have neither fault.
 */
#include "bench/commands/stat/stay.h"

/* They tick alike, but nothing promises that to the nanosecond. */
#define SLACK 1e-4

int follow_event(struct counters *counters, const struct perf *perf, const struct pmu *pmu,
		 const struct pmu_event *event, pid_t pid, int cpu, struct error *err)
{
	const struct pmu_pass pass = { .slots = { { .event = event } }, .count = 1 };

	if (counters_attach_perf(counters, perf, pmu, pid, cpu, err) < 0)
		return -1;
	return counters->ops->program(counters->self, &pass, err);
}

void stay_open(struct stay *stay, const struct perf *perf, const struct pmu *pmu, pid_t pid,
	       unsigned cpu)
{
	static const struct pmu_event clock = { "task-clock", .kind = EVENT_SOFTWARE,
						.code = PERF_COUNT_SW_TASK_CLOCK };
	struct error ignored;

	if (follow_event(&stay->anywhere, perf, pmu, &clock, pid, -1, &ignored) < 0 ||
	    follow_event(&stay->there, perf, pmu, &clock, pid, (int)cpu, &ignored) < 0)
		stay_close(stay);
}

int stay_was_left(const struct stay *stay, struct error *err)
{
	struct pmu_reading anywhere, there;

	if (!stay->there.ops)
		return 0;
	/* In this order, the time between the reads cannot look like time away. */
	if (stay->anywhere.ops->read(stay->anywhere.self, &anywhere, err) < 0 ||
	    stay->there.ops->read(stay->there.self, &there, err) < 0)
		return -1;
	return there.values[0] < (1 - SLACK) * anywhere.values[0];
}

void stay_close(struct stay *stay)
{
	counters_close(&stay->anywhere);
	counters_close(&stay->there);
}
