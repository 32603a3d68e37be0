#include "bench/suite/explain.h"

#include <limits.h>

#include "bench/record/import/counts.h"
#include "bench/record/import/cpu_clues.h"
#include "bench/record/record.h"
#include "bench/verdict/reconcile.h"
#include "msr/base/text.h"

#define ENTRY_NAME_SIZE (NAME_MAX + 2 * LABEL_SIZE + 64)

/* One input, while its parts become entries. */
struct input {
	const struct explain_request *request;
	const struct scan *scan;
	const char *path;
	char name[NAME_MAX + 16];
	bool several_runs, several_groups;
	struct profile *named;	 /* the profile of the CPU that the last part names, or NULL */
	struct catalog *catalog; /* of the profile in use, or NULL */
};

static bool has_input(const json_t *record, const char *name)
{
	json_t *text = value_text(name);
	const json_t *experiment;
	bool found = false;
	size_t i;

	json_array_foreach (json_object_get(record, "experiments"), i, experiment)
		found |= json_equal(json_object_get(experiment, "file"), text) ||
			 json_equal(json_object_get(experiment, "name"), text);
	json_decref(text);
	return found;
}

/* The file's name, made unique within the record. */
static void name_input(struct input *input, const json_t *record)
{
	const char *base = basename(input->path);

	snprintf(input->name, sizeof(input->name), "%.*s", NAME_MAX, base);
	for (unsigned copy = 2; has_input(record, input->name); copy++)
		snprintf(input->name, sizeof(input->name), "%.*s (%u)", NAME_MAX, base, copy);
}

/* An entry's name has only as much as tells it from the input's others. */
static json_t *add_experiment(json_t *record, const struct input *input, const struct part *part)
{
	static const char *const kinds[] = {
		[LEVEL_RUN] = "run",
		[LEVEL_REGION] = "region",
		[LEVEL_TOTAL] = "total",
	};
	char name[ENTRY_NAME_SIZE] = "";

	text_append(name, sizeof(name), "%s", input->name);
	if (input->several_runs)
		text_append(name, sizeof(name), ", run %u", part->run + 1);
	if (input->several_groups && *part->group)
		text_append(name, sizeof(name), ", group %s", part->group);
	if (*part->region && input->scan->parts.count > 1)
		text_append(name, sizeof(name), ", region %s", part->region);

	/* The true number is that of a whole run. */
	json_t *experiment =
		record_add_experiment(record, name, part->in_total ? 0 : input->request->accesses);

	json_object_set_new(experiment, "file", value_text(input->name));
	json_object_set_new(experiment, "part", json_string(kinds[part->level]));
	json_object_set_new(experiment, "run", json_integer(part->run));
	json_object_set_new(experiment, "group", value_text(*part->group ? part->group : NULL));
	json_object_set_new(experiment, "region", value_text(*part->region ? part->region : NULL));
	return experiment;
}

/* The record has one machine, so a fact stays there only while every input agrees on it. */
static void set_machine_fact(json_t *record, json_t *experiment, const char *key, const char *text)
{
	json_t *machine = json_object_get(record, "machine");

	json_object_set_new(experiment, key, value_text(text && *text ? text : NULL));
	if (json_array_size(json_object_get(record, "experiments")) == 1)
		json_object_set(machine, key, json_object_get(experiment, key));
	else if (!json_equal(json_object_get(machine, key), json_object_get(experiment, key)))
		json_object_set_new(machine, key, json_null());
}

/* Returns how many lines were not understood. */
static size_t note_lines(json_t *record, const struct input *input)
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
		record_add_note(record, "%s: not understood, and so in no total: %s.", input->name,
				lines);
	if (parts->assumed_whole)
		record_add_note(
			record,
			"%s: line %zu: the '.' in \"%s\" was taken to mark thousands, since "
			"counts are whole.",
			input->name, parts->assumed_whole->line, parts->assumed_whole->text);
	return count;
}

static void note_repeat(json_t *record, const json_t *experiment, const struct rows *rows,
			const struct imported_events *events)
{
	for (size_t i = 0; i < rows->count; i++) {
		if (!rows->all[i]->repeat_line || !*events->all[events->of_row[i]].meaning.role)
			continue;
		record_add_note(
			record,
			"%s: line %zu gives %s again within one run. The first value is used.",
			field_text(experiment, "name"), rows->all[i]->repeat_line,
			rows->all[i]->event);
		return;
	}
}

