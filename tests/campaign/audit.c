#include "tests/campaign/audit.h"

#include <stdio.h>
#include <string.h>

#include "bench/commands/audit.h"
#include "bench/judge/judge.h"
#include "bench/record/experiments.h"
#include "bench/record/record.h"

static void add_alarm(struct audited *audited, const char *cause, bool failure)
{
	struct alarm *alarm = audited->alarms;

	for (; alarm < audited->alarms + audited->alarm_count; alarm++)
		if (strcmp(alarm->cause, cause) == 0 && alarm->failure == failure)
			return;
	if (audited->alarm_count == MOST_ALARMS)
		return;
	snprintf(alarm->cause, sizeof(alarm->cause), "%s", cause);
	alarm->failure = failure;
	audited->alarm_count++;
}

static void read_findings(struct audited *audited, const struct findings *findings)
{
	*audited = (struct audited){ .passed = findings->verdict == VERDICT_PASS,
				     .failed = findings->verdict == VERDICT_FAIL };
	for_each (finding, findings->all)
		if (finding->result == RESULT_FAIL || finding_blocks_verdict(finding))
			add_alarm(audited, or_empty(finding->cause),
				  finding->result == RESULT_FAIL);
}

int audit(const struct setup *setup, void (*begin)(const char *name), sim_observer *observer,
	  struct audited *audited, struct error *err)
{
	struct session_options options = { .simulate = setup->machine,
					   .backend = setup->perf ? BACKEND_PERF : BACKEND_MSR,
					   .seed = setup->seed,
					   .cpu = -1,
					   .progress = begin };
	struct record *record = record_new("run", ORIGIN_SIMULATED);
	struct experiments experiments;
	struct session session;

	for (size_t i = 0; i < setup->fault_count; i++)
		options.faults[options.fault_count++] = setup->faults[i];

	int status = session_open(&session, &options, &record->run, err);

	if (status == 0)
		status = experiments_load(record->run.pool, "audit", &experiments, err);
	if (status == 0) {
		sim_observe(machine_sim(&session.machine), observer, NULL);
		audit_measure(&session, &experiments,
			      setup->prefetch_on ? PREFETCH_ON : PREFETCH_OFF, NULL);
		judge(&record->run, &record->findings);
		read_findings(audited, &record->findings);
	}
	session_close(&session);
	record_free(record);
	return status;
}
