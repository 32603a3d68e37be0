#include "bench/import/scan.h"

#include <stdlib.h>

#include "bench/import/clues.h"
#include "bench/import/lines.h"
#include "msr/base/memory.h"
#include "msr/base/text.h"

/* A format that has read this many counts is the input's, and the others need not go on. */
#define DECISIVE_COUNTS 500

/* So much of an input is held back, to see whether it is a diff. */
#define LOOKAHEAD MIB

/* Of two that make as much of an input, the earlier is taken. */
static const struct reader *const readers[] = {
	&reader_perf_json,  &reader_perf_text, &reader_perf_csv, &reader_perf_c2c,
	&reader_perf_mem,   &reader_likwid,    &reader_vtune,	 &reader_pcm_numa,
	&reader_pcm_memory, &reader_papi,      &reader_plain,
};

struct attempt {
	const struct reader *reader;
	void *state;
	struct parts parts;
};

struct attempts {
	struct attempt all[ARRAY_SIZE(readers)];
	struct attempt *first, *end; /* those that go on */
	const struct lookalike *lookalike;
	struct cpu_name *cpu;
	bool several_cpus, has_text, is_record;
};

const struct reader *reader_at(size_t index)
{
	return index < ARRAY_SIZE(readers) ? readers[index] : NULL;
}

static void start(struct attempts *attempts, const struct reader *only)
{
	attempts->first = attempts->end = attempts->all;
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
		if (only && readers[i] != only)
			continue;

		struct attempt *attempt = attempts->end++;

		attempt->reader = readers[i];
		attempt->state = must_have(calloc(1, readers[i]->state_size));
		parts_start(&attempt->parts, attempts->cpu);
		attempt->parts.trusts_names = only != NULL;
	}
}

static void end_readers(struct attempts *attempts)
{
	for (struct attempt *each = attempts->all; each < attempts->all + ARRAY_SIZE(readers);
	     each++)
		if (each->parts.count && each->reader->end)
			each->reader->end(each->state, &each->parts);
}

static bool is_signed(const struct parts *parts)
{
	return parts->signed_by_tool && parts->row_count > 0;
}

static struct attempt *best(const struct attempts *attempts)
{
	struct attempt *leader = attempts->first;

	for (struct attempt *each = leader + 1; each < attempts->end; each++)
		if (is_signed(&each->parts) != is_signed(&leader->parts)
			    ? is_signed(&each->parts)
			    : each->parts.known_readings > leader->parts.known_readings)
			leader = each;
	return leader;
}

static void read_clues(struct attempts *attempts, const char *line, size_t number)
{
	attempts->is_record |= line_is_own_output(line, number);
	/* A heading that comes after counts may be another machine's. */
	if (*attempts->cpu->text && best(attempts)->parts.row_count &&
	    span_like(span_of(line), "CPU name:*|Model name:*")) {
		*attempts->cpu = (struct cpu_name){ 0 };
		attempts->several_cpus = true;
	}
	cpu_name_read(attempts->cpu, line);
	if (!attempts->first->parts.known_readings)
		attempts->lookalike = lookalike_of(line, attempts->lookalike);
}

/* Returns whether the input is worth reading on. */
static bool offer_line(struct attempts *attempts, const char *line, size_t number)
{
	int count_like = -1; /* not yet asked */
	bool decided = false, counted = false;

	if (!*line)
		return true;
	attempts->has_text = true;
	for (struct attempt *each = attempts->first; each < attempts->end; each++) {
		size_t readings = each->parts.readings;

		each->parts.line = number;
		each->parts.text = line;

		enum line_kind kind = each->reader->read(each->state, &each->parts, line);

		if (kind == LINE_FOREIGN && count_like < 0)
			count_like = line_looks_like_count(span_of(line));
		if (kind == LINE_BROKEN || (kind == LINE_FOREIGN && count_like))
			parts_unread(&each->parts);
		counted = each->parts.readings > readings;
		decided |= each->parts.known_readings >= DECISIVE_COUNTS;
	}
	/* The counts of a long input need no second look. */
	if (!decided || !counted)
		read_clues(attempts, line, number);
	if (decided) {
		attempts->first = best(attempts);
		attempts->end = attempts->first + 1;
	}

	const struct parts *leader = &best(attempts)->parts;

	return !attempts->is_record && !leader->too_many_parts && !leader->too_many_rows;
}

/* The input's first lines, each with its terminator. */
struct opening {
	char *text;
	size_t size;
	bool has_additions;
};

/* The sides of a diff. */
enum side {
	SIDE_REMOVED = 1,
	SIDE_KEPT = 2,
	SIDE_ADDED = 4,
};

/* A table's rules start with the same signs. */
static enum side side_of(const char *line)
{
	if ((*line != '-' && *line != '+') || line[1] == '-' || line[1] == '+')
		return SIDE_KEPT;
	return *line == '-' ? SIDE_REMOVED : SIDE_ADDED;
}

