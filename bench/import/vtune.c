/* VTune's reports, as text or CSV: the memory-access summary, the event summaries and hw-events. */
#include <math.h>
#include <stdio.h>

#include "bench/import/reader.h"

#define USUAL_PERIOD   500000	/* where a report gives none: of the order of VTune's defaults */
#define LONGEST_PERIOD 50000000 /* a common divisor above this is a count that stands alone */
#define FEW_SAMPLES    50	/* of more, one is within what any sampled sum is allowed */
#define MISS_COUNTS    "*Miss Count|*Access Count"

/* The titles of an event summary. Their order differs between versions. */
static const char *const titles[] = { "Event Type",	   "Core Type",		 "Event Count",
				      "Events Per Sample", "Event Sample Count", "Precise" };

/* clang-format off */
enum column { EVENT, CORE_TYPE, COUNT, PERIOD };
/* clang-format on */

struct vtune {
	size_t columns[8], column_count; /* of an event summary, as indexes of `titles` */
	bool uncore;
	char grid[HEADING_SIZE]; /* the heading of hw-events, with a column for each event */
	char separator;		 /* a space for columns that are lined up */
};

/* Where columns still stand two spaces apart, one space is a mark between thousands. */
static struct span take_cell(struct span *rest, char separator, bool spaced)
{
	const char *gap = memmem(rest->at, rest->length, "  ", 2);
	struct span cell = gap ? span_between(rest->at, gap) : *rest;

	if (separator != ' ' || (!gap && !spaced))
		return span_cell(rest, separator);
	*rest = span_trim(span_skip(*rest, cell.length), " \t");
	return cell;
}

/* Adds a reading whose name may end in its unit, as in "[UNIT0]". */
static void add_event(struct parts *parts, struct reading reading)
{
	struct span box = span_take_bracket(&reading.event);
	char name[NAME_LIMIT + 16];

	if (reading.place.length && span_ends(reading.place, "-Core")) {
		snprintf(name, sizeof(name), "%.*s [%s]",
			 (int)MIN(reading.event.length, NAME_LIMIT), reading.event.at,
			 span_starts(reading.place, "P") ? "cpu_core" : "cpu_atom");
		reading.event = span_of(name);
	}
	reading.box = box;
	reading.whole = reading.may_be_box = true;
	parts_add(parts, &reading);
}

/* A sampled count is a multiple of its period, which the greatest common divisor thus bounds. */
static uint64_t common_divisor(uint64_t divisor, double value)
{
	for (uint64_t other = value > 0 && value < 0x1p53 ? (uint64_t)value : 0; other;) {
		uint64_t remainder = divisor % other;

		divisor = other;
		other = remainder;
	}
	return divisor;
}

static bool read_columns(const struct vtune *vtune, struct span rest, struct reading *reading)
{
	struct number period;
	bool counted = false, lined_up = span_has(rest, "  ");

	for (size_t i = 0; i < vtune->column_count; i++) {
		size_t column = vtune->columns[i];
		bool spaced = i + 1 == vtune->column_count && (lined_up || column == COUNT);
		struct span cell = column == EVENT ? span_cell(&rest, vtune->separator)
						   : take_cell(&rest, vtune->separator, spaced);

		if (column == EVENT)
			reading->event = cell;
		else if (column == CORE_TYPE && span_ends(cell, "-Core"))
			reading->place = cell;
		else if (column == COUNT)
			counted = number_read(cell, &reading->number);
		else if (column == PERIOD && number_read(cell, &period))
			reading->period = MAX(period.value, 0);
	}
	return counted && !rest.length;
}

/* Without its heading, a row shows itself by its unit, or by count = samples x period. */
static bool read_stray_row(struct span rest, struct reading *reading)
{
	struct number samples, period;

	*reading = (struct reading){ .event = span_word(&rest) };
	if (span_like(reading->event, "*[UNIT*]"))
		return number_read(rest, &reading->number);
	if (!number_read(span_word(&rest), &reading->number) ||
	    !number_read(span_word(&rest), &samples) || !number_read(span_word(&rest), &period))
		return false;
	reading->period = period.value;
	return period.value > 1000 && reading->number.value >= samples.value * period.value &&
	       fmod(reading->number.value, period.value) == 0;
}

/*
 * The summary's counts of misses share a period. VTune lengthens it with the run, and a few samples
 * can then look like millions. Periods are multiples of numbers such as 100,007, and never round.
 */
static void infer_period(const struct rows *rows)
{
	struct row *misses[8];
	size_t count = 0;
	uint64_t divisor = 0;
	double largest = 0;

	for (size_t i = rows->count - MIN(rows->count, 32);
	     i < rows->count && count < ARRAY_SIZE(misses); i++) {
		if (!span_like(span_of(rows->all[i]->event), MISS_COUNTS))
			continue;
		misses[count++] = rows->all[i];
		divisor = common_divisor(divisor, rows->all[i]->value);
		largest = MAX(largest, rows->all[i]->value);
	}
	if (count < 2 || divisor > LONGEST_PERIOD || divisor % 1000 == 0 ||
	    largest >= FEW_SAMPLES * (double)divisor)
		divisor = 0;
	while (count--)
		misses[count]->period = MAX((double)divisor, USUAL_PERIOD);
}

/* "Label: value", or in CSV "level,Label,value". */
static enum line_kind read_summary(struct parts *parts, const char *line)
{
	const char *first = line + strspn(line, DIGITS ",;\t\"");
	const char *end = first + strcspn(first, DIGITS ":,;\t\"");
	struct reading reading = { .whole = true, .vouched = true, .period = USUAL_PERIOD };

