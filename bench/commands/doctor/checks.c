#include "bench/commands/doctor/checks.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench/commands/doctor/forecast.h"
#include "bench/measure/facts.h"
#include "bench/measure/stage.h"
#include "bench/measure/uncore_site.h"
#include "bench/record/experiments.h"

#define HUGE_PAGES "/sys/kernel/mm/transparent_hugepage/enabled"

struct exam {
	struct session *session;
	struct forecast forecast;
	struct checkup *checkup;
};

PRINTF_LIKE(5, 6)
static void report(struct exam *exam, const char *name, enum host_status status, const char *fix,
		   const char *format, ...)
{
	struct pool *pool = exam->session->run->pool;
	va_list args;

	va_start(args, format);
	list_add(pool, exam->checkup->checks,
		 (struct host_check){ name, status, pool_vformat(pool, format, args),
				      pool_text(pool, fix) });
	va_end(args);
}

/* Reports the outlook if it failed, and says whether it did. */
static bool report_failure(struct exam *exam, const char *name, const struct outlook *outlook)
{
	if (outlook->looked && !outlook->works)
		report(exam, name, HOST_PROBLEM, outlook->err.remedy, "%s", outlook->err.cause);
	return outlook->looked && !outlook->works;
}

static void check_cpu(struct exam *exam)
{
	const struct session *session = exam->session;
	const struct cpu_id *id = &session->pmu.id;

	report(exam, "cpu", HOST_OK, NULL, "%s (%s family 0x%x model 0x%x); would run on CPU %u",
	       id->brand, vendor_name(id->vendor), id->family, id->model, session->reader->id);
	if (facts_profile_advice(session))
		report(exam, "profile", HOST_NOTE, NULL, "%s. %s", session->profile->name,
		       facts_profile_advice(session));
	else if (session->profile)
		report(exam, "profile", HOST_OK, NULL, "%s", session->profile->name);
	else
		report(exam, "profile", HOST_PROBLEM, "use '--backend none' to time the kernels",
		       "none covers this CPU");
	report(exam, "hypervisor", id->hypervisor ? HOST_NOTE : HOST_OK, NULL, "%s",
	       id->hypervisor ? "present: it may hide events, and nodes need not be the host's"
			      : "none");
	if (!report_failure(exam, "pmu", &exam->forecast.pmu))
		report(exam, "pmu", HOST_OK, NULL, "version %u, %u general and %u fixed counters%s",
		       id->pmu_version, id->counters, id->fixed_counters,
		       id->only_four_count ? "; Broadwell's counters 4 to 7 are not used" : "");
}

/* What closes the msr driver is no problem for a user of msr-safe. */
static void report_driver_closed(struct exam *exam, const char *name, const char *fix,
				 const char *text)
{
	bool matters = !exam->forecast.safe.works;

	report(exam, name, matters ? HOST_PROBLEM : HOST_NOTE, matters ? fix : NULL, "%s", text);
}

static void check_driver(struct exam *exam)
{
	const struct outlook *driver = &exam->forecast.driver;
	bool loaded = msr_driver_loaded(MSR_DRIVER) || driver->works;

	if (loaded)
		report(exam, "msr_driver", HOST_OK, NULL, "loaded");
	else
		report_driver_closed(exam, "msr_driver", "run 'modprobe msr' as root",
				     "not loaded");
	if (driver->works)
		report(exam, "permissions", HOST_OK, NULL,
		       "/dev/cpu/%u/msr can be read and written", exam->session->reader->id);
	else if (loaded)
		report_driver_closed(exam, "permissions", driver->err.remedy, driver->err.cause);
	else if (geteuid() == 0)
		report(exam, "permissions", HOST_OK, NULL, "root");
	else
		report_driver_closed(exam, "permissions", "run with sudo",
				     "the msr driver needs root");
}

