/* From a record to a report. Each format is one file, format_NAME.c. */
#pragma once

#include "bench/record/record.h"
#include "bench/report/csv.h"
#include "bench/report/page.h"
#include "msr/base/groups.h"

/*
 * Lays out the body of one command's records. A record may come from a file, so any pointer or text
 * that its field table does not require may be NULL.
 */
struct view {
	void (*fill)(struct page *page, const struct record *record, bool verbose);
	/* For HTML: draws the figures that only this command has. May be NULL. */
	void (*chart)(const struct record *record, FILE *out);
	/* For CSV: writes the rows that only this command has. May be NULL. */
	void (*csv)(const struct record *record, const struct csv *csv);
	bool checks_nothing; /* there is no verdict to show */
	bool body_concludes; /* the body ends with its `detail` findings, which HTML puts on top */
	bool body_leads;     /* the body is the result, so HTML starts with it and draws no chart */
	/* "PASS, ...", where the usual words do not suit. The hook, or its result, may be NULL. */
	const char *(*verdict)(const struct record *record);
};

struct report {
	const struct record *record;
	const struct view *view; /* NULL for a command that this version lacks */
	bool verbose, colour;
};

struct format {
	const char *name;
	void (*write)(const struct report *report, FILE *out);
};

/* NULL past the last format, or for an unknown name. */
const struct format *format_at(size_t index);
const struct format *format_find(const char *name);

/* The parts of a page, for a format that orders them in its own way. */
void report_add_origin(struct page *page, const struct record *record);
void report_add_body(struct page *page, const struct report *report);
void report_add_findings(struct page *page, const struct report *report);

/* The second line of the origin, and the end of the findings, on their own. */
void report_add_machine_line(struct page *page, const struct record *record);
void report_add_notes(struct page *page, const struct record *record);

/* The three parts, in that order, and the verdict. For page_free(). */
struct page *report_page(const struct report *report);

/* Every experiment's result, and one of them as a word, or "" if it has no finding. */
struct groups *results_by_experiment(struct pool *pool, const struct findings *findings);
const char *result_of_experiment(const struct groups *results, const char *name);

/* "SIMULATED: ...", in one line, for the top of every format. */
const char *report_origin(const struct record *record);

/* "PASS, ...", in one line; NULL for a command that checks nothing. */
const char *report_verdict(const struct report *report);

/* The verdict and the first finding behind it, as one line. */
void report_write_line(const struct report *report, FILE *out);
