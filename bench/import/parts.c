#include "bench/import/parts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "msr/base/memory.h"

/* perf rounds each interval, so their sum and its summary differ by up to this share. */
#define ROUNDING 1e-4

#define MOST_COPIES 64

static void enter(struct parts *parts, struct part *part)
{
	parts->current = part;
	parts->rows = &part->rows;
	parts->last_row = NULL;
}

/* An empty part with the labels of `model`. */
static struct part *insert(struct parts *parts, size_t index, const struct part *model)
{
	struct part *part = must_have(malloc(sizeof(*part)));

	parts->all = must_have(reallocarray(parts->all, parts->count + 1, sizeof(struct part *)));
	*part = *model;
	part->tentative = part->nested = false;
	part->rows = (struct rows){
		.by_perf = model->rows.by_perf,
		.has_fillers = model->rows.has_fillers,
		.scope = model->rows.scope,
	};
	memmove(parts->all + index + 1, parts->all + index,
		(parts->count++ - index) * sizeof(struct part *));
	return parts->all[index] = part;
}

static void drop_last(struct parts *parts)
{
	struct part *last = parts->all[--parts->count];

	rows_free(&last->rows);
	free(last);
}

void parts_start(struct parts *parts, struct cpu_name *cpu)
{
	*parts = (struct parts){ .cpu = cpu };
	enter(parts, insert(parts, 0, &(struct part){ 0 }));
}

/*
 * Events also repeat within a run: as the leaders of several groups, in a quotation, and in perf's
 * summary of its intervals. A second run has mostly the first one's events, with other values.
 */
static bool continues(const struct part *part, const struct part *before)
{
	bool summary = before->rows.stamps && !part->rows.stamps;
	size_t changed = 0, fresh = 0;

	if (!part->rows.count || (!part->tentative && !summary))
		return false;
	for (size_t i = 0; i < part->rows.count; i++) {
		const struct row *row = part->rows.all[i];
		const struct row *twin = rows_find(&before->rows, row);

		fresh += !twin;
		changed += twin && fabs(twin->value - row->value) > summary * ROUNDING * row->value;
	}
	return summary ? !changed && !fresh : changed <= fresh;
}

/* Before the last part is left: it joins the one before, if it is no run of its own. */
static void close_last(struct parts *parts)
{
	struct part *last = parts->all[parts->count - 1];
	struct part *before = parts->count > 1 ? parts->all[parts->count - 2] : NULL;

	if (before && continues(last, before)) {
		parts->row_count -= before->rows.count + last->rows.count;
		if (!before->rows.stamps)
			rows_absorb(&before->rows, &last->rows, false);
		parts->row_count += before->rows.count;
		drop_last(parts);
		enter(parts, before);
	}
}

/* It takes the place of a last part that stayed empty. */
static void open_part(struct parts *parts, const struct part *model)
{
	bool empty = !parts->all[parts->count - 1]->rows.count;

	parts->too_many_parts |= parts->count > PART_LIMIT && !empty;
	if (empty)
		drop_last(parts);
	if (empty || !parts->too_many_parts)
		enter(parts, insert(parts, parts->count, model));
}

void parts_next_run(struct parts *parts)
{
	close_last(parts);

	struct part model = *parts->current;

	model.run++;
	parts->headed = false;
	open_part(parts, &model);
}

void parts_select(struct parts *parts, const char *group, const char *region)
{
	close_last(parts);

	struct part model = *parts->current;

	snprintf(model.group, LABEL_SIZE, "%s", group);
	snprintf(model.region, LABEL_SIZE, "%s", region);
	model.kind = *region ? PART_REGION : PART_RUN;
	for (size_t i = parts->count; i-- > 0 && parts->all[i]->run == model.run;) {
		if (strcmp(parts->all[i]->region, model.region) == 0 &&
		    strcmp(parts->all[i]->group, model.group) == 0) {
			enter(parts, parts->all[i]);
			return;
		}
	}
	open_part(parts, &model);
}

void parts_interval(struct parts *parts, double stamp)
{
	if (parts->rows->stamps ? stamp < parts->rows->stamp : parts->rows->count > 0)
		parts_next_run(parts);
	rows_interval(parts->rows, stamp);
}

void parts_elapsed(struct parts *parts, double seconds)
{
	parts->rows->elapsed = MAX(parts->rows->elapsed, seconds);
}

