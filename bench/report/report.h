/* Record to report. A view is one file, view_COMMAND.c, and so is a format, format_NAME.c. */
#pragma once

#include "bench/record/record.h"
#include "bench/report/page.h"

struct report_style {
	bool verbose;
	bool colour;
};

/*
 * Lays out the body of one command's records. A record may come from a file, so a view takes no
 * key's presence or type for granted.
 */
struct view {
	const char *command;
	void (*fill)(struct page *page, const json_t *record, bool verbose);
	bool checks_nothing; /* there is no verdict to show */
};

struct format {
	const char *name;
	void (*write)(const json_t *record, const struct report_style *style, FILE *out);
};

/* NULL past the last format, or for an unknown name. */
const struct format *format_at(size_t index);
const struct format *format_find(const char *name);

/* The parts of a page, for a format that orders them in its own way. */
void report_add_origin(struct page *page, const json_t *record);
void report_add_body(struct page *page, const json_t *record, bool verbose);
void report_add_findings(struct page *page, const json_t *record, bool verbose);
void report_add_verdict(struct page *page, const json_t *record);

/* The second line of the origin, and the end of the findings, on their own. */
void report_add_machine_line(struct page *page, const json_t *record);
void report_add_notes(struct page *page, const json_t *record);

/* The four parts, in that order. For page_free(). */
struct page *report_page(const json_t *record, bool verbose);

/* "SIMULATED: ...", in one line, for the top of every format. */
const char *report_origin(const json_t *record);

/* "PASS, ...", in one line; NULL for a command that checks nothing. */
const char *report_verdict(const json_t *record);

/* {EXPERIMENT: "fail", or else its first "pass" or "skip"}. Returns a new reference. */
json_t *report_results(const json_t *record);
