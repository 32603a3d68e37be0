#include "bench/cli/output.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/cli/signals.h"
#include "bench/model/readers.h"
#include "bench/record/anonymous.h"
#include "msr/base/text.h"

static const char *format_implied(const char *path)
{
	static const struct {
		const char *ending, *format;
	} endings[] = {
		{ ".json", "json" }, { ".csv", "csv" },	    { ".tap", "tap" },
		{ ".xml", "junit" }, { ".md", "markdown" }, { ".markdown", "markdown" },
		{ ".html", "html" }, { ".htm", "html" },    { ".prom", "prometheus" },
	};
	const char *ending = path ? strrchr(path, '.') : NULL;

	for (size_t i = 0; ending && i < ARRAY_SIZE(endings); i++)
		if (strcasecmp(ending, endings[i].ending) == 0)
			return endings[i].format;
	return "text";
}

int output_prepare(struct output *output, struct invocation *call, struct error *err)
{
	const struct args *args = call->args;
	const char *path = args_text(args, "output");
	const char *name =
		args_has(args, "format") ? args_text(args, "format") : format_implied(path);
	bool dash = path && strcmp(path, "-") == 0;
	char names[128] = "";

	*output = (struct output){
		.format = format_find(name),
		.path = dash ? NULL : path,
		.stream = call->command->runs_a_program && !dash ? stderr : stdout,
		.anonymous = args_has(args, "anonymous"),
		.quiet = args_has(args, "quiet"),
	};
	call->output = output;
	call->format = name;
	call->verbose = args_has(args, "verbose");
	call->as_text = !output->path && !output->quiet && output->format == format_find("text");
	if (output->quiet && !output->path && output->format != format_find("text"))
		return error_set(err, ERROR_USAGE, "add --output FILE, or leave one out",
				 "--quiet prints one line, which leaves no place for --format %s",
				 name);
	if (output->quiet)
		cli_hide_progress();
	if (output->format)
		return output->path ? output_file_check(output->path, err) : 0;
	for (size_t i = 0; format_at(i); i++)
		text_join(names, sizeof(names), ", ", format_at(i)->name);
	error_set(err, ERROR_USAGE, "", "bad --format '%s'", name);
	return error_remedy(err, "choose from %s", names);
}

static bool wants_colour(const struct output *output)
{
	const char *no_colour = getenv("NO_COLOR");

	return !output->path && isatty(fileno(output->stream)) && !(no_colour && *no_colour);
}

static int deliver(const struct output *output, struct content content, struct error *err)
{
	cli_progress(NULL);
	return output->path ? output_write(output->path, content, err)
			    : output_write_stream(output->stream, "the results", content, err);
}

/* What stopped the whole run must not lie unseen in a file, nor be shown twice in one place. */
static void repeat_obstacles(const struct invocation *call)
{
	struct file_id results, errors;
	bool said = false;

	if (call->as_text && file_id_of_stream(&results, fileno(call->output->stream)) &&
	    file_id_of_stream(&errors, STDERR_FILENO) && file_id_same(&results, &errors))
		return;
	for_each (finding, call->record->findings.all) {
		if (finding->experiment || !finding_blocks_verdict(finding))
			continue;

		/* The results have what each of many CPUs met. */
		const struct reader_cpu *reader = reader_on(&call->record->run, finding->cpu);

		if (!said || !reader || !reader->visit_only)
			cli_say("%s", finding->text);
		said = true;
	}
}

struct rendering {
	const struct format *format;
	struct report report;
};

static void render(const void *data, FILE *out)
{
	const struct rendering *rendering = data;

	rendering->format->write(&rendering->report, out);
}

static void render_line(const void *report, FILE *out)
{
	report_write_line(report, out);
}

static int write_record(const struct invocation *call, struct error *err)
{
	const struct output *output = call->output;
	const struct command *author = command_named(call->record->run.command);
	struct record *anonymous = output->anonymous ? record_anonymous(call->record, err) : NULL;
	const struct rendering rendering = {
		output->format,
		{ anonymous ? anonymous : call->record, author ? author->view : NULL, call->verbose,
		  wants_colour(output) },
	};

	alarm(0); /* that of end_after(), which would leave half a file */
	if (output->anonymous && !anonymous)
		return -1;
	if (author == call->command && call->record->run.topology.cpu_count && !output->quiet)
		repeat_obstacles(call);

	int status = 0;

	if (output->path || !output->quiet)
		status = deliver(output, (struct content){ render, &rendering }, err);
	if (status == 0 && output->quiet)
		status = output_write_stream(output->stream, "the results",
					     (struct content){ render_line, &rendering.report },
					     err);
	record_free(anonymous);
	return status;
}

struct coloured_page {
	const struct page *page;
	bool colour;
};

static void render_page(const void *data, FILE *out)
{
	const struct coloured_page *text = data;

	page_write_text(text->page, out, text->colour);
}

static int write_listing(const struct invocation *call, struct content json,
			 const struct page *page, struct error *err)
{
	const struct output *output = call->output;
	const struct coloured_page text = { page, wants_colour(output) };

	if (output->format == format_find("text"))
		return deliver(output, (struct content){ render_page, &text }, err);
	if (output->format == format_find("json"))
		return deliver(output, json, err);
	if (args_has(call->args, "format"))
		return error_set(err, ERROR_USAGE, "choose from text, json", "bad --format '%s'",
				 output->format->name);
	return error_set(err, ERROR_USAGE, "give --format text or --format json",
			 "the name %s implies %s, which this listing does not come in",
			 output->path, output->format->name);
}

static void write_early(const struct invocation *call, const struct page *page)
{
	page_write_text(page, call->output->stream, false);
	fputc('\n', call->output->stream);
	fflush(call->output->stream);
}

const struct console console = {
	.say = cli_say,
	.fail = cli_fail,
	.progress = cli_progress,
	.parse = args_parse_line,
	.end_after = signals_end_after,
	.write_record = write_record,
	.write_listing = write_listing,
	.write_early = write_early,
	.check_file = output_file_check,
	.write_file = output_write,
};
