/* The real machine: placement, pinning and helper threads. */
#include <dirent.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <numaif.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/machine/memory.h"
#include "msr/base/text.h"
#include "tests/unit/unit.h"

static struct machine machine;
static struct error err;
static unsigned first_cpu, last_cpu, node;

static int open_machine(void **state)
{
	(void)state;
	if (machine_open_native(&machine, &err) < 0)
		return -1;
	for (first_cpu = 0; topology_check_cpu(&machine.topology, first_cpu, &err) < 0;)
		first_cpu++;
	for (size_t i = 0; i < machine.topology.cpu_count; i++)
		if (machine.topology.cpus[i].allowed)
			last_cpu = machine.topology.cpus[i].id;
	for (node = 0; topology_check_node(&machine.topology, node, &err) < 0;)
		node++;
	return 0;
}

static int close_machine(void **state)
{
	(void)state;
	machine_close(&machine);
	return 0;
}

/* A container may bar the NUMA calls. */
static void allocate(struct buffer *buffer, size_t bytes, bool huge)
{
	if (move_pages(0, 0, NULL, NULL, NULL, 0) < 0)
		skip();
	*buffer = (struct buffer){ bytes, node, .pages = huge ? PAGES_HUGE : PAGES_SMALL };
	assert_ok(machine.ops->allocate(machine.self, buffer, &err));
}

static void memory_is_written_aligned_and_verified(void **state)
{
	struct buffer buffer;
	unsigned char resident[3 * MIB / PAGE_BYTES + 1];

	(void)state;
	allocate(&buffer, 3 * MIB + 1, false);
	assert_int_equal((uintptr_t)buffer.state % HUGE_PAGE_BYTES, 0);
	assert_false(buffer.huge);
	assert_int_equal(mincore(buffer.state, buffer.bytes, resident), 0);
	for (size_t i = 0; i < ARRAY_SIZE(resident); i++)
		assert_true(resident[i] & 1);

	/* A page that is only ever read is the shared zero page, which is on no node of ours. */
	madvise((char *)buffer.state + MIB, PAGE_BYTES, MADV_DONTNEED);
	assert_int_equal(machine.ops->verify(machine.self, &buffer, &err), -1);
	assert_int_equal(err.kind, ERROR_PLACEMENT);
	assert_contains(err.cause, "1 of 769 pages");
	machine.ops->release(machine.self, &buffer);
	machine.ops->release(machine.self, &buffer);
}

static void huge_pages_are_read_back_not_assumed(void **state)
{
	struct buffer buffer, neighbour;

	(void)state;
	allocate(&neighbour, 4 * MIB, true);
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	allocate(&buffer, 4 * MIB, true);
	prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
	assert_false(buffer.huge);

	bool granted = neighbour.huge;

	machine.ops->release(machine.self, &buffer);
	machine.ops->release(machine.self, &neighbour);
	if (!granted)
		skip();
}

static void too_much_memory_is_refused(void **state)
{
	struct buffer buffer;

	(void)state;
	buffer = (struct buffer){ SIZE_MAX, .node = node };
	assert_int_equal(machine.ops->allocate(machine.self, &buffer, &err), -1);
	assert_int_equal(err.kind, ERROR_UNAVAILABLE);
	assert_null(buffer.state);
}

/* What a container's filter, or a kernel without NUMA, does to one call. */
static bool unproven_without(unsigned call, unsigned errnum, bool only_node)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | errnum),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct buffer buffer = { .bytes = MIB, .node = node, .only_node = only_node };
	int status;

	if (fork() == 0) {
		prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
		prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		      &(struct sock_fprog){ ARRAY_SIZE(rules), rules });
		if (memory_allocate(&buffer, &err) == 0)
			_exit(0);
		_exit(err.kind == ERROR_PLACEMENT && strstr(err.cause, "placement unproven") ? 1
											     : 2);
	}
	wait(&status);
	assert_true(WIFEXITED(status));
	assert_in_range(WEXITSTATUS(status), 0, 1);
	return WEXITSTATUS(status);
}

static void without_numa_calls_placement_is_unproven(void **state)
{
	(void)state;
	assert_true(unproven_without(SYS_mbind, ENOSYS, false));
	assert_true(unproven_without(SYS_move_pages, EPERM, false));

	/* With one node there is nothing to prove, but a refusal of that node still counts. */
	assert_false(unproven_without(SYS_mbind, EPERM, true));
	assert_false(unproven_without(SYS_move_pages, ENOSYS, true));
	assert_true(unproven_without(SYS_mbind, EINVAL, true));
}

