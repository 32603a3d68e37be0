#include "bench/suite/doctor.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench/suite/experiment.h"
#include "bench/suite/forecast.h"
#include "bench/suite/lab_uncore.h"
#include "msr/base/text.h"

#define OK	"ok"
#define NOTE	"note"	  /* an audit can count, but less well or with less to test */
#define PROBLEM "problem" /* it closes a backend */

#define HUGE_PAGES "/sys/kernel/mm/transparent_hugepage/enabled"

struct exam {
	struct lab *lab;
	struct forecast forecast;
	json_t *checks;
};

PRINTF_LIKE(5, 6)
static void report(struct exam *exam, const char *name, const char *status, const char *fix,
		   const char *format, ...)
{
	va_list args;

	va_start(args, format);
	json_array_append_new(exam->checks,
			      json_pack("{s:s, s:s, s:o, s:o}", "name", name, "status", status,
					"text", value_vformat(format, args), "fix",
					value_text(fix)));
	va_end(args);
}

/* Reports the outlook if it failed, and says whether it did. */
static bool report_failure(struct exam *exam, const char *name, const struct outlook *outlook)
{
	if (outlook->looked && !outlook->works)
		report(exam, name, PROBLEM, outlook->err.remedy, "%s", outlook->err.cause);
	return outlook->looked && !outlook->works;
}

static void check_cpu(struct exam *exam)
{
	const struct lab *lab = exam->lab;
	const struct cpu_id *id = &lab->pmu.id;

	report(exam, "cpu", OK, NULL, "%s (%s family 0x%x model 0x%x); would run on CPU %u",
	       id->brand, vendor_name(id->vendor), id->family, id->model, lab->reader->id);
	if (lab->profile)
		report(exam, "profile", OK, NULL, "%s", lab->profile->name);
	else
		report(exam, "profile", PROBLEM, "name the nearest one with --profile",
		       "none covers this CPU");
	report(exam, "hypervisor", id->hypervisor ? NOTE : OK, NULL, "%s",
	       id->hypervisor ? "present: it may hide events, and nodes need not be the host's"
			      : "none");
	if (!report_failure(exam, "pmu", &exam->forecast.pmu))
		report(exam, "pmu", OK, NULL, "version %u, %u general and %u fixed counters%s",
		       id->pmu_version, id->counters, id->fixed_counters,
		       id->only_four_count ? "; Broadwell's counters 4 to 7 are not used" : "");
}

/* What closes the msr driver is no problem for a user of msr-safe. */
static void report_driver_closed(struct exam *exam, const char *name, const char *fix,
				 const char *text)
{
	bool matters = !exam->forecast.safe.works;

	report(exam, name, matters ? PROBLEM : NOTE, matters ? fix : NULL, "%s", text);
}

static void check_driver(struct exam *exam)
{
	const struct outlook *driver = &exam->forecast.driver;
	bool loaded = msr_driver_loaded(MSR_DRIVER) || driver->works;

	if (loaded)
		report(exam, "msr_driver", OK, NULL, "loaded");
	else
		report_driver_closed(exam, "msr_driver", "run 'modprobe msr' as root",
				     "not loaded");
	if (driver->works)
		report(exam, "permissions", OK, NULL, "/dev/cpu/%u/msr can be read and written",
		       exam->lab->reader->id);
	else if (loaded)
		report_driver_closed(exam, "permissions", driver->err.remedy, driver->err.cause);
	else if (geteuid() == 0)
		report(exam, "permissions", OK, NULL, "root");
	else
		report_driver_closed(exam, "permissions", "run with sudo",
				     "the msr driver needs root");
}

static void check_msr_safe(struct exam *exam)
{
	const struct outlook *safe = &exam->forecast.safe;

	if (safe->works)
		report(exam, "msr_safe", OK, NULL,
		       "open; only a run can tell if a mask is too narrow");
	else if (safe->looked && msr_driver_loaded(MSR_SAFE))
		report_failure(exam, "msr_safe", safe);
	else
		report(exam, "msr_safe", OK, NULL, safe->looked ? "not loaded" : "not needed");
}

