#include "tests/campaign/audit.h"

#include <stdio.h>
#include <string.h>

#include "bench/suite/audit.h"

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

static void read_record(struct audited *audited, json_t *record)
{
	enum verdict verdict = record_conclude(record);
	const json_t *finding;
	size_t i;

	*audited = (struct audited){ .passed = verdict == VERDICT_PASS,
				     .failed = verdict == VERDICT_FAIL };
	json_array_foreach (json_object_get(record, "findings"), i, finding)
		if (field_is(finding, "result", "fail") || finding_blocks_verdict(finding))
			add_alarm(audited, field_text(finding, "cause"),
				  field_is(finding, "result", "fail"));
}

int audit(const struct setup *setup, void (*begin)(const char *name), sim_observer *observer,
	  struct audited *audited, struct error *err)
{
	struct lab_options options = { .simulate = setup->machine,
				       .backend = setup->perf ? BACKEND_PERF : BACKEND_MSR,
				       .seed = setup->seed,
				       .cpu = -1,
				       .progress = begin };
	const struct audit_options everything = {
		{ DEFAULT_REPEATS, DEFAULT_TOLERANCE, NULL }, ~UINT64_C(0), setup->prefetch_on, NULL
	};
	struct lab lab;

	for (size_t i = 0; i < setup->fault_count; i++)
		options.faults[options.fault_count++] = setup->faults[i];

	int status = lab_survey(&lab, &options, "run", err);

	if (status == 0) {
		sim_observe(machine_sim(&lab.machine), observer, NULL);
		audit_run(&lab, &everything);
		if (lab_release(&lab, err) < 0)
			record_add_loss(lab.record, NULL, err);
		read_record(audited, lab.record);
	}
	lab_close(&lab);
	return status;
}