static void pinning_holds_until_the_machine_closes(void **state)
{
	cpu_set_t before, after;
	uint64_t preemptions, busy, total, busy_later, total_later;
	unsigned cpu;

	sched_getaffinity(0, sizeof(before), &before);
	assert_ok(machine.ops->pin(machine.self, last_cpu, &err));
	machine.ops->whereabouts(machine.self, &cpu, &preemptions);
	assert_int_equal(cpu, last_cpu);

	machine.ops->cpu_ticks(machine.self, cpu, &busy, &total);
	machine.ops->idle(machine.self, 2e8);
	machine.ops->cpu_ticks(machine.self, cpu, &busy_later, &total_later);
	assert_true(busy_later > busy && total_later > total && total >= busy);

	assert_int_equal(machine.ops->pin(machine.self, 1 << 20, &err), -1);
	assert_int_equal(err.kind, ERROR_PLACEMENT);
	close_machine(state);
	sched_getaffinity(0, sizeof(after), &after);
	assert_true(CPU_EQUAL(&before, &after));
}

/* The signal mask of some thread other than this one; 0 if there is none. */
static uint64_t other_threads_mask(void)
{
	DIR *tasks = opendir("/proc/self/task");
	char path[320], status[4096];
	uint64_t mask = 0;

	for (struct dirent *task; tasks && (task = readdir(tasks));) {
		snprintf(path, sizeof(path), "/proc/self/task/%s/status", task->d_name);
		if (task->d_name[0] != '.' && strtol(task->d_name, NULL, 10) != getpid() &&
		    text_read_file(path, status, sizeof(status)) == 0)
			mask = strtoull(strstr(status, "SigBlk:") + strlen("SigBlk:"), NULL, 16);
	}
	if (tasks)
		closedir(tasks);
	return mask;
}

static void helpers_run_jobs_with_signals_blocked(void **state)
{
	struct buffer buffer;
	struct job job = { KERNEL_UPDATE, ISA_SCALAR, &buffer, 8, 4096, 128, .laps = 5 };

	(void)state;
	allocate(&buffer, 4096, false);

	volatile const uint64_t *counter = (uint64_t *)buffer.state + 1;
	const uint64_t fatal = BIT(SIGINT - 1) | BIT(SIGTERM - 1) | BIT(SIGHUP - 1);

	assert_ok(machine.ops->pin(machine.self, first_cpu, &err));
	assert_ok(machine.ops->hold(machine.self, last_cpu, &job, &err));
	assert_ok(machine.ops->hold(machine.self, last_cpu, &job, &err));
	assert_int_equal(*counter, 10);
	assert_int_equal(other_threads_mask() & fatal, fatal);

	assert_ok(machine.ops->background(machine.self, last_cpu, &job, &err));
	while (*counter < 100)
		sched_yield();
	machine.ops->dismiss(machine.self);

	uint64_t final = *counter;

	job.laps = 0;
	assert_true(machine.ops->run(machine.self, &job) >= 0);
	machine.ops->idle(machine.self, 2e7);
	assert_int_equal(*counter, final);

	assert_int_equal(machine.ops->hold(machine.self, 1 << 20, &job, &err), -1);
	assert_int_equal(err.kind, ERROR_PLACEMENT);

	/* Releasing a buffer must not pull it from under a helper. */
	job.laps = 1;
	assert_ok(machine.ops->background(machine.self, last_cpu, &job, &err));
	machine.ops->release(machine.self, &buffer);
	machine.ops->idle(machine.self, 2e7);
}

#define NATIVE_TEST(test) cmocka_unit_test_setup_teardown(test, open_machine, close_machine)

static void note_cpu(void *cpu)
{
	*(int *)cpu = sched_getcpu();
}

/* Only counted threads sleep, so no run on a machine without counters would show a lost wake-up. */
static void enlisted_threads_do_each_thing_once(void **state)
{
	struct buffer buffer;
	const struct job job = { KERNEL_UPDATE, ISA_SCALAR, &buffer, 8, 4096, 128, .laps = 5 };
	struct joined joined;

	(void)state;
	for (int sleeps = 0; sleeps <= 1; sleeps++) {
		int cpu = -1;

		allocate(&buffer, 4096, false);
		assert_ok(machine.ops->pin(machine.self, first_cpu, &err));
		assert_ok(machine.ops->enlist(machine.self, last_cpu, sleeps, &err));
		for (uint64_t i = 1; i <= 20; i++) {
			machine.ops->post(machine.self, last_cpu, &job);
			assert_ok(machine.ops->join(machine.self, &joined, &err));
			assert_int_equal(((uint64_t *)buffer.state)[1], 5 * i);
			assert_true(joined.ns > 0);
		}
		machine.ops->call(machine.self, last_cpu, note_cpu, &cpu);
		assert_ok(machine.ops->join(machine.self, &joined, &err));
		assert_int_equal(cpu, last_cpu);
		machine.ops->release(machine.self, &buffer);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		NATIVE_TEST(memory_is_written_aligned_and_verified),
		NATIVE_TEST(huge_pages_are_read_back_not_assumed),
		NATIVE_TEST(too_much_memory_is_refused),
		NATIVE_TEST(without_numa_calls_placement_is_unproven),
		NATIVE_TEST(pinning_holds_until_the_machine_closes),
		NATIVE_TEST(helpers_run_jobs_with_signals_blocked),
		NATIVE_TEST(enlisted_threads_do_each_thing_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
