#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/cli/cli.h"
#include "bench/cli/overwrite.h"
#include "msr/base/memory.h"

static const struct command *command_named(const char *name)
{
	for (size_t i = 0; command_at(i); i++)
		if (strcmp(command_at(i)->name, name) == 0)
			return command_at(i);
	return NULL;
}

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

/* jansson would leave out the value that it has no room for, and go on. */
static void *allocate_json(size_t size)
{
	return must_have(malloc(size));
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
	return overwrite_check(command, &args, &err) < 0 ? cli_fail(&err) : command->run(&args);
}

int main(int argc, char **argv)
{
	memory_on_exhaustion(exit_for_memory);
	json_set_alloc_funcs(allocate_json, free);

	int code = dispatch(argc, argv);

	if (fflush(stdout) == 0 && !ferror(stdout))
		return code;
	cli_say("cannot write to standard output; redirect it to a file that can be written");
	return code == EXIT_PASS ? EXIT_USAGE : code;
}
