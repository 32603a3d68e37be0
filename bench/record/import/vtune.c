/* VTune's reports, as text or CSV: the memory-access summary, and the two event summaries. */
#include <math.h>
#include <stdio.h>

#include "bench/record/import/names.h"
#include "bench/record/import/vtune.h"

#define MOST_MISS_ROWS 8
#define FEW_SAMPLES    50 /* of more, one is within what any sampled sum is allowed */

enum column {
	COLUMN_OTHER,
	COLUMN_EVENT,
	COLUMN_CORE_TYPE,
	COLUMN_COUNT,
	COLUMN_PERIOD,
};

#define MOST_COLUMNS 8

struct table {
	enum column columns[MOST_COLUMNS];
	size_t column_count; /* 0 outside a table */
	char separator;	     /* a space for columns that are lined up */
	bool uncore;
};

/* The summary's counts of misses, which share a sampling period. */
struct misses {
	size_t rows[MOST_MISS_ROWS], count;
	uint64_t divisor;
	double largest;
	unsigned run;
};

struct vtune {
	struct table table;
	struct misses misses;
	struct vtune_grid grid;
};

/* Finds the columns by their titles, whose order differs between versions. */
static bool read_heading(struct table *table, const char *line)
{
	static const struct {
		const char *title;
		enum column column;
	} titles[] = {
		{ "Event Type", COLUMN_EVENT },		{ "Core Type", COLUMN_CORE_TYPE },
		{ "Event Count", COLUMN_COUNT },	{ "Event Sample Count", COLUMN_OTHER },
		{ "Events Per Sample", COLUMN_PERIOD }, { "Precise", COLUMN_OTHER },
	};
	const char *separator = strpbrk(line, ",;\t");

	if (!strstr(line, "Event Type") || !strstr(line, "Event Count"))
		return false;
	*table = (struct table){
		.separator = separator ? *separator : ' ',
		.uncore = strstr(line, "Uncore") != NULL,
	};
	for (const char *at = line; *at && table->column_count < MOST_COLUMNS; at++)
		for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
			if (strncmp(at, titles[i].title, strlen(titles[i].title)) == 0)
				table->columns[table->column_count++] = titles[i].column;
	return true;
}

/* Where columns still stand two spaces apart, one space is a mark between thousands. */
struct span vtune_take_cell(struct span *rest, char separator, bool last)
{
	struct span cell = *rest;
	const char *gap = memmem(rest->at, rest->length, "  ", 2);

	if (separator != ' ')
		return span_cell(rest, separator);
	if (!gap && !last)
		return span_word(rest);
	cell.length = gap ? (size_t)(gap - cell.at) : cell.length;
	*rest = span_trim(span_between(span_end(cell), span_end(*rest)), " \t");
	return cell;
}

static bool read_columns(const struct table *table, struct span rest, struct reading *reading,
			 struct span *core_type)
{
	struct number period;
	bool counted = false, lined_up = memmem(rest.at, rest.length, "  ", 2);

	for (size_t i = 0; i < table->column_count; i++) {
		enum column column = table->columns[i];
		struct span cell =
			column == COLUMN_EVENT && table->separator == ' '
				? span_word(&rest)
				: vtune_take_cell(&rest, table->separator,
						  i + 1 == table->column_count &&
							  (lined_up || column == COLUMN_COUNT));

		if (column == COLUMN_EVENT)
			reading->event = cell;
		else if (column == COLUMN_CORE_TYPE)
			*core_type = cell;
		else if (column == COLUMN_COUNT)
			counted = number_read(cell, &reading->number);
		else if (column == COLUMN_PERIOD && number_read(cell, &period))
			reading->period = MAX(period.value, 0);
	}
	return counted && !rest.length && is_letter(span_first(reading->event));
}

/* Without its heading, a row shows itself by its unit, or by count = samples x period. */
static bool read_stray_row(struct span rest, struct reading *reading)
{
	struct number samples, period;

	reading->event = span_word(&rest);
	if (span_ends(reading->event, "]") && span_has(reading->event, "[UNIT"))
		return number_read(rest, &reading->number);
	if (!number_read(span_word(&rest), &reading->number) ||
	    !number_read(span_word(&rest), &samples) || !number_read(span_word(&rest), &period))
		return false;
	reading->period = period.value;
	return period.value > 1000 && is_letter(span_first(reading->event)) &&
	       reading->number.value >= samples.value * period.value &&
	       fmod(reading->number.value, period.value) == 0;
}

void vtune_add(struct parts *parts, struct reading reading, const char *line)
{
	const char *bracket = memchr(reading.event.at, '[', reading.event.length);

	if (bracket && span_ends(reading.event, "]") && !span_starts(span_of(bracket), "[cpu_")) {
		reading.box = span_between(bracket + 1, span_end(reading.event) - 1);
		reading.event = span_between(reading.event.at, bracket);
	}
	reading.whole = true;
	reading.may_be_box = true;
	parts_add(parts, &reading, line);
}

