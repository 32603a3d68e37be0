#include "bench/import/import.h"

#include <math.h>

#include "bench/import/counts.h"
#include "bench/import/cpu_clues.h"

/* One input, while its parts become measurements. */
struct input {
	struct run *run;
	const struct import_request *request;
	const struct scan *scan;
	const char *path, *name;
	bool several_runs, several_groups;
	const struct profile *profile; /* of the last part; may be NULL */
	bool e_cores;		       /* the profile was chosen for those */
	struct catalog *catalog;       /* of that profile, or NULL */
};

static bool has_input(const struct run *run, const char *name)
{
	for_each (measurement, run->measurements)
		if (text_is(measurement->import->file, name) || text_is(measurement->name, name))
			return true;
	return false;
}

/* The file's name, made unique within the run. */
static const char *name_input(const struct run *run, const char *path)
{
	const char *name = pool_format(run->pool, "%s", basename(path));

	for (unsigned copy = 2; has_input(run, name); copy++)
		name = pool_format(run->pool, "%s (%u)", basename(path), copy);
	return name;
}

/* It has only as much as tells it from the input's other parts. */
static const char *name_part(const struct input *input, const struct part *part)
{
	struct pool *pool = input->run->pool;
	const char *name = input->name;

	if (input->several_runs)
		name = pool_format(pool, "%s, run %u", name, part->run + 1);
	if (input->several_groups && *part->group)
		name = pool_format(pool, "%s, group %s", name, part->group);
	if (*part->region && input->scan->parts.count > 1)
		name = pool_format(pool, "%s, region %s", name, part->region);
	return name;
}

/* The run has one machine, so a fact stays there only while every input agrees on it. */
static void agree(const struct run *run, const char **fact, const char *text)
{
	*fact = run->measurements.count == 1 || text_is(*fact, text) ? text : NULL;
}

/* Returns how many lines were not understood. */
static size_t note_lines(const struct input *input)
{
	const struct parts *parts = &input->scan->parts;
	const struct line_notes *unread = &parts->unread, *strays = &parts->strays;
	/* Around a tool's own output, a line with no event's name is the program's. */
	size_t count = unread->count + (parts->signed_by_tool ? 0 : strays->count);
	char lines[NOTED_LINES * 128] = "";

	for (size_t i = 0; i < MIN(count, NOTED_LINES); i++) {
		const struct line_note *note =
			i < unread->count ? &unread->first[i] : &strays->first[i - unread->count];

		text_append(lines, sizeof(lines), "%sline %zu, \"%s\"", i ? "; " : "", note->line,
			    note->text);
	}
	if (count > NOTED_LINES)
		text_append(lines, sizeof(lines), "; and %zu more", count - NOTED_LINES);
	if (count)
		run_add_note(input->run, "%s: not understood, and so in no total: %s.", input->name,
			     lines);
	if (parts->assumed_whole)
		run_add_note(input->run,
			     "%s: line %zu: the '.' in \"%s\" was taken to mark thousands, since "
			     "counts are whole.",
			     input->name, parts->assumed_whole->line, parts->assumed_whole->text);
	return count;
}

static void note_repeat(const struct input *input, const char *name, const struct rows *rows,
			const struct imported_events *events)
{
	for (size_t i = 0; i < rows->count; i++) {
		if (!rows->all[i]->repeat_line || !*events->all[events->of_row[i]].meaning.role)
			continue;
		run_add_note(input->run,
			     "%s: line %zu gives %s again within one run. The first value is used.",
			     name, rows->all[i]->repeat_line, rows->all[i]->event);
		return;
	}
}

static void note_profile(const struct input *input, const struct cpu_name *cpu)
{
	const struct profile *profile = input->run->profile;

	if (profile && cpu->profile && strcmp(cpu->profile, profile->name) != 0 &&
	    strcmp(cpu->profile, "architectural") != 0)
		run_add_note(input->run, "%s names a CPU of the profile %s, but %s was used.",
			     input->name, cpu->profile, profile->name);
}

