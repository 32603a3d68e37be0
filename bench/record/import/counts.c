#include "bench/record/import/counts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/record/import/perf.h"
#include "bench/record/record.h"

#include "msr/base/text.h"

/* Bytes a second, well above the fastest memory of each kind, so that no true count is refused. */
#define CLIENT_CEILING	200e9  /* two channels of DDR5-9600 carry 154 GB/s */
#define CHANNEL_CEILING 200e9  /* a unit may stand for two DDR5 channels or one of HBM */
#define SOCKET_CEILING	2500e9 /* twelve channels of MRDIMM-8800 carry 845 GB/s; HBM about twice */
#define CORE_CEILING	1000e9 /* two lines in each cycle at 6 GHz are 768 GB/s */
#define SYSTEM_CEILING	(8 * SOCKET_CEILING)

/* Lines that move between the caches of one core. */
#define CORE_TRAFFIC ROLE_L1_LINES_IN "|" ROLE_L2_LINES_IN "|" ROLE_L2_WRITEBACKS

#define MOST_SOCKETS 32 /* a higher number is an identifier, by which nothing is grouped */

struct target {
	json_t *experiment;
	const struct rows *rows;
	unsigned run;
	json_t *sockets; /* for each place in which the uncore counted, its number among them */
};

static void set_number(json_t *count, const char *key, double value)
{
	if (value)
		json_object_set_new(count, key, value_count(value));
}

static void set_text(json_t *count, const char *key, const char *text)
{
	if (text && *text)
		json_object_set_new(count, key, value_text(text));
}

static bool is_shared(const struct imported_event *event)
{
	return event->uncore || role_is_uncore(event->meaning.role);
}

/* Tools count a socket's uncore on one of its CPUs, and LIKWID prints 0 for all the others. */
static json_t *find_sockets(const struct rows *rows, const struct imported_events *events)
{
	json_t *sockets = json_object();

	for (size_t i = 0; i < rows->count; i++) {
		const struct row *row = rows->all[i];

		if (is_shared(&events->all[events->of_row[i]]) && row->value && *row->place &&
		    !json_object_get(sockets, row->place))
			json_object_set_new_nocheck(
				sockets, row->place,
				json_integer((json_int_t)json_object_size(sockets)));
	}
	return sockets;
}

static bool is_filler(const struct target *target, const struct row *row)
{
	return target->rows->has_fillers && json_object_size(target->sockets) && *row->place &&
	       !json_object_get(target->sockets, row->place);
}

static void describe_rate(const struct target *target, json_t *count, const struct row *row,
			  double scale, double ceiling)
{
	double seconds = rows_seconds(target->rows);
	bool by_interval = row->intervals > 0;

	/* VTune's functions add up like intervals, but have no times. */
	if (seconds < SHORTEST_STEP || row->absence || (by_interval && !target->rows->stamps))
		return;
	json_object_set_new(count, "seconds", json_real(seconds));
	json_object_set_new(count, "peak_seconds",
			    json_real(by_interval ? row->peak_seconds : seconds));
	set_number(count, "peak_rate",
		   scale * (by_interval ? row->peak_rate : row->value / seconds));
	set_number(count, "ceiling", ceiling / LINE_BYTES);
}

static void describe_traffic(const struct target *target, json_t *count, const struct row *row,
			     const struct imported_event *event, double scale)
{
	bool channel = *row->box || row->copy || event->meaning.slots;
	struct span place = span_of(row->place);
	bool named = span_like(place, "socket*|package*") ||
		     (*place.at == 'S' && perf_is_aggregate(place));
	long socket = named && strpbrk(place.at, DIGITS)
			      ? strtol(strpbrk(place.at, DIGITS), NULL, 10)
			      : -1;
	size_t places = json_object_size(target->sockets);
	double ceiling = channel ? CHANNEL_CEILING : socket >= 0 ? SOCKET_CEILING : SYSTEM_CEILING;

	if (socket < 0 && *row->place && places > 1 && places <= MOST_SOCKETS)
		json_object_set(count, "socket", json_object_get(target->sockets, row->place));
	else if (socket >= 0 && socket < MOST_SOCKETS)
		json_object_set_new(count, "socket", json_integer(socket));
	if (event->meaning.client && !span_has(event->name.pmu, "free_running"))
		ceiling = CLIENT_CEILING;
	if (channel && !*event->aside && !(event->has_total && event->has_units))
		json_object_set_new(count, "channel", json_true());
	set_number(count, "slots", event->meaning.slots);
	set_number(count, "bytes", LINE_BYTES);
	describe_rate(target, count, row, scale, ceiling);
}

