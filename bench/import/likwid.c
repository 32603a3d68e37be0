/* likwid-perfctr's tables and CSV: event, counter (not in old versions), a column for each CPU. */
#include <stdio.h>

#include "bench/import/reader.h"

#define TIMELINE_GROUPS 16

struct likwid {
	char titles[HEADING_SIZE]; /* of the CPUs' columns; empty in an excerpt that lacks them */
	char separator;		   /* between the titles */
	bool in_events;
	bool has_events;	/* then STAT rows and metrics only repeat them */
	char group[LABEL_SIZE]; /* old versions name it once, above all regions */

	char timeline[TIMELINE_GROUPS][4096]; /* with -t, each group's heading */
	size_t group_count;
	bool has_rows;
};

/* "PMC0", "MBOX3C1", "FIXC0", "UPMC2:EDGEDETECT". */
static bool is_counter(struct span cell)
{
	struct span name = span_cell(&cell, ':');

	return name.length >= 3 && is_letter(*name.at) && span_is_made_of(name, CAPITALS DIGITS) &&
	       (is_digit(span_end(name)[-1]) || span_has(name, "FIX"));
}

/* The uncore unit that a counter belongs to: "MBOX3" for "MBOX3C1". Empty for a core's. */
static struct span box_of(struct span counter)
{
	struct span box = span_cell(&counter, ':'), stem = span_stem(box);

	if (span_ends(stem, "C") && stem.length > 1 && is_digit(stem.at[stem.length - 2]))
		return (struct span){ stem.at, stem.length - 1 };
	return span_like(stem, "UPMC|CPMC|DFC|PWR|*BOX*") ? box : span_of("");
}

/* A count, or a mark for one that was not measured. */
static bool read_cell(struct span cell, struct reading *reading)
{
	reading->absence = span_like(cell, "-|*nan|nil|*inf") ? ABSENT_NOT_COUNTED : PRESENT;
	reading->number = (struct number){ 0 };
	return reading->absence || number_read(cell, &reading->number);
}

/* Returns how many cells follow, or 0 if one of them is no count. */
static size_t count_values(struct span rest, char separator)
{
	struct reading scratch;
	size_t count = 0;

	for (; rest.length; count++)
		if (!read_cell(span_cell(&rest, separator), &scratch))
			return 0;
	return count;
}

/* Adds a value for each CPU. */
static void add_cells(const struct likwid *likwid, struct parts *parts, struct reading reading,
		      struct span rest, char separator)
{
	struct span titles = span_of(reading.in_interval ? "" : likwid->titles);
	char numbered[32];

	parts->rows->has_fillers = true;
	parts->rows->scope = SCOPE_CPU;
	for (size_t i = 1; rest.length; i++) {
		read_cell(span_cell(&rest, separator), &reading);
		/* Lua prints the timeline, in no locale: a dot is a decimal one. */
		if (reading.in_interval)
			reading.number =
				(struct number){ .value = number_as_fraction(&reading.number) };
		snprintf(numbered, sizeof(numbered), "column %zu", i);
		reading.place =
			titles.length ? span_cell(&titles, likwid->separator) : span_of(numbered);
		parts_add(parts, &reading);
	}
}

/* Of the metrics, only volumes of traffic are counts. Makes such a name an event's. */
static bool name_volume(struct reading *reading)
{
	if (!span_ends(reading->event, "volume [GBytes]"))
		return false;
	reading->event = span_without(reading->event, " [GBytes]");
	reading->measure = span_of("GBytes");
	return true;
}

/* With the events cut away, their sums or the data volumes are the next best thing. */
static void read_derived(struct likwid *likwid, struct parts *parts, struct span name,
			 struct span rest, char separator)
{
	struct reading reading = { .event = span_without(name, " STAT") };
	struct span after = rest, first = span_cell(&after, separator);
	bool statistic = reading.event.length < name.length;

	if (is_counter(first) || span_is(first, "TSC")) {
		reading.box = box_of(first);
		rest = after;
	}
	for (after = rest; !statistic && span_has(name, "RDTSC") && after.length;)
		if (number_read(span_cell(&after, separator), &reading.number))
			parts_elapsed(parts, number_as_fraction(&reading.number));
	if (likwid->has_events || !count_values(rest, separator))
		return;
	if (statistic && !span_has(name, "[")) {
		reading.uncore = reading.box.length > 0;
		reading.whole = read_cell(span_cell(&rest, separator), &reading);
		parts_add(parts, &reading);
	} else if (!statistic && name_volume(&reading)) {
		add_cells(likwid, parts, reading, rest, separator);
	}
}

