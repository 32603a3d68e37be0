#include "bench/commands/bench/view.h"

#include <math.h>
#include <string.h>

#include "bench/commands/bench/series.h"
#include "bench/kernels/kernel.h"
#include "msr/base/groups.h"
#include "msr/base/size.h"

static const struct {
	const char *name, *unit;
} labels[] = {
	[FIGURE_LATENCY] = { "latency", "ns/load" },
	[FIGURE_BANDWIDTH] = { "bandwidth", "GB/s" },
	[FIGURE_TRAFFIC] = { "traffic", "GB/s" },
	[FIGURE_SETUP] = { "set-up", "s" },
};

static void add_number(struct page *page, double value)
{
	page_number(page, value < 1 ? 3 : value < 100 ? 2 : 1, value);
}

/* Such as "avx512, 2 sections, nt stores". */
static const char *variant_words(struct pool *pool, const struct timing_point *point)
{
	const char *text = isa_names[point->isa];

	if (point->sections > 1)
		text = pool_format(pool, "%s, %u sections", text, point->sections);
	if (point->stores != STORES_NONE)
		text = pool_format(pool, "%s, %s stores", text, stores_names[point->stores]);
	return text;
}

/* "CPU 3" or "CPUs 3,4", without repeats. */
static const char *id_words(struct pool *pool, const char *noun, const struct timing_ids *ids)
{
	char list[256] = "";

	for (size_t i = 0; i < ids->count; i++)
		if (!i || ids->at[i] != ids->at[i - 1])
			text_append(list, sizeof(list), "%s%u", i ? "," : "", ids->at[i]);
	return pool_format(pool, "%s%s %s", noun, strchr(list, ',') ? "s" : "", list);
}

static const char *walk_words(struct pool *pool, const struct timing *timing)
{
	const char *stride =
		timing->stride ? pool_format(pool, ", stride %s", SIZE_TEXT(timing->stride)) : "";

	if (timing->order && timing->order->window)
		return pool_format(pool, "%s, windows of %s", stride,
				   SIZE_TEXT(timing->order->window));
	return timing->order ? pool_format(pool, "%s, fully random", stride) : stride;
}

/* What the rest of the setting does not say. */
static const char *further_words(struct pool *pool, const struct experiment *shape)
{
	struct experiment rest = shape ? *shape : (struct experiment){ .keep_cached = true };

	rest.bytes = rest.stride = rest.window = rest.threads = rest.sections = 0;
	rest.pages = PAGES_HUGE;
	rest.isa = ISA_SCALAR;
	rest.kernel = named_kernel(rest.kernel);
	rest.home = rest.home == HOME_NODE ? HOME_LOCAL : rest.home;
	return or_empty(strchr(shape_words(pool, &rest, rest.keep_cached ? "flush" : NULL), ','));
}

static void add_setting(struct page *page, const struct timing *timing, const char *first)
{
	page_text(page, "%s%s, memory on %s%s%s", first, id_words(page->pool, "CPU", &timing->cpus),
		  id_words(page->pool, "node", &timing->nodes), walk_words(page->pool, timing),
		  further_words(page->pool, timing->experiment));
}

static void add_figure(struct page *page, const struct figures *figures, enum figure figure)
{
	struct spread spread = figures_spread(figures, figure);

	page_row(page);
	page_cell(page, "%s, %s", labels[figure].name, labels[figure].unit);
	add_number(page, figures->median[figure]);
	add_number(page, spread.min);
	add_number(page, spread.q1);
	add_number(page, spread.q3);
	add_number(page, spread.max);
}

static void fill_point(struct page *page, const struct timing *timing, bool verbose)
{
	const struct timing_point *point = timing->point;
	const double *median = point->figures.median;
	enum figure headline = headline_figure(timing->kernel);
	bool stream = kernel_has_vectors(timing->kernel);
	const char *variant = stream ? variant_words(page->pool, point) : "";

	page_heading(page, "%s, %s: %.2f %s", kernel_names[timing->kernel], SIZE_TEXT(point->bytes),
		     median[headline], labels[headline].unit);
	add_setting(page, timing,
		    pool_format(page->pool, "%s%s%s pages, ", variant, stream ? ", " : "",
				pages_names[point->pages]));
	PAGE_TABLE(page, pool_format(page->pool, "%u samples", point->samples), ">median", ">min",
		   ">q1", ">q3", ">max");
	add_figure(page, &point->figures, headline);
	if (headline != FIGURE_TRAFFIC && !isnan(median[FIGURE_TRAFFIC]) &&
	    (verbose ||
	     (headline == FIGURE_BANDWIDTH && median[FIGURE_TRAFFIC] != median[FIGURE_BANDWIDTH])))
		add_figure(page, &point->figures, FIGURE_TRAFFIC);
	add_figure(page, &point->figures, FIGURE_SETUP);
}

