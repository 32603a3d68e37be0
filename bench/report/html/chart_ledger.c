#include <math.h>
#include <string.h>

#include "bench/report/html/blocks.h"
#include "bench/report/html/charts.h"

#define REMAINDER "remainder"
#define VISIBLE	  0.002 /* of the scale; a thinner segment is not drawn */
#define LABELLED  0.2	/* a segment this wide has room for its name */

enum {
	FILLS = 6,
	MOST_BARS = 200, /* the tables have the others */
	MOST_TERMS = 32, /* of a bar; the others go into its remainder */
};

struct bar {
	const char *name, *whole; /* of the experiment, and of what a sum adds up to */
	const char *source, *result;
	struct term {
		const char *name;
		double count;
	} terms[MOST_TERMS + 1];
	size_t term_count;
	double counted, truth; /* NAN if unknown */
	double lines; /* touched; a ledger's scale is a multiple of them that all ledgers share */
	double scale;
};

struct chart {
	struct bar bars[MOST_BARS];
	size_t count, left_out;
	const char *legend[MOST_BARS * (MOST_TERMS + 1)]; /* the terms that show */
	size_t legend_count;
	struct pool *pool;
	FILE *out;
};

static double sum_of(const struct bar *bar)
{
	double sum = 0;

	for (size_t i = 0; i < bar->term_count; i++)
		sum += fmax(bar->terms[i].count, 0);
	return sum;
}

static double length_of(const struct bar *bar)
{
	return fmax(sum_of(bar), bar->truth);
}

static void add_term(struct bar *bar, const char *name, double count)
{
	if (bar->term_count < MOST_TERMS)
		bar->terms[bar->term_count++] = (struct term){ name, count };
}

static void add_bar(struct chart *chart, struct bar *bar)
{
	double rest = bar->counted - sum_of(bar);

	if (rest > 0)
		bar->terms[bar->term_count++] = (struct term){ REMAINDER, rest };
	if (chart->count < MOST_BARS)
		chart->bars[chart->count++] = *bar;
	else
		chart->left_out++;
}

static bool shows(const struct bar *bar, size_t term)
{
	return bar->terms[term].count > VISIBLE * bar->scale;
}

/* A term's place in the legend, which gains it if it is new. */
static size_t legend_index(struct chart *chart, const char *name)
{
	for (size_t i = 0; i < chart->legend_count; i++)
		if (strcmp(chart->legend[i], name) == 0)
			return i;
	chart->legend[chart->legend_count] = name;
	return chart->legend_count++;
}

static void lay_out(struct chart *chart)
{
	struct bar *end = chart->bars + chart->count;
	double reach = 1;

	for (const struct bar *bar = chart->bars; bar < end; bar++)
		if (bar->lines > 0)
			reach = fmax(reach, length_of(bar) / bar->lines);
	for (struct bar *bar = chart->bars; bar < end; bar++) {
		if (bar->lines > 0)
			bar->scale = bar->lines * reach;
		for (size_t i = 0; i < bar->term_count; i++)
			if (shows(bar, i))
				legend_index(chart, bar->terms[i].name);
	}
}

static void write_fill(struct chart *chart, const char *name)
{
	if (strcmp(name, REMAINDER) == 0)
		fputs("class=\"fill rest\"", chart->out);
	else
		fprintf(chart->out, "class=\"fill f%zu\"", legend_index(chart, name) % FILLS);
}

static void write_legend(struct chart *chart)
{
	fputs("<ul class=\"legend\">", chart->out);
	for (size_t i = 0; i < chart->legend_count; i++) {
		fputs("<li><span ", chart->out);
		write_fill(chart, chart->legend[i]);
		fputs(">&nbsp;</span>", chart->out);
		write_markup(chart->legend[i], chart->out);
		fputs("</li>", chart->out);
	}
	if (chart->bars[0].lines > 0)
		fputs("<li><span class=\"mark true\">&nbsp;</span>true count</li>", chart->out);
	fputs("<li><span class=\"mark counted\">&nbsp;</span>counted total</li></ul>\n",
	      chart->out);
}

static void write_segment(struct chart *chart, const struct term *term, double scale)
{
	FILE *out = chart->out;

	fputs("<div ", out);
	write_fill(chart, term->name);
	fprintf(out, " style=\"width:%.2f%%\" title=\"", chart_percent(term->count, scale));
	write_markup(term->name, out);
	fprintf(out, ": %s\">", GROUPED(term->count));
	if (term->count >= LABELLED * scale)
		write_element("span", term->name, out);
	fputs("</div>", out);
}

