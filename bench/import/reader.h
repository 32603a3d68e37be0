/* A reader takes the lines of one format, one at a time, into parts. */
#pragma once

#include "bench/import/parts.h"

#define HEADING_SIZE (128 * KIB) /* of a table with a column for each CPU or event */

enum line_kind {
	LINE_FOREIGN, /* none of this format's: the program's own output, perhaps */
	LINE_READ,    /* a count, or some other part of the format */
	LINE_BROKEN,  /* it should be a count, but is not */
};

struct reader {
	const char *name;  /* for --from */
	size_t state_size; /* zeros at first */
	enum line_kind (*read)(void *state, struct parts *parts, const char *line);
	/* After the last line, also if another format won. May be NULL. */
	void (*end)(void *state, struct parts *parts);
};

extern const struct reader reader_perf_json, reader_perf_csv, reader_perf_text, reader_likwid,
	reader_vtune, reader_perf_c2c, reader_perf_mem, reader_pcm_numa, reader_pcm_memory,
	reader_papi, reader_plain;
