/* Opening the counters through the first backend that works, and giving them back. */
#include <inttypes.h>
#include <string.h>

#include "bench/measure/facts.h"
#include "bench/measure/session.h"
#include "bench/measure/write_log.h"
#include "msr/allowlist.h"
#include "msr/recover.h"
#include "pmu/registers.h"

int session_check_pmu(const struct session *session, struct error *err)
{
	const struct cpu_id *id = &session->pmu.id;

	if (!id->pmu_version)
		return error_set(
			err, ERROR_UNAVAILABLE,
			"run on bare metal or give the VM a virtual PMU; '--backend none' "
			"times the kernels here, and '--simulate westmere-ep' shows an audit",
			"this CPU offers no performance counters%s",
			id->hypervisor ? " (it is virtual, and the hypervisor hides them)" : "");
	if (!id->has_llc_misses)
		return error_set(
			err, ERROR_UNAVAILABLE,
			"run on bare metal, or let the hypervisor pass last-level cache events",
			"CPUID says that this PMU has no LLC_MISSES event");
	if (!session->profile)
		return error_set(err, ERROR_UNAVAILABLE, "use '--backend none' to time the kernels",
				 "no profile covers %s family 0x%x model 0x%x",
				 vendor_name(id->vendor), id->family, id->model);
	return 0;
}

int session_check_allowlist(const struct session *session, struct error *err)
{
	if (allowlist_cpus(&session->machine.cpuid))
		return 0;
	return error_set(err, ERROR_UNAVAILABLE, "use --backend perf",
			 "pmuaudit writes no register of this CPU");
}

static int open_device(struct session *session, struct msr *device, struct error *err)
{
	const struct machine *machine = &session->machine;
	struct error safe;

	if (machine->ops->open_registers(machine->self, device, MSR_DRIVER, session->reader->id,
					 err) == 0)
		return 0;
	/* If both fail, the driver's reason is the one that most users can act on. */
	return machine->ops->open_registers(machine->self, device, MSR_SAFE, session->reader->id,
					    &safe);
}

static int close_registers(struct session *session, struct error *err)
{
	struct msr_session *registers = session->joined ? NULL : session->registers;

	if (registers)
		write_log_report(msr_session_device(registers), session->machine.cpuid,
				 session->run);
	session->registers = NULL;
	return msr_session_close(registers, err);
}

static int start_journal(struct session *session, struct msr device, struct error *err)
{
	struct msr_recovery recovery = { 0 };

	write_log_attach(&device);
	if (msr_session_open(&session->registers, device, session->machine.cpuid,
			     !session->machine.simulated, &recovery, err) < 0) {
		session->registers = NULL;
		return -1;
	}
	if (*recovery.note)
		run_add_note(session->run, "%s", recovery.note);
	return 0;
}

static int pause_watchdog(struct session *session, struct error *err)
{
	int paused = msr_pause_watchdog(session->registers, err);
	struct error ignored; /* nothing has been written */

	session->paused_watchdog = paused == 1;
	session->pmu.watchdog_runs = paused < 0;
	if (paused < 0 && session->options.force)
		run_add_note(session->run, "The NMI watchdog stayed on: %s.", err->cause);
	if (paused >= 0 || session->options.force)
		return 0;
	close_registers(session, &ignored);
	return -1;
}

int session_open_registers(struct session *session, struct error *err)
{
	struct msr device;

	if (session_check_allowlist(session, err) < 0 || open_device(session, &device, err) < 0 ||
	    start_journal(session, device, err) < 0 || pause_watchdog(session, err) < 0)
		return -1;
	session->backend = BACKEND_MSR;
	return 0;
}

/* Siblings always share the prefetcher control; on some CPUs a whole L2 shares OFFCORE_RSP. */
static int check_free(const struct session *session, const struct msr *device,
		      const struct topology_cpu *reader, struct error *err)
{
	const struct topology *topology = &session->machine.topology;

	if (counters_check_free(device, &session->pmu, reader->id, err) < 0)
		return -1;
	for (size_t i = 0; i < topology->cpu_count; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];
		bool shares = cpu->core == reader->core || (session->pmu.family->offcore_shared &&
							    cpu->l2 >= 0 && cpu->l2 == reader->l2);

		if (cpu != reader && shares &&
		    counters_check_free(device, &session->pmu, cpu->id, err) < 0)
			return error_set(err, err->kind, err->remedy,
					 "%s; that CPU shares registers with CPU %u", err->cause,
					 reader->id);
	}
	return 0;
}