static enum line_kind read_event(struct likwid *likwid, struct parts *parts, struct span name,
				 struct span rest, char separator)
{
	struct span after = rest, counter = span_cell(&after, separator);
	bool has_counter = is_counter(counter);
	bool in_table = likwid->in_events && separator == likwid->separator;
	struct reading reading = { .event = name, .whole = true, .may_be_box = !has_counter };
	size_t cells = count_values(has_counter ? after : rest, separator);

	reading.vouched = has_counter || in_table;
	/* Its own names are in capitals. Another table's columns may be runs, which don't add up.
	 */
	if (!reading.vouched &&
	    (separator != '|' || (cells > 1 && !span_is_made_of(name, CAPITALS DIGITS "_.:="))))
		return LINE_FOREIGN;
	if (!cells || (in_table && cells != span_count_cells(span_of(likwid->titles), separator)))
		return has_counter || (in_table && separator == '|') ? LINE_BROKEN : LINE_FOREIGN;
	reading.box = has_counter ? box_of(counter) : span_of("");
	reading.uncore = reading.box.length > 0;
	parts->signed_by_tool |= has_counter && name_kind(name) != NAME_OTHER;
	likwid->has_events = true;
	add_cells(likwid, parts, reading, has_counter ? after : rest, separator);
	return LINE_READ;
}

/* The tool prints each table of events once, so one that comes again is another run's. */
static enum line_kind start_table(struct likwid *likwid, struct parts *parts, const char *region)
{
	parts_select(parts, likwid->group, region);
	if (parts->rows->count)
		parts_next_run(parts);
	parts->headed = *likwid->group || *region;
	likwid->has_events = likwid->in_events = false;
	return LINE_READ;
}

/* The number after "Group ", and then the name that follows ":" or stands in the next cell. */
static void name_group(struct likwid *likwid, const char *number)
{
	struct span name = span_trim(span_of(number + strcspn(number, ":,;\t")), ":,;\t \"");

	name.length = span_starts(name, "Region") ? 0 : strcspn(name.at, ",;\t\"");
	snprintf(likwid->group, LABEL_SIZE, "%.*s%s%.*s", (int)MIN(strspn(number, DIGITS), 9),
		 number, name.length ? " " : "", (int)MIN(name.length, LABEL_SIZE / 2), name.at);
}

/* "Group 2: MEM", "Region loop, Group 1: L3", "TABLE,Region loop,Group 1 Raw,L3,5" and older. */
static enum line_kind read_title(struct likwid *likwid, struct parts *parts, struct span text)
{
	const char *group = strstr(text.at, "Group "), *region = strstr(text.at, "Region");
	char name[LABEL_SIZE] = "";

	group = group && is_digit(group[strlen("Group ")]) ? group : NULL;
	region = region && !span_starts(span_of(region), "Region Info") ? region : NULL;
	if (!span_starts(text, "TABLE") && group != text.at &&
	    !(region == text.at && (group || span_starts(text, "Region:"))))
		return LINE_FOREIGN;
	likwid->in_events = false;
	if (group && span_like(span_of(group), "* Metric*|* STAT*") && parts->rows->count)
		return LINE_READ;
	if (group)
		name_group(likwid, group + strlen("Group "));
	if (region)
		SPAN_TIDY(name, span_trim(span_between(region + strlen("Region"),
						       group > region ? group : strchr(region, 0)),
					  ":,;\t \""));
	return start_table(likwid, parts, name);
}

/* The group, the numbers of names and of CPUs, the time, and each name's value on every CPU. */
static enum line_kind read_timeline(struct likwid *likwid, struct parts *parts, struct span rest)
{
	char separator = rest.at[strspn(rest.at, DIGITS)], label[LABEL_SIZE];
	struct number group, name_count, cpus, stamp;

