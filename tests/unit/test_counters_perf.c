/* The perf backend: through the real system call, and against a kernel that shares its counters. */
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>

#include "pmu/counters/counters.h"
#include "tests/unit/unit.h"

#define PAGES 1000

static const struct pmu_event misses = { .name = "LLC_MISSES", .code = 0x2e, .umask = 0x41 };
static const struct pmu_event loads = { .name = "loads", .code = 0xd1, .umask = 0x20 };
static const struct pmu_event reads = { .kind = EVENT_OFFCORE, .offcore = 0x3fbfc00001 };

static struct counters counters;
static struct error err;

static struct pmu_reading count(void (*work)(void))
{
	struct pmu_reading reading;

	assert_ok(counters.ops->start(counters.self, &err));
	if (work)
		work();
	assert_ok(counters.ops->stop(counters.self, &err));
	assert_ok(counters.ops->read(counters.self, &reading, &err));
	return reading;
}

static void touch_new_pages(void)
{
	size_t bytes = 4 * KIB * PAGES;
	char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, bytes, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < bytes; at += 4 * KIB)
		((volatile char *)pages)[at] = 1;
	munmap(pages, bytes);
}

static void skip_because(const struct error *why)
{
	print_message("# skipped: %s\n", why->cause);
	skip();
}

static void the_real_kernel_counts_a_group_only_while_it_runs(void **state)
{
	const struct pmu_event events[] = {
		{ "page-faults", .kind = EVENT_SOFTWARE, .code = PERF_COUNT_SW_PAGE_FAULTS },
		{ "major-faults", .kind = EVENT_SOFTWARE, .code = PERF_COUNT_SW_PAGE_FAULTS_MAJ },
		{ "minor-faults", .kind = EVENT_SOFTWARE, .code = PERF_COUNT_SW_PAGE_FAULTS_MIN },
	};
	struct pmu_pass pass = {
		{ { .event = &events[0] }, { .event = &events[1] }, { .event = &events[2] } }, 3
	};
	struct pmu pmu = { .family = family_find("architectural") };
	struct perf perf = perf_kernel(PERF_SYSFS);

	(void)state;
	assert_ok(counters_open_perf(&counters, &perf, &pmu, &err));
	if (counters.ops->program(counters.self, &pass, &err) < 0) {
		counters.ops->close(counters.self);
		assert_contains(err.remedy, "perf_event_paranoid");
		skip_because(&err);
	}
	count(touch_new_pages);
	touch_new_pages();

	/* A sanitizer's shadow of the pages takes faults too: up to one for every eight. */
	struct pmu_reading reading = count(touch_new_pages);

	assert_int_equal(reading.disturbance, DISTURBED_NOT);
	assert_in_range(reading.values[0], 2 * PAGES, 2 * PAGES + PAGES / 2);
	assert_in_range(reading.values[1], 0, PAGES / 10);
	assert_in_range(reading.values[2], 2 * PAGES, reading.values[0]);
	assert_ok(counters.ops->program(counters.self, &pass, &err));
	assert_in_range(count(NULL).values[0], 0, PAGES / 10);
	counters.ops->close(counters.self);
}

static void retire_two_million_instructions(void)
{
	unsigned left = 1000 * 1000;

	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(left) : : "cc");
}

static void a_real_pmu_counts_a_known_loop(void **state)
{
	const struct pmu_event instructions = { .name = "instructions", .code = 0xc0 };
	struct pmu_pass pass = { { { .event = &instructions } }, 1 };
	struct perf perf = perf_kernel(PERF_SYSFS);
	struct cpuid cpuid = cpuid_native();
	struct cpu_id id;
	struct pmu pmu;

	(void)state;
	cpu_identify(&id, &cpuid);
	pmu_init(&pmu, &id, family_find(id.vendor == VENDOR_AMD ? "zen" : "architectural"));
	if (id.hybrid)
		skip(); /* the thread may move to a core of the other kind */
	if (counters_open_perf(&counters, &perf, &pmu, &err) < 0) {
		assert_contains(err.cause, "perf ");
		skip_because(&err);
	}
	assert_ok(counters.ops->program(counters.self, &pass, &err));
	assert_in_range(count(retire_two_million_instructions).values[0], 2000000, 2100000);
	counters.ops->close(counters.self);
}

