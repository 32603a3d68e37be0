/* likwid-perfctr's tables and CSV: event, counter (not in old versions), a column for each CPU. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/record/import/likwid.h"
#include "bench/record/import/names.h"
#include "bench/record/record.h"

#define MOST_COLUMNS 4096
#define COLUMN_SIZE  32

struct likwid {
	char columns[MOST_COLUMNS][COLUMN_SIZE];
	size_t column_count; /* 0 in a fragment that lacks its heading */
	char separator;	     /* of the last heading */
	bool in_events;
	bool has_events;	/* then STAT rows and metrics only repeat them */
	char group[LABEL_SIZE]; /* old versions name it once, above all regions */
	struct likwid_timeline timeline;
};

/* "PMC0", "MBOX3C1", "FIXC0", "UPMC2:EDGEDETECT". */
static bool is_counter(struct span cell)
{
	size_t i = 0;

	while (i < cell.length &&
	       ((cell.at[i] >= 'A' && cell.at[i] <= 'Z') || (i && is_digit(cell.at[i]))))
		i++;
	return i >= 3 && (i == cell.length || cell.at[i] == ':') &&
	       (is_digit(cell.at[i - 1]) || span_has(cell, "FIX"));
}

/* The uncore unit that a counter belongs to: "MBOX3" for "MBOX3C1". Empty for a core's. */
static struct span box_of(struct span counter)
{
	static const char *const shared[] = { "UPMC", "CPMC", "DFC", "PWR" };
	struct span box = span_cell(&counter, ':'), stem = box;

	while (stem.length && is_digit(stem.at[stem.length - 1]))
		stem.length--;
	if (span_ends(stem, "C") && stem.length > 1 && is_digit(stem.at[stem.length - 2]))
		return (struct span){ stem.at, stem.length - 1 };
	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		if (span_is(stem, shared[i]))
			return box;
	return (struct span){ box.at, span_has(box, "BOX") ? box.length : 0 };
}

bool likwid_read_cell(struct span cell, struct reading *reading)
{
	bool absent = span_is(cell, "-") || span_ends(cell, "nan") || span_is(cell, "nil") ||
		      span_ends(cell, "inf");

	reading->status = absent ? STATUS_NOT_COUNTED : NULL;
	reading->number = (struct number){ 0 };
	return absent || number_read(cell, &reading->number);
}

static void read_heading(struct likwid *likwid, struct span rest, char separator)
{
	likwid->in_events = true;
	likwid->separator = separator;
	likwid->column_count = 0;
	while (rest.length && likwid->column_count < MOST_COLUMNS) {
		struct span cell = span_cell(&rest, separator);

		if (cell.length && !span_is(cell, "Counter"))
			snprintf(likwid->columns[likwid->column_count++], COLUMN_SIZE, "%.*s",
				 (int)MIN(cell.length, COLUMN_SIZE), cell.at);
	}
}

/* Returns how many cells follow, or 0 if one of them is no count. */
static size_t count_cells(struct span rest, char separator)
{
	struct reading scratch;
	size_t count = 0;

	for (; rest.length; count++)
		if (!likwid_read_cell(span_cell(&rest, separator), &scratch))
			return 0;
	return count;
}

static void add_cells(struct likwid *likwid, struct parts *parts, struct reading reading,
		      struct span rest, char separator, const char *line)
{
	char numbered[COLUMN_SIZE];

	parts->tally->has_fillers = true;
	parts->tally->scope = "cpu";
	for (size_t i = 0; rest.length; i++) {
		likwid_read_cell(span_cell(&rest, separator), &reading);
		if (i >= likwid->column_count)
			snprintf(numbered, sizeof(numbered), "column %zu", i + 1);
		reading.place = span_of(i < likwid->column_count ? likwid->columns[i] : numbered);
		parts_add(parts, &reading, line);
	}
}

