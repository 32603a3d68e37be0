#include "bench/commands/fleet/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/record/load.h"
#include "pmu/datafile.h"

const char *directory_file(const struct directory *directory, const char *node, const char *ending)
{
	return pool_format(directory->pool, "%s/%s%s", directory->path, node, ending);
}

static int cannot(const char *verb, const char *path, struct error *err)
{
	return error_set(err, ERROR_USAGE, "give a --dir that you can write to", "cannot %s %s: %s",
			 verb, path, strerror(errno));
}

static void close_file(void *file)
{
	close(*(int *)file);
}

static int lock(const struct directory *directory, struct error *err)
{
	const char *path = directory_file(directory, ".lock", "");
	int file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, DEFFILEMODE);

	if (file < 0)
		return cannot("create", path, err);
	pool_defer(directory->pool, close_file, POOL_COPY(directory->pool, file));
	if (flock(file, LOCK_EX | LOCK_NB) == 0)
		return 0;
	if (errno != EWOULDBLOCK)
		return cannot("lock", path, err);
	return error_set(err, ERROR_USAGE, "wait for it, or give another --dir",
			 "another 'pmuaudit fleet' is using %s", directory->path);
}

static bool has_results(const struct directory *directory)
{
	DIR *listing = opendir(directory->path);
	const struct dirent *entry = NULL;

	while (listing && (entry = readdir(listing)) &&
	       fnmatch("*.@(json|part)", entry->d_name, FNM_EXTMATCH) != 0)
		continue;
	if (listing)
		closedir(listing);
	return entry != NULL;
}

static void write_line(const void *line, FILE *out)
{
	fprintf(out, "%s\n", (const char *)line);
}

/* Or the records of a rehearsal, or of a few experiments, would stand for the whole audit. */
static int keep_command(const struct directory *directory, const struct invocation *call,
			const char *line, struct error *err)
{
	const char *path = directory_file(directory, ".command", "");
	char *before = datafile_read(path, MIB, "file", err);

	if (before)
		pool_defer(directory->pool, free, before);
	if (before && has_results(directory) &&
	    !text_is(before, pool_format(directory->pool, "%s\n", line)))
		return error_set(err, ERROR_USAGE, "give that after '--', or another --dir",
				 "%s has the results of '%.*s'", directory->path,
				 (int)strcspn(before, "\n"), before);
	return call->console->write_file(path, (struct content){ write_line, line }, err);
}

int directory_open(struct directory *directory, const struct invocation *call,
		   const char *command_line, struct error *err)
{
	const char *given = args_text(call->args, "dir");
	char *path =
		mkdir(given, ACCESSPERMS) == 0 || errno == EEXIST ? realpath(given, NULL) : NULL;

	if (!path)
		return cannot("create", given, err);
	*directory = (struct directory){ call->record->run.pool, path };
	pool_defer(directory->pool, free, path);
	return lock(directory, err) < 0 ? -1 : keep_command(directory, call, command_line, err);
}

int directory_create(const struct directory *directory, const char *node, const char *ending,
		     struct error *err)
{
	const char *path = directory_file(directory, node, ending);

	unlink(path);

	int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);

	if (file < 0)
		return cannot("create", path, err);
	flock(file, LOCK_EX);
	return file;
}

bool directory_is_written(const struct directory *directory, const char *node)
{
	char path[PATH_MAX]; /* this is polled, so it takes nothing from the pool */

	snprintf(path, sizeof(path), "%s/%s.part", directory->path, node);

	int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (file < 0)
		return false;

	bool locked = flock(file, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;

	close(file);
	return locked;
}

/* A site's prolog and epilog may print around the record, whose outer braces each start a line. */
struct record *directory_read_output(const struct directory *directory, const char *node,
				     char **bytes)
{
	struct error ignored;
	char *text = datafile_read(directory_file(directory, node, ".part"), RECORD_MAX_MIB * MIB,
				   "record", &ignored);
	const char *start = text && *text != '{' ? strstr(text, "\n{") : text;
	const char *end = start ? strstr(start, "\n}\n") : NULL;

	*bytes = text;
	if (!end)
		return NULL;
	start += *start == '\n';

	size_t size = end + strlen("\n}\n") - start;

	memmove(text, start, size);
	text[size] = '\0';
	return record_parse(text, size, node, &ignored);
}

void directory_read_log(const struct directory *directory, const char *node, char *log, size_t size)
{
	FILE *file = fopen(directory_file(directory, node, ".srun.log"), "re");

	log[file ? fread(log, 1, size - 1, file) : 0] = '\0';
	if (file)
		fclose(file);
}
