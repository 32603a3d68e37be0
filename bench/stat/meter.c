#include "bench/stat/meter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/stat/stay.h"

#define TAKEN_REMEDY "stop the other user of the counters, or count fewer events"

/* One count of the record: an event on one unit, or summed over several CPUs. */
struct line {
	json_t *count;
	const struct pmu_event *event; /* NULL for an uncore counter's */
	int group;		       /* the CPU or socket that it sums */
	uint64_t value, before_interval;
	bool lost;
};

/* Events that are counted together, for one task or CPU. */
struct gauge {
	struct counters counters;
	size_t lines[MAX_COUNTERS], count;
};

struct meter {
	struct meter_spec spec;
	struct gauge *gauges;
	struct line *lines;
	size_t gauge_count, line_count;
	struct counters sentinel; /* its `ops` are NULL unless perf follows a process */
	struct stay stay;
	struct uncore *uncore;
	size_t first_uncore_line;
	size_t counts_before; /* in the experiment, of earlier runs */
	bool concluded, moved;
	char disturbance[256]; /* a cause and its remedy */
};

static int add_line(struct meter *meter, struct line line, struct error *err)
{
	struct line *lines = reallocarray(meter->lines, meter->line_count + 1, sizeof(*lines));

	if (!lines)
		return error_no_memory(err);
	meter->lines = lines;
	lines[meter->line_count++] = line;
	return 0;
}

static bool is_of_task(const struct line *line)
{
	return field_is(line->count, "scope", "task");
}

/* A choice begins with its event. */
static const struct choice *choice_of(const struct pmu_event *event)
{
	return (const struct choice *)event;
}

/* `cpu` is NULL for the program's tasks. */
static int find_line(struct meter *meter, const struct pmu_event *event,
		     const struct topology_cpu *cpu, size_t *index, struct error *err)
{
	enum reach reach = meter->spec.reach;
	bool by_socket = cpu && reach == REACH_PER_SOCKET, whole = !cpu || reach == REACH_SYSTEM;
	int group = whole ? 0 : by_socket ? cpu->package : (int)cpu->id;
	char unit[32];

	for (*index = 0; *index < meter->line_count; ++*index)
		if (meter->lines[*index].event == event && meter->lines[*index].group == group)
			return 0;
	snprintf(unit, sizeof(unit), "%s%d", by_socket ? "S" : "CPU", group);

	json_t *count = record_add_choice(meter->spec.experiment, choice_of(event),
					  cpu ? "cpu" : "task", whole ? NULL : unit);

	if (!whole)
		json_object_set_new(count, "socket", json_integer(cpu->package));
	return add_line(meter, (struct line){ .count = count, .event = event, .group = group },
			err);
}

/* A shared register must always be reached through the same CPU, or it is journaled twice. */
static unsigned offcore_cpu(const struct meter *meter, const struct topology_cpu *cpu)
{
	const struct lab *lab = meter->spec.lab;
	const struct topology_cpu *first = lab->machine.topology.cpus;

	if (!lab->pmu.family->offcore_shared || cpu->l2 < 0)
		return cpu->id;
	if (cpu->l2 == lab->reader->l2)
		return lab->reader->id;
	while (first->l2 != cpu->l2)
		first++;
	return first->id;
}

static int add_gauge(struct meter *meter, const struct pmu_pass *pass,
		     const struct topology_cpu *cpu, bool by_register, struct error *err)
{
	struct lab *lab = meter->spec.lab;

	if (pass->count == 0)
		return 0;

	struct gauge *gauges = reallocarray(meter->gauges, meter->gauge_count + 1, sizeof(*gauges));

	if (!gauges)
		return error_no_memory(err);
	meter->gauges = gauges;

	struct gauge *gauge = &gauges[meter->gauge_count];
	int status = by_register ? counters_open_msr(&gauge->counters, lab->session, &lab->pmu,
						     cpu->id, offcore_cpu(meter, cpu), err)
				 : counters_attach_perf(&gauge->counters, &lab->machine.perf,
							&lab->pmu, cpu ? -1 : meter->spec.pid,
							cpu ? (int)cpu->id : -1, err);

	if (status < 0)
		return -1;
	meter->gauge_count++;
	gauge->count = pass->count;
	for (size_t i = 0; i < pass->count; i++)
		if (find_line(meter, pass->slots[i].event, cpu, &gauge->lines[i], err) < 0)
			return -1;
	return gauge->counters.ops->program(gauge->counters.self, pass, err);
}

