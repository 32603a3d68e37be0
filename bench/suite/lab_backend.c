/* Opening the counters through the first backend that works, and giving them back. */
#include <inttypes.h>
#include <string.h>

#include "bench/suite/lab.h"
#include "bench/suite/write_log.h"
#include "msr/recover.h"
#include "pmu/registers.h"

int lab_check_pmu(const struct lab *lab, struct error *err)
{
	const struct cpu_id *id = &lab->pmu.id;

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
	if (!lab->profile)
		return error_set(err, ERROR_UNAVAILABLE, "name the nearest one with --profile",
				 "no profile covers %s family 0x%x model 0x%x",
				 vendor_name(id->vendor), id->family, id->model);
	return 0;
}

static int open_device(struct lab *lab, struct msr *device, struct error *err)
{
	const struct machine *machine = &lab->machine;
	struct error safe;

	if (machine->ops->open_registers(machine->self, device, MSR_DRIVER, lab->reader->id, err) ==
	    0)
		return 0;
	/* If both fail, the driver's reason is the one that most users can act on. */
	return machine->ops->open_registers(machine->self, device, MSR_SAFE, lab->reader->id,
					    &safe);
}

static int close_session(struct lab *lab, struct error *err)
{
	struct msr_session *session = lab->session;

	if (session)
		write_log_report(msr_session_device(session), lab->machine.cpuid, lab->record);
	lab->session = NULL;
	return msr_session_close(session, err);
}

static int start_session(struct lab *lab, struct msr device, struct error *err)
{
	struct msr_recovery recovery = { 0 };

	if (write_log_attach(&device, err) < 0 ||
	    msr_session_open(&lab->session, device, lab->machine.cpuid, !lab->machine.simulated,
			     &recovery, err) < 0) {
		lab->session = NULL;
		return -1;
	}
	if (*recovery.note)
		record_add_note(lab->record, "%s", recovery.note);
	return 0;
}

static int pause_watchdog(struct lab *lab, struct error *err)
{
	int paused = msr_pause_watchdog(lab->session, err);
	struct error ignored; /* nothing has been written */

	lab->paused_watchdog = paused == 1;
	lab->pmu.watchdog_runs = paused < 0;
	if (paused < 0 && lab->options.force)
		record_add_note(lab->record, "The NMI watchdog stayed on: %s.", err->cause);
	if (paused >= 0 || lab->options.force)
		return 0;
	close_session(lab, &ignored);
	return -1;
}

int lab_open_registers(struct lab *lab, struct error *err)
{
	struct msr device;

	if (open_device(lab, &device, err) < 0 || start_session(lab, device, err) < 0 ||
	    pause_watchdog(lab, err) < 0)
		return -1;
	lab->backend = BACKEND_MSR;
	return 0;
}

/* Siblings always share the prefetcher control; on some CPUs a whole L2 shares OFFCORE_RSP. */
int lab_check_free(const struct lab *lab, const struct msr *device, struct error *err)
{
	const struct topology *topology = &lab->machine.topology;
	const struct topology_cpu *reader = lab->reader;

	if (counters_check_free(device, &lab->pmu, reader->id, err) < 0)
		return -1;
	for (size_t i = 0; i < topology->cpu_count; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];
		bool shares = cpu->core == reader->core || (lab->pmu.family->offcore_shared &&
							    cpu->l2 >= 0 && cpu->l2 == reader->l2);

		if (cpu != reader && shares &&
		    counters_check_free(device, &lab->pmu, cpu->id, err) < 0)
			return error_set(err, err->kind, err->remedy,
					 "%s; that CPU shares registers with CPU %u", err->cause,
					 reader->id);
	}
	return 0;
}

/* A hypervisor that offers counters seldom offers OFFCORE_RSP, and may not say so. */
static void probe_offcore(struct lab *lab)
{
	struct error withheld;

	if (lab->pmu.id.hypervisor && lab->pmu.offcore_count &&
	    msr_write_checked(lab->session, lab->reader->id, MSR_OFFCORE_RSP_0, BIT(0), &withheld) <
		    0)
		lab->pmu.offcore_count = 0;
}

static int claim_registers(struct lab *lab, struct error *err)
{
	const struct msr *device = msr_session_device(lab->session);
	unsigned cpu = lab->reader->id;
	uint32_t leftover = counters_find_leftover(device, &lab->pmu, cpu);

	if (counters_check_reachable(device, &lab->pmu, cpu, err) < 0)
		return -1;
	if (lab_check_free(lab, device, err) < 0) {
		if (!lab->options.force || err->kind != ERROR_COUNTERS_TAKEN)
			return -1;
		record_add_note(lab->record, "Taken by --force, and put back afterwards: %s.",
				err->cause);
	}
	if (leftover)
		record_add_note(lab->record,
				"MSR 0x%" PRIx32
				" of CPU %u holds a stopped event that another tool "
				"left there; it is put back afterwards.",
				leftover, cpu);
	if (counters_open_msr(&lab->counters, lab->session, &lab->pmu, cpu, cpu, err) < 0)
		return -1;
	probe_offcore(lab);
	return 0;
}

