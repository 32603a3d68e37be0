/* Intel PCM's pcm-numa and pcm-memory, as text or CSV. Each prints a table for every interval. */
#include <stdio.h>

#include "bench/import/reader.h"

#define MOST_SOCKETS 16

/* The rows so far, to set against the total that the tool prints below them. */
struct subtotal {
	double value, rounding;
};

/* Of a total, only what the rows above it leave out is added: people paste excerpts. */
static void add_rest(struct parts *parts, struct reading reading, struct subtotal *rows)
{
	reading.number.value -= rows->value;
	if (reading.number.value > rows->rounding || !rows->rounding)
		parts_add(parts, &reading);
	*rows = (struct subtotal){ 0 };
}

/* Between intervals PCM prints only their length, so other words are a person's or a new call's. */
static enum line_kind read_other(bool *interrupted, const char *line)
{
	while (*line && !is_letter(*line))
		line++;
	*interrupted |= *line && !span_like(span_of(line), "Time elapsed:*|Called sleep function*");
	return LINE_FOREIGN;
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
	if (span_like(span_trim(rest, ",; "), "#"))
		return LINE_BROKEN;
	if (span_like(core, "#"))
		snprintf(place, sizeof(place), "CPU%.*s", (int)MIN(core.length, 9), core.at);
	parts->signed_by_tool = true;
	parts->rows->scope = SCOPE_CPU;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct reading reading = {
			.event = span_of(names[i]),
			.place = span_of(place),
			.number = numbers[2 + i],
			.whole = true,
			.adds = true,
			.vouched = true,
		};

		if (!span_like(core, "#")) {
			add_rest(parts, reading, &numa->cores[i]);
			continue;
		}
		parts_add(parts, &reading);
		numa->cores[i].value += reading.number.value;
		numa->cores[i].rounding += steps[2 + i];
	}
	return LINE_READ;
}

static enum line_kind read_numa(void *state, struct parts *parts, const char *line)
{
	struct numa *numa = state;
	struct span text = span_trim(span_of(line), "\"");

	if (span_starts(text, "Time elapsed:")) {
		numa->seconds =
			number_leading(span_trim(span_skip(text, strlen("Time elapsed:")), " ")) /
			1000;
		return LINE_READ;
	}
	if (span_like(text, "Core*IPC*Local DRAM accesses*")) {
		if (numa->interrupted)
			parts_next_run(parts);
		parts->rows->elapsed += numa->seconds;
		*numa = (struct numa){ .separator = separator_among(
					       line, strchr(line, '|') ? "" : ",;\t") };
		return LINE_READ;
	}
	if (numa->separator && (is_digit(span_first(text)) || span_first(text) == '*'))
		return read_core(numa, parts, line);
	/* Rows whose heading was cut off may be another tool's. */
	if (span_like(text, "# *.# * * * *") && text.length < LABEL_SIZE)
		return LINE_BROKEN;
	return read_other(&numa->interrupted, line);
}

const struct reader reader_pcm_numa = { "pcm-numa", sizeof(struct numa), read_numa, NULL };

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

enum extent {
	OF_CHANNEL,
	OF_SOCKET,
	OF_SYSTEM,
};

/* The lengths of the intervals are not printed, so the result is their mean: one second's worth. */
static void end_run(void *state, struct parts *parts)
{
	struct memory *memory = state;

	for (size_t i = 0; i < parts->rows->count; i++) {
		struct row *row = parts->rows->all[i];

		row->value /= (double)MAX(MAX(row->readings, memory->tables), 1);
	}
	parts_elapsed(parts, 1);
	memory->tables = 0;
}

