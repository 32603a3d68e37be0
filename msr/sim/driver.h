/* A small model of Linux's perf driver. It programs the same registers that raw code would. */
#pragma once

#include "msr/sim/state.h"

#define SIM_MAX_EVENTS 1024

/* Linux gives a hybrid CPU's P-cores PERF_TYPE_RAW, and its E-cores the next free type. */
#define ATOM_PMU_TYPE 10

struct perf_event {
	const struct core_pmu *pmu; /* it counts only on cores that have this one */
	bool open, enabled, pinned;
	bool failed; /* a pinned leader that lost its counters */
	bool follows_thread;
	int only_cpu; /* of an event that follows the thread; -1 for any */
	struct perf_event *leader;
	uint64_t read_format;

	struct box *box; /* NULL for the core */
	unsigned cpu;
	uint64_t select, extra; /* config, with the ring bits; config1 */

	struct counter *counter; /* NULL unless it is on one */
	unsigned slot;
	uint64_t counter_seen, window_seen, count;
	double clock_seen, enabled_ns, running_ns;
};

/* driver_schedule.c. A PMU is a box, or with a NULL box the core PMU of a CPU. */

/* Brings the PMU's events up to date, and takes them off their counters. */
void sim_perf_stop(struct sim *sim, const struct box *box, unsigned cpu);
/* Gives counters to as many enabled groups as fit, pinned ones first. */
void sim_perf_start(struct sim *sim, const struct box *box, unsigned cpu);
/* Whether the whole group would fit on an empty PMU. */
bool sim_perf_group_fits(struct sim *sim, const struct perf_event *leader);

/* driver_generic.c: the raw code of a generic event, or 0. Sets *offcore if it needs a mask. */
uint64_t sim_generic_event(const struct model *model, const struct perf_event_attr *attr,
			   uint64_t *offcore);

/* driver_sysfs.c */

/* The box of PMU `type` that serves the CPU, or NULL. */
struct box *sim_perf_box(struct sim *sim, uint32_t type, unsigned cpu);
void sim_perf_each_pmu(void *self, void (*visit)(void *context, const char *name), void *context);
int sim_perf_describe(void *self, const char *pmu, const char *file, char *text, size_t size);