static void add_measurement(const struct input *input, const struct part *part,
			    const struct imported_events *events)
{
	struct run *run = input->run;
	struct pool *pool = run->pool;
	struct measurement *measurement = measurement_new(pool, name_part(input, part));
	const struct import import = {
		.from = input->scan->reader->name,
		.file = input->name,
		.part = part->kind,
		.run = part->run,
		.group = pool_text(pool, part->group),
		.region = pool_text(pool, part->region),
		.cpu = pool_text(pool, part->cpu.text),
		.profile_name = input->profile ? input->profile->name : NULL,
		.profile = input->profile,
		.maker = events->maker,
		.generation = events->generation,
		.generation_clue = events->generation ? pool_text(pool, events->clue) : NULL,
		.placement = input->request->placement,
		.unread_lines = part == input->scan->parts.all[0] ? note_lines(input) : 0,
	};
	/* A run time of perf's is that of all threads together: right for judging multiplexing. */
	double seconds =
		rows_seconds(&part->rows) > 0 ? rows_seconds(&part->rows) : part->rows.enabled;

	measurement->import = POOL_COPY(pool, import);
	measurement->seconds = seconds > 0 ? seconds : NAN;
	/* The true number is that of a whole run. */
	measurement->accesses = part->in_total ? 0 : input->request->accesses;
	list_add(pool, run->measurements, measurement);
	agree(run, &run->machine.cpu, import.cpu);
	agree(run, &run->machine.profile, import.profile_name);
	counts_add(pool, measurement, part, events);
	note_repeat(input, measurement->name, &part->rows, events);
}

static void close_catalog(struct input *input)
{
	if (input->catalog)
		catalog_close(input->catalog);
	input->catalog = NULL;
}

static int choose_profile(struct input *input, const struct cpu_name *cpu, struct error *err)
{
	struct run *run = input->run;
	struct profile *named = NULL;

	close_catalog(input);
	note_profile(input, cpu);
	if (!run->profile && profile_for_cpu_name(&named, cpu, err) < 0)
		return -1;
	/* A hybrid CPU's name stands for its P-cores. */
	if (named && input->e_cores && named->cpus.ranges[0].cores == CORE_P) {
		struct cpu_id id = named->cpu;

		id.efficiency_core = true;
		profile_free(named);
		if (profile_for_cpu(&named, &id, err) < 0)
			return -1;
	}
	input->profile = run->profile ? run->profile : run_keep_profile(run, named);
	if (!input->profile)
		return 0;
	return catalog_open(&input->catalog, input->profile, input->request->event_dir, err);
}

static int add_part(struct input *input, size_t index, struct error *err)
{
	struct part *const *all = input->scan->parts.all;
	const struct part *part = all[index];
	struct imported_events events;
	int status = events_gather(&events, &part->rows, input->path, err);

	if (status == 0 && (index == 0 || !text_is(part->cpu.text, all[index - 1]->cpu.text) ||
			    input->e_cores != events.e_cores)) {
		input->e_cores = events.e_cores;
		status = choose_profile(input, &part->cpu, err);
	}
	if (status == 0) {
		cpu_clues_find(&events, part->cpu.text, input->profile);
		events_interpret(&events, input->catalog);
		add_measurement(input, part, &events);
	}
	events_free(&events);
	return status;
}

static int check_expect(const struct input *input, struct error *err)
{
	const char *measure = input->scan->parts.all[0]->rows.all[0]->measure;

	if (input->request->accesses &&
	    (strcmp(measure, MEASURE_SAMPLES) == 0 || strcmp(measure, MEASURE_RATE) == 0))
		return error_set(
			err, ERROR_USAGE, "leave out --expect, or count with perf stat",
			"%s is in %s, which a true number of lines cannot be compared with",
			input->path, measure);
	return 0;
}

int import_input(struct run *run, FILE *file, const char *path,
		 const struct import_request *request, struct error *err)
{
	struct scan scan;
	struct input input = { run, request, &scan, path, .name = name_input(run, path) };
	const struct parts *parts = &scan.parts;
	int status = scan_input(&scan, file, path, request->format, err);

	if (status == 0)
		status = check_expect(&input, err);
	for (size_t i = 1; i < parts->count; i++) {
		input.several_runs |= parts->all[i]->run > 0;
		input.several_groups |= strcmp(parts->all[i]->group, parts->all[0]->group) != 0;
	}
	for (size_t i = 0; status == 0 && i < parts->count; i++)
		status = add_part(&input, i, err);
	close_catalog(&input);
	parts_free(&scan.parts);
	return status;
}