int session_check_free(const struct session *session, const struct msr *device, struct error *err)
{
	return check_free(session, device, session->reader, err);
}

/* A hypervisor that offers counters seldom offers OFFCORE_RSP, and may not say so. */
static void probe_offcore(struct session *session)
{
	struct error withheld;

	if (session->pmu.id.hypervisor && session->pmu.offcore_count &&
	    msr_write_checked(session->registers, session->reader->id, MSR_OFFCORE_RSP_0, BIT(0),
			      &withheld) < 0)
		session->pmu.offcore_count = 0;
}

static int claim_registers(struct session *session, unsigned cpu, struct counters *counters,
			   struct error *err)
{
	const struct msr *device = msr_session_device(session->registers);
	uint32_t leftover = counters_find_leftover(device, &session->pmu, cpu);

	if (!allowlist_find(allowlist_cpus(&session->machine.cpuid), MSR_OFFCORE_RSP_0))
		session->pmu.offcore_count = 0;
	if (counters_check_reachable(device, &session->pmu, cpu, err) < 0)
		return -1;
	if (check_free(session, device, topology_cpu(&session->machine.topology, cpu), err) < 0) {
		if (!session->options.force || err->kind != ERROR_COUNTERS_TAKEN)
			return -1;
		run_add_note(session->run, "Taken by --force, and put back afterwards: %s.",
			     err->cause);
	}
	if (leftover)
		run_add_note(session->run,
			     "MSR 0x%" PRIx32 " of CPU %u holds a stopped event that another tool "
			     "left there; it is put back afterwards.",
			     leftover, cpu);
	return counters_open_msr(counters, session->registers, &session->pmu, cpu, cpu, err);
}

static int claim_reader(struct session *session, struct error *err)
{
	if (claim_registers(session, session->reader->id, &session->counters, err) < 0)
		return -1;
	probe_offcore(session);
	return 0;
}

int session_claim_other(struct session *session, struct cpu_counters *other, struct error *err)
{
	for_each (claimed, session->others) {
		if (claimed.cpu == other->cpu) {
			*other = claimed;
			return 0;
		}
	}
	if (session->registers ? claim_registers(session, other->cpu, &other->counters, err)
			       : counters_attach_perf(&other->counters, &session->machine.perf,
						      &session->pmu, 0, -1, err))
		return -1;
	list_add(session->run->pool, session->others, *other);
	return 0;
}

/* perf cannot see another instance that writes the registers, nor what a killed one left. */
static int clear_the_way_for_perf(struct session *session, struct error *err)
{
	struct msr_recovery recovery = { 0 };

	if (session->machine.simulated || session->joined)
		return 0;
	if (recover_host(host_native(), session->machine.cpuid, RECOVER_INTACT, &recovery, err) < 0)
		return err->kind == ERROR_COUNTERS_TAKEN ? -1 : 0;
	if (*recovery.note)
		run_add_note(session->run, "%s", recovery.note);
	return 0;
}

static int claim_perf(struct session *session, struct error *err)
{
	if (clear_the_way_for_perf(session, err) < 0 ||
	    counters_open_perf(&session->counters, &session->machine.perf, &session->pmu, err) < 0)
		return -1;
	session->backend = BACKEND_PERF;
	return 0;
}

static int fall_back_to_perf(struct session *session, struct error *err)
{
	const struct error registers = *err;

	if (session->options.backend == BACKEND_MSR || close_registers(session, err) < 0)
		return -1;
	session->backend = BACKEND_AUTO;
	if (claim_perf(session, err) < 0) {
		error_set(err, err->kind, err->remedy, "%s, and %s", registers.cause, err->cause);
		return error_remedy(err, "for the registers, %s; for perf, %s", registers.remedy,
				    err->remedy);
	}
	run_add_note(session->run, "Counted through perf, since %s.", registers.cause);
	return 0;
}

/*
 * perf stands in where the registers are out of reach. It does not where another instance, a
 * damaged journal or another owner is in the way: the user has to hear of those.
 */
static int claim_counters(struct session *session, struct error *err)
{
	if (session->options.backend == BACKEND_PERF)
		return claim_perf(session, err);
	if (session->joined)
		return claim_reader(session, err);
	if (session_open_registers(session, err) == 0 && claim_reader(session, err) == 0)
		return 0;
	return err->kind == ERROR_UNAVAILABLE ? fall_back_to_perf(session, err) : -1;
}

