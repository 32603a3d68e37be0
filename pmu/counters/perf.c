/* The core counters through perf_event_open: one pinned group a pass, never scaled. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/text.h"
#include "pmu/counters/counters.h"
#include "pmu/registers.h"

struct perf_group {
	struct perf perf;
	struct pmu pmu;
	pid_t pid; /* as for perf_event_open */
	int cpu;
	int fds[MAX_COUNTERS];	    /* the first is the leader */
	size_t slots[MAX_COUNTERS]; /* the slot of the pass that each counts */
	size_t count;
	bool from_exec; /* the kernel starts it, at the next exec of the process */
	bool lost;	/* it went without counters for some time since program() */
};

static const char *core_pmu_name(const struct cpu_id *id)
{
	if (!id->hybrid)
		return "cpu";
	return id->efficiency_core ? "cpu_atom" : "cpu_core";
}

void perf_describe_slot(struct perf_event_attr *attr, const struct perf *perf,
			const struct pmu *pmu, const struct pmu_slot *slot)
{
	const struct pmu_event *event = slot->event;
	uint64_t type = PERF_TYPE_RAW;
	char text[32];

	*attr = (struct perf_event_attr){
		.size = sizeof(*attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = event->code,
		.exclude_user = event->rings == RINGS_KERNEL,
		.exclude_kernel = event->rings == RINGS_USER,
		.exclude_hv = event->rings != RINGS_BOTH,
	};
	if (event->kind == EVENT_SOFTWARE)
		return;
	if (perf->ops->describe(perf->self, core_pmu_name(&pmu->id), "type", text, sizeof(text)) ==
	    0)
		text_to_u64(text, &type);
	if (event->generic.type) {
		attr->type = event->generic.type == GENERIC_CACHE ? PERF_TYPE_HW_CACHE
								  : PERF_TYPE_HARDWARE;
		attr->config =
			event->generic.config | (pmu->id.hybrid ? type << PERF_PMU_TYPE_SHIFT : 0);
		return;
	}
	attr->type = type;
	attr->config = family_select(pmu->family, event, slot->offcore) &
		       ~(EVTSEL_USR | EVTSEL_OS | EVTSEL_EN);
	attr->config1 = event->kind == EVENT_OFFCORE ? event->offcore : 0;
}

/* Turns perf_event_open's errno into a cause and a remedy. Returns -1. */
static int explain_failure(const char *event_name, int errnum, struct error *err)
{
	static const char privilege[] = "run as root, or 'sysctl kernel.perf_event_paranoid=2' (0 "
					"for whole CPUs); a container must allow perf_event_open";
	static const char no_pmu[] = "use a bare-metal machine, or give the VM a virtual PMU";
	static const struct {
		int errnum;
		const char *cause, *remedy;
	} rows[] = {
		{ EACCES, "permission denied", privilege },
		{ EPERM, "not permitted", privilege },
		{ ENOENT, "the kernel has no PMU for it", no_pmu },
		{ ENODEV, "the CPU lacks it", no_pmu },
		{ EOPNOTSUPP, "the CPU lacks it", no_pmu },
		{ ENXIO, "OFFCORE_RSP is out of the kernel's reach", "use a bare-metal machine" },
		{ ENOSYS, "this kernel has no perf_event_open", "use --backend msr" },
		{ EBUSY, "another program has the PMU to itself", "stop that program" },
		{ EMFILE, "too many open files", "raise the limit with 'ulimit -n'" },
		{ EINVAL, "the kernel rejects its encoding or its group",
		  "check it with 'pmuaudit events', or use --backend msr" },
	};
	const char *cause = strerror(errnum), *remedy = "see 'pmuaudit doctor'";

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (rows[i].errnum == errnum) {
			cause = rows[i].cause;
			remedy = rows[i].remedy;
		}
	}
	return error_set(err, errnum == EBUSY ? ERROR_COUNTERS_TAKEN : ERROR_UNAVAILABLE, remedy,
			 "perf cannot count %s: %s", event_name, cause);
}

static void close_events(struct perf_group *group)
{
	while (group->count)
		group->perf.ops->close(group->perf.self, group->fds[--group->count]);
}

/*
 * Linux gives the events that it takes to be unconstrained the lowest free counters, in the order
 * of the group. It does not know every constraint, so the events with the fewest choices go first.
 */
