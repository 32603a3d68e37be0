#include <getopt.h>

#include "bench/cli/cli.h"
#include "msr/base/text.h"

enum {
	MAX_OPTIONS = 64,
	FIRST_LONG_ONLY = 256,
};

struct getopt_tables {
	const struct option_spec *specs[MAX_OPTIONS];
	struct option longs[MAX_OPTIONS + 1];
	char letters[2 * MAX_OPTIONS + 3];
	size_t count;
};

static void add_specs(struct getopt_tables *tables, const struct option_spec *spec)
{
	for (; spec && spec->name && tables->count < MAX_OPTIONS; spec++, tables->count++) {
		tables->specs[tables->count] = spec;
		tables->longs[tables->count] = (struct option){
			.name = spec->name,
			.has_arg = spec->argument ? required_argument : no_argument,
			.val = spec->letter ? spec->letter : FIRST_LONG_ONLY + (int)tables->count,
		};
		if (spec->letter)
			text_append(tables->letters, sizeof(tables->letters), "%c%s", spec->letter,
				    spec->argument ? ":" : "");
	}
}

static const struct option_spec *spec_for(const struct getopt_tables *tables, int value)
{
	for (size_t i = 0; i < tables->count; i++)
		if (tables->longs[i].val == value)
			return tables->specs[i];
	return NULL;
}

static int reject_option(const struct getopt_tables *tables, const char *word, struct error *err)
{
	const struct option_spec *spec = spec_for(tables, optopt);

	if (spec)
		return error_set(err, ERROR_USAGE, "", "--%s %s", spec->name,
				 spec->argument ? "needs a value" : "takes no value");
	if (optopt)
		return error_set(err, ERROR_USAGE, "", "unknown option '-%c'", optopt);
	return error_set(err, ERROR_USAGE, "", "unknown option '%s'", word);
}

static int parse(struct args *args, const struct command *command, int argc, char **argv,
		 struct error *err)
{
	static const struct option_spec help[] = { { "help", 'h', NULL, "" }, { 0 } };
	struct getopt_tables tables = { .count = 0 };
	int value;

	text_append(tables.letters, sizeof(tables.letters), "%s",
		    command->runs_a_program ? "+:" : ":");
	add_specs(&tables, help);
	for (size_t i = 0; i < ARRAY_SIZE(command->options); i++)
		add_specs(&tables, command->options[i]);

	while ((value = getopt_long(argc, argv, tables.letters, tables.longs, NULL)) != -1) {
		const struct option_spec *spec = spec_for(&tables, value);

		if (!spec)
			return reject_option(&tables, argv[optind - 1], err);
		if (args->given_count == MAX_GIVEN_OPTIONS)
			return error_set(err, ERROR_USAGE, "", "more than %d options",
					 MAX_GIVEN_OPTIONS);
		args->given[args->given_count].name = spec->name;
		args->given[args->given_count++].value = spec->argument ? optarg : "";
	}
	args->operands = argv + optind;
	args->operand_count = argc - optind;
	if (args->operand_count && !command->operands)
		return error_set(err, ERROR_USAGE, "", "unexpected argument '%s'", argv[optind]);
	return 0;
}

int args_parse(struct args *args, const struct command *command, int argc, char **argv,
	       struct error *err)
{
	*args = (struct args){ .given_count = 0 };
	if (parse(args, command, argc, argv, err) < 0)
		return error_remedy(err, "see 'pmuaudit %s --help'", command->name);
	return 0;
}

int args_parse_line(struct args *args, size_t count, char **words, struct error *err)
{
	const struct command *command = command_named(words[0]);

	if (!command)
		return error_set(err, ERROR_USAGE, "see 'pmuaudit --help'", "unknown command '%s'",
				 words[0]);
	optind = 0;
	return args_parse(args, command, (int)count, words, err);
}
