/* The table of commands, from which the help, the manual page and the completion are all made. */
#include <stdlib.h>
#include <string.h>

#include "bench/cli/cli.h"

#define ENTRY(name) extern const struct command command_##name;
#include "commands.inc"
#undef ENTRY

static const struct command *commands[] = {
#define ENTRY(name) &command_##name,
#include "commands.inc"
#undef ENTRY
};

static int by_rank(const void *left, const void *right)
{
	return (*(const struct command *const *)left)->rank -
	       (*(const struct command *const *)right)->rank;
}

const struct command *command_at(size_t index)
{
	static bool sorted;
	size_t count = sizeof(commands) / sizeof(void *);

	if (!sorted)
		qsort(commands, count, sizeof(void *), by_rank);
	sorted = true;
	return index < count ? commands[index] : NULL;
}

const struct command *command_named(const char *name)
{
	for (size_t i = 0; command_at(i); i++)
		if (strcmp(command_at(i)->name, name) == 0)
			return command_at(i);
	return NULL;
}

const struct option_spec *command_option(const struct command *command, size_t index)
{
	static const struct option_spec help = { "help", 'h', NULL, "show this help" };

	for (size_t i = 0; i < ARRAY_SIZE(command->options); i++)
		for (const struct option_spec *spec = command->options[i]; spec && spec->name;
		     spec++)
			if (index-- == 0)
				return spec;
	return index == 0 ? &help : NULL;
}
