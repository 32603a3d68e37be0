#include "bench/measure/countable.h"

#include "msr/sim/sim.h"

/* One event that the kernel refuses would take its whole group with it. */
static bool kernel_accepts(const struct session *session, const struct pmu_event *event)
{
	const struct perf *perf = &session->machine.perf;
	struct perf_event_attr attr;

	perf_describe_slot(&attr, perf, &session->pmu, &(struct pmu_slot){ .event = event });
	attr.disabled = true;

	int fd = perf->ops->open(perf->self, &attr, 0, -1, -1);

	if (fd >= 0)
		perf->ops->close(perf->self, fd);
	return fd >= 0;
}

enum count_status session_can_count(const struct session *session, const struct pmu_event *event)
{
	if (event->kind == EVENT_SOFTWARE)
		return COUNTED;
	/* An erratum or a hypervisor may withdraw one. Linux may know another for a generic name.
	 */
	if (event->kind == EVENT_CORE && event->role && !event->generic.type &&
	    cpu_lacks_event(&session->pmu.id, event->code, event->umask))
		return UNSUPPORTED;
	if (session->machine.simulated &&
	    (event->generic.only_perf ||
	     (event->kind == EVENT_CORE &&
	      !sim_models(machine_sim(&session->machine), session->reader->id,
			  family_select(session->pmu.family, event, 0)))))
		return NOT_MODELLED;
	if (session->backend == BACKEND_PERF && event->generic.type)
		return kernel_accepts(session, event) ? COUNTED : UNSUPPORTED;
	return session->backend == BACKEND_MSR && event->generic.only_perf ? UNSUPPORTED : COUNTED;
}
