/* Intel PCM's pcm-numa and pcm-memory, as text or CSV. Each prints a table for every interval. */
#include <stdio.h>

#include "bench/record/import/reader.h"
#include "bench/record/record.h"

#define MOST_SOCKETS 16
#define HEADING_SIZE 16384

/* The rows so far, to set against the total that the tool prints below them. */
struct subtotal {
	double value, rounding;
};

/* Of a total, only what the rows above it leave out is added: people paste excerpts. */
static void add_rest(struct parts *parts, struct reading reading, struct subtotal *rows,
		     const char *line)
{
	reading.number.value -= rows->value;
	if (reading.number.value > rows->rounding || !rows->rounding)
		parts_add(parts, &reading, line);
	*rows = (struct subtotal){ 0 };
}

/* PCM prints nothing between intervals, so any words there are a person's, or another call's. */
static enum line_kind read_other(bool *interrupted, const char *line)
{
	while (*line && !is_letter(*line))
		line++;
	*interrupted |= *line != '\0';
	return LINE_FOREIGN;
}

static char separator_of(const char *line)
{
	const char *mark = strpbrk(line, ";,");

	return mark ? *mark : strchr(line, '\t') && !strchr(line, '|') ? '\t' : ' ';
}

struct numa {
	char separator; /* 0 before the first heading */
	bool interrupted;
	double seconds; /* of the next table */
	struct subtotal cores[2];
};

/* In text, "306 K" is a count cut to four digits. Returns its step, or 0 if there is no count. */
static double take_count(struct span *rest, char separator, struct number *number)
{
	static const char prefixes[] = "KMGT";
	struct span cell = span_cell(rest, separator), after = *rest;
	double step = 1;

	if (!number_take(&cell, number))
		return 0;
	if (!cell.length && separator == ' ' && is_letter(span_first(*rest)))
		cell = span_word(&after);
	cell = span_trim(cell, " ");
	if (cell.length && (cell.length > 1 || !strchr(prefixes, *cell.at)))
		return 0;
	for (const char *at = prefixes; cell.length && at <= strchr(prefixes, *cell.at); at++)
		step *= 1000;
	*rest = after;
	number->value *= step;
	return step;
}

/* The core or "*", IPC, instructions, cycles, and the local and remote accesses. */
static enum line_kind read_core(struct numa *numa, struct parts *parts, const char *line)
{
	static const char *const names[] = { "Local DRAM accesses", "Remote DRAM accesses" };
	struct span rest = span_of(line), core = span_cell(&rest, numa->separator);
	struct number numbers[4];
	double steps[4];
	char place[32] = "other CPUs";

	span_cell(&rest, numa->separator);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (!(steps[i] = take_count(&rest, numa->separator, &numbers[i])))
			return LINE_BROKEN;
	if (span_is_digits(span_trim(rest, ",; ")))
		return LINE_BROKEN;
	if (span_is_digits(core))
		snprintf(place, sizeof(place), "CPU%.*s", (int)MIN(core.length, 9), core.at);
	parts->signed_by_tool = true;
	parts->tally->scope = "cpu";
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct reading reading = {
			.event = span_of(names[i]),
			.place = span_of(place),
			.number = numbers[2 + i],
			.whole = true,
			.adds = true,
			.vouched = true,
		};

		if (!span_is_digits(core)) {
			add_rest(parts, reading, &numa->cores[i], line);
			continue;
		}
		parts_add(parts, &reading, line);
		numa->cores[i].value += reading.number.value;
		numa->cores[i].rounding += steps[2 + i];
	}
	return LINE_READ;
}

static enum line_kind read_numa(void *state, struct parts *parts, const char *line)
{
	struct numa *numa = state;
	struct span text = span_trim(span_of(line), "\"");
	struct number number;

	if (span_starts(text, "Time elapsed:")) {
		text = span_trim(span_of(text.at + strlen("Time elapsed:")), " ");
		numa->seconds = number_take(&text, &number) ? number.value / 1000 : 0;
		return LINE_READ;
	}
	if (span_starts(text, "Core") && span_has(text, "IPC") &&
	    span_has(text, "Local DRAM accesses")) {
		if (numa->interrupted)
			parts_next_run(parts);
		parts->tally->elapsed_seconds += numa->seconds;
		*numa = (struct numa){ .separator = separator_of(line) };
		return LINE_READ;
	}
	if (numa->separator && (is_digit(span_first(text)) || span_first(text) == '*'))
		return read_core(numa, parts, line);
	return read_other(&numa->interrupted, line);
}