/* perf cannot see another instance that writes the registers, nor what a killed one left. */
static int clear_the_way_for_perf(struct lab *lab, struct error *err)
{
	struct msr_recovery recovery = { 0 };

	if (lab->machine.simulated)
		return 0;
	if (recover_host(host_native(), lab->machine.cpuid, RECOVER_INTACT, &recovery, err) < 0)
		return err->kind == ERROR_COUNTERS_TAKEN ? -1 : 0;
	if (*recovery.note)
		record_add_note(lab->record, "%s", recovery.note);
	return 0;
}

static int claim_perf(struct lab *lab, struct error *err)
{
	if (clear_the_way_for_perf(lab, err) < 0 ||
	    counters_open_perf(&lab->counters, &lab->machine.perf, &lab->pmu, err) < 0)
		return -1;
	lab->backend = BACKEND_PERF;
	return 0;
}

static int fall_back_to_perf(struct lab *lab, struct error *err)
{
	const struct error registers = *err;

	if (lab->options.backend == BACKEND_MSR || close_session(lab, err) < 0)
		return -1;
	lab->backend = BACKEND_AUTO;
	if (claim_perf(lab, err) < 0) {
		error_set(err, err->kind, err->remedy, "%s, and %s", registers.cause, err->cause);
		return error_remedy(err, "for the registers, %s; for perf, %s", registers.remedy,
				    err->remedy);
	}
	record_add_note(lab->record, "Counted through perf, since %s.", registers.cause);
	return 0;
}

/*
 * perf stands in where the registers are out of reach. It does not where another instance, a
 * damaged journal or another owner is in the way: the user has to hear of those.
 */
static int claim_counters(struct lab *lab, struct error *err)
{
	if (lab->options.backend == BACKEND_PERF)
		return claim_perf(lab, err);
	if (lab_open_registers(lab, err) == 0 && claim_registers(lab, err) == 0)
		return 0;
	return err->kind == ERROR_UNAVAILABLE ? fall_back_to_perf(lab, err) : -1;
}

int lab_claim(struct lab *lab, struct error *err)
{
	if (lab->machine.ops->pin(lab->machine.self, lab->reader->id, err) < 0)
		return -1;
	if (lab->options.backend == BACKEND_NONE) {
		lab->counters = counters_none();
		lab->backend = BACKEND_NONE;
		return 0;
	}
	if (lab_check_pmu(lab, err) < 0 || claim_counters(lab, err) < 0)
		return -1;
	if (lab->pmu.id.only_four_count)
		record_add_note(lab->record,
				"Counters 4 to 7 were not used: on Broadwell they stay "
				"at zero in user mode.");
	if (lab->pmu.family->offcore_count && !lab->pmu.offcore_count)
		record_add_note(lab->record, "OFFCORE_RSP cannot be reached here, so no offcore "
					     "event was counted.");
	return 0;
}

int lab_set_prefetch(struct lab *lab, bool on, struct error *err)
{
	lab->prefetch = PREFETCH_UNKNOWN;
	if (!lab->session)
		return error_set(err, ERROR_UNAVAILABLE, "run as root with --backend msr",
				 "only the msr backend can switch the prefetchers");
	if (prefetch_set(lab->session, &lab->pmu, lab->reader->id, on, err) < 0) {
		/* Hypervisors and msr-safe drop that write by design. */
		if (lab->pmu.id.hypervisor ||
		    strcmp(msr_session_device(lab->session)->ops->name, "msr-safe") == 0)
			err->kind = ERROR_UNAVAILABLE;
		return -1;
	}
	lab->prefetch = on ? PREFETCH_ON : PREFETCH_OFF;
	return 0;
}

static const char *backend_name(const struct lab *lab)
{
	static const char *const names[] = {
		[BACKEND_AUTO] = "none",
		[BACKEND_MSR] = "msr",
		[BACKEND_PERF] = "perf",
		[BACKEND_NONE] = "none",
	};

	if (lab->session && !lab->machine.simulated)
		return msr_session_device(lab->session)->ops->name;
	return names[lab->backend];
}

int lab_release(struct lab *lab, struct error *err)
{
	/* What is there already came from an earlier call, or from the command itself. */
	json_object_update_missing_new(json_object_get(lab->record, "machine"),
				       json_pack("{s:s, s:s}", "backend", backend_name(lab),
						 "prefetch", prefetch_state_name(lab->prefetch)));
	/* Not earlier: a run that falls back to perf has resumed it by then. */
	if (lab->session && lab->paused_watchdog)
		record_add_note(lab->record, "The NMI watchdog was paused for the run.");
	if (lab->counters.ops)
		lab->counters.ops->close(lab->counters.self);
	lab->counters.ops = NULL;
	return close_session(lab, err);
}
