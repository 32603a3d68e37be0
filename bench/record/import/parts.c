#include "bench/record/import/parts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "msr/base/memory.h"

/* perf rounds each interval, so their sum and its summary differ by up to this share. */
#define ROUNDING 1e-4

static void enter(struct parts *parts, struct part *part)
{
	parts->current = part;
	parts->tally = &part->tally;
	parts->last_row = NULL;
}

/* An empty part with the labels of `model`. */
static struct part *insert(struct parts *parts, size_t index, const struct part *model)
{
	struct part *part = must_have(malloc(sizeof(*part)));

	parts->all = must_have(realloc(parts->all, (parts->count + 1) * sizeof(struct part *)));
	*part = *model;
	part->tentative = part->nested = false;
	part->tally = (struct tally){
		.by_perf = model->tally.by_perf,
		.has_fillers = model->tally.has_fillers,
		.scope = model->tally.scope,
	};
	memmove(parts->all + index + 1, parts->all + index,
		(parts->count++ - index) * sizeof(struct part *));
	return parts->all[index] = part;
}

static void drop_last(struct parts *parts)
{
	struct part *last = parts->all[--parts->count];

	tally_free(&last->tally);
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
	bool summary = before->tally.stamps && !part->tally.stamps;
	size_t changed = 0, fresh = 0;

	if (!part->tally.row_count || (!part->tentative && !summary))
		return false;
	for (size_t i = 0; i < part->tally.row_count; i++) {
		const struct row *row = &part->tally.rows[i];
		const struct row *twin = tally_twin(&before->tally, row);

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
		parts->row_count -= before->tally.row_count + last->tally.row_count;
		if (!before->tally.stamps)
			tally_absorb(&before->tally, &last->tally, false);
		parts->row_count += before->tally.row_count;
		drop_last(parts);
		enter(parts, before);
	}
}

/* It takes the place of a last part that stayed empty. */
static void open_part(struct parts *parts, const struct part *model)
{
	struct part *last = parts->all[parts->count - 1];

	parts->too_many_parts |= parts->count > PART_LIMIT && last->tally.row_count;
	if (parts->too_many_parts)
		return;

	struct part *part = insert(parts, parts->count, model);

	if (!last->tally.row_count) {
		parts->all[parts->count - 2] = part;
		parts->all[parts->count - 1] = last;
		drop_last(parts);
	}
	enter(parts, part);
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
	if (parts->tally->stamps ? stamp < parts->tally->stamp : parts->tally->row_count > 0)
		parts_next_run(parts);
	tally_interval(parts->tally, stamp);
}

static void note_line(const struct parts *parts, struct line_note *note, const char *line)
{
	if (note->line)
		return;
	note->line = parts->line;
	for (size_t used = 0; *line && used + 1 < sizeof(note->text); line++)
		if (!is_blank(*line) || !is_blank(line[1]))
			note->text[used++] = is_blank(*line) ? ' ' : *line;
}

static void add_note(const struct parts *parts, struct line_notes *notes, const char *line)
{
	if (notes->count < NOTED_LINES)
		note_line(parts, &notes->first[notes->count], line);
	notes->count++;
}

void parts_unread(struct parts *parts, const char *line)
{
	add_note(parts, &parts->unread, line);
}

static struct row *new_row(struct parts *parts, const struct reading *reading, unsigned copy,
			   const char *line)
{
	enum name_kind kind = name_kind(reading->event);

	if (kind == NAME_OTHER && !reading->vouched && !parts->trusts_names) {
		add_note(parts, &parts->strays, line);
		return NULL;
	}
	parts->too_many_rows |= parts->row_count == ROW_LIMIT;
	if (parts->too_many_rows)
		return NULL;

	struct row *row = tally_new_row(parts->tally, reading, copy);

	parts->row_count++;
	parts->current->cpu = *parts->cpu;
	row->line = parts->line;
	row->uncore = reading->uncore || kind == NAME_UNCORE;
	row->known = kind != NAME_OTHER;
	return row;
}

/* The row that a reading goes to, or NULL if it goes to none. */
static struct row *row_for(struct parts *parts, const struct reading *reading, const char *line)
{
	unsigned copy;
	struct row *row = tally_find(parts->tally, reading, &copy);

	if (!row)
		return new_row(parts, reading, copy, line);
	if (reading->adds ||
	    (reading->in_interval && row->intervals && row->window != parts->tally->window))
		return row;
	if (!reading->in_interval && (!parts->headed || row->intervals)) {
		parts_next_run(parts);
		parts->current->tentative = true;
		return parts->tally->row_count ? NULL : new_row(parts, reading, 1, line);
	}
	if (row->status && !row->intervals)
		return row;
	if (!row->repeat_line && !reading->status && row->value != reading->number.value)
		row->repeat_line = parts->line;
	return NULL;
}

static void weigh_marks(struct parts *parts, struct row *row, const struct reading *reading,
			const char *line)
{
	const struct number *number = &reading->number;
	size_t mark = number->doubt == ',';

	if (number->decimal)
		parts->decimal_seen[number->decimal == ','] = true;
	if (!number->doubt || reading->whole)
		return;
	row->doubtful[mark] += number->value;
	if (number_unit_bytes(reading->measure))
		note_line(parts, &parts->size_doubt[mark], line);
	else if (!reading->measure.length)
		note_line(parts, &parts->doubt[mark], line);
}

void parts_add(struct parts *parts, const struct reading *reading, const char *line)
{
	parts->last_row = NULL;
	if (MAX(MAX(reading->event.length, reading->measure.length),
		MAX(reading->place.length, reading->box.length)) > NAME_LIMIT) {
		parts_unread(parts, line);
		return;
	}

	struct row *row = row_for(parts, reading, line);

	if (!row)
		return;
	parts->readings++;
	parts->known_readings += row->known;
	tally_count(parts->tally, row, reading);
	if (reading->status)
		return;
	parts->last_row = row;
	weigh_marks(parts, row, reading, line);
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
			const struct tally *tally = &parts->all[i]->tally;

			for (struct row *row = tally->rows; row < tally->rows + tally->row_count;
			     row++)
				row->value = row->value - row->doubtful[mark] +
					     row->doubtful[mark] / 1000;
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
			tally_absorb(&total->tally, &part->tally, true);
	}
}

static void number_runs(struct parts *parts)
{
	unsigned run = 0, last = parts->all[0]->run;

	for (size_t i = 0; i < parts->count; i++) {
		run += parts->all[i]->run != last;
		last = parts->all[i]->run;
		parts->all[i]->run = run;
	}
}

int parts_finish(struct parts *parts, const char *label, struct error *err)
{
	close_last(parts);
	if (parts->count > 1 && !parts->all[parts->count - 1]->tally.row_count)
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
	number_runs(parts);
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