	/* The 2 of "L2 Miss Count" is no value. */
	if (end == first + 1 && is_digit(*end))
		end += 1 + strcspn(end + 1, DIGITS ":,;\t\"");
	reading.event = span_trim(span_between(first, end), " ");

	struct span value = span_trim(span_of(end), ":,; \t\"");

	if (span_ends(reading.event, "Elapsed Time") && is_digit(span_first(value))) {
		parts_next_run(parts);
		parts_elapsed(parts, number_leading(value));
		return LINE_READ;
	}
	parts->signed_by_tool |= span_is(reading.event, "Memory Bound");
	if (!span_like(reading.event, "Loads|Stores|" MISS_COUNTS))
		return strchr(line, '%') || *line == '|' ? LINE_READ : LINE_FOREIGN;
	if (!number_read(value, &reading.number))
		return LINE_BROKEN;
	parts_add(parts, &reading);
	infer_period(parts->rows);
	return LINE_READ;
}

/*
 * Returns whether each event's cell is a number, and adds them unless `parts` is NULL. A title is
 * "Hardware Event Count:NAME (K)". A call tree's ":Total" holds its ":Self" and its callees'.
 */
static bool read_grid_cells(const struct vtune *vtune, struct parts *parts, struct span rest)
{
	struct reading reading = { .in_interval = true, .vouched = true };

	for (struct span heading = span_of(vtune->grid); heading.length;) {
		struct span title = take_cell(&heading, vtune->separator, true);
		struct span cell = take_cell(&rest, vtune->separator, true);
		double scale = span_ends(title, " (K)") ? 1e3 : span_ends(title, " (M)") ? 1e6 : 1;

		reading.place = span_is(title, "Package") ? cell : reading.place;
		reading.uncore = span_starts(title, "Uncore Event Count:");
		title = span_without(span_without(title, " (K)"), " (M)");
		if ((!reading.uncore && !span_starts(title, "Hardware Event Count:")) ||
		    span_ends(title, ":Total"))
			continue;
		if (!number_read(cell, &reading.number))
			return false;
		if (!parts)
			continue;
		span_cell(&title, ':');
		reading.event = span_without(title, ":Self");
		reading.number.value *= scale;
		add_event(parts, reading);

		struct row *row = parts->last_row;

		if (row && !reading.uncore) {
			row->divisor = common_divisor(row->divisor, reading.number.value);
			row->period = MAX((double)MIN(row->divisor, LONGEST_PERIOD), USUAL_PERIOD);
		}
	}
	return true;
}

static enum line_kind read_grid_row(struct vtune *vtune, struct parts *parts, struct span text)
{
	size_t cells = 0;

	/* "Total" may be in any column, since a spreadsheet may have moved the names. */
	for (struct span rest = text; rest.length; cells++)
		if (span_like(take_cell(&rest, vtune->separator, true),
			      cells ? "Total" : "Total|---*"))
			return LINE_READ;
	if (!strpbrk(text.at, DIGITS) && (cells == 1 || vtune->separator == ' '))
		return LINE_FOREIGN;
	/* A row that is left out makes every total short, so none goes in silence. */
	if (!read_grid_cells(vtune, NULL, text))
		return span_has(text, ": Executing actions") ? LINE_READ : LINE_BROKEN;
	parts->rows->table++;
	read_grid_cells(vtune, parts, text);
	return LINE_READ;
}

static enum line_kind read_heading(struct vtune *vtune, struct parts *parts, struct span text)
{
	vtune->separator = separator_among(text.at, ",;\t");
	vtune->uncore = span_has(text, "Uncore");
	vtune->column_count = 0;
	*vtune->grid = '\0';
	parts->signed_by_tool = true;
	parts->rows->table++; /* an uncore event in another table is not on another unit */
	if (!span_has(text, titles[EVENT])) {
		parts_next_run(parts);
		SPAN_COPY(vtune->grid, text);
		return text.length < HEADING_SIZE ? LINE_READ : LINE_BROKEN;
	}
	for (; text.length && vtune->column_count < ARRAY_SIZE(vtune->columns);
	     text = span_skip(text, 1))
		for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
			if (span_starts(text, titles[i]))
				vtune->columns[vtune->column_count++] = i;
	return LINE_READ;
}

static enum line_kind read_line(void *state, struct parts *parts, const char *line)
{
	struct vtune *vtune = state;
	struct span text = span_trim(span_of(line), ",;");
	struct reading reading = { .uncore = vtune->uncore, .vouched = true };
	const char *elapsed = strstr(line, " Elapsed Time:"); /* behind a line of progress */

	if (strcasestr(line, "Event Count") &&
	    span_like(text, "*Event Type*|*Hardware Event Count:*|*Uncore Event Count:*"))
		return read_heading(vtune, parts, span_of(line));
	if (strstr(line, "Elapsed Time"))
		*vtune->grid = '\0';
	if (*vtune->grid)
		return read_grid_row(vtune, parts, span_of(line));
	/* Text after a table can look like its rows, but VTune's events are in capitals. */
	if ((!read_columns(vtune, text, &reading) && !read_stray_row(text, &reading)) ||
	    reading.event.length < 3 || !is_letter(*reading.event.at) || reading.event.at[1] >= 'a')
		return read_summary(parts, elapsed ? elapsed : line);
	add_event(parts, reading);
	return LINE_READ;
}

const struct reader reader_vtune = { "vtune", sizeof(struct vtune), read_line, NULL };
