/* Adding a counter to an open uncore, under the name of its unit. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/text.h"
#include "pmu/uncore/state.h"

static bool is_taken(const struct uncore *uncore, const struct uncore_counter *counter)
{
	for (size_t i = uncore->count; i-- > 0;) {
		const struct uncore_counter *other = &uncore->counters[i].counter;

		if (strcmp(other->unit, counter->unit) == 0 && other->cpu != counter->cpu &&
		    strcmp(other->event, counter->event) == 0)
			return true;
	}
	return false;
}

/* "S1.imc3.sch0", "S0.ch2" or "S0.ccx5". */
static void name_unit(struct uncore_counter *counter, const struct request *request,
		      const struct uncore_cpu *cpu, int box, unsigned part)
{
	const char *kind = strchr(request->stem, '_');
	char *unit = counter->unit;
	size_t size = sizeof(counter->unit);

	snprintf(unit, size, "S%d", cpu->socket);
	if (request_is_per_l3(request))
		text_append(unit, size, ".ccx%d", cpu->l3);
	else if (kind)
		text_append(unit, size, ".%s", kind + 1);
	if (box >= 0)
		text_append(unit, size, "%d", box);
	if (request->row.part)
		text_append(unit, size, ".%s%u", request->row.part, part);
}

struct open_counter *uncore_add_counter(struct uncore *uncore, const struct request *request,
					const struct uncore_cpu *cpu, int box, unsigned part)
{
	struct open_counter *counters =
		reallocarray(uncore->counters, uncore->count + 1, sizeof(*counters));

	if (!counters)
		return NULL;
	uncore->counters = counters;

	struct uncore_counter counter = {
		.role = role_named(request->row.role),
		.scope = request_is_per_l3(request) ? "shared-cache" : "socket",
		.socket = cpu->socket,
		.cpu = cpu->id,
		.bytes = request->row.bytes,
		.approximate = request->row.approximate,
		.slots = request->kind.slots,
	};

	snprintf(counter.event, sizeof(counter.event), "%s", request->row.name);
	name_unit(&counter, request, cpu, box, part);
	if (is_taken(uncore, &counter)) /* the second die of a socket */
		text_append(counter.unit, sizeof(counter.unit), ".cpu%u", cpu->id);
	counters[uncore->count] = (struct open_counter){ .counter = counter, .fd = -1 };
	return &counters[uncore->count++];
}