static void write_mark(const char *name, double count, double scale, FILE *out)
{
	if (!isnan(count))
		fprintf(out, "<div class=\"mark %s\" style=\"left:%.2f%%\"></div>", name,
			chart_percent(count, scale));
}

static void write_bar(struct chart *chart, const struct bar *bar)
{
	FILE *out = chart->out;

	fputs("<tr><td>", out);
	write_markup(bar->name, out);
	fputs(*bar->name && *bar->whole ? ": " : "", out);
	write_markup(bar->whole, out);
	fputs("</td><td>", out);
	if (*bar->source)
		write_element("small", bar->source, out);
	fputs("</td><td class=\"plot\"><div class=\"track\">", out);
	for (size_t i = 0; i < bar->term_count; i++)
		if (shows(bar, i))
			write_segment(chart, &bar->terms[i], bar->scale);
	write_mark("true", bar->truth, bar->scale, out);
	write_mark("counted", bar->counted, bar->scale, out);
	fprintf(out, "</div></td><td class=\"n\">%s",
		isnan(bar->counted) ? "not counted" : GROUPED(bar->counted));
	if (!isnan(bar->truth))
		fprintf(out, " <small>of %s</small>", GROUPED(bar->truth));
	fputs("</td><td>", out);
	html_write_word(bar->result, out);
	fputs("</td></tr>\n", out);
}

static void write_chart(struct chart *chart)
{
	FILE *out = chart->out;

	lay_out(chart);
	fputs("<h2>Where the misses went</h2>\n", out);
	if (chart->left_out)
		fprintf(out,
			"<p class=\"caption\">The first %zu of %zu; the tables have all.</p>\n",
			chart->count, chart->count + chart->left_out);
	write_legend(chart);
	fputs("<div class=\"scroll\"><table class=\"bars\">\n", out);
	if (chart->bars[0].lines > 0)
		fputs("<tr><th>experiment</th><th>true source</th><th>counted as</th>"
		      "<th class=\"n\">LLC misses</th><th></th></tr>\n",
		      out);
	for (size_t i = 0; i < chart->count; i++)
		write_bar(chart, &chart->bars[i]);
	fputs("</table></div>\n", out);
}

static void add_ledger(struct chart *chart, const struct findings *findings,
		       const struct analysis *analysis, const char *result)
{
	const struct measurement *measurement = analysis->measurement;
	uint32_t source = measurement->conditions ? measurement->conditions->stage.source : 0;
	struct bar bar = {
		or_empty(measurement->name),
		"",
		source ? pool_text(chart->pool, SOURCES_NAME(source)) : "",
		result,
		.counted = total_of(&measurement->totals, ROLE(LLC_MISSES)),
		.truth = analysis->expected_misses,
		.lines = measurement->accesses,
	};

	/* The audit states it. Elsewhere, each line that comes from beyond the LLC is one miss. */
	if (!findings->roles.count && source & SOURCE_ANY_MISS)
		bar.truth = bar.lines;
	for_each (term, analysis->ledger->by_source)
		add_term(&bar, or_empty(term.name), term.value);
	if (bar.term_count && bar.lines >= 1)
		add_bar(chart, &bar);
}

/* The sums of one measurement share a scale, which the longest sets. */
static void add_sums(struct chart *chart, const struct analysis *analysis, const char *name)
{
	size_t first = chart->count;
	double scale = 0;

	for_each (sum, analysis->sums) {
		struct bar bar = { name, role_name(sum->whole.role),  "",
				   "",	 .counted = sum->whole.value, .truth = NAN };

		for_each (term, sum->terms)
			add_term(&bar, role_name(term.role), term.value);
		add_bar(chart, &bar);
		scale = fmax(scale, length_of(&bar));
	}
	for (size_t i = first; i < chart->count; i++)
		chart->bars[i].scale = scale;
}

void chart_ledger(const struct record *record, FILE *out)
{
	const struct findings *findings = &record->findings;
	struct pool *pool = pool_new();
	struct chart *chart = pool_alloc(pool, 1, sizeof(*chart));
	const struct groups *results = results_by_experiment(pool, findings);

	chart->pool = pool;
	chart->out = out;
	for_each (analysis, findings->analyses) {
		const char *name = or_empty(analysis->measurement->name);

		if (analysis->measurement->visit &&
		    !text_is(result_of_experiment(results, name), "fail"))
			continue;
		if (analysis->ledger)
			add_ledger(chart, findings, analysis, result_of_experiment(results, name));
		add_sums(chart, analysis, findings->analyses.count > 1 ? name : "");
	}
	if (chart->count)
		write_chart(chart);
	pool_free(pool);
}