static void describe(json_t *count, const struct row *row, const struct imported_event *event)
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

	set_number(count, "line", (double)row->line);
	set_text(count, "rings", rings[event->name.rings]);
	set_text(count, "aside", event->aside);
	set_text(count, "assumed", event->meaning.depends);
	set_text(count, "other_role", event->meaning.other_role);
	set_text(count, "other_cpus", event->meaning.other_cpus);
	if (event->meaning.prefetches)
		json_object_set_new(count, "prefetches", json_true());
	if (*row->percent_of && !row->absence && row->readings == 1) {
		json_object_set_new(count, "printed_percent", json_real(row->percent));
		set_text(count, "printed_of", row->percent_of);
	}
	/* Intervals that were not counted are not covered, unless a percentage accounts for them.
	 */
	set_number(count, "intervals",
		   (double)(row->intervals && !row->absence && row_running(row) == 100
				    ? row->readings
				    : row->intervals));
	set_number(count, "period", row->period);
	if (!row->absence && row_running(row) != 100)
		json_object_set_new(count, "running", json_real(row_running(row)));
	if (name_is_hybrid(&event->name))
		json_object_set_new(count, "core_kind",
				    json_stringn(event->name.pmu.at, event->name.pmu.length));
}

static const char *name_unit(const struct target *target, const struct row *row, bool shared,
			     char *unit, size_t size)
{
	bool lone_column = shared && target->rows->has_fillers && *row->box &&
			   json_object_size(target->sockets) == 1;

	*unit = '\0';
	text_append(unit, size, "%s", lone_column ? "" : row->place);
	if (*row->box)
		text_join(unit, size, " ", row->box);
	if (row->copy)
		text_append(unit, size, "%s#%u", *unit ? " " : "", row->copy);
	return *unit ? unit : NULL;
}

static const char *scope_of(const struct target *target, const struct row *row,
			    const struct imported_event *event)
{
	if (span_is(event->name.pmu, "amd_l3") || span_starts(span_of(row->box), "CPMC"))
		return "shared-cache";
	if (is_shared(event))
		return "socket";
	if (span_starts(span_of(row->place), "CPU") || perf_is_aggregate(span_of(row->place)))
		return "cpu";
	return target->rows->scope;
}

static void add_row(const struct target *target, const struct row *row,
		    const struct imported_event *event)
{
	static const char *const statuses[] = { NULL, STATUS_NOT_COUNTED, STATUS_UNSUPPORTED };
	const char *role = event->meaning.role;
	const char *measure = strcmp(row->measure, MEASURE_RATE) == 0 ? "MB" : row->measure;
	double bytes = *role ? number_unit_bytes(span_of(measure)) : 0;
	double scale = bytes ? bytes / LINE_BYTES : 1;
	bool part = event->taken && event->has_total && row_has_unit(row) && !row->absence;
	char unit[2 * NAME_LIMIT + 16];
	const struct count plain = {
		.event = event->spelling,
		.role = role,
		.unit = name_unit(target, row, is_shared(event), unit, sizeof(unit)),
		.scope = scope_of(target, row, event),
		.status = statuses[row->absence],
		.value = bytes ? round(row->value * scale) : row->value,
	};
	json_t *count = record_add_count(target->experiment, &plain);

	if (!row->absence)
		json_object_set_new(count, "value", value_amount(plain.value));
	if (*role && !*row->measure && plain.value != floor(plain.value))
		json_object_set_new(target->experiment, "averages", json_true());
	describe(count, row, event);
	set_number(count, "run", target->run);
	set_text(count, bytes ? "converted_from" : "measure", row->measure);
	if (span_like(span_of(role), MEMORY_ROLES))
		describe_traffic(target, count, row, event, scale);
	else if (span_like(span_of(role), CORE_TRAFFIC) && *row->place &&
		 (target->rows->has_fillers || span_starts(span_of(row->place), "CPU")))
		describe_rate(target, count, row, scale, CORE_CEILING);
	if (part) {
		json_object_set_new(count, "part", json_true());
		set_text(count, "aside", "this is the sum of its units, and a total is stated");
	} else if (event->taken && !row->absence) {
		json_t *totals = json_object_get(target->experiment, "totals");

		json_object_set_new(totals, role,
				    value_amount(field_number(totals, role) + plain.value));
	}
}

void counts_add(json_t *experiment, const struct part *part, const struct imported_events *events)
{
	const struct rows *rows = &part->rows;
	const struct target target = { experiment, rows, part->run, find_sockets(rows, events) };

	for (size_t i = 0; i < rows->count; i++) {
		const struct imported_event *event = &events->all[events->of_row[i]];

		if (!is_shared(event) || !is_filler(&target, rows->all[i]))
			add_row(&target, rows->all[i], event);
	}
	json_decref(target.sockets);
}
