#include "bench/commands/sweep/chart.h"

#include <math.h>

#include "bench/model/sweep.h"
#include "bench/report/html/blocks.h"
#include "bench/report/html/charts.h"

enum {
	SHADES = 4,
	MOST_COLUMNS = 64, /* more than there are experiments */
};

static void write_share(double share, FILE *out)
{
	double percent = round(100 * share) + 0.0;

	if (isnan(share))
		fputs("<td class=\"heat\"></td>", out);
	else
		fprintf(out, "<td class=\"heat h%.0f\">%.0f</td>",
			round(chart_percent(percent, 100) / 100 * SHADES), percent);
}

static void write_row(struct pool *pool, const struct observation *row,
		      const struct named_numbers *columns, FILE *out)
{
	int bit = row->subject->bit;

	fputs("<tr>", out);
	write_element("td", bit < 0 ? "" : pool_format(pool, "%d", bit), out);
	write_element("td", or_empty(row->subject->name), out);
	for_each (column, *columns)
		write_share(number_named(&row->shares, column.name), out);
	fputs("<td>", out);
	if (row->agrees)
		html_write_word(row->agrees == ANSWER_YES ? "pass" : "fail", out);
	else
		write_element("small", subject_status_names[row->status], out);
	fputs("</td>", out);
	write_element("td", observed_text(pool, row->observed, ", "), out);
	fputs("</tr>\n", out);
}

static void write_map(struct pool *pool, struct observations all, enum subject_field field,
		      FILE *out)
{
	struct observations rows = { 0 };
	struct named_numbers columns = { 0 };

	for_each (row, all)
		if (row->subject->field == field)
			list_add(pool, rows, row);
	if (!rows.count)
		return;
	for_each (row, rows)
		for_each (share, row->shares)
			if (columns.count < MOST_COLUMNS)
				numbers_set(pool, &columns, share.name, 0);
	fputs("<div class=\"scroll\"><table class=\"map\">\n<tr>", out);
	write_element("th", field == SUBJECT_EVENT ? "" : "bit", out);
	write_element("th", subject_field_names[field], out);
	for_each (column, columns) {
		fputs("<th class=\"upright\">", out);
		write_element("span", column.name, out);
		fputs("</th>", out);
	}
	fputs("<th>as documented</th><th>observed</th></tr>\n", out);
	for_each (row, rows)
		write_row(pool, row, &columns, out);
	fputs("</table></div>\n", out);
}

/* Request and response bits meet different experiments, so each field has a map of its own. */
void chart_sweep(const struct record *record, FILE *out)
{
	struct observations all = sweep_observations(&record->findings);

	if (all.count)
		fputs("<h2>What each one counts</h2>\n<p class=\"caption\">In percent of the lines "
		      "that each experiment touched.</p>\n",
		      out);
	for (enum subject_field field = 0; subject_field_names[field]; field++)
		write_map(record->run.pool, all, field, out);
}
