#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/commands/trust/survey.h"
#include "bench/import/definitions.h"

#define USUAL_PATH "/usr/local/bin:/usr/bin"

struct candidate *survey_add_event(struct survey *survey, struct candidates *list,
				   enum tool_kind tool, const char *name)
{
	struct candidate *candidate = candidates_add(survey->pool, list, tool, name);

	candidate_add_term(survey->pool, candidate, candidate->name, TERM_EVENT)->event =
		candidate->name;
	return candidate;
}

static bool is_directory(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static const char *escaped(struct pool *pool, const char *path)
{
	char *text = pool_alloc(pool, 2 * strlen(path) + 1, 1), *out = text;

	for (; *path; *out++ = *path++)
		if (strchr("*?[\\", *path))
			*out++ = '\\';
	return text;
}

static int read_file(struct survey *survey, enum tool_kind tool, const char *path,
		     struct error *err)
{
	const struct definitions into = { survey->pool, &survey->defined, path,
					  survey->session->hardware };
	const struct profile *profile = survey->session->actual;
	const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path,
		   *dot = strrchr(base, '.');
	const char *group =
		pool_format(survey->pool, "%.*s", dot > base ? (int)(dot - base) : NAME_MAX, base);
	size_t before = survey->defined.count;
	FILE *file = fopen(path, "re");

	if (!file)
		return error_set(err, ERROR_USAGE, "check the path and its permissions",
				 "cannot read %s: %s", path, strerror(errno));

	int status =
		tool == TOOL_LIKWID ? likwid_group_read(&into, file, group, err)
		: tool == TOOL_PAPI
			? papi_presets_read(&into, file, profile ? profile->libpfm_core : NULL, err)
			: perf_metrics_read(&into, file, err);

	fclose(file);
	if (status < 0)
		survey->defined.count = before;
	else if (tool == TOOL_PAPI && survey->defined.count == before)
		run_add_note(survey->session->run, "PAPI's table has no preset for this CPU.");
	return status;
}

const char *survey_likwid_folder(const struct survey *survey)
{
	const struct profile *profile = survey->session->actual;

	for_each (folder, survey->claims.likwid_folders)
		if (profile && text_is(folder.name, profile->name))
			return folder.means;
	return NULL;
}

/* A file that nobody asked for must not stop the survey. Returns the number of files, or -1. */
static int read_matching(struct survey *survey, enum tool_kind tool, const char *folder,
			 const char *pattern, bool asked, struct error *err)
{
	glob_t found;
	int count = 0;

	if (glob(pool_format(survey->pool, "%s/%s", escaped(survey->pool, folder), pattern), 0,
		 NULL, &found) != 0)
		return 0;
	for (size_t i = 0; i < found.gl_pathc && count >= 0 && (tool != TOOL_PAPI || !count); i++) {
		const char *path = pool_text(survey->pool, found.gl_pathv[i]);

		if (read_file(survey, tool, path, err) == 0)
			count++;
		else if (asked)
			count = -1;
		else
			run_add_note(survey->session->run, "Left out: %s.", err->cause);
	}
	globfree(&found);
	return count;
}

/* The folder of one CPU's groups, or any above it up to LIKWID's prefix. */
static int read_likwid_folder(struct survey *survey, const char *path, struct error *err)
{
	static const char *const ways[] = { "", "perfgroups/", "groups/",
					    "share/likwid/perfgroups/" };
	const char *own = survey_likwid_folder(survey);
	int count = 0;

	for (size_t i = 0; own && !count && i < ARRAY_SIZE(ways); i++)
		count = read_matching(survey, TOOL_LIKWID, path,
				      pool_format(survey->pool, "%s%s/*.txt", ways[i], own), true,
				      err);
	if (!count)
		count = read_matching(survey, TOOL_LIKWID, path, "*.txt", true, err);
	if (!count)
		return error_set(err, ERROR_USAGE,
				 "give the folder of this CPU's groups, or one file",
				 "%s has no group file%s%s", path, own ? ", and no folder " : "",
				 or_empty(own));
	return MIN(count, 0);
}

/* Beside each folder of $PATH, since a computing centre installs its tools as modules. */
static void read_installed(struct survey *survey, enum tool_kind tool, const char *pattern)
{
	char *paths = (char *)pool_format(survey->pool, "%s:" USUAL_PATH, or_empty(getenv("PATH")));
	struct error ignored;

	for (const char *folder; (folder = strsep(&paths, ":"));)
		if (*folder == '/' && read_matching(survey, tool, folder, pattern, false, &ignored))
			return;
}

static bool has_tool(const struct survey *survey, enum tool_kind tool)
{
	for_each (candidate, survey->defined)
		if (candidate->tool == tool)
			return true;
	return false;
}

static int read_what_is_installed(struct survey *survey, struct error *err)
{
	const char *own = survey_likwid_folder(survey), *home = getenv("HOME");
	const char *table = getenv("PAPI_CSV_EVENT_FILE");

	if (own)
		read_installed(
			survey, TOOL_LIKWID,
			pool_format(survey->pool, "../share/likwid/perfgroups/%s/*.txt", own));
	if (own && home)
		read_matching(survey, TOOL_LIKWID, home,
			      pool_format(survey->pool, ".likwid/groups/%s/*.txt", own), false,
			      err);
	if (table && *table)
		return read_file(survey, TOOL_PAPI, table, err);
	read_installed(survey, TOOL_PAPI, "../share/papi/papi_events.csv");
	if (!has_tool(survey, TOOL_PAPI))
		read_installed(survey, TOOL_PAPI, "../share/papi/*/papi_events.csv");
	return 0;
}

int survey_read_definitions(struct survey *survey, struct error *err)
{
	static const struct {
		const char *option;
		enum tool_kind tool;
	} options[] = { { "likwid", TOOL_LIKWID },
			{ "papi", TOOL_PAPI },
			{ "metrics", TOOL_METRIC } };
	const char *path;
	bool named = false;

	for_each (name, survey->claims.surveyed)
		survey_add_event(survey, &survey->defined, TOOL_PERF, name);
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		for (size_t nth = 0; (path = args_nth(survey->args, options[i].option, nth));
		     nth++) {
			named = true;
			if ((options[i].tool == TOOL_LIKWID && is_directory(path)
				     ? read_likwid_folder(survey, path, err)
				     : read_file(survey, options[i].tool, path, err)) < 0)
				return -1;
		}
	}
	return named ? 0 : read_what_is_installed(survey, err);
}
