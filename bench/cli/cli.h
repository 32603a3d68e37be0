/* The command line: the only code that prints errors or exits. */
#pragma once

#include "bench/commands/command.h"

/* In order of rank; NULL past the last, or for an unknown name. */
const struct command *command_at(size_t index);
const struct command *command_named(const char *name);

/* Option `index` of a command, over all its tables, with --help last; NULL past that. */
const struct option_spec *command_option(const struct command *command, size_t index);

int args_parse(struct args *args, const struct command *command, int argc, char **argv,
	       struct error *err);

/* See struct console. */
int args_parse_line(struct args *args, size_t count, char **words, struct error *err);

void help_overview(void);
void help_command(const struct command *command);

/* Prints the error as one line and returns its exit code. */
int cli_fail(const struct error *err);

/* See struct console. */
void cli_say(const char *format, ...) PRINTF_LIKE(1, 2);
void cli_progress(const char *text);
void cli_hide_progress(void);
