/* Where results go, and in which format. */
#pragma once

#include "bench/cli/cli.h"
#include "bench/cli/destination.h"
#include "bench/report/report.h"

/* --format (any), --output, --verbose, --anonymous: for commands that produce a record. */
extern const struct option_spec record_output_options[];

/* --format (text or json), --output: for the others. */
extern const struct option_spec plain_output_options[];

struct output {
	const struct format *format;
	const char *path; /* NULL for `stream` */
	FILE *stream;
	bool verbose, anonymous;
};

/* Checks the options, and that the file can be written, before any work is done. */
int output_prepare(struct output *output, const struct args *args, FILE *stream, struct error *err);

/* Likewise, refusing every format but text and json. */
int output_prepare_plain(struct output *output, const struct args *args, struct error *err);

/* Writes the record. Returns the exit code of its verdict, or of the failure to write it. */
int output_record(const struct output *output, json_t *record);

/* Likewise, but the verdict has no say: it returns EXIT_PASS once the record is written. */
int output_rendering(const struct output *output, json_t *record);

/* Writes `document` as JSON or `page` as text. Returns EXIT_PASS, or the code of the failure. */
int output_plain(const struct output *output, const json_t *document, const struct page *page);

/* Prepares and writes in one step, for what took no work to make. It frees both. */
int output_listing(const struct args *args, json_t *document, struct page *page);