int session_open_host(struct session *host, struct error *err)
{
	enum backend *backend = &host->options.backend;

	if (*backend == BACKEND_NONE)
		return 0;
	if (*backend != BACKEND_PERF && session_open_registers(host, err) == 0)
		return 0;
	if (*backend == BACKEND_MSR || (*backend == BACKEND_AUTO && err->kind != ERROR_UNAVAILABLE))
		return -1;
	*backend = BACKEND_PERF;
	return clear_the_way_for_perf(host, err);
}

void session_join(struct session *session, const struct session *host)
{
	session->joined = true;
	session->options.backend = host->options.backend;
	session->backend = host->backend;
	session->registers = host->registers;
	session->pmu.watchdog_runs = host->pmu.watchdog_runs;
}

int session_claim(struct session *session, struct error *err)
{
	if (session->machine.ops->pin(session->machine.self, session->reader->id, err) < 0)
		return -1;
	if (session->options.backend == BACKEND_NONE) {
		session->counters = counters_none();
		session->backend = BACKEND_NONE;
		return 0;
	}
	if (session_check_pmu(session, err) < 0 || claim_counters(session, err) < 0)
		return -1;
	if (facts_profile_advice(session))
		run_add_note(session->run, "%s", facts_profile_advice(session));
	if (session->pmu.id.only_four_count)
		run_add_note(session->run, "Counters 4 to 7 were not used: on Broadwell they stay "
					   "at zero in user mode.");
	if (session->pmu.family->offcore_count && !session->pmu.offcore_count)
		run_add_note(session->run, "OFFCORE_RSP cannot be reached here, so no offcore "
					   "event was counted.");
	return 0;
}

int session_copy_prefetch(const struct session *session, unsigned cpu, struct error *err)
{
	bool on = session->prefetch_rest == PREFETCH_ON;

	if (prefetch_set(session->registers, &session->pmu, cpu, on, err) < 0)
		return -1;
	if (!session->prefetch_except)
		return 0;
	return prefetch_switch(session->registers, &session->pmu, cpu, session->prefetch_except,
			       !on, err);
}

int session_set_prefetch(struct session *session, enum prefetch_state state, uint32_t except,
			 struct error *err)
{
	session->prefetch = PREFETCH_UNKNOWN;
	session->prefetch_rest = state;
	session->prefetch_except = state == PREFETCH_L1_ONLY ? L1_PREFETCHERS : except;
	if (!session->registers)
		return error_set(err, ERROR_UNAVAILABLE, "run as root with --backend msr",
				 "only the msr backend can switch the prefetchers");
	if (session_copy_prefetch(session, session->reader->id, err) < 0) {
		/* Hypervisors and msr-safe drop that write by design. */
		if (session->pmu.id.hypervisor ||
		    strcmp(msr_session_device(session->registers)->ops->name, "msr-safe") == 0)
			err->kind = ERROR_UNAVAILABLE;
		return -1;
	}
	session->prefetch = except ? PREFETCH_SOME : state;
	return 0;
}

enum prefetch_state session_known_prefetch(const struct session *session)
{
	bool hidden = session->actual &&
		      (session->actual->hidden_prefetchers || session->profile->hidden_prefetchers);

	return hidden && session->prefetch != PREFETCH_ON ? PREFETCH_UNKNOWN : session->prefetch;
}

static const char *backend_name(const struct session *session)
{
	static const char *const names[] = {
		[BACKEND_AUTO] = "none",
		[BACKEND_MSR] = "msr",
		[BACKEND_PERF] = "perf",
		[BACKEND_NONE] = "none",
	};

	if (session->registers && !session->machine.simulated)
		return msr_session_device(session->registers)->ops->name;
	return names[session->backend];
}

void session_release(struct session *session)
{
	struct machine_facts *facts = &session->run->machine;
	struct error err;

	/* What is there already came from an earlier call, or from the command itself. */
	if (!facts->backend)
		facts->backend = backend_name(session);
	if (!facts->prefetch)
		facts->prefetch = prefetch_state_names[session->usual_prefetch];
	/* Not earlier: a run that falls back to perf has resumed it by then. */
	if (session->registers && session->paused_watchdog)
		run_add_note(session->run, "The NMI watchdog was paused for the run.");
	counters_close(&session->counters);
	while (session->others.count)
		counters_close(&session->others.at[--session->others.count].counters);
	if (close_registers(session, &err) < 0)
		run_add_error(session->run, NULL, &err);
	for_each (written, session->run->registers)
		if (session->hardware && written->address == session->pmu.family->prefetch_msr)
			session->hardware->prefetchers = written->found;
}
