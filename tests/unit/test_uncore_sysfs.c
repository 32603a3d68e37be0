/* Discovery, on sysfs trees as the kernel lays them out for four generations. */
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "pmu/uncore/uncore.h"
#include "tests/unit/unit.h"

#define FIRST_TYPE 20

/* The real reader of sysfs, in front of a kernel that notes what is opened. */
static struct {
	char root[64];
	char pmus[128][48]; /* by type */
	size_t pmu_count;
	struct perf_ops ops;
	struct perf perf;
	struct {
		const char *pmu;
		int cpu;
		uint64_t config, config1, reading[3];
	} opened[512];
	size_t open_count, closed;
	int refusal;		/* the errno for every event, or 0 */
	const char *absent_pmu; /* socket 1 lacks it */
} kernel;

static const struct uncore_cpu cpus[] = {
	{ 0, 0, 0, -1 }, { 1, 0, 0, -1 }, { 28, 1, 1, -1 }, { 29, 1, 1, -1 }
};
static struct uncore *uncore;
static struct error err;

static int mock_open(void *self, struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
	const char *pmu = kernel.pmus[attr->type - FIRST_TYPE];

	(void)self, (void)group;
	if (kernel.refusal)
		return -kernel.refusal;
	if (pid != -1 || attr->exclude_kernel || attr->exclude_user || attr->exclude_hv ||
	    attr->exclude_guest ||
	    (cpu == 28 && kernel.absent_pmu && !strcmp(pmu, kernel.absent_pmu)))
		return -EINVAL;
	kernel.opened[kernel.open_count].pmu = pmu;
	kernel.opened[kernel.open_count].cpu = cpu;
	kernel.opened[kernel.open_count].config = attr->config;
	kernel.opened[kernel.open_count].config1 = attr->config1;
	return (int)kernel.open_count++;
}

static ssize_t mock_read(void *self, int fd, void *buffer, size_t size)
{
	(void)self;
	memcpy(buffer, kernel.opened[fd].reading, size);
	return (ssize_t)size;
}

static void mock_close(void *self, int fd)
{
	(void)self, (void)fd;
	kernel.closed++;
}

static int setup(void **state)
{
	(void)state;
	memset(&kernel, 0, sizeof(kernel));
	strcpy(kernel.root, "/tmp/pmuaudit-sysfs-XXXXXX");
	kernel.perf = perf_kernel(kernel.root);
	kernel.ops = *kernel.perf.ops;
	kernel.ops.open = mock_open;
	kernel.ops.read = mock_read;
	kernel.ops.close = mock_close;
	kernel.perf.ops = &kernel.ops;
	uncore = NULL;
	return mkdtemp(kernel.root) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status, (void)kind, (void)walk;
	return remove(path);
}

static int teardown(void **state)
{
	(void)state;
	uncore_close(uncore);
	assert_int_equal(kernel.closed, kernel.open_count);
	return nftw(kernel.root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* A directory, if `text` is NULL. */
static void put(const char *pmu, const char *file, const char *text)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s/%s", kernel.root, pmu, file);
	if (!text) {
		assert_int_equal(mkdir(path, 0700), 0);
		return;
	}

	FILE *out = fopen(path, "w");

	assert_non_null(out);
	fprintf(out, "%s\n", text);
	fclose(out);
}

static void put_alias(const char *pmu, const char *name, const char *terms)
{
	const char *const files[][2] = { { "", terms },
					 { ".scale", "6.103515625e-5" },
					 { ".unit", "MiB" } };
	char file[96];

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		snprintf(file, sizeof(file), "events/%s%s", name, files[i][0]);
		put(pmu, file, files[i][1]);
	}
}

#define NO_ALIASES   ((const char *const[]){ NULL })
#define ALIASES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* STEM_n for each bit n of `boxes`. `aliases` holds pairs of a name and its terms. */
static void add_pmus(const char *stem, uint64_t boxes, const char *cpumask, const char *umask,
		     const char *const *aliases)
{
	for (; boxes; boxes &= boxes - 1) {
		char *pmu = kernel.pmus[kernel.pmu_count], type[24];

		snprintf(pmu, sizeof(kernel.pmus[0]), "%s_%d", stem, __builtin_ctzll(boxes));
		snprintf(type, sizeof(type), "%zu", FIRST_TYPE + kernel.pmu_count++);
		put(pmu, "", NULL);
		put(pmu, "format", NULL);
		put(pmu, "events", NULL);
		put(pmu, "type", type);
		put(pmu, "cpumask", cpumask);
		put(pmu, "format/event", "config:0-7");
		put(pmu, "format/umask", umask);
		put(pmu, "format/edge", "config:18");
		for (const char *const *alias = aliases; *alias; alias += 2)
			put_alias(pmu, alias[0], alias[1]);
	}
}

