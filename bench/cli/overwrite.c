#include "bench/cli/overwrite.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/cli/destination.h"
#include "bench/record/load.h"
#include "pmu/datafile.h"
#include "pmu/profile.h"

enum {
	MOST_OUTPUTS = 8
};

struct outputs {
	struct target {
		char name[96]; /* as a message calls it */
		struct file_id id;
	} all[MOST_OUTPUTS];
	size_t count;
	struct error *err;
};

static int check_id(const struct outputs *outputs, const struct file_id *id, const char *input)
{
	/* A terminal or a socket is read and written at once, and nothing is lost. */
	for (size_t i = 0; i < outputs->count && S_ISREG(id->mode); i++)
		if (file_id_same(&outputs->all[i].id, id))
			return error_set(outputs->err, ERROR_USAGE, "write to another file",
					 "%s would overwrite %s, which this command reads",
					 outputs->all[i].name, input);
	return 0;
}

static int check_input(const struct outputs *outputs, const char *path)
{
	struct file_id id;

	return strcmp(path, "-") != 0 && file_id_of(&id, path) ? check_id(outputs, &id, path) : 0;
}

/* A directory stands for the records in it. The command itself reports one that has none. */
static int check_operand(const struct outputs *outputs, const char *operand)
{
	struct pool *pool = pool_new();
	struct record_paths paths = { 0 };
	struct error ignored;
	int status = 0;

	record_list(pool, &paths, operand, &ignored);
	for (size_t i = 0; status == 0 && i < paths.count; i++)
		status = check_input(outputs, paths.at[i]);
	pool_free(pool);
	return status;
}

static int check_profile(const struct outputs *outputs, const char *name)
{
	for (size_t i = 0; profile_name(i); i++)
		if (strcasecmp(name, profile_name(i)) == 0)
			return 0;
	return check_input(outputs, name);
}

static int check_profiles(const struct outputs *outputs, const char *list)
{
	char name[PATH_MAX];

	for (; *(list += strspn(list, ", ")); list += strcspn(list, ",")) {
		snprintf(name, sizeof(name), "%.*s", (int)strcspn(list, ","), list);
		if (check_profile(outputs, name) < 0)
			return -1;
	}
	return 0;
}

/* The map, and the lists of every CPU in it. The command itself reports a map that it cannot read.
 */
static int check_event_files(const struct outputs *outputs, const char *directory)
{
	char path[PATH_MAX];
	struct error ignored;

	snprintf(path, sizeof(path), "%s/mapfile.csv", directory);

	struct stat status;
	bool regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
	char *map = regular ? datafile_read(path, MIB, "event map", &ignored) : NULL, *rest = map;
	int result = check_input(outputs, path);

	for (const char *field; result == 0 && (field = strsep(&rest, ",\"\r\n"));) {
		char *end = strcasestr(field, ".json");

		if (!end)
			continue;
		field += strspn(field, " \t/");
		snprintf(path, sizeof(path), "%s/%.*s", directory,
			 (int)(end - field + strlen(".json")), field);
		result = check_input(outputs, path);
	}
	free(map);
	return result;
}

/* The program, where execvp() will find it, and those of its arguments that are files. */
static int check_program(const struct outputs *outputs, char **words)
{
	const char *search = getenv("PATH");
	char path[PATH_MAX];

	search = search ? search : "/bin:/usr/bin";
	for (char **word = words + !strchr(*words, '/'); *word; word++)
		if (access(*word, F_OK) == 0 && check_input(outputs, *word) < 0)
			return -1;
	for (bool more = !strchr(*words, '/'); more; more = *search++) {
		int length = (int)strcspn(search, ":");

		snprintf(path, sizeof(path), "%.*s%s%s", length, search, length ? "/" : "", *words);
		if (access(path, X_OK) == 0)
			return check_input(outputs, path);
		search += length;
	}
	return 0;
}

