/* Whether a pinned process and its descendants stay on their CPU, as perf sees it. */
#pragma once

#include "pmu/counters/counters.h"

/* Counts one software event of a process, on `cpu` or (-1) on any. Close it even on failure. */
int follow_event(struct counters *counters, const struct perf *perf, const struct pmu *pmu,
		 const struct pmu_event *event, pid_t pid, int cpu, struct error *err);

/* Their running time, anywhere and on that CPU. The `ops` are NULL while it is closed. */
struct stay {
	struct counters anywhere, there;
};

/* Watches `pid` from its next exec. Where perf is forbidden, it stays closed. */
void stay_open(struct stay *stay, const struct perf *perf, const struct pmu *pmu, pid_t pid,
	       unsigned cpu);

/* 1 if any of them has run elsewhere, 0 if not or if it is closed, -1 on failure. */
int stay_was_left(const struct stay *stay, struct error *err);

void stay_close(struct stay *stay);