/* Software events take no counter, so they stay out of the group that may have to wait for some. */
static int open_target(struct meter *meter, const struct topology_cpu *cpu, struct error *err)
{
	const struct selection *selection = meter->spec.selection;
	const struct lab *lab = meter->spec.lab;
	struct pmu_pass pass;

	selection_pass(selection, meter->spec.run, &lab->pmu, &pass);
	if (add_gauge(meter, &pass, cpu || !lab->session ? cpu : lab->reader, lab->session, err) <
	    0)
		return -1;
	pass.count = 0;
	for (size_t i = 0; i < selection->count; i++) {
		const struct choice *choice = &selection->choices[i];

		if (choice->run == meter->spec.run && choice->event.kind == EVENT_SOFTWARE)
			pass.slots[pass.count++] = (struct pmu_slot){ .event = &choice->event };
		if (pass.count < MAX_COUNTERS && i + 1 < selection->count)
			continue;
		if (add_gauge(meter, &pass, cpu, false, err) < 0)
			return -1;
		pass.count = 0;
	}
	return 0;
}

/* The registers' lines come first, if there are any. */
static void open_stay(struct meter *meter)
{
	struct lab *lab = meter->spec.lab;

	if (meter->spec.pid > 0 && meter->line_count > 0 && !is_of_task(&meter->lines[0]))
		stay_open(&meter->stay, &lab->machine.perf, &lab->pmu, meter->spec.pid,
			  lab->reader->id);
}

bool meter_sees_moves(const struct meter *meter)
{
	return meter->stay.there.ops != NULL;
}

void meter_lose_pinned(struct meter *meter)
{
	meter->moved = true;
	for (size_t i = 0; i < meter->line_count; i++)
		meter->lines[i].lost |= meter->lines[i].event && !is_of_task(&meter->lines[i]);
}

/*
 * The kernel drops a task's events when exec raises its privileges, and they then read as zero. No
 * program starts without a page fault, so a count of those tells.
 */
static int open_sentinel(struct meter *meter, struct error *err)
{
	static const struct pmu_event faults = { "page-faults", .kind = EVENT_SOFTWARE,
						 .code = PERF_COUNT_SW_PAGE_FAULTS };
	const struct pmu_pass pass = { .slots = { { .event = &faults } }, .count = 1 };
	struct lab *lab = meter->spec.lab;
	size_t i = 0;

	while (i < meter->line_count && !is_of_task(&meter->lines[i]))
		i++;
	if (i == meter->line_count || meter->spec.pid == 0)
		return 0;
	if (counters_attach_perf(&meter->sentinel, &lab->machine.perf, &lab->pmu, meter->spec.pid,
				 -1, err) < 0)
		return -1;
	return meter->sentinel.ops->program(meter->sentinel.self, &pass, err);
}

static int open_cores(struct meter *meter, struct error *err)
{
	const struct topology *topology = &meter->spec.lab->machine.topology;

	if (meter->spec.reach == REACH_PROGRAM) {
		if (open_target(meter, NULL, err) < 0)
			return -1;
		open_stay(meter);
		return open_sentinel(meter, err);
	}
	for (size_t i = 0; i < topology->cpu_count; i++)
		if (open_target(meter, &topology->cpus[i], err) < 0)
			return -1;
	return 0;
}

static int open_uncore(struct meter *meter, struct error *err)
{
	const struct selection *selection = meter->spec.selection;
	const struct uncore_counter *counter;
	const char *names[MOST_CHOICES];
	size_t count = selection_uncore_names(selection, meter->spec.run, names);

	meter->first_uncore_line = meter->line_count;
	if (count > 0 && uncore_open(&meter->uncore, meter->spec.site, names, count, err) < 0)
		return -1;
	for (size_t i = 0; (counter = uncore_at(meter->uncore, i)); i++) {
		json_t *entry = record_add_uncore_count(meter->spec.experiment, counter, 0);
		const struct choice *choice = selection->choices;

		while (strcmp(choice->event.name, counter->event) != 0)
			choice++;
		choice_describe(entry, choice);
		if (add_line(meter, (struct line){ .count = entry }, err) < 0)
			return -1;
	}
	return 0;
}

int meter_open(struct meter **meter, const struct meter_spec *spec, struct error *err)
{
	*meter = calloc(1, sizeof(**meter));
	if (!*meter)
		return error_no_memory(err);
	(*meter)->spec = *spec;
	(*meter)->counts_before = json_array_size(json_object_get(spec->experiment, "counts"));
	if (open_cores(*meter, err) == 0 && open_uncore(*meter, err) == 0)
		return 0;
	meter_close(*meter);
	*meter = NULL;
	return -1;
}

int meter_start(struct meter *meter, struct error *err)
{
	for (size_t i = 0; i < meter->gauge_count; i++)
		if (meter->gauges[i].counters.ops->start(meter->gauges[i].counters.self, err) < 0)
			return -1;
	return meter->uncore ? uncore_skip(meter->uncore, err) : 0;
}

static void lose(struct meter *meter, struct line *line, const char *cause, const char *remedy)
{
	line->lost = true;
	snprintf(meter->disturbance, sizeof(meter->disturbance), "%s; %s", cause, remedy);
}

