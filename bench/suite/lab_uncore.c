#include "bench/suite/lab_uncore.h"

#include <stdlib.h>

/* A hypervisor passes no uncore through, and AMD's L3 registers exist only where CPUID says so. */
static bool has_uncore_registers(const struct cpu_id *id)
{
	return !id->hypervisor && (id->vendor != VENDOR_AMD || id->amd_l3_counters);
}

static void stay_idle(void *context, double ns)
{
	const struct lab *lab = context;

	lab->machine.ops->idle(lab->machine.self, ns);
}

static void note_thaw(void *context, int socket)
{
	const struct lab *lab = context;

	record_add_note(
		lab->record,
		"The uncore of socket %d was frozen. --force lifted that, and froze it again "
		"afterwards.",
		socket);
}

int lab_uncore_site(struct uncore_site *site, struct lab *lab, struct error *err)
{
	const struct topology *topology = &lab->machine.topology;
	struct uncore_cpu *cpus = calloc(topology->cpu_count, sizeof(*cpus));

	*site = (struct uncore_site){
		.family = lab->actual ? lab->actual->uncore : NULL,
		.perf = &lab->machine.perf,
		.session = has_uncore_registers(&lab->pmu.id) ? lab->session : NULL,
		.cpus = cpus,
		.cpu_count = topology->cpu_count,
		.wait = stay_idle,
		.thawed = lab->options.force ? note_thaw : NULL,
		.context = lab,
	};
	if (!cpus)
		return error_no_memory(err);
	for (size_t i = 0; i < topology->cpu_count; i++) {
		const struct topology_cpu *cpu = &topology->cpus[i];

		cpus[i] = (struct uncore_cpu){ cpu->id, cpu->package, cpu->l3, cpu->die };
	}
	return 0;
}

void lab_uncore_site_free(struct uncore_site *site)
{
	free((void *)site->cpus);
	site->cpus = NULL;
}

static int open_window(void *uncore, struct error *err)
{
	return uncore_skip(uncore, err);
}

static int close_window(void *uncore, struct error *err)
{
	return uncore_read(uncore, err);
}

struct gate lab_uncore_gate(struct uncore *uncore, bool flush_inside)
{
	return (struct gate){ open_window, close_window, uncore, flush_inside };
}

json_t *record_add_uncore_count(json_t *experiment, const struct uncore_counter *counter,
				double seconds)
{
	static const char *const statuses[] = {
		[UNCORE_COUNTING] = STATUS_COUNTED,
		[UNCORE_ABSENT] = STATUS_UNSUPPORTED,
		[UNCORE_DISTURBED] = STATUS_NOT_COUNTED,
	};
	json_t *count = record_add_count(experiment, &(struct count){ counter->event, counter->role,
								      counter->unit, counter->scope,
								      statuses[counter->state],
								      counter->value });

	json_object_update_new(count, json_pack("{s:i, s:s, s:i, s:f}", "socket", counter->socket,
						"route", counter->route, "bytes", counter->bytes,
						"seconds", seconds));
	if (counter->approximate)
		json_object_set_new(count, "approximate", json_true());
	return count;
}
