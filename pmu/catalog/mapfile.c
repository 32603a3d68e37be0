/* mapfile.csv of intel/perfmon: which lists belong to which CPU. */
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "msr/base/memory.h"
#include "pmu/catalog/sources.h"
#include "pmu/datafile.h"

#define MAPFILE_LIMIT MIB
#define PADDING	      " \t\""
#define REMEDY	      "--event-dir and PMUAUDIT_EVENT_DIR take a whole checkout of intel/perfmon"

enum column {
	COLUMN_CPU,
	COLUMN_VERSION,
	COLUMN_FILE,
	COLUMN_TYPE,
	COLUMN_CORE_TYPE, /* on a hybrid CPU: 0x20 for its E-cores, 0x40 for its P-cores */
	COLUMN_COUNT,
};

/* Returns how many fields the line has. No field of this file holds a comma. */
static size_t split(char *line, const char *fields[COLUMN_COUNT])
{
	size_t count = 0;

	for (size_t i = 0; i < COLUMN_COUNT; i++)
		fields[i] = "";
	for (char *field; (field = strsep(&line, ",")); count++) {
		field += strspn(field, PADDING);
		for (size_t end = strlen(field); end && strchr(PADDING, field[end - 1]); end--)
			field[end - 1] = '\0';
		if (count < COLUMN_COUNT)
			fields[count] = field;
	}
	return count;
}

/* "GenuineIntel-6-3F", or with steppings, "GenuineIntel-6-55-[01234]". */
static bool names_cpu(const char *pattern, const struct cpu_id *cpu)
{
	char model[48], stepping[64];

	snprintf(model, sizeof(model), "GenuineIntel-%u-%X", cpu->family, cpu->model);
	snprintf(stepping, sizeof(stepping), "%s-%X", model, cpu->stepping);
	return fnmatch(pattern, model, FNM_CASEFOLD) == 0 ||
	       fnmatch(pattern, stepping, FNM_CASEFOLD) == 0;
}

static bool has_scope(const char *const *fields, const struct cpu_id *cpu, enum event_scope scope)
{
	const char *type = fields[COLUMN_TYPE];

	if (scope == SCOPE_UNCORE)
		return !strcasecmp(type, "uncore") || !strcasecmp(type, "uncore experimental");
	if (strcasecmp(type, "hybridcore") == 0)
		return !strcasecmp(fields[COLUMN_CORE_TYPE],
				   cpu->efficiency_core ? "0x20" : "0x40");
	return strcasecmp(type, "core") == 0;
}

static int read_rows(struct list_paths *lists, char *text, const char *event_dir,
		     const struct cpu_id *cpu, enum event_scope scope, struct error *err)
{
	const char *fields[COLUMN_COUNT];
	char *rest, *line = strtok_r(text, "\r\n", &rest);
	size_t columns = line ? split(line, fields) : 0;

	if (columns <= COLUMN_TYPE || strcasecmp(fields[COLUMN_CPU], "Family-model") != 0 ||
	    strcasecmp(fields[COLUMN_FILE], "Filename") != 0 ||
	    strcasecmp(fields[COLUMN_TYPE], "EventType") != 0)
		return error_set(err, ERROR_USAGE, REMEDY,
				 "%s/mapfile.csv does not begin with Intel's header, "
				 "Family-model,Version,Filename,EventType",
				 event_dir);
	if (!strcasestr(rest, "GenuineIntel-"))
		return error_set(err, ERROR_USAGE, REMEDY,
				 "%s/mapfile.csv is truncated or damaged: it names no CPU",
				 event_dir);
	while ((line = strtok_r(NULL, "\r\n", &rest))) {
		if (split(line, fields) < columns && *fields[COLUMN_CPU])
			return error_set(err, ERROR_USAGE, REMEDY,
					 "%s/mapfile.csv is truncated or damaged: the row for "
					 "'%.60s' has fewer than %zu fields",
					 event_dir, fields[COLUMN_CPU], columns);
		if (!names_cpu(fields[COLUMN_CPU], cpu) || !has_scope(fields, cpu, scope))
			continue;

		const char *file = fields[COLUMN_FILE] + strspn(fields[COLUMN_FILE], "/");

		lists->paths = must_grow(lists->paths, lists->count, sizeof(*lists->paths));
		snprintf(lists->paths[lists->count++], PATH_MAX, "%s/%s", event_dir, file);
		/* A CPU with two kinds of E-core has a list for each; the first is the usual. */
		if (scope == SCOPE_CORE)
			break;
	}
	return 0;
}

int mapfile_check(const char *event_dir, struct error *err)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/mapfile.csv", event_dir);
	if (access(path, R_OK) == 0)
		return 0;
	return error_set(err, ERROR_USAGE, REMEDY, "cannot read event map %s: %s", path,
			 strerror(errno));
}

int mapfile_lists(struct list_paths *lists, const char *event_dir, const struct cpu_id *cpu,
		  enum event_scope scope, struct error *err)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/mapfile.csv", event_dir);

	char *text = datafile_read(path, MAPFILE_LIMIT, "event map", err);
	int status = text ? read_rows(lists, text, event_dir, cpu, scope, err)
			  : error_remedy(err, REMEDY);

	free(text);
	return status;
}