/* One group at a time, whose descriptors are the indexes of its events. */
static struct {
	struct perf_event_attr attrs[MAX_COUNTERS];
	int groups[MAX_COUNTERS], open, refusal, offcore_refusal;
	int free_counters;
	bool halves;  /* as Linux does for errata BJ122, BV98 and HSD29 */
	bool unknown; /* the kernel has no offcore_rsp format */
	uint64_t running;
} kernel;

static int mock_open(void *self, struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
	int refusal = attr->config1 ? kernel.offcore_refusal : kernel.refusal;

	(void)self;
	assert_true(pid == 0 && cpu == -1);
	if (refusal)
		return -refusal;
	kernel.attrs[kernel.open] = *attr;
	kernel.groups[kernel.open] = group;
	return kernel.open++;
}

static int mock_ioctl(void *self, int fd, unsigned long request, unsigned long flags)
{
	(void)self, (void)request, (void)flags;
	return fd == 0 ? 0 : -EBADF;
}

static ssize_t mock_read(void *self, int fd, void *buffer, size_t size)
{
	const uint64_t data[] = { kernel.open, 100, kernel.running, 7, 8, 9 };
	int room = kernel.free_counters;

	(void)self, (void)fd, (void)size;
	for (int i = 0; i < kernel.open; i++)
		if (kernel.halves && (kernel.attrs[i].config & 0xfc) == 0xd0)
			room = kernel.free_counters / 2;
	if (kernel.open > room)
		return 0;
	memcpy(buffer, data, sizeof(data));
	return sizeof(data);
}

static void mock_close(void *self, int fd)
{
	(void)self;
	assert_int_equal(fd, --kernel.open);
}

static int mock_describe(void *self, const char *pmu, const char *file, char *text, size_t size)
{
	(void)self;
	snprintf(text, size, "%d", strcmp(pmu, "cpu") == 0 ? 4 : 10);
	return kernel.unknown && strcmp(file, "type") != 0 ? -ENOENT : 0;
}

static const struct perf_ops mock_ops = { mock_open, mock_ioctl, mock_read, mock_close,
					  .describe = mock_describe };
static const struct perf mock_perf = { &mock_ops, NULL };
static struct pmu haswell;

static int reset_mock(void **state)
{
	(void)state;
	memset(&kernel, 0, sizeof(kernel));
	kernel.free_counters = 4;
	kernel.running = 100;
	pmu_init(&haswell, &(struct cpu_id){ .pmu_version = 3, .counters = 4 },
		 family_find("haswell-ep"));
	return 0;
}

static int open_mock(void)
{
	return counters_open_perf(&counters, &mock_perf, &haswell, &err);
}

static struct pmu_pass program_both(void)
{
	struct pmu_pass pass = { .count = 0 };

	assert_ok(open_mock());
	assert_true(pass_add(&pass, &haswell, &misses) && pass_add(&pass, &haswell, &reads));
	assert_ok(counters.ops->program(counters.self, &pass, &err));
	return pass;
}

static void a_pass_is_one_pinned_group_of_raw_events(void **state)
{
	const struct perf_event_attr *leader = &kernel.attrs[0], *member = &kernel.attrs[1];
	struct pmu_pass pass = program_both();
	struct perf_event_attr attr;

	(void)state;
	assert_true(leader->pinned && leader->disabled && !leader->exclusive &&
		    kernel.groups[0] == -1);
	assert_true(!member->pinned && !member->disabled && kernel.groups[1] == 0);
	assert_true(leader->exclude_kernel && member->exclude_kernel && !member->exclude_user);
	assert_int_equal(leader->type, PERF_TYPE_RAW);
	assert_int_equal(leader->config, 0x412e);
	assert_int_equal(member->config, 0x01b7);
	assert_int_equal(member->config1, 0x3fbfc00001);
	counters.ops->close(counters.self);
	assert_int_equal(kernel.open, 0);

	haswell.id.hybrid = true;
	perf_describe_slot(&attr, &mock_perf, &haswell, &pass.slots[0]);
	assert_int_equal(attr.type, 10);
}

static void a_multiplexed_count_is_rejected_and_never_scaled(void **state)
{
	struct pmu_pass pass = program_both();

	(void)state;
	kernel.running = 99;
	assert_int_equal(count(NULL).disturbance, DISTURBED_REPROGRAMMED);
	assert_int_equal(count(NULL).values[1], 8);
	kernel.running = 100;
	assert_ok(counters.ops->program(counters.self, &pass, &err));
	assert_int_equal(count(NULL).disturbance, DISTURBED_NOT);

	/* One round without counters spoils the sum of all. */
	kernel.free_counters = 1;
	count(NULL);
	kernel.free_counters = 4;
	assert_int_equal(count(NULL).disturbance, DISTURBED_REPROGRAMMED);
	counters.ops->close(counters.self);
}