static void check_msr_safe(struct exam *exam)
{
	const struct outlook *safe = &exam->forecast.safe;

	if (safe->works)
		report(exam, "msr_safe", HOST_OK, NULL,
		       "open; only a run can tell if a mask is too narrow");
	else if (safe->looked && msr_driver_loaded(MSR_SAFE))
		report_failure(exam, "msr_safe", safe);
	else
		report(exam, "msr_safe", HOST_OK, NULL, safe->looked ? "not loaded" : "not needed");
}

static void check_policy(struct exam *exam)
{
	struct msr_policy policy = msr_policy_read();

	if (msr_policy_locked_down(&policy))
		report_driver_closed(exam, "lockdown", MSR_LOCKDOWN_REMEDY, policy.lockdown);
	else
		report(exam, "lockdown", HOST_OK, NULL, "%s",
		       *policy.lockdown ? policy.lockdown : "unknown");
	if (msr_policy_writes_off(&policy))
		report_driver_closed(exam, "allow_writes", MSR_ALLOW_WRITES_REMEDY, "off");
	else
		report(exam, "allow_writes", HOST_OK, NULL, "%s",
		       *policy.allow_writes ? policy.allow_writes : "unknown");
}

static void check_owners(struct exam *exam)
{
	static const char *const journals[] = {
		[JOURNAL_ABSENT] = "none left behind",
		[JOURNAL_INTACT] = "a killed run left one; the next run replays it",
		[JOURNAL_OTHER_BOOT] = "one from another boot; the next run sets it aside",
	};
	const struct forecast *forecast = &exam->forecast;
	bool left = forecast->journal_state != JOURNAL_ABSENT;

	if (!report_failure(exam, "journal", &forecast->journal))
		report(exam, "journal", left ? HOST_NOTE : HOST_OK,
		       left ? "run 'pmuaudit restore'" : NULL, "%s",
		       journals[forecast->journal_state]);
	if (!report_failure(exam, "watchdog", &forecast->watchdog))
		report(exam, "watchdog", HOST_OK, NULL,
		       forecast->watchdog_runs ? "on; the msr backend pauses it" : "off");
}

static void check_counters(struct exam *exam)
{
	const struct forecast *forecast = &exam->forecast;

	if (forecast->registers.works)
		report(exam, "counters", forecast->forced ? HOST_NOTE : HOST_OK, NULL, "%s",
		       forecast->forced ? forecast->registers.err.cause : "free");
	report_failure(exam, "counters", &forecast->registers);
	if (forecast->perf.works)
		report(exam, "perf", HOST_OK, NULL, "grants %d counters, %s OFFCORE_RSP",
		       __builtin_popcount(exam->session->pmu.counters),
		       exam->session->pmu.offcore_count ? "with" : "without");
	report_failure(exam, "perf", &forecast->perf);
}

/* Through perf alone, which shows a freeze without a write of ours. */
static void check_uncore(struct exam *exam)
{
	const char *const reads[] = { ROLE(IMC_READS)->name };
	struct session *session = exam->session;
	struct uncore *uncore = NULL;
	struct error err;

	if (!exam->forecast.backend)
		return;

	struct uncore_site site = session_uncore_site(session);
	bool lifts = session->options.force && session->backend == BACKEND_MSR;

	if (uncore_open(&uncore, &site, reads, 1, &err) == 0)
		report(exam, "uncore", HOST_OK, NULL, "perf counts the memory controllers");
	else if (err.kind == ERROR_COUNTERS_TAKEN)
		report(exam, "uncore", HOST_NOTE, lifts ? NULL : err.remedy, "%s%s", err.cause,
		       lifts ? "; --force lifts that" : "");
	uncore_close(uncore);
}

static void check_paranoia(struct exam *exam)
{
	const char *name = "perf_event_paranoid";
	bool limited = geteuid() != 0 && exam->session->backend != BACKEND_MSR;
	long level;

	if (text_read_long("/proc/sys/kernel/perf_event_paranoid", &level) < 0)
		report(exam, name, HOST_NOTE, NULL, "unknown: this kernel may lack perf");
	else if (limited && level > 2 && !exam->forecast.perf.works)
		report(exam, name, HOST_PROBLEM,
		       "run 'sysctl kernel.perf_event_paranoid=2' as root",
		       "%ld: perf is for root only", level);
	else if (limited && level > 0)
		report(exam, name, HOST_NOTE, "run 'sysctl kernel.perf_event_paranoid=0' as root",
		       "%ld: the memory controllers are for root only", level);
	else
		report(exam, name, HOST_OK, NULL, "%ld", level);
}

