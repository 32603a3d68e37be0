/* What LIKWID's tables and its timeline share. */
#pragma once

#include "bench/record/import/reader.h"

#define TIMELINE_GROUPS	      16
#define TIMELINE_HEADING_SIZE 4096

/* Starts as zeros. */
struct likwid_timeline {
	char names[TIMELINE_GROUPS][TIMELINE_HEADING_SIZE]; /* from each group's heading */
	size_t group_count;
	char separator; /* between the names */
	bool has_rows;
};

/* A count, or a mark such as "-" for one that was not measured. */
bool likwid_read_cell(struct span cell, struct reading *reading);

/* If the reading's name is a metric that gives a volume of traffic, makes it an event's. */
bool likwid_name_volume(struct reading *reading);

enum line_kind likwid_timeline_read(struct likwid_timeline *timeline, struct parts *parts,
				    const char *line);
