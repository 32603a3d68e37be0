#include "tests/unit/support_tables.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "pmu/datafile.h"
#include "tests/unit/unit.h"

static const char *trimmed(char *cell)
{
	for (size_t end = strlen(cell); end && cell[end - 1] == ' '; end--)
		cell[end - 1] = '\0';
	return cell + strspn(cell, " ");
}

void table_file_read(struct table_file *table, const char *path, size_t columns)
{
	struct error err;
	char *rest = datafile_read(path, MIB, "table", &err);

	*table = (struct table_file){ .text = rest };
	if (!rest)
		fail_msg("%s", err.cause);
	for (unsigned number = 1; rest; number++) {
		char *line = strsep(&rest, "\n");
		struct text_row row = { .line = number };
		size_t count = 0;

		if (!*line || *line == '#')
			continue;
		while (line && count < columns)
			row.cells[count++] = trimmed(strsep(&line, "|"));
		if (line || count < columns || table->count == TABLE_ROWS)
			fail_msg("%s, line %u: a row has %zu cells", path, number, columns);
		else
			table->rows[table->count++] = row;
	}
}

bool table_next_hex(const char **cell, uint64_t *value)
{
	const char *start = *cell;
	char *end;

	*value = strtoull(start, &end, 16);
	*cell = end;
	return end != start;
}

const char *intel_event_dir(void)
{
	const char *given = getenv("PMUAUDIT_EVENT_DIR");

	if (given && *given)
		return given;
	return access("../shared/perfmon/mapfile.csv", R_OK) == 0 ? "../shared/perfmon" : NULL;
}

bool intel_core_list(const struct profile *profile, char *path, size_t size)
{
	struct error err;

	if (!intel_event_dir() || profile->family->vendor != VENDOR_INTEL)
		return false;

	struct list_paths lists = { .count = 0 };

	assert_ok(mapfile_lists(&lists, intel_event_dir(), &profile->cpu, SCOPE_CORE, &err));
	snprintf(path, size, "%s", lists.count ? lists.paths[0] : "");
	free(lists.paths);
	return access(path, R_OK) == 0;
}

struct opened opened_new(const char *profile, const char *event_dir)
{
	struct opened opened = { 0 };
	struct error err;

	assert_ok(profile_load(&opened.profile, profile, &err));
	assert_ok(catalog_open(&opened.catalog, opened.profile, event_dir, &err));
	return opened;
}

void opened_free(struct opened *opened)
{
	catalog_close(opened->catalog);
	profile_free(opened->profile);
}