static void order_slots(struct perf_group *group, const struct pmu_pass *pass)
{
	size_t next = 0;

	for (int choices = 0; choices <= MAX_COUNTERS; choices++)
		for (size_t i = 0; i < pass->count; i++)
			if (__builtin_popcount(
				    pmu_counters_for(&group->pmu, pass->slots[i].event)) == choices)
				group->slots[next++] = i;
}

static bool is_inherited(const struct perf_group *group)
{
	return group->pid > 0;
}

static int group_program(void *self, const struct pmu_pass *pass, struct error *err)
{
	struct perf_group *group = self;

	close_events(group);
	group->lost = false;
	order_slots(group, pass);
	for (size_t i = 0; i < pass->count; i++) {
		const struct pmu_slot *slot = &pass->slots[group->slots[i]];
		struct perf_event_attr attr;

		perf_describe_slot(&attr, &group->perf, &group->pmu, slot);
		attr.disabled = i == 0;
		/* A pinned group that a descendant loses does not show in its reading. */
		attr.pinned = i == 0 && !is_inherited(group);
		attr.inherit = is_inherited(group);
		attr.enable_on_exec = i == 0 && group->from_exec;
		attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
				   (attr.inherit ? 0 : PERF_FORMAT_GROUP);

		int fd = group->perf.ops->open(group->perf.self, &attr, group->pid, group->cpu,
					       i ? group->fds[0] : -1);

		if (fd < 0)
			return explain_failure(slot->event->name, -fd, err);
		group->fds[group->count++] = fd;
	}
	return 0;
}

/* The members follow their leader. */
static int tell_leader(struct perf_group *group, unsigned long request, struct error *err)
{
	int status = group->perf.ops->ioctl(group->perf.self, group->fds[0], request, 0);

	return status < 0 ? explain_failure("the group", -status, err) : 0;
}

static int group_start(void *self, struct error *err)
{
	struct perf_group *group = self;

	return group->from_exec ? 0 : tell_leader(group, PERF_EVENT_IOC_ENABLE, err);
}

/* Fills in values[i] for fds[i]; through the leader of a PERF_FORMAT_GROUP, all of them. */
static int read_event(struct perf_group *group, size_t i, uint64_t *values, struct error *err)
{
	struct {
		uint64_t value_or_count, enabled, running, values[MAX_COUNTERS];
	} data = { 0 };
	ssize_t length =
		group->perf.ops->read(group->perf.self, group->fds[i], &data, sizeof(data));

	if (length < 0)
		return explain_failure("the group", -length, err);
	if (is_inherited(group))
		values[i] = data.value_or_count;
	else
		memcpy(values, data.values, sizeof(data.values));
	/* A pinned group that lost its counters reads as end of file. */
	group->lost |= length == 0 || data.running < data.enabled;
	return 0;
}

/*
 * An inherited group is counted as one but read event by event. A read of the whole fails with
 * ECHILD while any descendant is forking or exiting, which a parallel build may always be.
 */
static int group_read(void *self, struct pmu_reading *reading, struct error *err)
{
	struct perf_group *group = self;
	uint64_t values[MAX_COUNTERS] = { 0 };

	*reading = (struct pmu_reading){ .disturbance = DISTURBED_NOT };
	for (size_t i = 0; i < group->count; i++) {
		if ((i == 0 || is_inherited(group)) && read_event(group, i, values, err) < 0)
			return -1;
		reading->values[group->slots[i]] = values[i];
	}
	if (group->lost) {
		reading->disturbance = DISTURBED_REPROGRAMMED;
		snprintf(reading->detail, sizeof(reading->detail),
			 "perf gave the counters to another user for part of the time");
	}
	return 0;
}

static int group_stop(void *self, struct error *err)
{
	struct pmu_reading ignored;

	/* The next start would clear the error state of a group that never ran, so look now. */
	if (tell_leader(self, PERF_EVENT_IOC_DISABLE, err) < 0)
		return -1;
	return group_read(self, &ignored, err);
}

static void group_close(void *self)
{
	close_events(self);
	free(self);
}

/* No fixed counter can stand in for this one. */
static const struct pmu_event *filler(const struct pmu *pmu)
{
	static const struct pmu_event intel = { .name = "LLC_MISSES", .code = 0x2e, .umask = 0x41 };
	static const struct pmu_event amd = { .name = "instructions", .code = 0xc0 };

	return pmu->family->vendor == VENDOR_AMD ? &amd : &intel;
}