#define NARROW "config:8-15"
#define WIDE   "config:8-15,32-57"

static const char *knights_landing(void)
{
	add_pmus("uncore_imc", 0x3f, "0", NARROW, NO_ALIASES);
	add_pmus("uncore_imc_uclk", 0x3, "0", NARROW, NO_ALIASES);
	add_pmus("uncore_edc_eclk", 0xff, "0", NARROW, NO_ALIASES);
	add_pmus("uncore_edc_uclk", 0xff, "0", NARROW, NO_ALIASES);
	add_pmus("uncore_cha", BIT(38) - 1, "0", NARROW, NO_ALIASES);
	return "knights-landing";
}

static const char *skylake(void)
{
	add_pmus("uncore_imc", 0x3f, "0,28", NARROW,
		 ALIASES("cas_count_read", "event=0x04,umask=0x03", "cas_count_write",
			 "event=0x04,umask=0x0c"));
	add_pmus("uncore_m2m", 0x3, "0,28", NARROW, NO_ALIASES);
	add_pmus("uncore_cha", BIT(28) - 1, "0,28", NARROW, NO_ALIASES);
	return "skylake-sp";
}

/* Every third of the twelve slots is left out. */
static const char *ice_lake(void)
{
	add_pmus("uncore_imc", 0x6db, "0,28", NARROW, NO_ALIASES);
	return "ice-lake-sp";
}

static const char *granite_rapids(void)
{
	add_pmus("uncore_imc", 0xfff, "0,28", NARROW,
		 ALIASES("cas_count_read_sch0", "event=0x05,umask=0xcf", "cas_count_read_sch1",
			 "event=0x06,umask=0xcf"));
	add_pmus("uncore_b2cmi", 0xfff, "0,28", WIDE, NO_ALIASES);
	return "granite-rapids";
}

static struct uncore_site site_of(const char *family)
{
	return (struct uncore_site){ family, &kernel.perf, NULL, cpus,
				     .cpu_count = ARRAY_SIZE(cpus) };
}

static int open_names(const char *family, const char *const *names)
{
	struct uncore_site site = site_of(family);
	size_t count = 0;

	while (names[count])
		count++;
	return uncore_open(&uncore, &site, names, count, &err);
}

#define OPEN(family, ...) open_names(family, (const char *const[]){ __VA_ARGS__, NULL })

/* How many events were opened on STEM_n, on that CPU and with that config. */
static size_t opened(const char *stem, int cpu, uint64_t config)
{
	size_t count = 0;

	for (size_t i = 0; i < kernel.open_count; i++) {
		const char *pmu = kernel.opened[i].pmu;

		count += (size_t)(strrchr(pmu, '_') - pmu) == strlen(stem) &&
			 strncmp(pmu, stem, strlen(stem)) == 0 && kernel.opened[i].cpu == cpu &&
			 kernel.opened[i].config == config;
	}
	return count;
}

static void knights_landing_has_no_aliases_and_two_clocks(void **state)
{
	(void)state;
	assert_ok(OPEN(knights_landing(), "UNC_M_CAS_COUNT.RD", "unc_m_cas_count:wr",
		       "UNC_E_RPQ_INSERTS", "edc.writes"));
	assert_int_equal(opened("uncore_imc", 0, 0x0103), 6);
	assert_int_equal(opened("uncore_imc", 0, 0x0203), 6);
	assert_int_equal(opened("uncore_edc_eclk", 0, 0x0101), 8);
	assert_int_equal(opened("uncore_edc_eclk", 0, 0x0102), 8);
	assert_int_equal(kernel.open_count, 28);
	assert_string_equal(uncore_at(uncore, 27)->event, "UNC_E_WPQ_INSERTS");
	assert_string_equal(uncore_at(uncore, 27)->unit, "S0.edc_eclk7");
}

