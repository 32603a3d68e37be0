/* The tables that completion.bash looks things up in. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/commands/gate.h"
#include "bench/kernels/kernel.h"
#include "bench/record/cases.h"
#include "bench/record/experiments.h"
#include "msr/sim/sim.h"
#include "pmu/profile.h"
#include "scripts/generate/generate.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz0123456789-"

static const char *experiment_name(size_t index)
{
	static struct experiments experiments;
	static struct pool *pool;
	struct error err;

	if (!pool && experiments_load(pool = pool_new(), "audit", &experiments, &err) < 0)
		abort();
	return index < experiments.count ? experiments.at[index]->name : NULL;
}

static const char *case_name(size_t index)
{
	static struct forum_cases cases;
	static struct pool *pool;
	struct error err;

	if (!pool && cases_load(pool = pool_new(), &cases, &err) < 0)
		abort();
	return index < cases.count ? cases.at[index].file.name : NULL;
}

static const char *kernel_name(size_t index)
{
	return index <= KERNEL_TRIAD ? kernel_of(index)->name : NULL;
}

/* By the name of an option, or else by what the help calls a value. */
static const struct {
	const char *key;
	const char *(*name)(size_t index);
} lists[] = {
	{ "profile", profile_name },  { "only", experiment_name }, { "MACHINE", sim_machine_name },
	{ "CAUSE", gate_cause_name }, { "KERNEL", kernel_name },   { "[CASE]", case_name },
};

/* Help that opens with a list, as in "auto (the default), msr or none", names the choices. */
static void print_choices_in(const char *help)
{
	const char *words[16];
	size_t count = 0;
	bool last = false;

	while (count < ARRAY_SIZE(words) && strspn(help, LETTERS) > 0) {
		words[count++] = help;
		help += strspn(help, LETTERS);
		if (last)
			break;
		if (strncmp(help, " (", 2) == 0 && strchr(help, ')'))
			help = strchr(help, ')') + 1;

		bool comma = *help == ',';

		help += comma;
		last = strncmp(help, " or ", strlen(" or ")) == 0;
		if (!comma && !last)
			return;
		help += last ? strlen(" or ") : strspn(help, " ");
	}
	for (size_t i = 0; last && i < count; i++)
		printf(" %.*s", (int)strspn(words[i], LETTERS), words[i]);
}

/* Words, where FILE and DIR stand for any file and any directory. */
static void print_values(const char *option, const char *argument, const char *help)
{
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		if (strcmp(option, lists[i].key) == 0 || strcmp(argument, lists[i].key) == 0)
			for (size_t j = 0; lists[i].name(j); j++)
				printf(" %s", lists[i].name(j));
	if (strstr(argument, "FILE") || strstr(argument, "RECORD")) {
		fputs(" FILE", stdout);
	} else if (strcmp(argument, "DIR") == 0) {
		fputs(" DIR", stdout);
	} else if (strspn(argument, LETTERS "|") == strlen(argument)) {
		putchar(' ');
		for (; *argument; argument++)
			putchar(*argument == '|' ? ' ' : *argument);
	} else {
		print_choices_in(help);
	}
}

static void print_command(const struct command *command)
{
	const struct option_spec *spec;

	printf("\t'%s options') echo", command->name);
	for (size_t i = 0; (spec = command_option(command, i)); i++)
		printf(" --%s", spec->name);
	printf(" ;;\n\t'%s operands') echo", command->name);
	if (command->runs_a_program)
		fputs(" PROGRAM", stdout);
	else if (command->operands)
		print_values("", command->operands, "");
	puts(" ;;");
	for (size_t i = 0; (spec = command_option(command, i)); i++) {
		if (!spec->argument)
			continue;
		putchar('\t');
		if (spec->letter)
			printf("'%s -%c' | ", command->name, spec->letter);
		printf("'%s --%s') echo", command->name, spec->name);
		print_values(spec->name, spec->argument, spec->help);
		puts(" ;;");
	}
}

void generate_completion(void)
{
	fputs("\n_pmuaudit_words() {\n\tcase $1 in\n\tcommands) echo", stdout);
	for (size_t i = 0; command_at(i); i++)
		printf(" %s", command_at(i)->name);
	puts(" ;;");
	for (size_t i = 0; command_at(i); i++)
		print_command(command_at(i));
	puts("\t*) return 1 ;;\n\tesac\n}");
}
