/* Uncore units through perf_event_open. Its counts are unscaled, and 64 bits wide. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "pmu/uncore/state.h"

static const struct uncore_cpu *site_cpu(const struct uncore_site *site, unsigned id)
{
	for (size_t i = 0; i < site->cpu_count; i++)
		if (site->cpus[i].id == id)
			return &site->cpus[i];
	return NULL;
}

/* The kernel lists a unit that any socket has, and refuses it on the others. */
static bool means_absent(int errnum)
{
	return errnum == EINVAL || errnum == ENODEV || errnum == ENOENT || errnum == ENXIO;
}

static int explain(const struct request *request, int errnum, struct error *err)
{
	const char *remedy = "check the event against Intel's or AMD's list for this CPU";

	if (errnum == EACCES || errnum == EPERM)
		remedy = "run as root, or 'sysctl kernel.perf_event_paranoid=0'";
	else if (errnum == EMFILE)
		remedy = "raise the limit with 'ulimit -n', or count fewer events";
	return error_set(err, ERROR_UNAVAILABLE, remedy, "cannot count %s on %s: %s",
			 request->row.name, request->pmu, strerror(errnum));
}

static int open_unit(struct uncore *uncore, const struct request *request, const char *pmu,
		     uint32_t type, const struct uncore_cpu *cpu, struct error *err)
{
	const struct perf *perf = uncore->site.perf;
	const char *number = pmu + strlen(request->stem);

	for (unsigned part = 0; part < request_parts(request); part++) {
		/* Any exclude_* flag would be refused. */
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = type,
			.config = request->row.configs[part],
			.config1 = request->row.config1,
			.config2 = request->config2,
			.read_format =
				PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		};
		struct open_counter *opened =
			uncore_add_counter(uncore, request, cpu,
					   *number ? (int)strtol(number + 1, NULL, 10) : -1, part);

		if (!opened)
			return error_no_memory(err);
		opened->counter.route = "perf";
		opened->fd = perf->ops->open(perf->self, &attr, -1, (int)cpu->id, -1);
		if (opened->fd < 0 && !means_absent(-opened->fd))
			return explain(request, -opened->fd, err);
		if (opened->fd < 0)
			opened->counter.state = UNCORE_ABSENT;
	}
	return 0;
}

/* Domain by domain, so that the units of a socket stand together. */
static int open_units(struct uncore *uncore, const struct request *request,
		      const struct pmu_list *pmus, struct pmu_place *places, struct error *err)
{
	for (size_t i = 0; i < pmus->count; i++)
		if (pmu_locate(&places[i], uncore->site.perf, pmus->names[i], err) < 0)
			return -1;
	for (size_t domain = 0; domain < MOST_DOMAINS; domain++) {
		for (size_t i = 0; i < pmus->count; i++) {
			const struct uncore_cpu *cpu =
				domain < places[i].cpu_count
					? site_cpu(&uncore->site, places[i].cpus[domain])
					: NULL;

			if (cpu && open_unit(uncore, request, pmus->names[i], places[i].type, cpu,
					     err) < 0)
				return -1;
		}
	}
	return 0;
}

int kernel_pmus_open(struct uncore *uncore, const struct request *request, struct error *err)
{
	size_t first = uncore->count;
	struct pmu_list pmus;
	struct pmu_place *places =
		calloc(pmus_find(&pmus, uncore->site.perf, request->pmu) + 1, sizeof(*places));
	int status =
		places ? open_units(uncore, request, &pmus, places, err) : error_no_memory(err);

	free(places);
	if (status < 0)
		return -1;
	for (size_t i = first; i < uncore->count; i++)
		if (uncore->counters[i].fd >= 0)
			return 0;
	return explain(request, first < uncore->count ? -uncore->counters[first].fd : ENODEV, err);
}

void kernel_pmus_read(struct uncore *uncore, struct open_counter *opened, uint64_t *delta)
{
	const struct perf *perf = uncore->site.perf;
	struct {
		uint64_t value, enabled, running;
	} reading = { 0 };

	if (perf->ops->read(perf->self, opened->fd, &reading, sizeof(reading)) != sizeof(reading) ||
	    reading.running < reading.enabled)
		opened->counter.state = UNCORE_DISTURBED;
	*delta = reading.value - opened->last;
	opened->last = reading.value;
}