static int lose_all(struct meter *meter)
{
	for (size_t i = 0; i < meter->line_count; i++)
		meter->lines[i].lost = true;
	return -1;
}

int meter_read(struct meter *meter, struct error *err)
{
	const struct uncore_counter *counter;
	struct pmu_reading reading;

	if (meter->uncore && uncore_read(meter->uncore, err) < 0)
		return lose_all(meter);
	for (size_t i = 0; i < meter->line_count; i++)
		meter->lines[i].value = 0;
	for (size_t i = 0; (counter = uncore_at(meter->uncore, i)); i++) {
		struct line *line = &meter->lines[meter->first_uncore_line + i];

		line->value = counter->value;
		line->lost |= counter->state == UNCORE_ABSENT;
		if (counter->state == UNCORE_DISTURBED)
			lose(meter, line, "another program used the same uncore units",
			     TAKEN_REMEDY);
	}
	for (size_t at = 0; at < meter->gauge_count; at++) {
		struct gauge *gauge = &meter->gauges[at];

		if (gauge->counters.ops->read(gauge->counters.self, &reading, err) < 0)
			return lose_all(meter);
		for (size_t i = 0; i < gauge->count; i++) {
			meter->lines[gauge->lines[i]].value += reading.values[i];
			if (reading.disturbance == DISTURBED_REPROGRAMMED)
				lose(meter, &meter->lines[gauge->lines[i]], reading.detail,
				     TAKEN_REMEDY);
		}
	}

	int left = stay_was_left(&meter->stay, err);

	if (left == 1)
		meter_lose_pinned(meter);
	return left < 0 ? lose_all(meter) : 0;
}

static void consult_sentinel(struct meter *meter)
{
	struct pmu_reading reading;
	struct error ignored;

	if (!meter->sentinel.ops ||
	    meter->sentinel.ops->read(meter->sentinel.self, &reading, &ignored) < 0 ||
	    reading.values[0] > 0)
		return;
	for (size_t i = 0; i < meter->line_count; i++)
		if (is_of_task(&meter->lines[i]))
			lose(meter, &meter->lines[i],
			     "perf does not follow a command that gains privileges, such as a "
			     "set-user-ID one",
			     "run it as root, with --as-root under sudo");
}

int meter_stop(struct meter *meter, struct error *err)
{
	for (size_t i = 0; i < meter->gauge_count; i++)
		if (meter->gauges[i].counters.ops->stop(meter->gauges[i].counters.self, err) < 0)
			return lose_all(meter);
	consult_sentinel(meter);
	return meter_read(meter, err);
}

void meter_end_interval(struct meter *meter)
{
	for (size_t at = 0; at < meter->line_count; at++) {
		struct line *line = &meter->lines[at];

		if (!json_object_get(line->count, "series"))
			json_object_set_new(line->count, "series", json_array());
		json_array_append_new(json_object_get(line->count, "series"),
				      line->lost
					      ? json_null()
					      : json_integer(line->value - line->before_interval));
		line->before_interval = line->value;
	}
}

void meter_conclude(struct meter *meter, double seconds)
{
	meter->concluded = true;
	for (size_t at = 0; at < meter->line_count; at++) {
		struct line *line = &meter->lines[at];

		if (field_is(line->count, "status", STATUS_UNSUPPORTED))
			continue;
		json_object_update_new(
			line->count,
			json_pack("{s:s, s:o, s:f}", "status",
				  line->lost ? STATUS_NOT_COUNTED : STATUS_COUNTED, "value",
				  line->lost ? json_null() : json_integer(line->value), "seconds",
				  seconds));
	}
	if (meter->moved)
		record_add_finding(meter->spec.lab->record,
				   field_text(meter->spec.experiment, "name"), RESULT_SKIP,
				   CAUSE_PLACEMENT,
				   "The command, or a child of it, did not stay on CPU %u, so that "
				   "CPU's counts are not its own; use --backend perf, or -a.",
				   meter->spec.lab->reader->id);
	if (*meter->disturbance)
		record_add_finding(meter->spec.lab->record,
				   field_text(meter->spec.experiment, "name"), RESULT_SKIP,
				   CAUSE_COUNTERS_TAKEN,
				   "Some events were not counted, and nothing is scaled up: %s.",
				   meter->disturbance);
}

void meter_close(struct meter *meter)
{
	if (!meter)
		return;

	json_t *counts = json_object_get(meter->spec.experiment, "counts");

	while (!meter->concluded && json_array_size(counts) > meter->counts_before)
		json_array_remove(counts, json_array_size(counts) - 1);
	uncore_close(meter->uncore);
	if (meter->sentinel.ops)
		meter->sentinel.ops->close(meter->sentinel.self);
	stay_close(&meter->stay);
	for (size_t i = 0; i < meter->gauge_count; i++)
		meter->gauges[i].counters.ops->close(meter->gauges[i].counters.self);
	free(meter->gauges);
	free(meter->lines);
	free(meter);
}
