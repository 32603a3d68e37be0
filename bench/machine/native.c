/* This machine. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "bench/kernels/chain.h"
#include "bench/machine/helper.h"
#include "bench/machine/memory.h"
#include "msr/base/memory.h"

/* A job as a helper keeps it: the caller's own may be gone while it still repeats. */
struct errand {
	struct kernel_plan plan;
	void *base;
	uint64_t laps;
};

struct seat {
	unsigned cpu;
	struct helper *helper;
	struct errand errands[2]; /* used in turn, since one may be running when the next comes */
	unsigned turn;
	struct seat *next;
};

struct native {
	struct seat *seats;
	struct affinity original;
	bool pinned;
	bool one_node;
};

static int native_pin(void *self, unsigned cpu, struct error *err)
{
	struct native *native = self;

	if (!native->pinned)
		native->pinned =
			sched_getaffinity(0, sizeof(native->original), native->original.sets) == 0;
	return pin_thread(cpu, err);
}

static void native_dismiss(void *self)
{
	struct native *native = self;

	while (native->seats) {
		struct seat *seat = native->seats;

		native->seats = seat->next;
		helper_stop(seat->helper);
		free(seat);
	}
}

static int native_allocate(void *self, struct buffer *buffer, size_t bytes, unsigned node,
			   bool huge, struct error *err)
{
	const struct native *native = self;

	*buffer = (struct buffer){ .bytes = bytes, .node = node, .only_node = native->one_node };
	return memory_allocate(buffer, huge, err);
}

static int native_verify(void *self, struct buffer *buffer, struct error *err)
{
	(void)self;
	return memory_verify(buffer, err);
}

static void native_release(void *self, struct buffer *buffer)
{
	if (buffer->state)
		native_dismiss(self);
	memory_release(buffer);
}

static void native_link(struct buffer *buffer, size_t bytes, size_t stride, uint64_t seed)
{
	struct chain chain = chain_plan(bytes, stride, 0, seed);

	chain_write(&chain, buffer->state);
}

static struct errand errand_for(const struct job *job)
{
	return (struct errand){ job_plan(job), (char *)job->buffer->state + job->offset,
				job->laps };
}

static void run_errand(void *context)
{
	const struct errand *errand = context;

	kernel_run(&errand->plan, errand->base, errand->laps);
}

static double native_run(void *self, const struct job *job)
{
	struct errand errand = errand_for(job);
	uint64_t start = clock_ns();

	(void)self;
	run_errand(&errand);
	return (double)(clock_ns() - start);
}

static struct seat *seat_on(struct native *native, unsigned cpu, struct error *err)
{
	struct seat *seat;

	for (seat = native->seats; seat; seat = seat->next)
		if (seat->cpu == cpu)
			return seat;
	seat = must_have(calloc(1, sizeof(*seat)));
	if (helper_start(&seat->helper, cpu, err) < 0) {
		free(seat);
		return NULL;
	}
	seat->cpu = cpu;
	seat->next = native->seats;
	return native->seats = seat;
}

static int delegate(struct native *native, unsigned cpu, const struct job *job, bool repeat,
		    struct error *err)
{
	struct seat *seat = seat_on(native, cpu, err);

	if (!seat)
		return -1;

	struct errand *errand = &seat->errands[seat->turn ^= 1];

	*errand = errand_for(job);
	helper_post(seat->helper, run_errand, errand, repeat);
	return helper_wait(seat->helper, err);
}

static int native_hold(void *self, unsigned cpu, const struct job *job, struct error *err)
{
	return delegate(self, cpu, job, false, err);
}

static int native_background(void *self, unsigned cpu, const struct job *job, struct error *err)
{
	return delegate(self, cpu, job, true, err);
}

static void native_idle(void *self, double ns)
{
	uint64_t start = clock_ns();

	(void)self;
	while ((double)(clock_ns() - start) < ns)
		__builtin_ia32_pause();
}

static void native_whereabouts(void *self, unsigned *cpu, uint64_t *preemptions)
{
	struct rusage usage = { .ru_nivcsw = 0 };

	(void)self;
	getrusage(RUSAGE_THREAD, &usage);
	*cpu = sched_getcpu();
	*preemptions = usage.ru_nivcsw;
}

static void native_cpu_ticks(void *self, unsigned cpu, uint64_t *busy, uint64_t *total)
{
	/* proc(5): user, nice, system, idle, iowait, irq, softirq, steal. */
	static const bool running[] = { true, true, true, false, false, true, true, false };
	FILE *stat = fopen("/proc/stat", "re");
	char line[256], label[32];
	int length = snprintf(label, sizeof(label), "cpu%u ", cpu);

	(void)self;
	*busy = *total = 0;
	if (!stat)
		return;
	while (fgets(line, sizeof(line), stat) && strncmp(line, "cpu", 3) == 0) {
		char *field = line + length;

		if (strncmp(line, label, length) != 0)
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(running); i++) {
			uint64_t ticks = strtoull(field, &field, 10);

			*busy += running[i] ? ticks : 0;
			*total += ticks;
		}
	}
	fclose(stat);
}

static int native_open_registers(void *self, struct msr *device, enum msr_route route, unsigned cpu,
				 struct error *err)
{
	(void)self;
	return msr_device_open(device, route, cpu, err);
}

static void native_close(void *self)
{
	struct native *native = self;

	native_dismiss(native);
	if (native->pinned)
		sched_setaffinity(0, sizeof(native->original), native->original.sets);
	free(native);
}

static const struct machine_ops native_ops = {
	.pin = native_pin,
	.allocate = native_allocate,
	.verify = native_verify,
	.release = native_release,
	.link = native_link,
	.run = native_run,
	.hold = native_hold,
	.background = native_background,
	.dismiss = native_dismiss,
	.idle = native_idle,
	.whereabouts = native_whereabouts,
	.cpu_ticks = native_cpu_ticks,
	.open_registers = native_open_registers,
	.close = native_close,
};

/* Without /sys every machine looks like one node, but then its caches are unknown too. */
static bool surely_one_node(const struct topology *topology)
{
	return topology->node_count == 1 && topology->packages == 1 && topology->cpus[0].l1_bytes;
}

int machine_open_native(struct machine *machine, struct error *err)
{
	*machine = (struct machine){
		.cpuid = cpuid_native(),
		.perf = perf_kernel(PERF_SYSFS),
		.widest_isa = kernel_widest_isa(),
	};
	if (topology_load(&machine->topology, NULL, err) < 0)
		return -1;

	struct native *native = must_have(calloc(1, sizeof(*native)));

	native->one_node = surely_one_node(&machine->topology);
	machine->self = native;
	machine->ops = &native_ops;
	/* The first call runs the dynamic linker, which must not happen in a counted window. */
	clock_ns();
	return 0;
}

void machine_enter_thread(struct machine *copy)
{
	if (copy->simulated)
		return;

	struct native *own = must_have(calloc(1, sizeof(*own)));

	own->one_node = surely_one_node(&copy->topology);
	copy->self = own;
}

void machine_leave_thread(struct machine *copy)
{
	if (!copy->simulated)
		native_close(copy->self);
}
