#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/cli/output.h"
#include "bench/cli/overwrite.h"
#include "bench/cli/signals.h"
#include "msr/base/memory.h"

static bool asks_for_help(const char *word)
{
	return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

/* exit() puts the registers back and removes a half-written file. Nothing here allocates. */
static void exit_for_memory(void)
{
	struct error err;

	flockfile(stderr); /* a second thread waits here for the end */
	error_no_memory(&err);
	cli_progress(NULL);
	fprintf(stderr, "pmuaudit: %s; %s\n", err.cause, err.remedy);
	exit(EXIT_UNTESTED);
}

static int invoke(const struct command *command, const struct args *args)
{
	struct invocation call = { command, args, .console = &console };
	struct output output;
	struct error err;

	if (overwrite_check(command, args, &err) < 0 || output_prepare(&output, &call, &err) < 0)
		return cli_fail(&err);
	signals_restore_on_death();
	call.pool = pool_new();

	int code = command->run(&call, &err);

	record_free(call.record);
	pool_free(call.pool);
	if (code < 0)
		code = cli_fail(&err);
	if (call.fatal_signal)
		raise(call.fatal_signal);
	return code;
}

static int dispatch(int argc, char **argv)
{
	static struct args args;
	struct error err;

	if (argc < 2) {
		cli_say("no command given; try 'pmuaudit run', or see 'pmuaudit --help'");
		return EXIT_USAGE;
	}
	if (strcmp(argv[1], "--version") == 0) {
		puts("pmuaudit " PMUAUDIT_VERSION);
		return EXIT_PASS;
	}

	bool help = asks_for_help(argv[1]);

	if (help && argc == 2) {
		help_overview();
		return EXIT_PASS;
	}

	const char *name = argv[help ? 2 : 1];
	const struct command *command = command_named(name);

	if (!command) {
		cli_say("unknown command '%s'; see 'pmuaudit --help'", name);
		return EXIT_USAGE;
	}
	if (!help && args_parse(&args, command, argc - 1, argv + 1, &err) < 0)
		return cli_fail(&err);
	if (help || args_has(&args, "help")) {
		help_command(command);
		return EXIT_PASS;
	}
	return invoke(command, &args);
}

int main(int argc, char **argv)
{
	memory_on_exhaustion(exit_for_memory);
	record_prepare_codec();

	int code = dispatch(argc, argv);

	if (fflush(stdout) == 0 && !ferror(stdout))
		return code;
	cli_say("cannot write to standard output; redirect it to a file that can be written");
	return code == EXIT_PASS ? EXIT_USAGE : code;
}
