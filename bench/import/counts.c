#include "bench/import/counts.h"

#include <math.h>
#include <stdlib.h>

#include "bench/import/perf.h"
#include "msr/base/groups.h"
#include "msr/base/text.h"

/* Bytes a second, well above the fastest memory of each kind, so that no true count is refused. */
#define CLIENT_CEILING	200e9  /* two channels of DDR5-9600 carry 154 GB/s */
#define CHANNEL_CEILING 200e9  /* a unit may stand for two DDR5 channels or one of HBM */
#define SOCKET_CEILING	2500e9 /* twelve channels of MRDIMM-8800 carry 845 GB/s; HBM about twice */
#define CORE_CEILING	1000e9 /* two lines in each cycle at 6 GHz are 768 GB/s */
#define SYSTEM_CEILING	(8 * SOCKET_CEILING)

/* Lines that move between the caches of one core. */
#define CORE_TRAFFIC "l1.lines_in l2.lines_in l2.writebacks"

#define MOST_SOCKETS 32 /* a higher number is an identifier, by which nothing is grouped */

struct target {
	struct pool *pool;
	struct measurement *measurement;
	const struct rows *rows;
	struct groups *sockets; /* the places in which the uncore counted */
};

static bool is_shared(const struct imported_event *event)
{
	return event->uncore || role_has(role_named(event->meaning.role), UNCORE);
}

/* Tools count a socket's uncore on one of its CPUs, and LIKWID prints 0 for all the others. */
static bool is_filler(const struct target *target, const struct row *row)
{
	return target->rows->has_fillers && target->sockets->all.count && *row->place &&
	       !groups_find(target->sockets, row->place);
}

static void describe_rate(const struct target *target, struct count *count, const struct row *row,
			  double scale, double ceiling)
{
	double seconds = rows_seconds(target->rows);
	bool by_interval = row->intervals > 0;

	/* VTune's functions add up like intervals, but have no times. */
	if (seconds < SHORTEST_STEP || row->absence || (by_interval && !target->rows->stamps))
		return;
	count->seconds = seconds;
	count->peak_seconds = by_interval ? row->peak_seconds : seconds;
	count->peak_rate = round(scale * (by_interval ? row->peak_rate : row->value / seconds));
	count->ceiling = ceiling / LINE_BYTES;
}

static void describe_traffic(const struct target *target, struct count *count,
			     const struct row *row, const struct imported_event *event,
			     double scale)
{
	bool channel = *row->box || row->copy || event->meaning.slots;
	struct span place = span_of(row->place);
	bool named = span_like(place, "socket*|package*") ||
		     (*place.at == 'S' && perf_is_aggregate(place));
	long socket = named && strpbrk(place.at, DIGITS)
			      ? strtol(strpbrk(place.at, DIGITS), NULL, 10)
			      : -1;
	size_t places = target->sockets->all.count;
	double ceiling = channel ? CHANNEL_CEILING : socket >= 0 ? SOCKET_CEILING : SYSTEM_CEILING;

	if (socket < 0 && places > 1 && places <= MOST_SOCKETS)
		for_each (group, target->sockets->all)
			socket = text_is(group->key, row->place) ? (long)group_index : socket;
	count->socket = socket < MOST_SOCKETS ? (int)socket : -1;
	if (event->meaning.client && !span_has(event->name.pmu, "free_running"))
		ceiling = CLIENT_CEILING;
	count->channel = channel && !*event->aside && !(event->has_total && event->has_units);
	count->slots = event->meaning.slots;
	count->bytes = LINE_BYTES;
	describe_rate(target, count, row, scale, ceiling);
}

