/* Everything that goes to standard error. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/cli/cli.h"
#include "bench/report/escape.h"
#include "msr/base/memory.h"

static bool progress_hidden;

void cli_hide_progress(void)
{
	progress_hidden = true;
}

void cli_progress(const char *text)
{
	static bool shown;
	const char *terminal = getenv("TERM");

	if (progress_hidden || !isatty(STDERR_FILENO) ||
	    (terminal && strcmp(terminal, "dumb") == 0))
		return;
	if (text || shown)
		fprintf(stderr, "\r\033[K%.78s", text ? text : "");
	shown = text != NULL;
}

void cli_say(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = must_format(format, args);
	va_end(args);

	cli_progress(NULL);
	fputs("pmuaudit: ", stderr);
	write_escaped(text, NULL, stderr);
	fputc('\n', stderr);
	free(text);
}

int cli_fail(const struct error *err)
{
	cli_say("%s; %s", err->cause, err->remedy);
	return err->kind == ERROR_USAGE ? EXIT_USAGE : EXIT_UNTESTED;
}