static void note_profile(json_t *record, const struct input *input, const struct cpu_name *cpu)
{
	const struct profile *profile = input->request->profile;

	if (profile && cpu->profile && strcmp(cpu->profile, profile->name) != 0 &&
	    strcmp(cpu->profile, "architectural") != 0)
		record_add_note(record, "%s names a CPU of the profile %s, but %s was used.",
				input->name, cpu->profile, profile->name);
}

/* For each of the entry's "events", what its name or the CPU's profile says beyond its role. */
static void add_words(json_t *experiment, const struct imported_events *events)
{
	json_t *words = json_object(), *event;
	size_t i;

	for (i = 0; i < events->count; i++) {
		json_t *spelling = value_text(events->all[i].spelling);

		json_object_set_new(words, json_string_value(spelling),
				    json_pack("{s:s*, s:s*}", "includes",
					      events->all[i].meaning.includes, "excludes",
					      events->all[i].meaning.excludes));
		json_decref(spelling);
	}
	json_array_foreach (json_object_get(experiment, "events"), i, event)
		json_object_update(event, json_object_get(words, field_text(event, "event")));
	json_decref(words);
}

static void add_entry(json_t *record, const struct input *input, const struct part *part,
		      const struct imported_events *events, const struct profile *profile)
{
	json_t *experiment = add_experiment(record, input, part);
	double seconds = rows_seconds(&part->rows);
	size_t unread = part == input->scan->parts.all[0] ? note_lines(record, input) : 0;

	/* A run time of perf's is that of all threads together: right for judging multiplexing. */
	seconds = seconds > 0 ? seconds : part->rows.enabled;
	json_object_set_new(experiment, "from", json_string(input->scan->reader->name));
	set_machine_fact(record, experiment, "cpu", part->cpu.text);
	set_machine_fact(record, experiment, "profile", profile ? profile->name : NULL);
	json_object_set_new(experiment, "maker", value_text(events->maker));
	json_object_set_new(experiment, "generation", value_text(events->generation));
	json_object_set_new(experiment, "generation_clue",
			    value_text(events->generation ? events->clue : NULL));
	json_object_set_new(experiment, "placement", value_text(input->request->placement));
	json_object_set_new(experiment, "seconds", seconds > 0 ? json_real(seconds) : json_null());
	json_object_set_new(experiment, "unread_lines", json_integer((json_int_t)unread));
	counts_add(experiment, part, events);
	note_repeat(record, experiment, &part->rows, events);
	reconcile_imported(record, experiment, profile);
	add_words(experiment, events);
}

static void drop_profile(struct input *input)
{
	if (input->catalog)
		catalog_close(input->catalog);
	profile_free(input->named);
	input->catalog = NULL;
	input->named = NULL;
}

static int add_part(json_t *record, struct input *input, size_t index, struct error *err)
{
	const struct explain_request *request = input->request;
	struct part *const *all = input->scan->parts.all;
	const struct part *part = all[index];
	bool other_cpu = index == 0 || strcmp(part->cpu.text, all[index - 1]->cpu.text) != 0;
	struct imported_events events = { 0 };

	if (other_cpu) {
		drop_profile(input);
		note_profile(record, input, &part->cpu);
		if (!request->profile && cpu_name_profile(&part->cpu, &input->named, err) < 0)
			return -1;
	}

	const struct profile *profile = request->profile ? request->profile : input->named;

	if (other_cpu && profile &&
	    catalog_open(&input->catalog, profile, request->event_dir, err) < 0)
		return -1;

	int status = events_gather(&events, &part->rows, input->path, err);

	if (status == 0) {
		cpu_clues_find(&events, part->cpu.text, profile);
		events_interpret(&events, input->catalog);
		add_entry(record, input, part, &events, profile);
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

int explain_input(json_t *record, FILE *file, const char *path,
		  const struct explain_request *request, struct error *err)
{
	struct scan scan;
	struct input input = { .request = request, .scan = &scan, .path = path };
	const struct parts *parts = &scan.parts;
	int status = scan_input(&scan, file, path, request->format, err);

	if (status == 0)
		status = check_expect(&input, err);
	name_input(&input, record);
	for (size_t i = 1; i < parts->count; i++) {
		input.several_runs |= parts->all[i]->run > 0;
		input.several_groups |= strcmp(parts->all[i]->group, parts->all[0]->group) != 0;
	}
	for (size_t i = 0; status == 0 && i < parts->count; i++)
		status = add_part(record, &input, i, err);
	drop_profile(&input);
	parts_free(&scan.parts);
	return status;
}
