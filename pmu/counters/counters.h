/* The core counters of one CPU, through raw registers, through perf, or not at all. */
#pragma once

#include "msr/perf.h"
#include "msr/session.h"
#include "pmu/family.h"

#define MAX_COUNTERS 8

/* What a backend may use. */
struct pmu {
	struct cpu_id id;
	const struct pmu_family *family;
	uint32_t counters;	   /* bit i: general counter i */
	unsigned offcore_count;	   /* the family's, or 0 where the registers cannot be reached */
	unsigned corrupting_limit; /* the most events in a pass that has a corrupting one; 0: any */
	bool watchdog_runs;	   /* it could not be paused, so it may be the owner of a counter */
};

/* Everything that CPUID and the family offer, or the family's usual counters if there is no PMU. */
void pmu_init(struct pmu *pmu, const struct cpu_id *id, const struct pmu_family *family);

struct pmu_slot {
	const struct pmu_event *event;
	unsigned counter;
	unsigned offcore; /* which OFFCORE_RSP register, if the event needs one */
};

/* Events that are counted together. Nothing is ever multiplexed. */
struct pmu_pass {
	struct pmu_slot slots[MAX_COUNTERS];
	size_t count;
};

/* The counters of this PMU that `event` can be given. */
uint32_t pmu_counters_for(const struct pmu *pmu, const struct pmu_event *event);

/* ERROR_USAGE, with the reason, if no pass on this PMU could hold the event. */
int pmu_check_event(const struct pmu *pmu, const struct pmu_event *event, struct error *err);

/*
 * Adds an event, at the end, moving the others between counters if that makes room. False if it
 * does not fit. The pass keeps the pointer.
 */
bool pass_add(struct pmu_pass *pass, const struct pmu *pmu, const struct pmu_event *event);

enum disturbance {
	DISTURBED_NOT,
	DISTURBED_REPROGRAMMED, /* another agent changed a register, or perf took the counters away
				 */
	DISTURBED_SMI,
	DISTURBED_OVERFLOW, /* the counts are still right if no counter went all the way round */
};

struct pmu_reading {
	uint64_t values[MAX_COUNTERS]; /* by slot, since program() */
	bool has_instructions;
	uint64_t instructions; /* from fixed counter 0, which never stops if it is shared */
	enum disturbance disturbance;
	char detail[128]; /* what happened, if disturbed */
};

/* A hook that can fail returns 0, or -1 after filling in *err. */
struct counters_ops {
	/* Leaves the counters stopped and at zero. */
	int (*program)(void *self, const struct pmu_pass *pass, struct error *err);
	/* Counts add up over any number of start and stop pairs. */
	int (*start)(void *self, struct error *err);
	int (*stop)(void *self, struct error *err);
	/* Works while running too. Counts survive a wrap if it is called once in each period. */
	int (*read)(void *self, struct pmu_reading *reading, struct error *err);
	void (*close)(void *self);
};

struct counters {
	const struct counters_ops *ops;
	void *self;
};

/* Leaves `ops` NULL, and does nothing if they are. */
static inline void counters_close(struct counters *counters)
{
	if (counters->ops)
		counters->ops->close(counters->self);
	counters->ops = NULL;
}

/*
 * ERROR_COUNTERS_TAKEN, naming the register and its likely owner, if a counter of `cpu` is in use.
 * A fixed counter that runs without an interrupt is shared instead. Reads only, so it takes the
 * device: see msr_session_device().
 */
int counters_check_free(const struct msr *device, const struct pmu *pmu, unsigned cpu,
			struct error *err);

/* Fails if a register that a pass needs is withheld. Under a hypervisor, OFFCORE_RSP may be. */
int counters_check_reachable(const struct msr *device, const struct pmu *pmu, unsigned cpu,
			     struct error *err);

/* The first select of `cpu` that names an event but is switched off; 0 if there is none. */
uint32_t counters_find_leftover(const struct msr *device, const struct pmu *pmu, unsigned cpu);

/*
 * Takes over the counters of `cpu`, in use or not. OFFCORE_RSP is reached through `offcore_cpu`,
 * which is `cpu` itself unless siblings that share it are counted too.
 */
int counters_open_msr(struct counters *counters, struct msr_session *session, const struct pmu *pmu,
		      unsigned cpu, unsigned offcore_cpu, struct error *err);

/*
 * Counts the calling thread, and narrows *pmu to what the kernel really grants. With no counters in
 * *pmu nothing is probed, and only software events can be programmed.
 */
int counters_open_perf(struct counters *counters, const struct perf *perf, struct pmu *pmu,
		       struct error *err);

/*
 * Counts a whole CPU (`pid` -1), or a process and its descendants (`cpu` -1). A process other than
 * 0, the caller, is counted from its next exec instead of from start(). Nothing is probed.
 */
int counters_attach_perf(struct counters *counters, const struct perf *perf, const struct pmu *pmu,
			 pid_t pid, int cpu, struct error *err);

/* Counts a thread that is running, and what it starts from now on, from start(). */
int counters_attach_thread(struct counters *counters, const struct perf *perf,
			   const struct pmu *pmu, pid_t thread, struct error *err);

/* Takes every step, and counts nothing. */
struct counters counters_none(void);

/* The type, config and ring fields for one slot; the rest of *attr is zeroed. */
void perf_describe_slot(struct perf_event_attr *attr, const struct perf *perf,
			const struct pmu *pmu, const struct pmu_slot *slot);