static void describe(struct pool *pool, struct count *count, const struct row *row,
		     const struct imported_event *event)
{
	static const char *const rings[] = {
		[RING_USER] = "user",
		[RING_KERNEL] = "kernel",
		[RING_BOTH] = NULL,
		[RING_USER << GUEST_SHIFT] = "guest user",
		[RING_KERNEL << GUEST_SHIFT] = "guest kernel",
		[RING_GUEST] = "guest",
		[RING_USER | RING_USER << GUEST_SHIFT] = "guest and host user",
		[RING_KERNEL | RING_KERNEL << GUEST_SHIFT] = "guest and host kernel",
		[RING_BOTH | RING_GUEST] = "guest and host",
		[RING_HYPERVISOR] = "hypervisor",
	};

	count->line = row->line;
	count->rings = rings[event->name.rings];
	count->aside = pool_text(pool, event->aside);
	count->assumed = event->meaning.depends;
	count->other_role = role_named(event->meaning.other_role);
	count->other_cpus = event->meaning.other_cpus;
	count->prefetches = event->meaning.prefetches;
	count->period = row->period;
	count->intervals = (double)row->intervals;
	count->includes = event->meaning.includes;
	count->excludes = event->meaning.excludes;
	if (name_is_hybrid(&event->name))
		count->core_kind =
			pool_format(pool, "%.*s", (int)event->name.pmu.length, event->name.pmu.at);
	if (row->absence)
		return;
	/* An interval that was not counted is not covered, unless a percentage accounts for it. */
	if (row_running(row) != 100)
		count->running = row_running(row);
	else if (row->intervals)
		count->intervals = (double)row->readings;
	if (*row->percent_of && row->readings == 1) {
		count->printed_percent = row->percent;
		count->printed_of = pool_text(pool, row->percent_of);
	}
}

static const char *name_unit(const struct target *target, const struct row *row, bool shared)
{
	bool lone_column =
		shared && target->rows->has_fillers && *row->box && target->sockets->all.count == 1;
	char unit[2 * NAME_LIMIT + 16] = "";

	text_append(unit, sizeof(unit), "%s", lone_column ? "" : row->place);
	if (*row->box)
		text_join(unit, sizeof(unit), " ", row->box);
	if (row->copy)
		text_append(unit, sizeof(unit), "%s#%u", *unit ? " " : "", row->copy);
	return pool_text(target->pool, unit);
}

static enum scope scope_of(const struct target *target, const struct row *row,
			   const struct imported_event *event)
{
	if (span_is(event->name.pmu, "amd_l3") || span_starts(span_of(row->box), "CPMC"))
		return SCOPE_SHARED_CACHE;
	if (is_shared(event))
		return SCOPE_SOCKET;
	if (span_starts(span_of(row->place), "CPU") || perf_is_aggregate(span_of(row->place)))
		return SCOPE_CPU;
	return target->rows->scope;
}

static void add_row(const struct target *target, const struct row *row,
		    const struct imported_event *event)
{
	struct pool *pool = target->pool;
	struct measurement *measurement = target->measurement;
	const struct role *role = role_named(event->meaning.role);
	struct count *count = measurement_add_count(pool, measurement, event->spelling, role);
	const char *measure = text_is(row->measure, MEASURE_RATE) ? "MB" : row->measure;
	double bytes = role ? number_unit_bytes(span_of(measure)) : 0;
	double scale = bytes ? bytes / LINE_BYTES : 1;

	if (!row->absence)
		count_set(count, bytes ? round(row->value * scale) : row->value);
	else if (row->absence == ABSENT_UNSUPPORTED)
		count->status = UNSUPPORTED;
	count->unit = name_unit(target, row, is_shared(event));
	count->scope = scope_of(target, row, event);
	count->run = measurement->import->run;
	*(bytes ? &count->converted_from : &count->measure) = pool_text(pool, row->measure);
	describe(pool, count, row, event);
	if (role_has(role, MEMORY))
		describe_traffic(target, count, row, event, scale);
	else if (role_matches(role, CORE_TRAFFIC) && *row->place &&
		 (target->rows->has_fillers || span_starts(span_of(row->place), "CPU")))
		describe_rate(target, count, row, scale, CORE_CEILING);
	if (!role || row->absence)
		return;
	measurement->import->averages |= !*row->measure && count->value != floor(count->value);
	count->part = event->taken && event->has_total && row_has_unit(row);
	if (count->part)
		count->aside = "this is the sum of its units, and a total is stated";
	else if (event->taken)
		totals_add(pool, &measurement->totals, role, count->value);
}

void counts_add(struct pool *pool, struct measurement *measurement, const struct part *part,
		const struct imported_events *events)
{
	const struct rows *rows = &part->rows;
	const struct target target = { pool, measurement, rows, groups_new(pool) };

	for (size_t i = 0; i < rows->count; i++)
		if (is_shared(&events->all[events->of_row[i]]) && rows->all[i]->value &&
		    *rows->all[i]->place)
			groups_add(target.sockets, rows->all[i]->place, rows->all[i]);
	for (size_t i = 0; i < rows->count; i++) {
		const struct imported_event *event = &events->all[events->of_row[i]];

		if (!is_shared(event) || !is_filler(&target, rows->all[i]))
			add_row(&target, rows->all[i], event);
	}
}