static void passes_are_planned_for_the_counters_that_are_free(void **state)
{
	(void)state;
	kernel.free_counters = 3;
	assert_ok(open_mock());
	assert_int_equal(haswell.counters, 0x7);
	counters.ops->close(counters.self);
	kernel.free_counters = 0;
	assert_int_equal(open_mock(), -1);
	assert_int_equal(err.kind, ERROR_COUNTERS_TAKEN);
}

/* Linux would put the fifth event on PMC4, whatever it is. */
static void events_that_need_a_low_counter_lead_the_group(void **state)
{
	struct pmu_pass pass = { .count = 0 };

	(void)state;
	pmu_init(&haswell, &(struct cpu_id){ .pmu_version = 3, .counters = 8 }, haswell.family);
	kernel.free_counters = 7; /* another pinned user, who gets PMC0 */
	assert_ok(open_mock());
	for (int i = 0; i < 4; i++)
		assert_true(pass_add(&pass, &haswell, &misses));
	assert_true(pass_add(&pass, &haswell, &reads) && pass_add(&pass, &haswell, &loads) &&
		    pass_add(&pass, &haswell, &reads));
	assert_ok(counters.ops->program(counters.self, &pass, &err));
	assert_int_equal(kernel.attrs[0].config, 0x01b7);
	assert_int_equal(kernel.attrs[1].config, 0x20d1);
	assert_int_equal(kernel.attrs[2].config, 0x01bb);
	assert_int_equal(count(NULL).values[5], 8);
	pass.count = 0;
	for (int i = 0; i < 4; i++)
		assert_int_equal(pass_add(&pass, &haswell, &loads), i < 3);
	counters.ops->close(counters.self);
}

static void with_smt_a_corrupting_event_gets_half_the_counters(void **state)
{
	(void)state;
	for (int smt = 0; smt <= 1; smt++) {
		kernel.halves = smt;

		struct pmu_pass pass = program_both();

		assert_int_equal(pass_add(&pass, &haswell, &loads), !smt);
		assert_true(pass_add(&pass, &haswell, &misses));
		pass.count = 0;
		assert_true(pass_add(&pass, &haswell, &loads) &&
			    pass_add(&pass, &haswell, &misses));
		assert_int_equal(pass_add(&pass, &haswell, &reads), !smt);
		counters.ops->close(counters.self);
	}
}

static void offcore_events_are_dropped_where_the_mask_would_be(void **state)
{
	for (int in_vm = 0; in_vm <= 1; in_vm++) {
		reset_mock(state);
		kernel.offcore_refusal = in_vm ? ENXIO : 0;
		kernel.unknown = !in_vm;
		assert_ok(open_mock());
		assert_int_equal(haswell.offcore_count, 0);
		counters.ops->close(counters.self);
	}
}

static void a_refusal_names_its_remedy(void **state)
{
	static const struct {
		int errnum;
		const char *remedy;
	} rows[] = { { EACCES, "perf_event_paranoid" },
		     { ENOENT, "virtual PMU" },
		     { EMFILE, "ulimit" } };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		reset_mock(state);
		kernel.refusal = rows[i].errnum;
		assert_int_equal(open_mock(), -1);
		assert_int_equal(err.kind, ERROR_UNAVAILABLE);
		assert_contains(err.remedy, rows[i].remedy);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_real_kernel_counts_a_group_only_while_it_runs),
		cmocka_unit_test(a_real_pmu_counts_a_known_loop),
		cmocka_unit_test_setup(a_pass_is_one_pinned_group_of_raw_events, reset_mock),
		cmocka_unit_test_setup(a_multiplexed_count_is_rejected_and_never_scaled,
				       reset_mock),
		cmocka_unit_test_setup(passes_are_planned_for_the_counters_that_are_free,
				       reset_mock),
		cmocka_unit_test_setup(events_that_need_a_low_counter_lead_the_group, reset_mock),
		cmocka_unit_test_setup(with_smt_a_corrupting_event_gets_half_the_counters,
				       reset_mock),
		cmocka_unit_test(offcore_events_are_dropped_where_the_mask_would_be),
		cmocka_unit_test(a_refusal_names_its_remedy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
