/* perf_event_open, ioctl, read and close, with the kernel's rules and error numbers. */
#include "msr/sim/driver.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#define FIRST_FD       1000
#define SYSTEM_CALL_NS 400

#define READ_FORMATS                                                                               \
	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID |        \
	 PERF_FORMAT_GROUP)

static struct perf_event *event_of(struct sim *sim, int fd)
{
	size_t index = (size_t)fd - FIRST_FD;

	return index < sim->event_count && sim->events[index].open ? &sim->events[index] : NULL;
}

static int fd_of(const struct sim *sim, const struct perf_event *event)
{
	return FIRST_FD + (int)(event - sim->events);
}

static int describe_core_event(struct sim *sim, const struct perf_event_attr *attr,
			       struct perf_event *event)
{
	const struct core_pmu *pmu = event->pmu;
	uint64_t kept = SELECT_EVENT | SELECT_UMASK | SELECT_EDGE | SELECT_INVERT |
			SELECT_THRESHOLD | (pmu->amd ? SELECT_EVENT_HIGH : SELECT_ANY_THREAD);
	uint64_t config = attr->config & kept, mask = attr->config1;

	if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE) {
		config = sim_generic_event(sim->model, attr, &mask);
		if (!config)
			return -ENOENT;
	}
	if (!event->follows_thread && sim->cpus[event->cpu].core->pmu != pmu)
		return -ENOENT;
	if (config & ~pmu->select_valid)
		return -EINVAL;
	event->select = config | (attr->exclude_user ? 0 : SELECT_USER) |
			(attr->exclude_kernel ? 0 : SELECT_KERNEL);

	int offcore = sim_offcore_index(pmu, config);

	if (offcore < 0)
		return 0;
	if (mask & ~pmu->offcore.valid[offcore])
		return -EINVAL;
	event->extra = mask;
	/* The kernel has tried the register at boot, with a write and a read. */
	return sim_drops_write(sim, sim->pinned, MSR_OFFCORE_RSP_0 + offcore) ? -ENXIO : 0;
}

static int describe_uncore_event(struct sim *sim, const struct perf_event_attr *attr,
				 struct perf_event *event)
{
	event->box = sim_perf_box(sim, attr->type, event->cpu);
	if (!event->box)
		return -ENOENT;
	if (event->follows_thread || attr->sample_period || attr->exclude_user ||
	    attr->exclude_kernel || attr->exclude_hv || attr->exclude_idle || attr->exclude_host ||
	    attr->exclude_guest)
		return -EINVAL;

	const struct box_type *type = event->box->type;

	event->cpu = event->box->first_cpu;
	event->select = (attr->config & type->select_valid) | type->required;
	event->extra = type->msrs.filters ? attr->config1 : 0;
	return 0;
}

static int describe_event(struct sim *sim, const struct perf_event_attr *attr, pid_t pid, int cpu,
			  struct perf_event *event)
{
	if (pid > 0)
		return -ESRCH;
	if (pid < -1 || cpu < -1 || cpu >= (int)sim->cpu_count || (pid == -1 && cpu == -1) ||
	    (attr->read_format & ~READ_FORMATS))
		return -EINVAL;

	bool generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	bool atom = (generic ? attr->config >> PERF_PMU_TYPE_SHIFT : attr->type) == ATOM_PMU_TYPE &&
		    sim->model->e_cores;

	*event = (struct perf_event){
		.pmu = (atom ? sim->model->e_cores : sim->model)->pmu,
		.enabled = !attr->disabled,
		.pinned = attr->pinned,
		.follows_thread = pid == 0,
		.only_cpu = pid == 0 ? cpu : -1,
		.leader = event,
		.read_format = attr->read_format,
		.cpu = pid == 0 ? sim->pinned : (unsigned)cpu,
	};
	if (atom || generic || attr->type == PERF_TYPE_RAW)
		return describe_core_event(sim, attr, event);
	return describe_uncore_event(sim, attr, event);
}

static int join_group(struct sim *sim, struct perf_event *event, struct perf_event *leader)
{
	if (!leader)
		return -EBADF;
	if (leader->leader != leader || event->pinned || leader->box != event->box ||
	    leader->pmu != event->pmu || leader->cpu != event->cpu ||
	    leader->follows_thread != event->follows_thread)
		return -EINVAL;
	event->leader = leader;
	event->open = true;

	bool fits = sim_perf_group_fits(sim, leader);

	event->open = false;
	return fits ? 0 : -EINVAL;
}