static void add_event(struct parts *parts, struct reading reading, struct span core_type,
		      const char *line)
{
	char name[NAME_LIMIT + 16];

	if (span_ends(core_type, "-Core")) {
		snprintf(name, sizeof(name), "%.*s [%s]",
			 (int)MIN(reading.event.length, NAME_LIMIT), reading.event.at,
			 span_starts(core_type, "P") ? "cpu_core" : "cpu_atom");
		reading.event = span_of(name);
		reading.place = core_type;
	}
	vtune_add(parts, reading, line);
}

uint64_t vtune_common_divisor(uint64_t divisor, double value)
{
	uint64_t other = value > 0 && value < 0x1p53 ? (uint64_t)value : 0;

	while (other) {
		uint64_t remainder = divisor % other;

		divisor = other;
		other = remainder;
	}
	return divisor;
}

/* VTune lengthens its periods with the run, and a few samples can then look like millions. */
static void infer_period(struct misses *misses, struct parts *parts, double value)
{
	if (misses->run != parts->current->run)
		*misses = (struct misses){ .run = parts->current->run };
	if (!parts->last_row || misses->count == MOST_MISS_ROWS)
		return;
	misses->rows[misses->count++] = parts->last_row - parts->tally->rows;
	misses->divisor = vtune_common_divisor(misses->divisor, value);
	misses->largest = MAX(misses->largest, value);

	/* Its periods are multiples of numbers such as 100,007; round ones were typed. */
	bool shown = misses->count > 1 && misses->divisor <= VTUNE_LONGEST_PERIOD &&
		     misses->divisor % 1000 &&
		     misses->largest < FEW_SAMPLES * (double)misses->divisor;

	for (size_t i = 0; i < misses->count && misses->rows[i] < parts->tally->row_count; i++)
		parts->tally->rows[misses->rows[i]].period =
			MAX(shown ? (double)misses->divisor : 0, VTUNE_PERIOD);
}

static bool is_count_label(struct span label)
{
	return span_is(label, "Loads") || span_is(label, "Stores") ||
	       span_ends(label, "Miss Count") || span_ends(label, "Access Count");
}

/* "Label: value", or in CSV "level,Label,value". */
static enum line_kind read_summary(struct misses *misses, struct parts *parts, const char *line)
{
	const char *first = line + strspn(line, DIGITS ",;\t\"");
	const char *end = first + strcspn(first, DIGITS ":,;\t\"");
	struct reading reading = { .whole = true, .period = VTUNE_PERIOD };

	/* The 2 of "L2 Miss Count" is no value. */
	if (end == first + 1 && is_digit(*end))
		end += 1 + strcspn(end + 1, DIGITS ":,;\t\"");
	reading.event = span_trim(span_between(first, end), " ");

	struct span value = span_trim(span_of(end), ":,; \t\"");

	if (span_ends(reading.event, "Elapsed Time") && number_take(&value, &reading.number)) {
		parts_next_run(parts);
		tally_elapsed(parts->tally, number_as_fraction(&reading.number));
		return LINE_READ;
	}
	parts->signed_by_tool |= span_is(reading.event, "Memory Bound");
	if (!is_count_label(reading.event))
		return strchr(line, '%') || *line == '|' ? LINE_READ : LINE_FOREIGN;
	if (!number_read(value, &reading.number))
		return LINE_BROKEN;
	reading.vouched = true;
	parts_add(parts, &reading, line);
	if (span_ends(reading.event, " Count"))
		infer_period(misses, parts, reading.number.value);
	return LINE_READ;
}

static enum line_kind read_line(void *state, struct parts *parts, const char *line)
{
	struct vtune *vtune = state;
	struct table *table = &vtune->table;
	struct span text = span_trim(span_of(line), ",;"), core_type = { 0 };
	struct reading reading = { .uncore = table->uncore, .vouched = true };
	enum line_kind kind = vtune_grid_read(&vtune->grid, parts, line);

	if (kind != LINE_FOREIGN)
		return kind;
	if (read_heading(table, line)) {
		parts->signed_by_tool = true;
		parts->tally
			->window++; /* an uncore event in another table is not on another unit */
		return LINE_READ;
	}
	if (!table->column_count || !read_columns(table, text, &reading, &core_type)) {
		reading = (struct reading){ 0 };
		if (!read_stray_row(text, &reading)) {
			const char *progress = strstr(line, " Elapsed Time:");

			return read_summary(&vtune->misses, parts, progress ? progress : line);
		}
	}
	/* Text after a table can look like its rows, but VTune's events are in capitals. */
	if (reading.event.length < 3 || reading.event.at[1] >= 'a')
		return read_summary(&vtune->misses, parts, line);
	add_event(parts, reading, core_type, line);
	return LINE_READ;
}

const struct reader reader_vtune = {
	.name = "vtune",
	.state_size = sizeof(struct vtune),
	.read = read_line,
};
