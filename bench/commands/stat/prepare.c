/* Everything that can refuse a `stat` before its program starts. */
#include <errno.h>
#include <string.h>

#include "bench/commands/stat/job.h"
#include "bench/machine/helper.h"
#include "bench/record/experiments.h"
#include "msr/base/text.h"

static bool needs_core_pmu(const struct selection *selection)
{
	for (size_t i = 0; i < selection->count; i++)
		if (choice_is_core(&selection->choices[i]))
			return true;
	return selection->count == 0;
}

/* Unlike the audit, `stat` prefers perf: only the kernel can follow a program between CPUs. */
static int claim_first_that_works(struct session *session, struct error *err)
{
	struct error registers;

	if (session->options.backend != BACKEND_AUTO)
		return session_claim(session, err);
	session->options.backend = BACKEND_PERF;
	if (session_claim(session, err) == 0)
		return 0;
	if (err->kind != ERROR_UNAVAILABLE)
		return -1;
	session->options.backend = BACKEND_MSR;
	if (session_claim(session, &registers) < 0)
		return -1;
	run_add_note(session->run, "Counted through the registers, since %s.", err->cause);
	return 0;
}

static int check_other_cpus(struct session *session, struct error *err)
{
	const struct topology *topology = &session->machine.topology;
	size_t taken = 0;

	if (session->pmu.family->sibling_corrupts && topology->threads_per_core > 1)
		run_add_note(session->run,
			     "On this CPU the retired-load events of one SMT sibling leak into "
			     "the other's counters (errata BJ122, BV98, HSD29); --backend perf "
			     "works around that.");
	for (size_t i = 0; i < topology->cpu_count; i++) {
		if (counters_check_free(msr_session_device(session->registers), &session->pmu,
					topology->cpus[i].id, err) == 0)
			continue;
		if (!session->options.force || err->kind != ERROR_COUNTERS_TAKEN)
			return -1;
		taken++;
	}
	if (taken)
		run_add_note(session->run,
			     "The counters of %zu more CPU(s) were taken by --force, and put back "
			     "afterwards.",
			     taken);
	return 0;
}

/* The session's own counters only prove the way: each run opens others. */
static int claim(struct stat_job *job, struct error *err)
{
	struct session *session = job->session;
	struct affinity before;

	if (session_check_pmu(session, err) < 0)
		return error_remedy(err,
				    "%s; the kernel's own events need no counters: try '-e "
				    "page-faults,task-clock'",
				    session->pmu.id.pmu_version
					    ? err->remedy
					    : "run on bare metal or give the VM a virtual PMU");
	if (session->pmu.id.hybrid && (job->spec.cpu < 0 || job->reach != REACH_PROGRAM))
		return error_set(err, ERROR_UNAVAILABLE, "count one program on one --cpu",
				 "this CPU has two kinds of core, whose events differ");
	sched_getaffinity(0, sizeof(before), before.sets);

	int status = claim_first_that_works(session, err);

	sched_setaffinity(0, sizeof(before), before.sets);
	if (status < 0 || !session->registers)
		return status;
	return job->reach == REACH_PROGRAM ? 0 : check_other_cpus(session, err);
}

static int open_backend(struct stat_job *job, struct error *err)
{
	struct session *session = job->session;

	job->has_core_events = needs_core_pmu(&job->selection);
	if (job->prefetch && session->options.backend == BACKEND_AUTO)
		session->options.backend = BACKEND_MSR;
	if (job->has_core_events)
		return claim(job, err);
	if (session->options.backend == BACKEND_MSR)
		return session_open_registers(session, err);
	session->backend = BACKEND_PERF;
	return 0;
}

/* On every CPU that is counted. They go back with the other registers. */
static int switch_prefetchers(struct stat_job *job, struct error *err)
{
	struct session *session = job->session;
	const struct topology *topology = &session->machine.topology;

	if (!job->prefetch)
		return 0;
	if (session_set_prefetch(session, job->prefetch, 0, err) < 0)
		return -1;
	session->usual_prefetch = job->prefetch;
	for (size_t i = 0; job->reach != REACH_PROGRAM && i < topology->cpu_count; i++)
		if (prefetch_set(session->registers, &session->pmu, topology->cpus[i].id,
				 job->prefetch == PREFETCH_ON, err) < 0)
			return -1;
	return 0;
}

/* pmuaudit does not move a process that it did not start. */
static int check_attached(struct stat_job *job, struct error *err)
{
	struct program_spec *spec = &job->spec;

	if (!spec->attached || spec->cpu < 0)
		return 0;
	spec->must_stay = true;
	if (!child_is_unpinned(spec->attached, spec->cpu))
		return 0;
	error_set(err, ERROR_USAGE, "",
		  "process %d is not pinned to CPU %d, which is to be counted", spec->attached,
		  spec->cpu);
	return error_remedy(err,
			    "run 'taskset -apc %d %d', name its CPU with --cpu, or use --backend "
			    "perf without --cpu",
			    spec->cpu, spec->attached);
}