static void the_same_code_on_the_other_clock_is_no_write(void **state)
{
	(void)state;
	assert_ok(OPEN(knights_landing(), "uncore_edc_uclk/event=0x02,umask=0x01/"));
	assert_int_equal(opened("uncore_edc_uclk", 0, 0x0102), 8);
	assert_null(uncore_at(uncore, 0)->role);
}

static void skylake_is_opened_once_a_socket(void **state)
{
	(void)state;
	assert_ok(OPEN(skylake(), "imc.reads", "imc.writes"));
	for (int cpu = 0; cpu <= 28; cpu += 28) {
		assert_int_equal(opened("uncore_imc", cpu, 0x0304), 6);
		assert_int_equal(opened("uncore_imc", cpu, 0x0c04), 6);
	}
	assert_int_equal(kernel.open_count, 24);
	assert_string_equal(uncore_at(uncore, 6)->unit, "S1.imc0");
	assert_int_equal(uncore_at(uncore, 6)->socket, 1);
}

static void an_alias_counts_lines_not_mebibytes(void **state)
{
	(void)state;
	skylake();
	assert_ok(OPEN(NULL, "imc/cas_count_read/"));
	assert_int_equal(opened("uncore_imc", 28, 0x0304), 6);
	kernel.opened[0].reading[0] = 16384;
	assert_ok(uncore_read(uncore, &err));
	assert_int_equal(uncore_at(uncore, 0)->value, 16384);
	assert_int_equal(uncore_at(uncore, 0)->bytes, 64);
}

static void only_every_unit_makes_a_role(void **state)
{
	(void)state;
	assert_ok(OPEN(skylake(), "uncore_imc_2/cas_count_read/", "uncore_imc/cas_count_write/"));
	assert_int_equal(kernel.open_count, 2 + 12);
	assert_null(uncore_at(uncore, 0)->role);
	assert_string_equal(uncore_at(uncore, 2)->role->name, "imc.writes");
}

static void a_cha_has_one_filter_and_four_counters(void **state)
{
	const char *const filters[] = { "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_LOCAL",
					"UNC_CHA_TOR_INSERTS.IA_MISS_DRD_REMOTE" };
	const char *const five[] = { "l3.misses", "home.reads_local", "home.reads_remote",
				     "UNC_CHA_REQUESTS.WRITES_LOCAL",
				     "UNC_CHA_REQUESTS.WRITES_REMOTE" };
	struct uncore_site site = site_of(skylake());

	(void)state;
	assert_false(uncore_fits(&site, filters, 2));
	assert_true(uncore_fits(&site, five, 4));
	assert_false(uncore_fits(&site, five, 5));
	assert_ok(OPEN("skylake-sp", filters[0]));
	assert_int_equal(opened("uncore_cha", 0, 0x2135), 28);
	assert_int_equal(kernel.opened[0].config1, 0x0004043200000000);
}

static void ice_lake_has_gaps_and_free_running_twins(void **state)
{
	(void)state;
	add_pmus("uncore_imc_free_running", 0xf, "0,28", NARROW,
		 ALIASES("read", "event=0xff,umask=0x20"));
	assert_ok(OPEN(ice_lake(), "imc.reads", "imc.writes"));
	assert_int_equal(opened("uncore_imc", 0, 0x0f04), 8);
	assert_int_equal(opened("uncore_imc", 28, 0x3004), 8);
	assert_int_equal(kernel.open_count, 32);
	assert_string_equal(uncore_at(uncore, 2)->unit, "S0.imc3");
	assert_string_equal(uncore_at(uncore, 7)->unit, "S0.imc10");
}

static void a_wide_umask_is_split_over_its_ranges(void **state)
{
	(void)state;
	add_pmus("uncore_cha", 0x3, "0,28", WIDE, NO_ALIASES);
	assert_ok(OPEN(ice_lake(), "uncore_cha/event=0x35,umask=0xc816fe01,edge/"));
	assert_int_equal(opened("uncore_cha", 0, 0x00c816fe00040135), 2);
}