static void check_policy(struct exam *exam)
{
	struct msr_policy policy = msr_policy_read();

	if (msr_policy_locked_down(&policy))
		report_driver_closed(exam, "lockdown", MSR_LOCKDOWN_REMEDY, policy.lockdown);
	else
		report(exam, "lockdown", OK, NULL, "%s",
		       *policy.lockdown ? policy.lockdown : "unknown");
	if (msr_policy_writes_off(&policy))
		report_driver_closed(exam, "allow_writes", MSR_ALLOW_WRITES_REMEDY, "off");
	else
		report(exam, "allow_writes", OK, NULL, "%s",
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
		report(exam, "journal", left ? NOTE : OK, left ? "run 'pmuaudit restore'" : NULL,
		       "%s", journals[forecast->journal_state]);
	if (!report_failure(exam, "watchdog", &forecast->watchdog))
		report(exam, "watchdog", OK, NULL,
		       forecast->watchdog_runs ? "on; the msr backend pauses it" : "off");
}

static void check_counters(struct exam *exam)
{
	const struct forecast *forecast = &exam->forecast;

	if (forecast->registers.works)
		report(exam, "counters", forecast->forced ? NOTE : OK, NULL, "%s",
		       forecast->forced ? forecast->registers.err.cause : "free");
	report_failure(exam, "counters", &forecast->registers);
	if (forecast->perf.works)
		report(exam, "perf", OK, NULL, "grants %d counters, %s OFFCORE_RSP",
		       __builtin_popcount(exam->lab->pmu.counters),
		       exam->lab->pmu.offcore_count ? "with" : "without");
	report_failure(exam, "perf", &forecast->perf);
}

/* Through perf alone, which shows a freeze without a write of ours. */
static void check_uncore(struct exam *exam)
{
	static const char *const reads[] = { ROLE_IMC_READS };
	struct lab *lab = exam->lab;
	struct uncore *uncore = NULL;
	struct uncore_site site;
	struct error err;

	if (!exam->forecast.backend || lab_uncore_site(&site, lab, &err) < 0)
		return;

	bool lifts = lab->options.force && lab->backend == BACKEND_MSR;

	if (uncore_open(&uncore, &site, reads, 1, &err) == 0)
		report(exam, "uncore", OK, NULL, "perf counts the memory controllers");
	else if (err.kind == ERROR_COUNTERS_TAKEN)
		report(exam, "uncore", NOTE, lifts ? NULL : err.remedy, "%s%s", err.cause,
		       lifts ? "; --force lifts that" : "");
	uncore_close(uncore);
	lab_uncore_site_free(&site);
}

static void check_paranoia(struct exam *exam)
{
	const char *name = "perf_event_paranoid";
	bool limited = geteuid() != 0 && exam->lab->backend != BACKEND_MSR;
	long level;

	if (text_read_long("/proc/sys/kernel/perf_event_paranoid", &level) < 0)
		report(exam, name, NOTE, NULL, "unknown: this kernel may lack perf");
	else if (limited && level > 2 && !exam->forecast.perf.works)
		report(exam, name, PROBLEM, "run 'sysctl kernel.perf_event_paranoid=2' as root",
		       "%ld: perf is for root only", level);
	else if (limited && level > 0)
		report(exam, name, NOTE, "run 'sysctl kernel.perf_event_paranoid=0' as root",
		       "%ld: the memory controllers are for root only", level);
	else
		report(exam, name, OK, NULL, "%ld", level);
}

static void check_topology(struct exam *exam)
{
	const struct topology *topology = &exam->lab->machine.topology;
	size_t usable = 0;

	for (size_t i = 0; i < topology->node_count; i++)
		usable += topology->nodes[i].usable;
	report(exam, "nodes", usable > 1 ? OK : NOTE, NULL,
	       "%zu, of which %zu usable, in %u package%s", topology->node_count, usable,
	       topology->packages, topology->packages == 1 ? "" : "s");
	if (topology->threads_per_core > 1)
		report(exam, "smt", NOTE,
		       "keep the siblings idle, or run 'echo off > "
		       "/sys/devices/system/cpu/smt/control'",
		       "on: a busy sibling makes noise");
	else
		report(exam, "smt", OK, NULL, "off");
}

static void check_memory(struct exam *exam)
{
	char modes[64], mode[16] = "unknown";
	long balancing;

	text_read_file(HUGE_PAGES, modes, sizeof(modes));
	sscanf(modes + strcspn(modes, "["), "[%15[a-z]", mode);
	if (strcmp(mode, "always") == 0 || strcmp(mode, "madvise") == 0)
		report(exam, "huge_pages", OK, NULL, "%s", mode);
	else
		report(exam, "huge_pages", NOTE, "run 'echo madvise > " HUGE_PAGES "'",
		       "%s: page walks add misses", mode);
	if (text_read_long("/proc/sys/kernel/numa_balancing", &balancing) == 0 && balancing)
		report(exam, "numa_balancing", NOTE, "run 'sysctl kernel.numa_balancing=0'",
		       "on: it leaves the audit's bound pages alone, but moves other programs'");
	else
		report(exam, "numa_balancing", OK, NULL, "off");
}

static json_t *list_experiments(const struct lab *lab)
{
	const struct experiment *experiment;
	json_t *list = json_array();

	for (size_t i = 0; (experiment = experiment_at(i)); i++) {
		struct stage stage;
		const char *obstacle = stage_experiment(&stage, lab, experiment);

		json_array_append_new(list, json_pack("{s:s, s:b, s:s?}", "name", experiment->name,
						      "can_run", !obstacle, "reason", obstacle));
	}
	return list;
}

static void conclude(const struct exam *exam)
{
	const struct forecast *forecast = &exam->forecast;
	json_t *record = exam->lab->record;
	char summary[sizeof(struct error)] = "";

	if (forecast->backend)
		text_append(summary, sizeof(summary), "An audit can count here, through %s.",
			    forecast->backend);
	else
		text_append(summary, sizeof(summary), "An audit cannot count here: %s.",
			    forecast->obstacle ? forecast->obstacle->err.cause
					       : "--backend none only times the kernels");
	json_object_set_new(json_object_get(record, "machine"), "backend",
			    value_text(forecast->backend));
	json_object_update_new(record, json_pack("{s:o, s:o, s:b, s:o}", "checks", exam->checks,
						 "experiments", list_experiments(exam->lab),
						 "can_count", forecast->backend != NULL, "summary",
						 value_text(summary)));
}

int doctor_examine(struct lab *lab, struct error *err)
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
	struct exam exam = { .lab = lab };

	if (forecast_claim(&exam.forecast, lab, err) < 0)
		return -1;
	exam.checks = json_array();
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
		if (!checks[i].of_host || !lab->machine.simulated)
			checks[i].run(&exam);
	conclude(&exam);
	return 0;
}