static void note_line(const struct parts *parts, struct line_note *note)
{
	if (!note->line) {
		note->line = parts->line;
		SPAN_TIDY(note->text, span_of(parts->text));
	}
}

static void add_note(const struct parts *parts, struct line_notes *notes)
{
	if (notes->count++ < NOTED_LINES)
		note_line(parts, &notes->first[notes->count - 1]);
}

void parts_unread(struct parts *parts)
{
	add_note(parts, &parts->unread);
}

static struct row *new_row(struct parts *parts, const struct reading *reading, struct row row)
{
	enum name_kind kind = name_kind(reading->event);
	char measure[NAME_LIMIT + 1], percent_of[NAME_LIMIT + 1];

	if (kind == NAME_OTHER && !reading->vouched && !parts->trusts_names) {
		add_note(parts, &parts->strays);
		return NULL;
	}
	parts->too_many_rows |= parts->row_count == ROW_LIMIT;
	if (parts->too_many_rows)
		return NULL;
	parts->row_count++;
	parts->current->cpu = *parts->cpu;
	row.measure = SPAN_COPY(measure, reading->measure);
	row.percent_of = SPAN_COPY(percent_of, reading->percent_of);
	row.percent = reading->percent;
	row.absence = reading->absence;
	row.line = parts->line;
	row.uncore = reading->uncore || kind == NAME_UNCORE;
	row.known = kind != NAME_OTHER;
	return rows_insert(parts->rows, row);
}

/* The row that a reading goes to, or NULL if it goes to none. */
static struct row *row_for(struct parts *parts, const struct reading *reading)
{
	char event[NAME_LIMIT + 1], place[NAME_LIMIT + 1], box[NAME_LIMIT + 1];
	struct row key = { .event = SPAN_COPY(event, reading->event),
			   .place = SPAN_COPY(place, reading->place),
			   .box = SPAN_COPY(box, reading->box) };
	struct row *row = rows_find(parts->rows, &key);

	while (row && reading->may_be_box && row->uncore && row->table == parts->rows->table &&
	       key.copy < MOST_COPIES) {
		row->copy = MAX(row->copy, 1);
		key.copy = row->copy + 1;
		row = rows_find(parts->rows, &key);
	}
	if (!row)
		return new_row(parts, reading, key);
	if (reading->adds ||
	    (reading->in_interval && row->intervals && row->table != parts->rows->table))
		return row;
	if (!reading->in_interval && (!parts->headed || row->intervals)) {
		parts_next_run(parts);
		parts->current->tentative = true;
		key.copy = 0;
		return parts->rows->count ? NULL : new_row(parts, reading, key);
	}
	if (row->absence && !row->intervals)
		return row;
	if (!row->repeat_line && !reading->absence && row->value != reading->number.value)
		row->repeat_line = parts->line;
	return NULL;
}

static void add_value(struct parts *parts, struct row *row, const struct reading *reading)
{
	const struct number *number = &reading->number;
	double running = reading->running ? reading->running : 100;
	double least = reading->whole ? number->value : number_as_fraction(number);
	double step = MAX(parts->rows->step, SHORTEST_STEP);
	size_t mark = number->doubt == ',';

	parts->last_row = row;
	row->absence = PRESENT;
	row->value += number->value;
	row->period = MAX(row->period, reading->period);
	row->running_sum += running;
	row->most_running = MAX(row->most_running, running);
	row->readings++;
	if (reading->in_interval && least > row->peak_rate * step) {
		row->peak_rate = least / step;
		row->peak_seconds = step;
	}
	if (!reading->in_interval)
		parts->rows->enabled = MAX(parts->rows->enabled, reading->enabled);
	if (number->decimal)
		parts->decimal_seen[number->decimal == ','] = true;
	if (!number->doubt || reading->whole)
		return;
	row->doubtful[mark] += number->value;
	if (number_unit_bytes(reading->measure))
		note_line(parts, &parts->size_doubt[mark]);
	else if (!reading->measure.length)
		note_line(parts, &parts->doubt[mark]);
}

