#include "bench/cli/output.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/record/anonymous.h"
#include "msr/base/text.h"

const struct option_spec record_output_options[] = {
	{ "format", 0, "FORMAT", "text, json, csv, tap, junit, markdown or html" },
	{ "output", 'o', "FILE", "write the results to FILE, whose ending implies a format" },
	{ "verbose", 'v', NULL, "show everything" },
	{ "anonymous", 0, NULL, "leave out the names of hosts, users and files" },
	{ 0 },
};

const struct option_spec plain_output_options[] = {
	{ "format", 0, "FORMAT", "text or json" },
	{ "output", 'o', "FILE", "write the results to FILE, whose ending implies a format" },
	{ 0 },
};

static const char *format_implied(const char *path)
{
	static const struct {
		const char *ending, *format;
	} endings[] = {
		{ ".json", "json" }, { ".csv", "csv" },	    { ".tap", "tap" },
		{ ".xml", "junit" }, { ".md", "markdown" }, { ".markdown", "markdown" },
		{ ".html", "html" }, { ".htm", "html" },
	};
	const char *ending = path ? strrchr(path, '.') : NULL;

	for (size_t i = 0; ending && i < ARRAY_SIZE(endings); i++)
		if (strcasecmp(ending, endings[i].ending) == 0)
			return endings[i].format;
	return "text";
}

int output_prepare(struct output *output, const struct args *args, FILE *stream, struct error *err)
{
	const char *path = args_text(args, "output");
	const char *name =
		args_has(args, "format") ? args_text(args, "format") : format_implied(path);
	bool dash = path && strcmp(path, "-") == 0;
	char names[128] = "";

	*output = (struct output){
		.format = format_find(name),
		.path = dash ? NULL : path,
		.stream = dash ? stdout : stream,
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
			err) < 0 ||
	    output_prepare(output, args, stdout, err) < 0)
		return -1;
	if (output->format == format_find("text") || output->format == format_find("json"))
		return 0;
	return error_set(err, ERROR_USAGE, "give --format text or --format json",
			 "the name %s implies %s, which this listing does not come in",
			 output->path, output->format->name);
}

static bool wants_colour(const struct output *output)
{
	const char *no_colour = getenv("NO_COLOR");

	return !output->path && isatty(fileno(output->stream)) && !(no_colour && *no_colour);
}

struct rendering {
	const struct output *output;
	const json_t *document;
	const struct page *page; /* written instead, unless NULL */
};

static void render(const void *data, FILE *out)
{
	const struct rendering *what = data;
	const struct report_style style = { what->output->verbose, wants_colour(what->output) };

	if (what->page)
		page_write_text(what->page, out, style.colour);
	else
		what->output->format->write(what->document, &style, out);
}

static int deliver(const struct output *output, const json_t *document, const struct page *page)
{
	const struct content content = { render, &(struct rendering){ output, document, page } };
	struct error err;

	cli_progress(NULL);

	int status = output->path
			     ? output_write(output->path, content, &err)
			     : output_write_stream(output->stream, "the results", content, &err);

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