static bool names_files(const char *argument)
{
	return argument && (strstr(argument, "FILE") || strstr(argument, "RECORD"));
}

static bool is_output(const struct option_spec *spec)
{
	return names_files(spec->argument) && strncmp(spec->help, "write ", strlen("write ")) == 0;
}

static int check_option(const struct outputs *outputs, const struct option_spec *spec,
			const struct args *args)
{
	const char *value = args_text(args, spec->name);
	int status = 0;

	if (strcmp(spec->name, "event-dir") == 0) {
		value = value ? value : getenv("PMUAUDIT_EVENT_DIR");
		return value && *value ? check_event_files(outputs, value) : 0;
	}
	for (size_t i = 0; status == 0 && (value = args_nth(args, spec->name, i)); i++) {
		if (strcmp(spec->name, "profile") == 0)
			status = names_files(spec->argument) ? check_profile(outputs, value)
							     : check_profiles(outputs, value);
		else if (names_files(spec->argument) && !is_output(spec))
			status = check_input(outputs, value);
	}
	return status;
}

static int add_output(struct outputs *outputs, const struct target *added)
{
	for (size_t i = 0; i < outputs->count && !S_ISCHR(added->id.mode); i++)
		if (file_id_same(&outputs->all[i].id, &added->id))
			return error_set(outputs->err, ERROR_USAGE, "give each a file of its own",
					 "%s and %s are the same file", outputs->all[i].name,
					 added->name);
	if (outputs->count < MOST_OUTPUTS)
		outputs->all[outputs->count++] = *added;
	return 0;
}

static int add_outputs(struct outputs *outputs, const struct command *command,
		       const struct args *args)
{
	const struct option_spec *spec;
	struct target target = { .name = "standard output" };

	/* A program that is run owns standard output, and what it does there is its own affair. */
	if (!args_has(args, "output") && !command->runs_a_program &&
	    file_id_of_stream(&target.id, STDOUT_FILENO) && add_output(outputs, &target) < 0)
		return -1;
	for (size_t i = 0; (spec = command_option(command, i)); i++) {
		const char *path = is_output(spec) ? args_text(args, spec->name) : NULL;

		if (!path || !(strcmp(path, "-") == 0 ? file_id_of_stream(&target.id, STDOUT_FILENO)
						      : file_id_of(&target.id, path)))
			continue;
		snprintf(target.name, sizeof(target.name), "--%s %s", spec->name, path);
		if (add_output(outputs, &target) < 0)
			return -1;
	}
	return 0;
}

/* Replacing the file that a stream is redirected to would lose all that is written there. */
static int check_stream(const struct outputs *outputs, int fd, const char *name)
{
	struct file_id id;

	for (size_t i = 0; i < outputs->count && file_id_of_stream(&id, fd); i++)
		if (outputs->all[i].id.replaced && file_id_same(&outputs->all[i].id, &id))
			return error_set(outputs->err, ERROR_USAGE, "give each a file of its own",
					 "%s and %s are the same file", outputs->all[i].name, name);
	return 0;
}

int overwrite_check(const struct command *command, const struct args *args, struct error *err)
{
	struct outputs outputs = { .err = err };
	struct file_id id;

	if (add_outputs(&outputs, command, args) < 0 ||
	    check_stream(&outputs, STDERR_FILENO, "standard error") < 0 ||
	    check_stream(&outputs, STDOUT_FILENO, "standard output") < 0 ||
	    (file_id_of_stream(&id, STDIN_FILENO) && check_id(&outputs, &id, "standard input") < 0))
		return -1;
	for (size_t i = 0; command_option(command, i); i++)
		if (check_option(&outputs, command_option(command, i), args) < 0)
			return -1;
	if (command->runs_a_program)
		return args->operand_count ? check_program(&outputs, args->operands) : 0;
	for (size_t i = 0; names_files(command->operands) && i < args->operand_count; i++)
		if (check_operand(&outputs, args->operands[i]) < 0)
			return -1;
	return 0;
}
