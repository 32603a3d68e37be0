/* Everything that can refuse a `stat` before its program starts. */
#include <errno.h>
#include <string.h>

#include "bench/machine/helper.h"
#include "bench/stat/stat.h"
#include "msr/base/text.h"

static bool needs_core_pmu(const struct selection *selection)
{
	for (size_t i = 0; i < selection->count; i++)
		if (choice_is_core(&selection->choices[i]))
			return true;
	return selection->count == 0;
}

/* Unlike the audit, `stat` prefers perf: only the kernel can follow a program between CPUs. */
static int claim_first_that_works(struct lab *lab, struct error *err)
{
	struct error registers;

	if (lab->options.backend != BACKEND_AUTO)
		return lab_claim(lab, err);
	lab->options.backend = BACKEND_PERF;
	if (lab_claim(lab, err) == 0)
		return 0;
	if (err->kind != ERROR_UNAVAILABLE)
		return -1;
	lab->options.backend = BACKEND_MSR;
	if (lab_claim(lab, &registers) < 0)
		return -1;
	record_add_note(lab->record, "Counted through the registers, since %s.", err->cause);
	return 0;
}

static int check_other_cpus(struct lab *lab, struct error *err)
{
	const struct topology *topology = &lab->machine.topology;
	size_t taken = 0;

	if (lab->pmu.family->sibling_corrupts && topology->threads_per_core > 1)
		record_add_note(lab->record,
				"On this CPU the retired-load events of one SMT sibling leak into "
				"the other's counters (errata BJ122, BV98, HSD29); --backend perf "
				"works around that.");
	for (size_t i = 0; i < topology->cpu_count; i++) {
		if (counters_check_free(msr_session_device(lab->session), &lab->pmu,
					topology->cpus[i].id, err) == 0)
			continue;
		if (!lab->options.force || err->kind != ERROR_COUNTERS_TAKEN)
			return -1;
		taken++;
	}
	if (taken)
		record_add_note(
			lab->record,
			"The counters of %zu more CPU(s) were taken by --force, and put back "
			"afterwards.",
			taken);
	return 0;
}

/* The lab's own counters only prove the way: each run opens others. */
static int claim(struct stat_job *job, struct error *err)
{
	struct lab *lab = job->lab;
	struct affinity before;

	if (lab_check_pmu(lab, err) < 0)
		return error_remedy(err,
				    "%s; the kernel's own events need no counters: try '-e "
				    "page-faults,task-clock'",
				    lab->pmu.id.pmu_version
					    ? err->remedy
					    : "run on bare metal or give the VM a virtual PMU");
	if (lab->pmu.id.hybrid && (job->spec.cpu < 0 || job->reach != REACH_PROGRAM))
		return error_set(err, ERROR_UNAVAILABLE, "count one program on one --cpu",
				 "this CPU has two kinds of core, whose events differ");
	sched_getaffinity(0, sizeof(before), before.sets);

	int status = claim_first_that_works(lab, err);

	sched_setaffinity(0, sizeof(before), before.sets);
	if (status < 0 || !lab->session)
		return status;
	return job->reach == REACH_PROGRAM ? 0 : check_other_cpus(lab, err);
}

static int open_backend(struct stat_job *job, struct error *err)
{
	struct lab *lab = job->lab;

	job->has_core_events = needs_core_pmu(&job->selection);
	if (job->has_core_events)
		return claim(job, err);
	if (lab->options.backend == BACKEND_MSR)
		return lab_open_registers(lab, err);
	lab->backend = BACKEND_PERF;
	return 0;
}

/* The registers count a CPU, whatever runs there, so the program has to stay on that one. */
static void pin_to_registers(struct stat_job *job)
{
	struct lab *lab = job->lab;

	if (!lab->session || !job->has_core_events || job->reach != REACH_PROGRAM)
		return;
	job->spec.cpu = (int)lab->reader->id;
	job->spec.must_stay = !lab->machine.simulated;
	record_add_note(lab->record,
			"The program was pinned to CPU %u, whose counts take in all else that "
			"ran there. --backend perf follows a program instead.",
			lab->reader->id);
}

