/* vtune -report hw-events: a column for each event, and a row for each function or package. */
#include <stdio.h>

#include "bench/record/import/vtune.h"

#define TITLE "Event Count:"

struct column {
	struct span event; /* empty if it holds no counts */
	double scale;
	bool uncore;
};

static struct span drop_suffix(struct span span, const char *suffix)
{
	span.length -= span_ends(span, suffix) ? strlen(suffix) : 0;
	return span;
}

/* "Hardware Event Count:NAME (K)". A call tree's ":Total" holds its ":Self" and its callees'. */
static struct column column_of(struct span title)
{
	static const struct {
		const char *suffix;
		double scale;
	} scales[] = { { " (K)", 1e3 }, { " (M)", 1e6 } };
	struct column column = { .scale = 1, .uncore = span_starts(title, "Uncore " TITLE) };

	if (!column.uncore && !span_starts(title, "Hardware " TITLE))
		return column;
	title = span_between(strchr(title.at, ':') + 1, span_end(title));
	for (size_t i = 0; i < ARRAY_SIZE(scales); i++) {
		column.scale *= span_ends(title, scales[i].suffix) ? scales[i].scale : 1;
		title = drop_suffix(title, scales[i].suffix);
	}
	if (!span_ends(title, ":Total"))
		column.event = drop_suffix(title, ":Self");
	return column;
}

static enum line_kind read_heading(struct vtune_grid *grid, struct parts *parts, const char *line)
{
	const char *separator = strpbrk(line, "\t,;");

	*grid->heading = '\0';
	if (strlen(line) >= GRID_HEADING_SIZE)
		return LINE_BROKEN;
	snprintf(grid->heading, GRID_HEADING_SIZE, "%s", line);
	grid->separator = separator ? *separator : ' ';
	parts->signed_by_tool = true;
	parts_next_run(parts);
	return LINE_READ;
}

static void add_cell(struct parts *parts, struct reading *reading, const struct column *column,
		     const char *line)
{
	reading->event = column->event;
	reading->uncore = column->uncore;
	reading->number.value *= column->scale;
	vtune_add(parts, *reading, line);
	if (!parts->last_row || column->uncore)
		return;

	struct row *row = parts->last_row;

	row->divisor = vtune_common_divisor(row->divisor, reading->number.value);
	row->period = MAX((double)MIN(row->divisor, VTUNE_LONGEST_PERIOD), VTUNE_PERIOD);
}

/* Returns whether every event's cell is a number. Adds them unless `parts` is NULL. */
static bool read_cells(const struct vtune_grid *grid, struct parts *parts, const char *line)
{
	struct span titles = span_of(grid->heading), rest = span_of(line);
	struct reading reading = { .in_interval = true, .vouched = true };

	while (titles.length) {
		struct span title = vtune_take_cell(&titles, grid->separator, true);
		struct span cell = vtune_take_cell(&rest, grid->separator, true);
		struct column column = column_of(title);

		if (span_is(title, "Package"))
			reading.place = cell;
		if (!column.event.length)
			continue;
		if (!number_read(cell, &reading.number))
			return false;
		if (parts)
			add_cell(parts, &reading, &column, line);
	}
	return true;
}

/* In any column, since a spreadsheet may have moved the names. */
static bool is_total(const struct vtune_grid *grid, const char *line)
{
	for (struct span rest = span_of(line); rest.length;)
		if (span_is(vtune_take_cell(&rest, grid->separator, true), "Total"))
			return true;
	return false;
}

enum line_kind vtune_grid_read(struct vtune_grid *grid, struct parts *parts, const char *line)
{
	if (strstr(line, "Event Type") || strstr(line, "Elapsed Time"))
		*grid->heading = '\0';
	else if (strstr(line, "Hardware " TITLE) || strstr(line, "Uncore " TITLE))
		return read_heading(grid, parts, line);
	if (!*grid->heading)
		return LINE_FOREIGN;

	struct span rest = span_of(line), first = vtune_take_cell(&rest, grid->separator, true);

	if (is_total(grid, line) || span_starts(first, "---"))
		return LINE_READ;
	if (!strpbrk(line, DIGITS) && (!rest.length || grid->separator == ' '))
		return LINE_FOREIGN;
	/* A row that is left out makes every total short, so none goes in silence. */
	if (!read_cells(grid, NULL, line))
		return strstr(line, ": Executing actions") ? LINE_READ : LINE_BROKEN;
	parts->tally->window++;
	read_cells(grid, parts, line);
	return LINE_READ;
}