static void check_topology(struct exam *exam)
{
	const struct topology *topology = &exam->session->machine.topology;
	size_t usable = 0;

	for (size_t i = 0; i < topology->node_count; i++)
		usable += topology->nodes[i].usable;
	report(exam, "nodes", usable > 1 ? HOST_OK : HOST_NOTE, NULL,
	       "%zu, of which %zu usable, in %u package%s", topology->node_count, usable,
	       topology->packages, topology->packages == 1 ? "" : "s");
	if (topology->threads_per_core > 1)
		report(exam, "smt", HOST_NOTE,
		       "keep the siblings idle, or run 'echo off > "
		       "/sys/devices/system/cpu/smt/control'",
		       "on: a busy sibling makes noise");
	else
		report(exam, "smt", HOST_OK, NULL, "off");
}

static void check_memory(struct exam *exam)
{
	char modes[64], mode[16] = "unknown";
	long balancing;

	text_read_file(HUGE_PAGES, modes, sizeof(modes));
	sscanf(modes + strcspn(modes, "["), "[%15[a-z]", mode);
	if (strcmp(mode, "always") == 0 || strcmp(mode, "madvise") == 0)
		report(exam, "huge_pages", HOST_OK, NULL, "%s", mode);
	else
		report(exam, "huge_pages", HOST_NOTE, "run 'echo madvise > " HUGE_PAGES "'",
		       "%s: page walks add misses", mode);
	if (text_read_long("/proc/sys/kernel/numa_balancing", &balancing) == 0 && balancing)
		report(exam, "numa_balancing", HOST_NOTE, "run 'sysctl kernel.numa_balancing=0'",
		       "on: it leaves the audit's bound pages alone, but moves other programs'");
	else
		report(exam, "numa_balancing", HOST_OK, NULL, "off");
}

static void conclude(struct checkup *checkup, const struct forecast *forecast, struct pool *pool)
{
	checkup->backend = forecast->backend;
	checkup->can_count = forecast->backend != NULL;
	if (forecast->backend)
		checkup->summary = pool_format(pool, "An audit can count here, through %s.",
					       forecast->backend);
	else
		checkup->summary =
			pool_format(pool, "An audit cannot count here: %s.",
				    forecast->obstacle ? forecast->obstacle->err.cause
						       : "--backend none only times the kernels");
}

int doctor_examine(struct checkup *checkup, struct session *session, struct error *err)
{
	/* None of the host's settings belong to a simulated machine. */
	static const struct {
		void (*run)(struct exam *exam);
		bool of_host;
	} checks[] = {
		{ check_cpu, false },	 { check_driver, true },   { check_msr_safe, true },
		{ check_policy, true },	 { check_owners, true },   { check_counters, false },
		{ check_uncore, false }, { check_paranoia, true }, { check_topology, false },
		{ check_memory, true },
	};
	struct exam exam = { .session = session, .checkup = checkup };
	struct pool *pool = session->run->pool;
	struct experiments experiments;
	struct stage stage;

	if (experiments_load(pool, "audit", &experiments, err) < 0 ||
	    forecast_claim(&exam.forecast, session, err) < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
		if (!checks[i].of_host || !session->machine.simulated)
			checks[i].run(&exam);
	for_each (experiment, experiments) {
		const char *reason = stage_experiment(&stage, session, experiment);

		list_add(pool, checkup->experiments,
			 (struct planned_experiment){ experiment->name, !reason,
						      pool_text(pool, reason) });
	}
	conclude(checkup, &exam.forecast, pool);
	checkup->run = *session->run;
	return 0;
}
