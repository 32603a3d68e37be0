/* The command line: the only code that prints errors or decides exit codes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "msr/base/error.h"

enum exit_code {
	EXIT_PASS = 0,
	EXIT_FAIL = 1,
	EXIT_USAGE = 2,
	EXIT_UNTESTED = 3,
};

/*
 * A table of options ends with a row of zeros. An argument or an operand called FILE or RECORD is a
 * file that the command reads, or, if the option's help starts with "write", one that it writes.
 * The shell completion and overwrite_check() go by that.
 */
struct option_spec {
	const char *name;
	char letter;	      /* 0 if it has no short form */
	const char *argument; /* what to call it in help; NULL for a flag */
	const char *help;
};

#define MAX_GIVEN_OPTIONS 256

struct args {
	struct {
		const char *name, *value;
	} given[MAX_GIVEN_OPTIONS];
	size_t given_count;
	char **operands; /* ends with NULL */
	size_t operand_count;
};

/* Each command is one file, cmd_NAME.c, which defines command_NAME. */
struct command {
	const char *name;
	int rank;		 /* its place in the help */
	const char *summary;	 /* one line of at most 64 characters */
	const char *operands;	 /* as in a usage line; NULL if it takes none */
	const char *description; /* one paragraph */
	const struct option_spec *options[6];
	const char *examples[6];
	bool options_first; /* the first operand ends the options: it starts another command */
	int (*run)(const struct args *args);
};

/* In order of rank; NULL past the last. */
const struct command *command_at(size_t index);

/* Option `index` of a command, over all its tables, with --help last; NULL past that. */
const struct option_spec *command_option(const struct command *command, size_t index);

int args_parse(struct args *args, const struct command *command, int argc, char **argv,
	       struct error *err);

bool args_has(const struct args *args, const char *name);

/* The last value given, or NULL. */
const char *args_text(const struct args *args, const char *name);

/* Value `index` of a repeatable option, or NULL past the last. */
const char *args_nth(const struct args *args, const char *name, size_t index);

/* These leave *value alone if the option was not given. */
int args_number(const struct args *args, const char *name, uint64_t min, uint64_t max,
		uint64_t *value, struct error *err);
/* The index of the value in `choices`, which ends with NULL. */
int args_choice(const struct args *args, const char *name, const char *const *choices, int *value,
		struct error *err);

void help_overview(void);
void help_command(const struct command *command);

/* Prints the error as one line and returns its exit code. */
int cli_fail(const struct error *err);

/* One line on standard error. */
void cli_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* A passing status line, on a terminal only. NULL clears it. */
void cli_progress(const char *text);