	if (!number_read(span_cell(&rest, separator), &group) ||
	    !number_read(span_cell(&rest, separator), &name_count) ||
	    !number_read(span_cell(&rest, separator), &cpus) ||
	    !number_read(span_cell(&rest, separator), &stamp) || group.value < 1 ||
	    group.value > (double)likwid->group_count)
		return LINE_FOREIGN;

	struct span names = span_of(likwid->timeline[(size_t)group.value - 1]);
	char between = names.at[strlen("# GID")];
	size_t values = count_values(rest, separator);

	for (size_t i = 0; i < 4; i++)
		span_cell(&names, between);
	if (!values || name_count.value != (double)span_count_cells(names, between) ||
	    (double)values != name_count.value * cpus.value)
		return LINE_BROKEN;
	snprintf(label, sizeof(label), "%.0f", group.value);
	parts_select(parts, label, "");
	likwid->has_rows = parts->signed_by_tool = true;
	parts_interval(parts, number_as_fraction(&stamp));
	while (names.length) {
		struct reading reading = { .in_interval = true,
					   .vouched = true,
					   .may_be_box = true };
		const char *first = rest.at;

		reading.event = span_cell(&names, between);
		for (size_t i = 0; i < (size_t)cpus.value; i++)
			span_cell(&rest, separator);
		if (name_volume(&reading) ||
		    (!span_has(reading.event, " ") && span_has(reading.event, "_")))
			add_cells(likwid, parts, reading, span_between(first, rest.at), separator);
	}
	return LINE_READ;
}

static enum line_kind read_row(struct likwid *likwid, struct parts *parts, struct span rest,
			       char separator)
{
	struct span name = span_cell(&rest, separator), after = rest;

	if (span_is(name, "Event") && span_like(rest, "*core*|*thread*|*sum*|*Counter*")) {
		SPAN_COPY(likwid->titles,
			  span_is(span_cell(&after, separator), "Counter") ? after : rest);
		likwid->separator = separator;
		likwid->in_events = parts->signed_by_tool = true;
		parts->rows->table++; /* an uncore event in another table is not on another unit */
	} else if (span_like(name, "Metric|Region Info")) {
		likwid->in_events = false;
	} else if (!is_letter(span_first(name))) {
		return LINE_FOREIGN;
	} else if (span_like(name, "* STAT|*]|call count")) {
		read_derived(likwid, parts, name, rest, separator);
	} else if (likwid->in_events || !*likwid->titles || name_kind(name) != NAME_OTHER) {
		/* No event has a space in its name, and nearly every metric has. */
		if (!span_has(name, " "))
			return read_event(likwid, parts, name, rest, separator);
		return parts->signed_by_tool && !likwid->in_events ? LINE_READ : LINE_FOREIGN;
	}
	return LINE_READ;
}

static enum line_kind read_line(void *state, struct parts *parts, const char *line)
{
	struct likwid *likwid = state;
	char separator = strchr(line, '|') ? '|' : separator_among(line, ",;\t");
	struct span rest = span_trim(span_of(line), separator == '|' ? "| \t" : ",; \t\"");

	if (span_starts(rest, "# GID|") || span_starts(rest, "# GID,")) {
		if (likwid->has_rows)
			likwid->group_count = likwid->has_rows = 0;
		if (likwid->group_count == TIMELINE_GROUPS)
			return LINE_BROKEN;
		SPAN_COPY(likwid->timeline[likwid->group_count], rest);
		likwid->group_count++;
		return LINE_READ;
	}
	if (likwid->group_count && is_digit(*line))
		return read_timeline(likwid, parts, span_of(line));
	/* It starts a call of the tool, but -o and CSV repeat it above each region. */
	if (span_like(span_of(line), "CPU clock: *|CPU clock:\t*")) {
		if (parts->current->kind != PART_REGION)
			parts_next_run(parts);
		*likwid->group = '\0';
		return start_table(likwid, parts, "");
	}
	if (separator != '|' && read_title(likwid, parts, rest) == LINE_READ)
		return LINE_READ;
	/* Empty cells pad each row of CSV, but the first cell needs its opening quote back. */
	if (rest.at > line && rest.at[-1] == '"')
		rest = span_between(rest.at - 1, span_end(rest));
	return separator == ' ' ? LINE_FOREIGN : read_row(likwid, parts, rest, separator);
}

const struct reader reader_likwid = { "likwid", sizeof(struct likwid), read_line, NULL };