static bool add_rate(struct memory *memory, struct parts *parts, enum extent extent, size_t column,
		     bool writes, struct span value)
{
	struct reading reading = {
		.event = span_of(writes ? "IMC writes" : "IMC reads"),
		.place = span_of(extent == OF_SYSTEM ? "other sockets" : memory->sockets[column]),
		.box = span_of(extent == OF_CHANNEL ? memory->channel[column] : ""),
		.measure = span_of(MEASURE_RATE),
		.adds = true,
	};
	struct subtotal *channels = &memory->channels[column][writes];

	if (!number_read(value, &reading.number))
		return false;
	reading.number = (struct number){ .value = number_as_fraction(&reading.number) };
	reading.absence = reading.number.value < 0 ? ABSENT_NOT_COUNTED : PRESENT;
	/* With persistent memory, the total of DRAM comes before that of both kinds. */
	if (extent == OF_SYSTEM && memory->closed[writes])
		return true;
	if (memory->interrupted && parts->rows->count &&
	    (memory->closed[1] || extent == OF_CHANNEL) && !channels->rounding && !writes) {
		end_run(memory, parts);
		parts_next_run(parts);
	}
	memory->interrupted = false;
	memory->closed[writes] = extent == OF_SYSTEM;
	parts->signed_by_tool = true;

	/* It prints two decimals, of sums in single precision. */
	double rate = MAX(reading.number.value, 0), rounding = 0.02 + rate * 1e-5;

	if (extent == OF_SYSTEM) {
		add_rest(parts, reading, &memory->system[writes]);
		memory->tables += writes;
		for (size_t i = 0; i < MOST_SOCKETS; i++)
			memory->channels[i][writes] = (struct subtotal){ 0 };
		return true;
	}
	memory->system[writes].value += rate - (extent == OF_SOCKET ? channels->value : 0);
	memory->system[writes].rounding += rounding;
	if (extent == OF_SOCKET) {
		add_rest(parts, reading, channels);
		return true;
	}
	parts_add(parts, &reading);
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
static bool read_cell(struct memory *memory, struct parts *parts, size_t column, struct span cell)
{
	const char *colon = memrchr(cell.at, ':', cell.length);
	struct span value =
		span_trim(span_between(colon ? colon : cell.at, span_end(cell)), ": \t");
	bool writes = span_has(cell, "Write");

	if (span_like(cell, "Socket*|NODE*|ND#*|SKT*"))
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
		return add_rate(memory, parts, OF_CHANNEL, column, writes, value);
	if (span_like(cell, "* Mem Read*|* Mem Write*"))
		return add_rate(memory, parts, OF_SOCKET, column, writes, value);
	return span_like(cell, "System DRAM*|System Read*|System Write*") &&
	       add_rate(memory, parts, OF_SYSTEM, 0, writes, value);
}

/* The upper heading has "SKT0" or "System", and the lower "Ch0Read" or "Mem Read (MB/s)". */
static enum line_kind read_csv(struct memory *memory, struct parts *parts, const char *line)
{
	struct span upper = span_of(memory->upper), lower = span_of(memory->lower);
	struct span rest = span_of(line), owner = { 0 };
	char separator = separator_among(memory->lower, ",;\t");

	while (lower.length) {
		struct span above = span_cell(&upper, separator),
			    title = span_cell(&lower, separator);
		struct span value = span_cell(&rest, separator);
		bool channel = span_starts(title, "Ch"), writes = span_has(title, "Write");

		owner = above.length ? above : owner;
		if (!span_starts(owner, "SKT") || span_has(title, "PMM") ||
		    !span_like(title, "Ch*|Mem Read*|Mem Write*"))
			continue;
		set_label(memory->sockets[0], "Socket", owner);
		set_label(memory->channel[0], "channel", title);
		if (!add_rate(memory, parts, channel ? OF_CHANNEL : OF_SOCKET, 0, writes, value))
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
		SPAN_COPY(memory->upper, span_of(line));
		return LINE_READ;
	}
	if (*memory->upper && strstr(line, "Mem Read (MB/s)")) {
		SPAN_COPY(memory->lower, span_of(line));
		return LINE_READ;
	}
	if (*memory->lower && is_digit(line[*line == '"']))
		return read_csv(memory, parts, line);
	/* The frame differs between versions, and a mailer may have wrapped its end. */
	if (!span_like(rest, "--*--|*(MB/s)*:*") &&
	    !(*line == '|' && span_like(rest, "*Socket*|*Monitoring*|*(T/s)*")))
		return *memory->lower ? LINE_FOREIGN : read_other(&memory->interrupted, line);
	for (size_t column = 0; rest.length && column < MOST_SOCKETS; column++) {
		struct span cell = span_trim(span_cell(&rest, '|'), "- \t");

		rest = span_trim(rest, "|");
		sound &= read_cell(memory, parts, column, cell);
	}
	return sound ? LINE_READ : LINE_BROKEN;
}

const struct reader reader_pcm_memory = { "pcm-memory", sizeof(struct memory), read_memory,
					  end_run };