static void fill_curve(struct page *page, const struct timing *timing)
{
	enum figure figure = headline_figure(timing->kernel);
	bool stream = kernel_has_vectors(timing->kernel);
	bool loaded = text_is(timing->varied, "load");
	const char *varied = timing->varied ? timing->varied : "size";

	page_heading(page, "%s: %s by %s", kernel_names[timing->kernel], labels[figure].name,
		     varied);
	if (timing->varied && timing->experiment && !loaded)
		page_text(page, "%s", shape_words(page->pool, timing->experiment, varied));
	else
		add_setting(page, timing,
			    loaded ? "The first CPU chases, and the others stream: " : "");
	PAGE_TABLE(page, pool_format(page->pool, ">%s", loaded ? "others' GB/s" : varied),
		   pool_format(page->pool, ">%s", labels[figure].unit), ">q1", ">q3", "pages");
	if (stream)
		page_column(page, ALIGN_LEFT, "variant");
	for_each (point, timing->curve) {
		PAGE_ROW(page, loaded	     ? pool_format(page->pool, "%.2f", point.load)
			       : point.value ? point.value
					     : SIZE_TEXT(point.bytes));
		add_number(page, point.figures.median[figure]);
		add_number(page, figures_spread(&point.figures, figure).q1);
		add_number(page, figures_spread(&point.figures, figure).q3);
		page_cell(page, "%s", pages_names[point.pages]);
		if (stream)
			page_cell(page, "%s", variant_words(page->pool, &point));
	}
	if (timing->varied && !loaded) {
		const struct variation variation = variation_of_timing(page->pool, timing);

		add_moves(page, &variation);
	}
}

static void fill_nodes(struct page *page, const struct timing *timing)
{
	const struct timing_matrix *matrix = timing->matrix;

	page_heading(page, "Memory, node by node");
	page_text(page, "%s. Latency: chase%s. Bandwidth: %s, %u thread%s.",
		  SIZE_TEXT(matrix->nodes.count ? matrix->nodes.at->point.bytes : 0),
		  walk_words(page->pool, timing), kernel_names[timing->kernel], timing->threads,
		  timing->threads == 1 ? "" : "s");
	PAGE_TABLE(page, ">CPU node", ">memory node", ">ns/load", ">GB/s", "variant");
	for_each (row, matrix->nodes) {
		page_row(page);
		page_cell(page, "%d", row.cpu_node);
		page_cell(page, "%d", row.memory_node);
		add_number(page, row.point.figures.median[FIGURE_LATENCY]);
		add_number(page, row.point.figures.median[FIGURE_BANDWIDTH]);
		page_cell(page, "%s", variant_words(page->pool, &row.point));
	}
}

static void add_range(struct page *page, const struct group *group, enum figure figure)
{
	double low = NAN, high = NAN;

	for_each (member, group->members) {
		const struct handover_timing *row = member;

		low = fmin(low, row->figures.median[figure]);
		high = fmax(high, row->figures.median[figure]);
	}
	if (group->members.count == 1)
		page_cell(page, "%.1f", low);
	else
		page_cell(page, "%.1f to %.1f", low, high);
}

/* A row for each reader, relation and state; with `verbose`, for each holder too. */
static void fill_cores(struct page *page, const struct timing_matrix *matrix, bool verbose)
{
	struct groups *groups = groups_new(page->pool);

	for (size_t i = 0; i < matrix->cores.count; i++) {
		const struct handover_timing *row = &matrix->cores.at[i];

		groups_add(groups,
			   pool_format(page->pool, "%u %zu %d %s", row->reader, verbose ? i : 0,
				       row->state, or_empty(row->relation)),
			   row);
	}
	page_heading(page, "Lines that another core holds");
	PAGE_TABLE(page, "reader", "holder", "relation", "lines", ">ns/load", ">GB/s");
	for_each (group, groups->all) {
		const struct handover_timing *first = group->members.at[0];

		page_row(page);
		page_cell(page, "CPU %u", first->reader);
		if (group->members.count == 1)
			page_cell(page, "CPU %u", first->holder);
		else
			page_cell(page, "%zu cores", group->members.count);
		page_cell(page, "%s", or_empty(first->relation));
		page_cell(page, "%s", line_state_names[first->state]);
		add_range(page, group, FIGURE_LATENCY);
		add_range(page, group, FIGURE_BANDWIDTH);
	}
}

static void fill(struct page *page, const struct record *record, bool verbose)
{
	const struct timing *timing = record->run.timing;

	if (!timing) {
		fill_counts(page, record, verbose);
		return;
	}
	if (timing->matrix)
		fill_nodes(page, timing);
	else if (timing->point)
		fill_point(page, timing, verbose);
	else
		fill_curve(page, timing);
	if (timing->matrix && timing->matrix->cores.count)
		fill_cores(page, timing->matrix, verbose);
}

static void chart(const struct record *record, FILE *out)
{
	const struct timing *timing = record->run.timing;

	if (timing && !timing->varied) {
		chart_curve(record, out);
		return;
	}

	struct pool *pool = pool_new();
	const struct variation variation = timing ? variation_of_timing(pool, timing)
						  : variation_of_counts(pool, record, false);

	chart_variation(&variation, out);
	pool_free(pool);
}

const struct view view_bench = { .fill = fill, .chart = chart, .csv = csv_timings };