const struct reader reader_pcm_numa = {
	.name = "pcm-numa",
	.state_size = sizeof(struct numa),
	.read = read_numa,
};

/* Arrays of two are for reads and writes. */
struct memory {
	char sockets[MOST_SOCKETS][LABEL_SIZE]; /* above each column of the text */
	char channel[MOST_SOCKETS][LABEL_SIZE]; /* its writes follow its reads, without its name */
	char upper[HEADING_SIZE], lower[HEADING_SIZE]; /* the two headings of CSV */
	struct subtotal channels[MOST_SOCKETS][2], system[2];
	bool closed[2]; /* the system's total has been read */
	bool interrupted;
	size_t tables; /* whole ones, in this run */
};

enum level {
	LEVEL_CHANNEL,
	LEVEL_SOCKET,
	LEVEL_SYSTEM,
};

/* The lengths of the intervals are not printed, so the result is their mean: one second's worth. */
static void end_run(void *state, struct parts *parts)
{
	struct memory *memory = state;

	for (size_t i = 0; i < parts->tally->row_count; i++) {
		struct row *row = &parts->tally->rows[i];

		row->value /= (double)MAX(MAX(row->readings, memory->tables), 1);
	}
	tally_elapsed(parts->tally, 1);
	memory->tables = 0;
}

static bool add_rate(struct memory *memory, struct parts *parts, enum level level, size_t column,
		     bool writes, struct span value, const char *line)
{
	struct reading reading = {
		.event = span_of(writes ? "IMC writes" : "IMC reads"),
		.place = span_of(level == LEVEL_SYSTEM ? "other sockets" : memory->sockets[column]),
		.box = span_of(level == LEVEL_CHANNEL ? memory->channel[column] : ""),
		.measure = span_of(MEASURE_RATE),
		.adds = true,
	};
	struct subtotal *channels = &memory->channels[column][writes];

	if (!number_read(value, &reading.number))
		return false;
	reading.number = (struct number){ .value = number_as_fraction(&reading.number) };
	reading.status = reading.number.value < 0 ? STATUS_NOT_COUNTED : NULL;
	/* With persistent memory, the total of DRAM comes before that of both kinds. */
	if (level == LEVEL_SYSTEM && memory->closed[writes])
		return true;
	if (memory->interrupted && parts->tally->row_count &&
	    (memory->closed[1] || level == LEVEL_CHANNEL) && !channels->rounding && !writes) {
		end_run(memory, parts);
		parts_next_run(parts);
	}
	memory->interrupted = false;
	memory->closed[writes] = level == LEVEL_SYSTEM;
	parts->signed_by_tool = true;

	/* It prints two decimals, of sums in single precision. */
	double rate = MAX(reading.number.value, 0), rounding = 0.02 + rate * 1e-5;

	if (level == LEVEL_SYSTEM) {
		add_rest(parts, reading, &memory->system[writes], line);
		memory->tables += writes;
		for (size_t i = 0; i < MOST_SOCKETS; i++)
			memory->channels[i][writes] = (struct subtotal){ 0 };
		return true;
	}
	memory->system[writes].value += rate - (level == LEVEL_SOCKET ? channels->value : 0);
	memory->system[writes].rounding += rounding;
	if (level == LEVEL_SOCKET) {
		add_rest(parts, reading, channels, line);
		return true;
	}
	parts_add(parts, &reading, line);
	channels->value += rate;
	channels->rounding += rounding;
	return true;
}

/* Labels a socket or a channel by the first number in `text`. */
static void set_label(char label[LABEL_SIZE], const char *kind, struct span text)
{
	while (text.length && !is_digit(*text.at))
		text.at++, text.length--;
	snprintf(label, LABEL_SIZE, "%s %.*s", kind, (int)MIN(strspn(text.at, DIGITS), 9), text.at);
}

