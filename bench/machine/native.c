/* This machine. */
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "bench/machine/helper.h"
#include "bench/machine/memory.h"
#include "msr/base/memory.h"

/* A job as a helper keeps it: the caller's own may be gone while it still repeats. */
struct errand {
	struct kernel_plan plan;
	char *base;
	struct job job;
	bool preempted;
};

struct seat {
	unsigned cpu;
	struct helper *helper;
	struct errand errands[2]; /* used in turn, since one may be running when the next comes */
	unsigned turn;
	bool posted; /* and not yet joined */
	struct seat *next;
};

struct native {
	struct seat *seats;
	uint64_t first_post; /* its time; 0 if there was none since the last join */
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

static int native_allocate(void *self, struct buffer *buffer, struct error *err)
{
	const struct native *native = self;

	buffer->only_node = native->one_node;
	return memory_allocate(buffer, err);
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

static void native_link(struct buffer *buffer, const struct chain *chain, unsigned chains)
{
	chain_write(chain, buffer->state);
	for (unsigned i = 0; i < chains; i++)
		buffer->cursor.links[i] = (char *)buffer->state + chain_start(chain, i, chains);
}

static void native_idle(void *self, double ns)
{
	uint64_t start = clock_ns();

	(void)self;
	while ((double)(clock_ns() - start) < ns)
		__builtin_ia32_pause();
}

static uint64_t count_preemptions(void)
{
	struct rusage usage = { .ru_nivcsw = 0 };

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nivcsw;
}

static struct errand errand_for(const struct job *job)
{
	return (struct errand){ job_plan(job), (char *)job->buffer->state + job->offset, *job,
				false };
}

static void run_pieces(const struct errand *errand, struct cursor *cursor)
{
	const struct kernel_plan *plan = &errand->plan;
	uint64_t done = cursor->pieces;

	for (uint64_t end = done + errand->job.laps; done < end; done++)
		kernel_run(plan,
			   errand->base + done % errand->job.pieces * plan->steps * plan->stride,
			   1);
	atomic_store_explicit(&cursor->pieces, done, memory_order_relaxed);
}

static void run_errand(void *context)
{
	const struct errand *errand = context;
	const struct job *job = &errand->job;
	struct cursor *cursor = &job->buffer->cursor;

	if (job->chains > 1)
		kernel_run(&errand->plan, (void *)cursor->links, job->laps);
	else if (job->kind == KERNEL_CHASE && job->pieces)
		cursor->links[0] = kernel_run(&errand->plan, cursor->links[0], job->laps);
	else if (job->pieces > 1)
		run_pieces(errand, cursor);
	else
		kernel_run(&errand->plan, errand->base, job->laps);
	if (job->pause_ns > 0)
		native_idle(NULL, job->pause_ns);
}

static void run_watched(void *context)
{
	struct errand *errand = context;
	uint64_t before = count_preemptions();

	run_errand(errand);
	errand->preempted = count_preemptions() != before;
}

static double native_run(void *self, const struct job *job)
{
	struct errand errand = errand_for(job);
	uint64_t start = clock_ns();

	(void)self;
	run_errand(&errand);
	return (double)(clock_ns() - start);
}

static struct seat *find_seat(const struct native *native, unsigned cpu)
{
	struct seat *seat = native->seats;

	while (seat && seat->cpu != cpu)
		seat = seat->next;
	return seat;
}

static int native_enlist(void *self, unsigned cpu, bool sleeps, struct error *err)
{
	struct native *native = self;
	struct seat seat = { .cpu = cpu, .next = native->seats };

	if (find_seat(native, cpu))
		return 0;
	if (helper_start(&seat.helper, cpu, sleeps, err) < 0)
		return -1;
	native->seats = must_have(malloc(sizeof(seat)));
	*native->seats = seat;
	return 0;
}

static void hand_over(struct native *native, struct seat *seat, void (*task)(void *context),
		      void *context)
{
	if (!native->first_post)
		native->first_post = clock_ns();
	seat->posted = true;
	helper_post(seat->helper, task, context, false);
}

static void native_post(void *self, unsigned cpu, const struct job *job)
{
	struct seat *seat = find_seat(self, cpu);

	*seat->errands = errand_for(job);
	hand_over(self, seat, run_watched, seat->errands);
}

static void native_call(void *self, unsigned cpu, void (*task)(void *context), void *context)
{
	hand_over(self, find_seat(self, cpu), task, context);
}

static int native_join(void *self, struct joined *joined, struct error *err)
{
	struct native *native = self;
	int status = 0;

	*joined = (struct joined){ .ns = 0 };
	for (struct seat *seat = native->seats; seat; seat = seat->next) {
		if (!seat->posted)
			continue;
		status |= helper_wait(seat->helper, err);
		joined->preempted |= seat->errands->preempted;
		seat->posted = false;
	}
	if (native->first_post)
		joined->ns = (double)(clock_ns() - native->first_post);
	native->first_post = 0;
	return status;
}

static int delegate(struct native *native, unsigned cpu, const struct job *job, bool repeat,
		    struct error *err)
{
	if (native_enlist(native, cpu, false, err) < 0)
		return -1;

	struct seat *seat = find_seat(native, cpu);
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

static void native_whereabouts(void *self, unsigned *cpu, uint64_t *preemptions)
{
	(void)self;
	*preemptions = count_preemptions();
	*cpu = sched_getcpu();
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
	.enlist = native_enlist,
	.post = native_post,
	.call = native_call,
	.join = native_join,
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