/* 1 if a group of `size` events can count, 0 if not, -1 if it cannot be opened. */
static int try_group(struct perf_group *group, const struct pmu_event *leader, size_t size,
		     struct error *err)
{
	struct pmu_pass pass = { .count = size };
	int status;

	for (size_t i = 0; i < MAX_COUNTERS; i++)
		pass.slots[i].event = i ? filler(&group->pmu) : leader;
	if (group_program(group, &pass, err) < 0 || group_start(group, err) < 0 ||
	    group_stop(group, err) < 0)
		status = -1;
	else
		status = !group->lost;
	close_events(group);
	return status;
}

/*
 * Other pinned users come before us in Linux's order, and so get the lowest counters. Linux moves
 * them for an event that needs those, unless it does not know the need.
 */
static void give_up_counters(struct pmu *pmu, int offered, int granted)
{
	if (offered > 4 && (pmu->family->linux_lacks_constraints || pmu->id.only_four_count))
		pmu->counters &= ~(BIT(offered - granted) - 1);
	while (__builtin_popcount(pmu->counters) > granted)
		pmu->counters &= ~BIT(31 - __builtin_clz(pmu->counters));
}

/* The watchdog, or another pinned user, may hold some of what CPUID promises. */
static int probe_counters(struct perf_group *group, struct pmu *pmu, struct error *err)
{
	int offered = pmu->id.only_four_count ? MAX_COUNTERS : __builtin_popcount(pmu->counters);
	int status = 0, granted = offered;

	while (granted > 0 && (status = try_group(group, filler(pmu), granted, err)) != 1)
		granted--;
	give_up_counters(pmu, offered, granted);
	if (pmu->counters)
		return 0;
	if (status < 0)
		return -1;
	return error_set(err, ERROR_COUNTERS_TAKEN, "stop the other perf users on this CPU",
			 "perf has no counter free");
}

/*
 * With SMT on, Linux answers errata BJ122, BV98 and HSD29 by granting only half the counters while
 * a corrupting event is there. A larger group opens without complaint, and then never runs.
 */
static unsigned probe_corrupting_limit(struct perf_group *group, const struct pmu *pmu)
{
	static const struct pmu_event loads = { .code = 0xd1, .umask = 0x01 };
	unsigned all = __builtin_popcount(pmu->counters), size = all;
	struct error ignored;

	while (size > 1 && try_group(group, &loads, size, &ignored) == 0)
		size--;
	return size < all ? size : 0;
}

/* A kernel that does not know this CPU would ignore the mask without a word. */
static bool offcore_works(struct perf_group *group)
{
	const struct pmu_event reads = { .kind = EVENT_OFFCORE, .offcore = BIT(0) };
	struct error ignored;
	char text[64];

	return group->perf.ops->describe(group->perf.self, core_pmu_name(&group->pmu.id),
					 "format/offcore_rsp", text, sizeof(text)) == 0 &&
	       try_group(group, &reads, 1, &ignored) >= 0;
}

int counters_attach_perf(struct counters *counters, const struct perf *perf, const struct pmu *pmu,
			 pid_t pid, int cpu, struct error *err)
{
	static const struct counters_ops ops = {
		group_program, group_start, group_stop, group_read, group_close,
	};
	struct perf_group *group = malloc(sizeof(*group));

	if (!group)
		return error_no_memory(err);
	*group = (struct perf_group){
		.perf = *perf, .pmu = *pmu, .pid = pid, .cpu = cpu, .from_exec = pid > 0
	};
	*counters = (struct counters){ &ops, group };
	return 0;
}

int counters_attach_thread(struct counters *counters, const struct perf *perf,
			   const struct pmu *pmu, pid_t thread, struct error *err)
{
	if (counters_attach_perf(counters, perf, pmu, thread, -1, err) < 0)
		return -1;
	((struct perf_group *)counters->self)->from_exec = false;
	return 0;
}

int counters_open_perf(struct counters *counters, const struct perf *perf, struct pmu *pmu,
		       struct error *err)
{
	struct counters own = { NULL, NULL };

	if (counters_attach_perf(&own, perf, pmu, 0, -1, err) < 0 || !own.self)
		return -1;

	struct perf_group *group = own.self;

	if (pmu->counters && probe_counters(group, pmu, err) < 0) {
		free(group);
		return -1;
	}
	if (pmu->family->sibling_corrupts)
		pmu->corrupting_limit = probe_corrupting_limit(group, pmu);
	if (pmu->offcore_count && !offcore_works(group))
		pmu->offcore_count = 0;
	*counters = own;
	return 0;
}