/* As perf does, where perf_event_paranoid allows nothing more. */
static void confine_software_events(struct stat_job *job)
{
	const struct perf *perf = &job->lab->machine.perf;
	char confined[256] = "";

	for (size_t i = 0; i < job->selection.count; i++) {
		struct pmu_event *event = &job->selection.choices[i].event;
		struct perf_event_attr attr;

		if (event->kind != EVENT_SOFTWARE || strchr(event->name, ':'))
			continue;
		perf_describe_slot(&attr, perf, &job->lab->pmu,
				   &(struct pmu_slot){ .event = event });
		attr.disabled = true;

		int fd = perf->ops->open(perf->self, &attr, 0, -1, -1);

		if (fd >= 0) {
			perf->ops->close(perf->self, fd);
			return;
		}
		if (fd == -EACCES) {
			event->rings = RINGS_USER;
			text_join(confined, sizeof(confined), ", ", event->name);
		}
	}
	if (*confined)
		record_add_note(
			job->lab->record,
			"Only user mode was counted for %s: the kernel's share, and so every "
			"context switch, needs root or kernel.perf_event_paranoid=1.",
			confined);
}

/* Appends the events if they can all be opened now. */
static int try_uncore(struct stat_job *job, const char *const *names, size_t count,
		      struct error *err)
{
	struct uncore *uncore;

	if (uncore_open(&uncore, &job->site, names, count, err) < 0)
		return -1;
	uncore_close(uncore);
	for (size_t i = 0; i < count; i++)
		if (selection_add_uncore(&job->selection, names[i], err) < 0)
			return -1;
	return 0;
}

/* The defaults go without an uncore that is out of reach. */
static void add_default_uncore(struct stat_job *job)
{
	static const char *const memory[] = { ROLE_IMC_READS, ROLE_IMC_WRITES, ROLE_EDC_READS,
					      ROLE_EDC_WRITES };
	static const char *const cache[] = { ROLE_L3_MISSES };
	struct lab *lab = job->lab;
	struct error why;

	if (try_uncore(job, memory, lab->mcdram ? 4 : 2, &why) == 0 ||
	    (lab->pmu.id.vendor == VENDOR_AMD && try_uncore(job, cache, 1, &why) == 0))
		return;
	record_add_note(lab->record, "No uncore counts: %s; %s.", why.cause, why.remedy);
}

static void add_defaults(struct stat_job *job)
{
	struct selection *selection = &job->selection;

	selection_set_defaults(selection, job->lab, false);

	size_t all = selection->count;

	if (!job->rerun)
		selection_set_defaults(selection, job->lab, true);
	if (selection->count < all)
		record_add_note(job->lab->record,
				"Only %zu of the %zu core events of the reconciliation set fit in "
				"one run; --rerun counts them all.",
				selection->count, all);
	add_default_uncore(job);
}

int stat_prepare(struct stat_job *job, struct error *err)
{
	struct lab *lab = job->lab;

	job->selection.runs = 1;
	if (job->spec.node >= 0 &&
	    topology_check_node(&lab->machine.topology, job->spec.node, err) < 0)
		return -1;
	if (lab->machine.simulated &&
	    lab->machine.ops->pin(lab->machine.self, lab->reader->id, err) < 0)
		return -1;
	if (lab->options.backend == BACKEND_NONE) {
		lab->backend = BACKEND_NONE;
		return 0;
	}
	if (open_backend(job, err) < 0 || lab_uncore_site(&job->site, lab, err) < 0)
		return -1;
	if (job->selection.count == 0)
		add_defaults(job);
	if (selection_check(&job->selection, lab, &job->site, err) < 0)
		return -1;
	pin_to_registers(job);
	confine_software_events(job);
	selection_schedule(&job->selection, &lab->pmu, &job->site);
	return 0;
}

int stat_open_program(struct stat_job *job, struct error *err)
{
	struct lab *lab = job->lab;
	char **command = job->spec.command;
	const char *user = program_sudo_user(&job->spec);

	if (lab->machine.simulated) {
		if (command[0] && !command[1] && experiment_find(command[0]))
			return program_open_experiment(&job->program, lab,
						       experiment_find(command[0]), job->spec.node,
						       err);
		record_add_note(
			lab->record,
			"A simulated machine cannot see a real program, so it was idle. Name "
			"an experiment as the command, such as chase-local.");
		job->spec.cpu = job->spec.node = -1;
	}
	if (user && command[0])
		record_add_note(lab->record, "The program ran as %s, who called sudo.", user);
	return program_open_process(&job->program, &job->spec, err);
}

void stat_close(struct stat_job *job)
{
	if (job->program.ops)
		job->program.ops->close(&job->program);
	job->program.ops = NULL;
	lab_uncore_site_free(&job->site);
}