static void granite_rapids_has_two_sub_channels(void **state)
{
	(void)state;
	assert_ok(OPEN(granite_rapids(), "imc.reads", "imc.writes"));
	assert_int_equal(opened("uncore_imc", 0, 0xcf05), 12);
	assert_int_equal(opened("uncore_imc", 0, 0xcf06), 12);
	assert_int_equal(opened("uncore_imc", 28, 0xf005), 12);
	assert_int_equal(opened("uncore_imc", 28, 0xf006), 12);
	assert_int_equal(kernel.open_count, 96);
	assert_string_equal(uncore_at(uncore, 1)->unit, "S0.imc0.sch1");
}

static void one_sub_channel_is_not_the_reads(void **state)
{
	(void)state;
	assert_ok(OPEN(granite_rapids(), "uncore_imc/cas_count_read_sch0/"));
	assert_null(uncore_at(uncore, 0)->role);
}

static void a_unit_that_one_socket_lacks_is_absent(void **state)
{
	(void)state;
	kernel.absent_pmu = "uncore_imc_5";
	assert_ok(OPEN(skylake(), "imc.reads"));
	assert_int_equal(uncore_at(uncore, 5)->state, UNCORE_COUNTING);
	assert_int_equal(uncore_at(uncore, 11)->state, UNCORE_ABSENT);
}

static void a_multiplexed_unit_is_disturbed(void **state)
{
	(void)state;
	assert_ok(OPEN(skylake(), "imc.reads"));
	memcpy(kernel.opened[1].reading, (uint64_t[]){ 7, 100, 99 }, 3 * sizeof(uint64_t));
	assert_ok(uncore_read(uncore, &err));
	assert_int_equal(uncore_at(uncore, 0)->state, UNCORE_COUNTING);
	assert_int_equal(uncore_at(uncore, 1)->state, UNCORE_DISTURBED);
}

static void refusals_name_their_cause(void **state)
{
	static const struct {
		const char *name, *cause;
		enum error_kind kind;
	} rows[] = {
		{ "edc.reads", "has no event 'edc.reads'", ERROR_USAGE },
		{ "uncore_imc/cas_count/", "no event or term 'cas_count'", ERROR_USAGE },
		{ "uncore_imc/umask=0x100/", "does not fit", ERROR_USAGE },
		{ "uncore_imc/event=four/", "bad value 'four'", ERROR_USAGE },
		{ "uncore_imc/cas_count_read/u", "bad uncore event", ERROR_USAGE },
		{ "uncore_imc/cas_count_read", "bad uncore event", ERROR_USAGE },
		{ "uncore_upi/event=1/", "lists no uncore_upi PMU", ERROR_UNAVAILABLE },
		{ "imc.reads", "Permission denied", ERROR_UNAVAILABLE },
	};
	const char *family = skylake();

	(void)state;
	kernel.refusal = EACCES;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		assert_int_equal(OPEN(family, rows[i].name), -1);
		assert_contains(err.cause, rows[i].cause);
		assert_int_equal(err.kind, rows[i].kind);
	}
	assert_contains(err.remedy, "perf_event_paranoid");
}

static void an_older_desktop_has_one_controller_with_aliases(void **state)
{
	(void)state;
	add_pmus("uncore_imc", 0x1, "0", NARROW,
		 ALIASES("data_reads", "event=0x01", "data_writes", "event=0x02"));
	assert_ok(OPEN("client", "imc.reads", "imc.writes"));
	assert_int_equal(opened("uncore_imc", 0, 0x01), 1);
	assert_int_equal(opened("uncore_imc", 0, 0x02), 1);
	assert_int_equal(uncore_at(uncore, 0)->bytes, 64);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(knights_landing_has_no_aliases_and_two_clocks),
		TEST(the_same_code_on_the_other_clock_is_no_write),
		TEST(skylake_is_opened_once_a_socket),
		TEST(an_alias_counts_lines_not_mebibytes),
		TEST(only_every_unit_makes_a_role),
		TEST(a_cha_has_one_filter_and_four_counters),
		TEST(ice_lake_has_gaps_and_free_running_twins),
		TEST(a_wide_umask_is_split_over_its_ranges),
		TEST(granite_rapids_has_two_sub_channels),
		TEST(one_sub_channel_is_not_the_reads),
		TEST(a_unit_that_one_socket_lacks_is_absent),
		TEST(a_multiplexed_unit_is_disturbed),
		TEST(an_older_desktop_has_one_controller_with_aliases),
		TEST(refusals_name_their_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