/* Returns 1 if more lines may follow, 0 at the end, or -1. */
static int read_opening(struct opening *opening, struct lines *lines, struct error *err)
{
	FILE *memory = must_have(open_memstream(&opening->text, &opening->size));
	const char *line;
	int status = 1;

	while (ftell(memory) < (long)LOOKAHEAD && (status = lines_next(lines, &line, err)) > 0) {
		fwrite(line, 1, strlen(line) + 1, memory);
		opening->has_additions |= side_of(line) == SIDE_ADDED;
	}
	return fclose(memory) == 0 || status < 0 ? status : error_no_memory(err);
}

/* Offers the lines of these sides, or for 0 all as they stand. Returns the sides with counts. */
static unsigned offer_opening(struct attempts *attempts, const struct opening *opening,
			      unsigned sides)
{
	unsigned counted = 0;
	size_t number = 1;

	for (const char *line = opening->text; line < opening->text + opening->size;
	     line += strlen(line) + 1, number++) {
		enum side side = sides ? side_of(line) : SIDE_KEPT;
		const char *rest = line + (side != SIDE_KEPT);
		size_t readings = best(attempts)->parts.readings;

		if (!sides || (sides & side))
			offer_line(attempts, rest + strspn(rest, " \t"), number);
		if (best(attempts)->parts.readings > readings)
			counted |= side;
	}
	return counted;
}

/*
 * A diff of counts is read twice: as the text before it, and as the text after it. A patch that
 * only stands beside some counts removes none of them, and they are read once.
 */
static void offer_diff(struct attempts *attempts, const struct opening *opening)
{
	unsigned counted = offer_opening(attempts, opening, SIDE_REMOVED | SIDE_KEPT);

	end_readers(attempts);
	for (struct attempt *each = attempts->first; each < attempts->end; each++) {
		memset(each->state, 0, each->reader->state_size);
		parts_next_run(&each->parts);
	}
	if (!best(attempts)->parts.row_count || (counted & SIDE_REMOVED))
		offer_opening(attempts, opening, SIDE_ADDED | SIDE_KEPT);
	else
		offer_opening(attempts, opening, SIDE_ADDED);
}

static int read_lines(struct attempts *attempts, FILE *file, const char *label, struct error *err)
{
	struct opening opening = { 0 };
	struct lines lines;
	const char *line;
	int status = lines_open(&lines, file, label, err);

	if (status == 0)
		status = read_opening(&opening, &lines, err);
	if (status == 0 && opening.has_additions)
		offer_diff(attempts, &opening);
	else if (status >= 0)
		offer_opening(attempts, &opening, 0);
	while (status > 0 && (status = lines_next(&lines, &line, err)) > 0)
		status = offer_line(attempts, line, lines.number);
	free(opening.text);
	lines_close(&lines);
	return status;
}

static int refuse(const struct attempts *attempts, const struct parts *parts,
		  const struct reader *only, const char *label, struct error *err)
{
	const struct lookalike *lookalike = attempts->lookalike;
	char formats[256] = "", suspect[160] = "";

	if (attempts->is_record)
		return error_set(
			err, ERROR_USAGE,
			"to judge a run again, give its record alone, as --format json saved it",
			"%s is a pmuaudit report or part of a record, not another tool's counts",
			label);
	if (!attempts->has_text)
		return error_set(
			err, ERROR_USAGE,
			"perf stat prints to standard error, so save it with -o FILE or 2>&1",
			"%s is empty", label);
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		text_join(formats, sizeof(formats), ", ", readers[i]->name);
	if (parts->unread.count)
		text_append(suspect, sizeof(suspect), ", and line %zu was not understood: \"%s\"",
			    parts->unread.first[0].line, parts->unread.first[0].text);
	if (lookalike && !only)
		return error_set(err, ERROR_USAGE, lookalike->remedy,
				 "%s has no counts that can be read: it looks like %s", label,
				 lookalike->what);
	error_set(err, ERROR_USAGE, "", "%s has no counts in %s%s%s", label,
		  only ? "the format " : "a known format", only ? only->name : "", suspect);
	return error_remedy(
		err,
		"type lines of NAME and value in UTF-8, or give one of these formats (--from): %s",
		formats);
}

int scan_input(struct scan *scan, FILE *file, const char *label, const struct reader *only,
	       struct error *err)
{
	struct attempts attempts = { .cpu = &scan->cpu };
	struct parts *parts = &scan->parts;

	*scan = (struct scan){ 0 };
	start(&attempts, only);

	int status = read_lines(&attempts, file, label, err);

	end_readers(&attempts);

	struct attempt *winner = best(&attempts);

	scan->reader = winner->reader;
	*parts = winner->parts;
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
		if (&attempts.all[i] != winner)
			parts_free(&attempts.all[i].parts);
		free(attempts.all[i].state);
	}
	if (status < 0)
		return -1;
	if (attempts.is_record ||
	    (!only && !is_signed(parts) && attempts.lookalike && attempts.lookalike->untyped) ||
	    (!parts->known_readings && !is_signed(parts) && !(only && parts->row_count)))
		return refuse(&attempts, parts, only, label, err);
	for (size_t i = 0; i < parts->count && !attempts.several_cpus; i++)
		parts->all[i]->cpu = scan->cpu;
	return parts_finish(parts, label, err);
}