bool likwid_name_volume(struct reading *reading)
{
	if (!span_ends(reading->event, "volume [GBytes]"))
		return false;
	reading->event.length -= strlen(" [GBytes]");
	reading->measure = span_of("GBytes");
	return true;
}

/* With the events cut away, their sums or the data volumes are the next best thing. */
static enum line_kind read_derived(struct likwid *likwid, struct parts *parts, struct span name,
				   struct span rest, char separator, const char *line)
{
	struct reading reading = { .event = name };
	struct span after = rest, first = span_cell(&after, separator);
	bool statistic = span_ends(name, " STAT");

	if (is_counter(first) || span_is(first, "TSC")) {
		reading.box = box_of(first);
		rest = after;
		first = span_cell(&after, separator);
	}
	for (after = rest; !statistic && span_has(name, "RDTSC") && after.length;)
		if (number_read(span_cell(&after, separator), &reading.number))
			tally_elapsed(parts->tally, number_as_fraction(&reading.number));
	if (likwid->has_events || !count_cells(rest, separator))
		return LINE_READ;
	if (statistic && !span_has(name, "[")) {
		reading.event.length -= strlen(" STAT");
		reading.uncore = reading.box.length > 0;
		reading.whole = likwid_read_cell(first, &reading);
		parts_add(parts, &reading, line);
	} else if (likwid_name_volume(&reading)) {
		add_cells(likwid, parts, reading, rest, separator, line);
	}
	return LINE_READ;
}

static bool is_capitals(struct span name)
{
	for (size_t i = 0; i < name.length; i++)
		if (name.at[i] >= 'a' && name.at[i] <= 'z')
			return false;
	return true;
}

static enum line_kind read_event(struct likwid *likwid, struct parts *parts, struct span name,
				 struct span rest, char separator, const char *line)
{
	struct span after = rest, counter = span_cell(&after, separator);
	bool has_counter = is_counter(counter);
	bool in_table = likwid->in_events && separator == likwid->separator;
	struct reading reading = {
		.event = name,
		.box = has_counter ? box_of(counter) : span_of(""),
		.whole = true,
		.vouched = has_counter || in_table,
		.may_be_box = !has_counter,
	};

	if (has_counter)
		rest = after;
	else if (!in_table && separator != '|')
		return LINE_FOREIGN;

	size_t cells = count_cells(rest, separator);

	/*
	 * Its own names are in capitals. Another table's columns may be runs, which do not add
	 * up.
	 */
	if (!reading.vouched && cells > 1 && !is_capitals(name))
		return LINE_FOREIGN;
	if (!cells || (in_table && cells != likwid->column_count))
		return reading.vouched && (separator == '|' || has_counter) ? LINE_BROKEN
									    : LINE_FOREIGN;
	reading.uncore = reading.box.length > 0;
	parts->signed_by_tool |= has_counter && name_kind(name) != NAME_OTHER;
	likwid->has_events = true;
	add_cells(likwid, parts, reading, rest, separator, line);
	return LINE_READ;
}

/* The tool prints each table of events once, so one that comes again is another run's. */
static void start_table(struct likwid *likwid, struct parts *parts, const char *region)
{
	parts_select(parts, likwid->group, region);
	if (parts->tally->row_count)
		parts_next_run(parts);
	parts->headed = *likwid->group || *region;
	likwid->has_events = false;
}

/* The number after "Group ", and then the name that follows ":" or stands in the next cell. */
static void name_group(struct likwid *likwid, const char *number)
{
	struct span name = span_of(number + strcspn(number, ":,;\t"));

	name = span_trim(name, ":,;\t \"");
	name.length = span_starts(name, "Region") ? 0 : strcspn(name.at, ",;\t\"");
	snprintf(likwid->group, LABEL_SIZE, "%.*s%s%.*s", (int)MIN(strspn(number, DIGITS), 9),
		 number, name.length ? " " : "", (int)MIN(name.length, LABEL_SIZE / 2), name.at);
}