/* "Mem Ch 0: Reads (MB/s): 12.50", "Writes(MB/s): 1.25", "NODE 0 Mem Read (MB/s) : 50.00". */
static bool read_cell(struct memory *memory, struct parts *parts, size_t column, struct span cell,
		      const char *line)
{
	const char *colon = memrchr(cell.at, ':', cell.length);
	struct span value =
		span_trim(span_between(colon ? colon : cell.at, span_end(cell)), ": \t");
	bool writes = span_has(cell, "Write");

	if (span_starts(cell, "Socket") || span_starts(cell, "NODE") || span_starts(cell, "SKT"))
		set_label(memory->sockets[column], "Socket", cell);
	else if (!*memory->sockets[column])
		snprintf(memory->sockets[column], LABEL_SIZE, "Socket %zu", column);
	if (span_has(cell, " Ch ") && !span_starts(cell, "Mem Ch"))
		*memory->channel[column] = '\0';
	if (!span_has(cell, "(MB/s)") || span_has(cell, "PMM") ||
	    (!writes && !span_has(cell, "Read")))
		return true;
	if (span_starts(cell, "Mem Ch"))
		set_label(memory->channel[column], "channel", cell);
	if (span_starts(cell, "Mem Ch") ||
	    (span_starts(cell, "Writes") && *memory->channel[column]))
		return add_rate(memory, parts, LEVEL_CHANNEL, column, writes, value, line);
	if (span_has(cell, " Mem Read") || span_has(cell, " Mem Write"))
		return add_rate(memory, parts, LEVEL_SOCKET, column, writes, value, line);
	return (span_starts(cell, "System DRAM") || span_starts(cell, "System Read") ||
		span_starts(cell, "System Write")) &&
	       add_rate(memory, parts, LEVEL_SYSTEM, 0, writes, value, line);
}

/* The upper heading has "SKT0" or "System", and the lower "Ch0Read" or "Mem Read (MB/s)". */
static enum line_kind read_csv(struct memory *memory, struct parts *parts, const char *line)
{
	struct span upper = span_of(memory->upper), lower = span_of(memory->lower);
	struct span rest = span_of(line), owner = { 0 };
	char separator = separator_of(memory->lower);

	while (lower.length) {
		struct span above = span_cell(&upper, separator),
			    title = span_cell(&lower, separator);
		struct span value = span_cell(&rest, separator);
		bool channel = span_starts(title, "Ch"), writes = span_has(title, "Write");

		owner = above.length ? above : owner;
		if (!span_starts(owner, "SKT") || span_has(title, "PMM") ||
		    !(channel || span_starts(title, "Mem Read") || span_starts(title, "Mem Write")))
			continue;
		set_label(memory->sockets[0], "Socket", owner);
		set_label(memory->channel[0], "channel", title);
		if (!add_rate(memory, parts, channel ? LEVEL_CHANNEL : LEVEL_SOCKET, 0, writes,
			      value, line))
			return LINE_BROKEN;
	}
	return LINE_READ;
}

static enum line_kind read_memory(void *state, struct parts *parts, const char *line)
{
	struct memory *memory = state;
	struct span rest = span_trim(span_of(line), "|");
	bool sound = true;

	if (strstr(line, "SKT0") && strstr(line, "System")) {
		end_run(memory, parts);
		parts_next_run(parts);
		snprintf(memory->upper, HEADING_SIZE, "%s", line);
		return LINE_READ;
	}
	if (*memory->upper && strstr(line, "Mem Read (MB/s)")) {
		snprintf(memory->lower, HEADING_SIZE, "%s", line);
		return LINE_READ;
	}
	if (*memory->lower && is_digit(line[*line == '"']))
		return read_csv(memory, parts, line);
	if (!span_starts(rest, "--") || !span_ends(rest, "--"))
		return *memory->lower ? LINE_FOREIGN : read_other(&memory->interrupted, line);
	for (size_t column = 0; rest.length && column < MOST_SOCKETS; column++) {
		struct span cell = span_trim(span_cell(&rest, '|'), "- \t");

		rest = span_trim(rest, "|");
		sound &= read_cell(memory, parts, column, cell, line);
	}
	return sound ? LINE_READ : LINE_BROKEN;
}

const struct reader reader_pcm_memory = {
	.name = "pcm-memory",
	.state_size = sizeof(struct memory),
	.read = read_memory,
	.end = end_run,
};