void parts_add(struct parts *parts, const struct reading *reading)
{
	bool fits = MAX(MAX(reading->event.length, reading->measure.length),
			MAX(reading->place.length, reading->box.length)) <= NAME_LIMIT;
	struct row *row = fits ? row_for(parts, reading) : NULL;

	parts->last_row = NULL;
	if (!fits)
		parts_unread(parts);
	if (!row)
		return;
	parts->readings++;
	parts->known_readings += row->known;
	row->table = parts->rows->table;
	row->intervals += reading->in_interval;
	if (!reading->absence)
		add_value(parts, row, reading);
	else /* An interval in which others ran and this one did not leaves the sum short. */
		row->readings += reading->in_interval && reading->running && reading->running < 100;
}

/* The note of a line whose mark nothing settles, or NULL. */
static const struct line_note *ambiguity(const struct parts *parts, size_t mark)
{
	bool decimal = parts->decimal_seen[mark], grouping = parts->decimal_seen[!mark];

	if (parts->size_doubt[mark].line && decimal == grouping)
		return &parts->size_doubt[mark];
	/* With no evidence a count is whole, unless the input then has two marks for thousands. */
	if (parts->doubt[mark].line && decimal == grouping && (decimal || parts->doubt[!mark].line))
		return &parts->doubt[mark];
	return NULL;
}

static int settle_marks(struct parts *parts, const char *label, struct error *err)
{
	for (size_t mark = 0; mark < 2; mark++) {
		const struct line_note *note = ambiguity(parts, mark);

		if (note)
			return error_set(
				err, ERROR_USAGE,
				"write the number without marks between its thousands, and "
				"with more or fewer than three decimals",
				"%s: line %zu is ambiguous: the '%c' in \"%s\" could mark "
				"thousands or decimals",
				label, note->line, mark ? ',' : '.', note->text);
		for (size_t i = 0; parts->decimal_seen[mark] && i < parts->count; i++) {
			const struct rows *rows = &parts->all[i]->rows;

			for (size_t j = 0; j < rows->count; j++)
				rows->all[j]->value = rows->all[j]->value -
						      rows->all[j]->doubtful[mark] +
						      rows->all[j]->doubtful[mark] / 1000;
		}
	}
	if (parts->doubt[0].line && !parts->decimal_seen[0] && !parts->decimal_seen[1])
		parts->assumed_whole = &parts->doubt[0];
	return 0;
}

static bool are_siblings(const struct part *one, const struct part *other)
{
	return one->kind == PART_REGION && other->kind == PART_REGION && one->run == other->run &&
	       strcmp(one->group, other->group) == 0;
}

/* Puts a total before the region at `first`, if it has siblings. */
static void add_total(struct parts *parts, size_t first)
{
	const struct part *region = parts->all[first];
	size_t next = first + 1;

	while (next < parts->count && !are_siblings(region, parts->all[next]))
		next++;
	if (next == parts->count)
		return;

	struct part *total = insert(parts, first, region);

	total->kind = PART_TOTAL;
	*total->region = '\0';
	for (size_t i = first + 1; i < parts->count; i++) {
		struct part *part = parts->all[i];

		if (!are_siblings(region, part))
			continue;
		part->in_total = true;
		if (!part->nested)
			rows_absorb(&total->rows, &part->rows, true);
	}
}

int parts_finish(struct parts *parts, const char *label, struct error *err)
{
	close_last(parts);
	if (parts->count > 1 && !parts->all[parts->count - 1]->rows.count)
		drop_last(parts);
	if (parts->too_many_parts || parts->count > PART_LIMIT)
		return error_set(err, ERROR_USAGE, "split it into several files",
				 "%s has more than the limit of %d runs and regions", label,
				 PART_LIMIT);
	if (parts->too_many_rows)
		return error_set(err, ERROR_USAGE, "count fewer events, or add them up by socket",
				 "%s has more than the limit of %d pairs of event and unit", label,
				 ROW_LIMIT);
	if (settle_marks(parts, label, err) < 0)
		return -1;
	for (unsigned i = 0, run = 0, last = parts->all[0]->run; i < parts->count; i++) {
		run += parts->all[i]->run != last;
		last = parts->all[i]->run;
		parts->all[i]->run = run;
	}
	for (size_t i = 0; i < parts->count; i++)
		if (parts->all[i]->kind == PART_REGION && !parts->all[i]->in_total)
			add_total(parts, i);
	return 0;
}

void parts_free(struct parts *parts)
{
	while (parts->count)
		drop_last(parts);
	free(parts->all);
}
