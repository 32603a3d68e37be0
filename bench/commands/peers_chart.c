#include "bench/commands/peers_chart.h"

#include <string.h>

#include "bench/model/comparison.h"
#include "bench/report/html/blocks.h"
#include "bench/report/machines.h"

enum {
	WIDEST_NAMES = 160, /* a longer list starts out folded */
	ROWS_SHOWN = 40,    /* further rows start out folded */
	ALL_COLUMNS = 48,   /* with more checks, those on which all rows agree are left out */
};

struct columns {
	size_t *at;
	size_t count;
};

static enum cell cell_of(const struct grid_row *row, size_t column)
{
	return column < row->cells.count ? row->cells.at[column] : CELL_NONE;
}

static struct columns choose_columns(struct pool *pool, const struct machine_group *group)
{
	struct columns columns = { 0 };

	for (size_t i = 0; i < MIN(group->checks.count, MOST_CHECKS); i++) {
		bool shown = group->checks.count <= ALL_COLUMNS;

		for_each (row, group->grid)
			shown |= cell_of(&row, i) != cell_of(group->grid.at, i);
		if (shown)
			list_add(pool, columns, i);
	}
	return columns;
}

static void write_row(struct pool *pool, const struct record *record, const struct grid_row *row,
		      struct columns columns, FILE *out)
{
	const char *names = machines_folded(pool, record, row->files, row->hosts);
	bool many = row->files.count > 1 && strlen(names) > WIDEST_NAMES;

	fputs("<tr><th scope=\"row\">", out);
	if (many)
		fprintf(out, "<details><summary>%zu nodes</summary>", row->files.count);
	write_markup(names, out);
	fputs(many ? "</details>" : "", out);
	fprintf(out, "</th><td class=\"n\">%zu</td><td>", row->files.count);
	html_write_word(verdict_names[row->verdict], out);
	fputs("</td>", out);
	for_each (column, columns) {
		const char *word = cell_names[cell_of(row, column)];

		fprintf(out, "<td class=\"cell %s\" title=\"%s\"></td>", word, word);
	}
	fputs("</tr>\n", out);
}

static void write_table(struct pool *pool, const struct record *record,
			const struct machine_group *group, size_t first, size_t end, FILE *out)
{
	struct columns columns = choose_columns(pool, group);

	fputs("<div class=\"scroll\"><table class=\"nodes\">\n"
	      "<tr><th>nodes</th><th></th><th>by itself</th>",
	      out);
	for_each (column, columns) {
		fputs("<th class=\"upright\">", out);
		write_element("span", group->checks.at[column], out);
		fputs("</th>", out);
	}
	fputs("</tr>\n", out);
	for (size_t i = first; i < end; i++)
		write_row(pool, record, &group->grid.at[i], columns, out);
	fputs("</table></div>\n", out);
	if (columns.count < group->checks.count)
		fprintf(out, "<p class=\"caption\">They fare alike in %zu more checks.</p>\n",
			group->checks.count - columns.count);
}

static void write_heading(FILE *out)
{
	fputs("<h2>Nodes against checks</h2>\n<ul class=\"legend\">", out);
	for (enum cell cell = CELL_FAIL; cell > CELL_NONE; cell--)
		fprintf(out, "<li><span class=\"cell %s\">&nbsp;</span>%s</li>", cell_names[cell],
			cell == CELL_ODD ? "unlike its peers" : cell_names[cell]);
	fputs("</ul>\n", out);
}

void chart_peers(const struct record *record, FILE *out)
{
	struct pool *pool = pool_new();
	size_t drawn = 0;

	for_each (group, record->findings.groups) {
		size_t rows = group->grid.count;

		if (!rows)
			continue;
		if (!drawn++)
			write_heading(out);
		write_element("h3", machines_kind(pool, &group->machine), out);
		write_table(pool, record, group, 0, MIN(rows, ROWS_SHOWN), out);
		if (rows <= ROWS_SHOWN)
			continue;
		fprintf(out, "<details><summary>%zu more rows</summary>", rows - ROWS_SHOWN);
		write_table(pool, record, group, ROWS_SHOWN, rows, out);
		fputs("</details>\n", out);
	}
	pool_free(pool);
}