/* Slots are handed out in order, as a group is read in the order in which it was opened. */
static int open_hook(void *self, struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
	struct sim *sim = self;
	struct perf_event *leader = event_of(sim, group);
	size_t index = 0;

	if (!sim->events)
		sim->events = calloc(SIM_MAX_EVENTS, sizeof(*sim->events));
	if (!sim->events)
		return -ENOMEM;
	for (size_t i = 0; leader && i < sim->event_count; i++)
		if (sim->events[i].open && sim->events[i].leader == leader)
			index = i;
	while (index < SIM_MAX_EVENTS && sim->events[index].open)
		index++;
	if (index == SIM_MAX_EVENTS)
		return -EMFILE;
	sim->event_count = MAX(sim->event_count, index + 1);

	struct perf_event *event = &sim->events[index];
	int status = describe_event(sim, attr, pid, cpu, event);

	if (status == 0 && group != -1)
		status = join_group(sim, event, leader);
	if (status < 0)
		return status;
	sim_perf_stop(sim, event->box, event->cpu);
	event->open = true;
	sim_perf_start(sim, event->box, event->cpu);
	return fd_of(sim, event);
}

static void control(struct perf_event *event, unsigned long request)
{
	if (request == PERF_EVENT_IOC_RESET)
		event->count = 0;
	else
		event->enabled = request == PERF_EVENT_IOC_ENABLE;
	if (request == PERF_EVENT_IOC_ENABLE)
		event->failed = false;
}

static int ioctl_hook(void *self, int fd, unsigned long request, unsigned long flags)
{
	struct sim *sim = self;
	struct perf_event *event = event_of(sim, fd);

	if (!event)
		return -EBADF;
	if (request != PERF_EVENT_IOC_ENABLE && request != PERF_EVENT_IOC_DISABLE &&
	    request != PERF_EVENT_IOC_RESET)
		return -ENOTTY;
	/* Even an empty window takes time, so that it does not look as if it had never run. */
	sim->cpus[sim->pinned].clock_ns += SYSTEM_CALL_NS;
	sim->elapsed_ns += SYSTEM_CALL_NS;
	sim_perf_stop(sim, event->box, event->cpu);
	for (struct perf_event *other = sim->events; other < sim->events + sim->event_count;
	     other++)
		if (other == event ||
		    ((flags & PERF_IOC_FLAG_GROUP) && other->leader == event->leader))
			control(other, request);
	sim_perf_start(sim, event->box, event->cpu);
	return 0;
}

/* perf_event_open(2), "Reading results". Returns the number of words. */
static size_t format_reading(const struct sim *sim, const struct perf_event *event, uint64_t *words)
{
	uint64_t format = event->read_format;
	bool group = format & PERF_FORMAT_GROUP;
	const struct perf_event *timed = group ? event->leader : event;
	size_t count = 1;

	words[0] = group ? 0 : event->count;
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		words[count++] = timed->enabled_ns;
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		words[count++] = timed->running_ns;
	for (size_t i = 0; i < sim->event_count; i++) {
		const struct perf_event *member = &sim->events[i];

		if (group ? !member->open || member->leader != timed : member != event)
			continue;
		if (group) {
			words[0]++;
			words[count++] = member->count;
		}
		if (format & PERF_FORMAT_ID)
			words[count++] = fd_of(sim, member);
	}
	return count;
}

static ssize_t read_hook(void *self, int fd, void *buffer, size_t size)
{
	struct sim *sim = self;
	struct perf_event *event = event_of(sim, fd);
	uint64_t words[3 + 2 * (SIM_MAX_COUNTERS + SIM_MAX_FIXED)];

	if (!event)
		return -EBADF;
	sim_perf_stop(sim, event->box, event->cpu);
	sim_perf_start(sim, event->box, event->cpu);
	if (event->leader->failed)
		return 0;

	size_t bytes = format_reading(sim, event, words) * sizeof(*words);

	if (size < bytes)
		return -ENOSPC;
	memcpy(buffer, words, bytes);
	return (ssize_t)bytes;
}

static void close_hook(void *self, int fd)
{
	struct sim *sim = self;
	struct perf_event *event = event_of(sim, fd);

	if (!event)
		return;
	sim_perf_stop(sim, event->box, event->cpu);
	event->open = false;
	/* The members of a closed leader go on as groups of one. */
	for (struct perf_event *other = sim->events; other < sim->events + sim->event_count;
	     other++)
		if (other->leader == event)
			other->leader = other;
	sim_perf_start(sim, event->box, event->cpu);
}

void sim_pin(struct sim *sim, unsigned cpu)
{
	unsigned before = sim->pinned;

	if (cpu == before)
		return;
	sim->pinned = cpu;
	if (!sim->events)
		return;
	sim_perf_stop(sim, NULL, before);
	sim_perf_stop(sim, NULL, cpu);
	for (size_t i = 0; i < sim->event_count; i++)
		if (sim->events[i].follows_thread && sim->events[i].cpu == before)
			sim->events[i].cpu = cpu;
	sim_perf_start(sim, NULL, before);
	sim_perf_start(sim, NULL, cpu);
}

void sim_switch_thread(struct sim *sim, unsigned cpu)
{
	sim->pinned = cpu;
}

struct perf sim_perf(struct sim *sim)
{
	static const struct perf_ops ops = {
		.open = open_hook,
		.ioctl = ioctl_hook,
		.read = read_hook,
		.close = close_hook,
		.each_pmu = sim_perf_each_pmu,
		.describe = sim_perf_describe,
	};

	return (struct perf){ &ops, sim };
}