/* "Group 2: MEM", "Region loop, Group 1: L3", "TABLE,Region loop,Group 1 Raw,L3,5" and older. */
static bool read_title(struct likwid *likwid, struct parts *parts, struct span text)
{
	const char *group = strstr(text.at, "Group "), *region = strstr(text.at, "Region");
	char name[LABEL_SIZE] = "";

	group = group && is_digit(group[strlen("Group ")]) ? group : NULL;
	region = region && !span_starts(span_of(region), "Region Info") ? region : NULL;
	if (!span_starts(text, "TABLE") && group != text.at &&
	    !(region == text.at && (group || span_starts(text, "Region:"))))
		return false;
	likwid->in_events = false;
	if (group && (strstr(group, " Metric") || strstr(group, " STAT")) &&
	    parts->tally->row_count)
		return true;
	if (group)
		name_group(likwid, group + strlen("Group "));
	if (region) {
		const char *end = group > region ? group : region + strlen(region);
		struct span label =
			span_trim(span_between(region + strlen("Region"), end), ":,;\t \"");

		snprintf(name, LABEL_SIZE, "%.*s", (int)MIN(label.length, LABEL_SIZE), label.at);
	}
	start_table(likwid, parts, name);
	return true;
}

/* It starts a call of the tool, but -o and CSV repeat it above each region. */
static bool read_banner(struct likwid *likwid, struct parts *parts, const char *line)
{
	if (!span_starts(span_of(line), "CPU clock:") || !is_blank(line[strlen("CPU clock:")]))
		return false;
	if (parts->current->kind != PART_REGION)
		parts_next_run(parts);
	*likwid->group = '\0';
	likwid->in_events = false;
	start_table(likwid, parts, "");
	return true;
}

static char separator_of(const char *line)
{
	const char *first = strchr(line, '|') ? "|" : strpbrk(line, ",;\t");

	return first ? *first : '\0';
}

static enum line_kind read_line(void *state, struct parts *parts, const char *line)
{
	struct likwid *likwid = state;
	char separator = separator_of(line);
	struct span rest = span_trim(span_of(line), separator == '|' ? "| \t" : ",; \t\"");
	enum line_kind kind = likwid_timeline_read(&likwid->timeline, parts, line);

	if (kind != LINE_FOREIGN)
		return kind;
	if (read_banner(likwid, parts, line))
		return LINE_READ;
	if (separator != '|' && read_title(likwid, parts, rest))
		return LINE_READ;
	if (!separator)
		return LINE_FOREIGN;

	/* Empty cells pad each row of CSV, but the first cell needs its opening quote back. */
	if (rest.at > line && rest.at[-1] == '"')
		rest = span_between(rest.at - 1, span_end(rest));

	struct span name = span_cell(&rest, separator);

	if (span_is(name, "Event") && (span_has(rest, "core") || span_has(rest, "thread") ||
				       span_has(rest, "sum") || span_has(rest, "Counter"))) {
		read_heading(likwid, rest, separator);
		parts->tally
			->window++; /* an uncore event in another table is not on another unit */
		parts->signed_by_tool = true;
		return LINE_READ;
	}
	if (span_is(name, "Metric") || span_is(name, "Region Info")) {
		likwid->in_events = false;
		return LINE_READ;
	}
	if (!is_letter(span_first(name)))
		return LINE_FOREIGN;
	if (span_ends(name, " STAT") || span_ends(name, "]") || span_is(name, "call count"))
		return read_derived(likwid, parts, name, rest, separator, line);
	if (!likwid->in_events && likwid->column_count && name_kind(name) == NAME_OTHER)
		return LINE_READ;
	/* No event has a space in its name, and nearly every metric has. */
	if (memchr(name.at, ' ', name.length))
		return parts->signed_by_tool && !likwid->in_events ? LINE_READ : LINE_FOREIGN;
	return read_event(likwid, parts, name, rest, separator, line);
}

const struct reader reader_likwid = {
	.name = "likwid",
	.state_size = sizeof(struct likwid),
	.read = read_line,
};
