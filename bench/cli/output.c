#include "bench/cli/output.h"

#include <stdlib.h>
#include <unistd.h>

#include "bench/record/anonymous.h"
#include "msr/base/text.h"

const struct option_spec record_output_options[] = {
	{ "format", 0, "FORMAT", "text, json, csv, tap, junit, markdown or html" },
	{ "output", 'o', "FILE", "write the results to FILE" },
	{ "verbose", 'v', NULL, "show everything" },
	{ "anonymous", 0, NULL, "leave out the names of hosts, users and files" },
	{ 0 },
};

const struct option_spec plain_output_options[] = {
	{ "format", 0, "FORMAT", "text or json" },
	{ "output", 'o', "FILE", "write the results to FILE" },
	{ 0 },
};

int output_prepare(struct output *output, const struct args *args, FILE *stream, struct error *err)
{
	const char *name = args_has(args, "format") ? args_text(args, "format") : "text";
	char names[128] = "";

	*output = (struct output){
		.format = format_find(name),
		.path = args_text(args, "output"),
		.stream = stream,
		.verbose = args_has(args, "verbose"),
		.anonymous = args_has(args, "anonymous"),
	};
	if (output->format)
		return output->path ? output_file_check(output->path, err) : 0;
	for (size_t i = 0; format_at(i); i++)
		text_join(names, sizeof(names), ", ", format_at(i)->name);
	error_set(err, ERROR_USAGE, "", "bad --format '%s'", name);
	return error_remedy(err, "choose from %s", names);
}

int output_prepare_plain(struct output *output, const struct args *args, struct error *err)
{
	int choice;

	if (args_choice(args, "format", (const char *const[]){ "text", "json", NULL }, &choice,
			err))
		return -1;
	return output_prepare(output, args, stdout, err);
}

static bool wants_colour(const struct output *output)
{
	const char *no_colour = getenv("NO_COLOR");

	return !output->path && isatty(fileno(output->stream)) && !(no_colour && *no_colour);
}

/* Rendering goes to memory first, so that only whole results are ever written. */
static int deliver(const struct output *output, const json_t *document, const struct page *page)
{
	const struct report_style style = { output->verbose, wants_colour(output) };
	struct error err;
	char *bytes = NULL;
	size_t size = 0;
	FILE *memory = open_memstream(&bytes, &size);
	int status;

	if (memory && page)
		page_write_text(page, memory, style.colour);
	else if (memory)
		output->format->write(document, &style, memory);
	cli_progress(NULL);
	if (!memory || fclose(memory) != 0)
		status = error_no_memory(&err);
	else if (output->path)
		status = output_file(output->path, bytes, size, &err);
	else
		status = output_stream(output->stream, "the results", bytes, size, &err);
	free(bytes);
	return status < 0 ? cli_fail(&err) : EXIT_PASS;
}

int output_rendering(const struct output *output, json_t *record)
{
	if (output->anonymous)
		record_anonymise(record);
	return deliver(output, record, NULL);
}

int output_record(const struct output *output, json_t *record)
{
	static const enum exit_code codes[] = {
		[VERDICT_PASS] = EXIT_PASS,
		[VERDICT_FAIL] = EXIT_FAIL,
		[VERDICT_UNTESTED] = EXIT_UNTESTED,
	};
	int code = output_rendering(output, record);

	return code == EXIT_PASS ? (int)codes[record_verdict(record)] : code;
}

int output_plain(const struct output *output, const json_t *document, const struct page *page)
{
	return deliver(output, document, output->format == format_find("text") ? page : NULL);
}

int output_listing(const struct args *args, json_t *document, struct page *page)
{
	struct output output;
	struct error err;
	int status = output_prepare_plain(&output, args, &err) < 0
			     ? cli_fail(&err)
			     : output_plain(&output, document, page);

	json_decref(document);
	page_free(page);
	return status;
}
