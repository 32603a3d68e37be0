#include "bench/measure/uncore_site.h"

#include <math.h>

#include "msr/allowlist.h"

/* A hypervisor passes no uncore through, and AMD's L3 registers exist only where CPUID says so. */
static bool has_uncore_registers(const struct session *session)
{
	const struct cpu_id *id = &session->pmu.id;

	return session->registers && !id->hypervisor && !session->run->machine.borrowed &&
	       allowlist_has_uncore(allowlist_cpus(&session->machine.cpuid)) &&
	       (id->vendor != VENDOR_AMD || id->amd_l3_counters);
}

static void stay_idle(void *context, double ns)
{
	const struct session *session = context;

	session->machine.ops->idle(session->machine.self, ns);
}

static void note_thaw(void *context, int socket)
{
	const struct session *session = context;

	run_add_note(session->run,
		     "The uncore of socket %d was frozen. --force lifted that, and froze it again "
		     "afterwards.",
		     socket);
}

struct uncore_site session_uncore_site(struct session *session)
{
	const struct topology *topology = &session->machine.topology;
	struct uncore_cpu *cpus =
		pool_alloc(session->run->pool, topology->cpu_count, sizeof(*cpus));

	for (size_t i = 0; i < topology->cpu_count; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];

		cpus[i] = (struct uncore_cpu){ cpu->id, cpu->package, cpu->l3, cpu->die };
	}
	return (struct uncore_site){
		.family = session->actual ? session->actual->uncore : NULL,
		.perf = &session->machine.perf,
		.session = has_uncore_registers(session) ? session->registers : NULL,
		.cpus = cpus,
		.cpu_count = topology->cpu_count,
		.wait = stay_idle,
		.thawed = session->options.force ? note_thaw : NULL,
		.context = session,
	};
}

static int open_window(void *uncore, struct error *err)
{
	return uncore_skip(uncore, err);
}

static int close_window(void *uncore, struct error *err)
{
	return uncore_read(uncore, err);
}

struct window_hooks uncore_window_hooks(struct uncore *uncore, bool flush_inside)
{
	return (struct window_hooks){ open_window, close_window, uncore, flush_inside };
}

struct count *measurement_add_uncore_count(struct pool *pool, struct measurement *measurement,
					   const struct uncore_counter *counter)
{
	struct count *count =
		measurement_add_count(pool, measurement, counter->event, counter->role);

	count_set(count, counter->state == UNCORE_COUNTING ? (double)counter->value : NAN);
	if (counter->state == UNCORE_ABSENT)
		count->status = UNSUPPORTED;
	count->unit = pool_text(pool, counter->unit);
	count->scope = text_is(counter->scope, "socket") ? SCOPE_SOCKET : SCOPE_SHARED_CACHE;
	count->socket = counter->socket;
	count->route = counter->route;
	count->bytes = counter->bytes;
	count->approximate = counter->approximate;
	return count;
}
