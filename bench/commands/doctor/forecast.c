#include "bench/commands/doctor/forecast.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "pmu/registers.h"

/*
 * The registers as a run would find them, once it has replayed the journal and paused the
 * watchdog.
 */
struct preview {
	struct msr device;
	const struct pmu *pmu;
	struct journal journal;
	bool pauses_watchdog;
};

static bool settle(struct outlook *outlook, int status)
{
	outlook->looked = true;
	outlook->works = status >= 0;
	return outlook->works;
}

static int read_replayed(const struct preview *self, unsigned cpu, uint32_t reg, uint64_t *value,
			 struct error *err)
{
	const struct journal_entry *entry = journal_find(&self->journal, cpu, reg);

	if (self->device.ops->read(self->device.self, cpu, reg, value, err) < 0)
		return -1;
	if (entry && !entry->restored && journal_explains(&self->journal, entry, *value))
		*value = entry->found;
	return 0;
}

/* The watchdog is one cycles event with an interrupt: on fixed counter 1 if there is one. */
static uint32_t watchdog_register(const struct preview *self, unsigned cpu)
{
	const struct pmu *pmu = self->pmu;
	uint64_t cycles =
		(pmu->family->vendor == VENDOR_AMD ? 0x76 : 0x3c) | EVTSEL_INT | EVTSEL_EN;
	struct error ignored;
	uint64_t value;

	if (pmu->id.fixed_counters > 1 &&
	    read_replayed(self, cpu, IA32_FIXED_CTR_CTRL, &value, &ignored) == 0 &&
	    value & FIXED_CTRL_RINGS(1) && value & FIXED_CTRL_PMI(1))
		return IA32_FIXED_CTR_CTRL;
	for (unsigned i = 0; i < MIN(pmu->id.counters, MAX_COUNTERS); i++) {
		uint32_t reg = family_select_msr(pmu->family, i);

		if (read_replayed(self, cpu, reg, &value, &ignored) == 0 &&
		    (value & (EVTSEL_EVENT | EVTSEL_INT | EVTSEL_EN)) == cycles)
			return reg;
	}
	return 0;
}

static int preview_read(void *context, unsigned cpu, uint32_t reg, uint64_t *value,
			struct error *err)
{
	const struct preview *self = context;

	if (read_replayed(self, cpu, reg, value, err) < 0)
		return -1;
	if (self->pauses_watchdog && reg == watchdog_register(self, cpu))
		*value &= reg == IA32_FIXED_CTR_CTRL ? ~FIXED_CTRL_RINGS(1) : ~EVTSEL_EN;
	return 0;
}

static void look_at_registers(struct forecast *forecast, const struct session *session,
			      struct preview *preview)
{
	static const struct msr_ops ops = { .read = preview_read };
	struct outlook *outlook = &forecast->registers;
	int status = session_check_allowlist(session, &outlook->err);

	if (status == 0)
		status = counters_check_reachable(&preview->device, &session->pmu,
						  session->reader->id, &outlook->err);
	if (status == 0)
		status = session_check_free(session, &(struct msr){ &ops, preview }, &outlook->err);
	forecast->forced =
		status < 0 && session->options.force && outlook->err.kind == ERROR_COUNTERS_TAKEN;
	settle(outlook, forecast->forced ? 0 : status);
}

static void look_at_devices(struct forecast *forecast, const struct session *session,
			    struct msr *device)
{
	const struct machine *machine = &session->machine;
	struct outlook *routes[] = {
		[MSR_DRIVER] = &forecast->driver, [MSR_SAFE] = &forecast->safe
	};

	for (enum msr_route route = MSR_DRIVER; route <= MSR_SAFE; route++)
		if (settle(routes[route],
			   machine->ops->open_registers(machine->self, device, route,
							session->reader->id, &routes[route]->err)))
			return;
	device->ops = NULL;
}

static void look_at_host(struct forecast *forecast, const struct session *session,
			 struct preview *preview)
{
	const struct host *host = host_native();
	int state = recover_inspect(&preview->journal, host, session->machine.cpuid,
				    &forecast->journal.err);

	if (settle(&forecast->journal, state))
		forecast->journal_state = state;
	forecast->watchdog_runs = host_watchdog_runs(host) || preview->journal.watchdog_paused;
	if (forecast->watchdog_runs)
		preview->pauses_watchdog =
			settle(&forecast->watchdog,
			       faccessat(AT_FDCWD, host->watchdog, W_OK, AT_EACCESS) == 0
				       ? 0
				       : host_explain_watchdog(errno, &forecast->watchdog.err));
}

static bool fails(const struct outlook *outlook)
{
	return outlook->looked && !outlook->works;
}

/* The first thing in the way of the msr backend, in the order in which a run meets them. */
static const struct outlook *try_registers(struct forecast *forecast, struct session *session,
					   struct preview *preview)
{
	if (!preview->device.ops)
		return &forecast->driver;
	if (fails(&forecast->journal))
		return &forecast->journal;
	if (fails(&forecast->watchdog) && !session->options.force)
		return &forecast->watchdog;
	session->pmu.watchdog_runs = fails(&forecast->watchdog);
	look_at_registers(forecast, session, preview);
	return fails(&forecast->registers) ? &forecast->registers : NULL;
}

/* Only where a run would: the kernel programs counters for it, whoever else is using them. */
static const struct outlook *try_perf(struct forecast *forecast, struct session *session)
{
	struct counters counters;

	if (fails(&forecast->journal) && forecast->journal.err.kind == ERROR_COUNTERS_TAKEN)
		return &forecast->journal;
	if (!settle(&forecast->perf, counters_open_perf(&counters, &session->machine.perf,
							&session->pmu, &forecast->perf.err)))
		return &forecast->perf;
	counters.ops->close(counters.self);
	return NULL;
}

static void choose_backend(struct forecast *forecast, struct session *session,
			   struct preview *preview)
{
	enum backend wanted = session->options.backend;

	if (wanted != BACKEND_PERF) {
		forecast->obstacle = try_registers(forecast, session, preview);
		if (!forecast->obstacle) {
			forecast->backend = forecast->driver.works ? "msr" : "msr-safe";
			session->backend = BACKEND_MSR;
			return;
		}
		if (wanted == BACKEND_MSR || forecast->obstacle->err.kind != ERROR_UNAVAILABLE)
			return;
	}
	forecast->obstacle = try_perf(forecast, session);
	if (!forecast->obstacle) {
		forecast->backend = "perf";
		session->backend = BACKEND_PERF;
	}
}

int forecast_claim(struct forecast *forecast, struct session *session, struct error *err)
{
	struct preview preview = { .pmu = &session->pmu };

	*forecast = (struct forecast){ .journal_state = JOURNAL_ABSENT };
	if (session->machine.ops->pin(session->machine.self, session->reader->id, err) < 0)
		return -1;
	look_at_devices(forecast, session, &preview.device);
	if (!session->machine.simulated)
		look_at_host(forecast, session, &preview);
	if (!settle(&forecast->pmu, session_check_pmu(session, &forecast->pmu.err)))
		forecast->obstacle = &forecast->pmu;
	else if (session->options.backend != BACKEND_NONE)
		choose_backend(forecast, session, &preview);
	if (!session->machine.simulated)
		journal_close(&preview.journal);
	if (preview.device.ops)
		preview.device.ops->close(preview.device.self);
	return 0;
}
