/*
 * likwid-perfctr -t. A heading for each group names its events or its metrics. A row has the group,
 * the numbers of names and of CPUs, the time, and then each name's value on every CPU.
 */
#include <stdio.h>

#include "bench/record/import/likwid.h"

enum {
	CELL_GROUP,
	CELL_NAMES,
	CELL_CPUS,
	CELL_TIME,
	LEADING_CELLS,
};

static enum line_kind read_heading(struct likwid_timeline *timeline, struct span rest)
{
	if (timeline->has_rows)
		timeline->group_count = timeline->has_rows = 0;
	if (timeline->group_count == TIMELINE_GROUPS || rest.length >= TIMELINE_HEADING_SIZE)
		return LINE_BROKEN;
	timeline->separator = rest.at[strlen("# GID")];
	for (size_t i = 0; i < LEADING_CELLS; i++)
		span_cell(&rest, timeline->separator);
	snprintf(timeline->names[timeline->group_count++], TIMELINE_HEADING_SIZE, "%.*s",
		 (int)rest.length, rest.at);
	return LINE_READ;
}

static size_t count_cells(struct span rest, char separator)
{
	size_t count = 0;

	for (; rest.length; count++)
		span_cell(&rest, separator);
	return count;
}

/* Takes one name's values off the front of *rest. Of the metrics, only volumes are counts. */
static bool add_values(struct parts *parts, struct span name, struct span *rest, char separator,
		       size_t cpus, const char *line)
{
	struct reading reading = {
		.event = name,
		.in_interval = true,
		.vouched = true,
		.may_be_box = true,
	};
	bool is_count =
		likwid_name_volume(&reading) || (!span_has(name, " ") && span_has(name, "_"));
	char place[32];

	for (size_t cpu = 0; cpu < cpus; cpu++) {
		if (!likwid_read_cell(span_cell(rest, separator), &reading))
			return false;
		/* Lua prints these, in no locale: a dot is a decimal one. */
		reading.number = (struct number){ .value = number_as_fraction(&reading.number) };
		snprintf(place, sizeof(place), "column %zu", cpu + 1);
		reading.place = span_of(place);
		if (is_count)
			parts_add(parts, &reading, line);
	}
	return true;
}

static enum line_kind read_row(struct likwid_timeline *timeline, struct parts *parts,
			       const char *line)
{
	char separator = line[strspn(line, DIGITS)];
	struct span rest = span_of(line);
	struct number cells[LEADING_CELLS];

	for (size_t i = 0; i < LEADING_CELLS; i++)
		if (!number_read(span_cell(&rest, separator), &cells[i]))
			return LINE_FOREIGN;

	double group = cells[CELL_GROUP].value, cpus = cells[CELL_CPUS].value;

	if (group < 1 || group > (double)timeline->group_count)
		return LINE_FOREIGN;

	struct span names = span_of(timeline->names[(size_t)group - 1]);
	double name_count = (double)count_cells(names, timeline->separator);

	if (!name_count || cells[CELL_NAMES].value != name_count ||
	    (double)count_cells(rest, separator) != name_count * cpus)
		return LINE_BROKEN;

	char label[LABEL_SIZE];

	snprintf(label, sizeof(label), "%.0f", group);
	parts_select(parts, label, "");
	timeline->has_rows = parts->signed_by_tool = parts->tally->has_fillers = true;
	parts->tally->scope = "cpu";
	parts_interval(parts, number_as_fraction(&cells[CELL_TIME]));
	while (names.length)
		if (!add_values(parts, span_cell(&names, timeline->separator), &rest, separator,
				(size_t)cpus, line))
			return LINE_BROKEN;
	return LINE_READ;
}

enum line_kind likwid_timeline_read(struct likwid_timeline *timeline, struct parts *parts,
				    const char *line)
{
	if (span_starts(span_of(line), "# GID|") || span_starts(span_of(line), "# GID,"))
		return read_heading(timeline, span_of(line));
	return timeline->group_count && is_digit(*line) ? read_row(timeline, parts, line)
							: LINE_FOREIGN;
}