/* The registers count a CPU, whatever runs there, so the program has to stay on that one. */
static void pin_to_registers(struct stat_job *job)
{
	struct session *session = job->session;

	if (!session->registers || !(job->has_core_events || job->prefetch) ||
	    job->reach != REACH_PROGRAM)
		return;
	job->spec.cpu = (int)session->reader->id;
	job->spec.must_stay = !session->machine.simulated;
	run_add_note(session->run,
		     "The program was pinned to CPU %u, whose counts take in all else that "
		     "ran there. --backend perf follows a program instead.",
		     session->reader->id);
}

/* As perf does, where perf_event_paranoid allows nothing more. */
static void confine_software_events(struct stat_job *job)
{
	const struct perf *perf = &job->session->machine.perf;
	char confined[256] = "";

	for (size_t i = 0; i < job->selection.count; i++) {
		struct pmu_event *event = &job->selection.choices[i].event;
		struct perf_event_attr attr;

		if (event->kind != EVENT_SOFTWARE || strchr(event->name, ':'))
			continue;
		perf_describe_slot(&attr, perf, &job->session->pmu,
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
		run_add_note(job->session->run,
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
	const char *const memory[] = { ROLE(IMC_READS)->name, ROLE(IMC_WRITES)->name,
				       ROLE(EDC_READS)->name, ROLE(EDC_WRITES)->name };
	const char *const cache[] = { ROLE(L3_MISSES)->name };
	struct session *session = job->session;
	struct error why;

	if (try_uncore(job, memory, session->hardware->mcdram ? 4 : 2, &why) == 0 ||
	    (session->pmu.id.vendor == VENDOR_AMD && try_uncore(job, cache, 1, &why) == 0))
		return;
	run_add_note(session->run, "No uncore counts: %s; %s.", why.cause, why.remedy);
}

static void add_defaults(struct stat_job *job)
{
	struct selection *selection = &job->selection;

	selection_set_defaults(selection, job->session, false);

	size_t all = selection->count;

	if (!job->rerun)
		selection_set_defaults(selection, job->session, true);
	if (selection->count < all)
		run_add_note(job->session->run,
			     "Only %zu of the %zu core events of the reconciliation set fit in "
			     "one run; --rerun counts them all.",
			     selection->count, all);
	add_default_uncore(job);
}

int stat_prepare(struct stat_job *job, struct error *err)
{
	struct session *session = job->session;

	job->selection.runs = 1;
	if (job->spec.node >= 0 &&
	    topology_check_node(&session->machine.topology, job->spec.node, err) < 0)
		return -1;
	if (session->machine.simulated &&
	    session->machine.ops->pin(session->machine.self, session->reader->id, err) < 0)
		return -1;
	if (session->options.backend == BACKEND_NONE) {
		session->backend = BACKEND_NONE;
		return 0;
	}
	if (open_backend(job, err) < 0)
		return -1;
	job->site = session_uncore_site(session);
	if (job->selection.count == 0)
		add_defaults(job);
	if (selection_check(&job->selection, session, &job->site, err) < 0)
		return -1;
	pin_to_registers(job);
	if (check_attached(job, err) < 0 || switch_prefetchers(job, err) < 0)
		return -1;
	confine_software_events(job);
	selection_schedule(&job->selection, &session->pmu, &job->site);
	return 0;
}

int stat_open_program(struct stat_job *job, struct error *err)
{
	struct session *session = job->session;
	char **command = job->spec.command;
	const char *user = program_sudo_user(&job->spec);

	if (session->machine.simulated) {
		struct experiments all = { 0 }, named = { 0 };

		if (experiments_load(session->run->pool, "audit", &all, err) < 0)
			return -1;
		for (char **word = command; *word && experiment_named(&all, *word); word++)
			list_add(session->run->pool, named, experiment_named(&all, *word));
		if (named.count && !command[named.count])
			return program_open_experiment(&job->program, session, &named,
						       job->spec.node, err);
		run_add_note(session->run,
			     "A simulated machine cannot see a real program, so it was idle. Name "
			     "an experiment as the command, such as chase-local.");
		job->spec.cpu = job->spec.node = -1;
	}
	if (user && command[0])
		run_add_note(session->run, "The program ran as %s, who called sudo.", user);
	program_open_process(&job->program, session->run->pool, &job->spec);
	return 0;
}
