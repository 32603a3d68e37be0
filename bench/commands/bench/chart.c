#include <math.h>

#include "bench/commands/bench/view.h"
#include "msr/base/size.h"

enum {
	WIDTH = 900,
	HEIGHT = 360,
	LEFT = 56,
	RIGHT = WIDTH - 32,
	TOP = 28,
	BOTTOM = HEIGHT - 32,
	MOST_TICKS = 10,
	MOST_POINTS = 400, /* two pixels apart; a longer curve is thinned */
};

/* Both axes are logarithmic: sizes and times span orders of magnitude. */
struct axis {
	double low, high;
};

struct point {
	double bytes, value, q1, q3; /* the quartiles are NAN if unknown */
};

struct plot {
	struct point points[MOST_POINTS];
	size_t count;
	const struct hardware *hardware; /* may be NULL */
	struct axis x, y;
	FILE *out;
};

static double along(struct axis axis, double value)
{
	return log(fmin(fmax(value, axis.low), axis.high) / axis.low) / log(axis.high / axis.low);
}

static double x_of(const struct plot *plot, double bytes)
{
	return LEFT + (RIGHT - LEFT) * along(plot->x, bytes);
}

static double y_of(const struct plot *plot, double value)
{
	return BOTTOM - (BOTTOM - TOP) * along(plot->y, value);
}

static bool is_drawable(double value)
{
	return value > 1e-6 && value < 1e18;
}

static void stretch(struct axis *axis, double value)
{
	if (!is_drawable(value))
		return;
	axis->low = fmin(axis->low, value / 1.2);
	axis->high = fmax(axis->high, value * 1.2);
}

static void write_size_axis(const struct plot *plot)
{
	int first = ceil(log2(plot->x.low)), last = floor(log2(plot->x.high));

	for (int power = first; power <= last; power += 1 + (last - first) / MOST_TICKS) {
		double x = x_of(plot, exp2(power));

		fprintf(plot->out,
			"<path class=\"grid\" d=\"M%.1f %dV%d\"/>"
			"<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
			x, TOP, BOTTOM, x, BOTTOM + 20, SIZE_TEXT(exp2(power)));
	}
}

static void write_value_axis(const struct plot *plot)
{
	bool narrow = plot->y.high / plot->y.low < 8;

	for (int power = floor(log10(plot->y.low)); power <= log10(plot->y.high); power++) {
		for (int digit = 1; digit < 10; digit++) {
			double value = digit * pow(10, power), y = y_of(plot, value);

			if (value >= plot->y.low && value <= plot->y.high &&
			    (narrow || 10 % digit == 0))
				fprintf(plot->out,
					"<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
					"<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g</text>\n",
					LEFT, y, RIGHT, LEFT - 8, y + 4, value);
		}
	}
}

static void write_caches(const struct plot *plot)
{
	const size_t caches[] = { plot->hardware->l1_bytes, plot->hardware->l2_bytes,
				  plot->hardware->l3_bytes };

	for (size_t i = 0; i < ARRAY_SIZE(caches); i++) {
		double bytes = (double)caches[i], x = x_of(plot, bytes);

		if (bytes > plot->x.low && bytes < plot->x.high)
			fprintf(plot->out,
				"<path class=\"cache\" d=\"M%.1f %dV%d\"/>"
				"<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">L%zu, "
				"%s</text>\n",
				x, TOP, BOTTOM, x, TOP - 10, i + 1, SIZE_TEXT(bytes));
	}
}

static void write_point(const struct plot *plot, const struct point *point, const char *unit)
{
	double x = x_of(plot, point->bytes);

	if (point->q3 > 0)
		fprintf(plot->out, "<path class=\"whisker\" d=\"M%.1f %.1fV%.1f\"/>", x,
			y_of(plot, point->q1), y_of(plot, point->q3));
	fprintf(plot->out,
		"<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>%s: %.2f %s</title></circle>\n",
		x, y_of(plot, point->value), SIZE_TEXT(point->bytes), point->value, unit);
}

static void write_plot(const struct plot *plot, const char *name, const char *unit)
{
	fprintf(plot->out,
		"<h2>%s by size</h2>\n<p class=\"caption\">Median %s, with a whisker from the "
		"first to the third quartile. Both axes are logarithmic.</p>\n"
		"<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s by size\">\n",
		name, unit, WIDTH, HEIGHT, name);
	write_size_axis(plot);
	write_value_axis(plot);
	if (plot->hardware)
		write_caches(plot);
	fputs("<path class=\"line\" d=\"", plot->out);
	for (size_t i = 0; i < plot->count; i++)
		fprintf(plot->out, "%c%.1f %.1f", i ? 'L' : 'M', x_of(plot, plot->points[i].bytes),
			y_of(plot, plot->points[i].value));
	fputs("\"/>\n", plot->out);
	for (size_t i = 0; i < plot->count; i++)
		write_point(plot, &plot->points[i], unit);
	fputs("</svg>\n", plot->out);
}

static void add_point(struct plot *plot, struct point point)
{
	if (!is_drawable(point.bytes) || !is_drawable(point.value))
		return;
	stretch(&plot->x, point.bytes);
	stretch(&plot->y, point.value);
	stretch(&plot->y, point.q1);
	stretch(&plot->y, point.q3);
	plot->points[plot->count++] = point;
}

void chart_curve(const struct record *record, FILE *out)
{
	const struct timing *timing = record->run.timing;
	const struct hardware *hardware = record->run.machine.hardware;
	struct plot plot = {
		.x = { INFINITY, 0 }, .y = { INFINITY, 0 }, .hardware = hardware, .out = out
	};
	size_t count = timing ? timing->curve.count : 0;

	for (size_t i = 0; i < count; i += howmany(count, MOST_POINTS)) {
		const struct timing_point *point = &timing->curve.at[i];
		enum figure figure = headline_figure(timing->kernel);
		struct spread spread = figures_spread(&point->figures, figure);

		add_point(&plot,
			  (struct point){ (double)point->bytes, point->figures.median[figure],
					  spread.q1, spread.q3 });
	}
	if (plot.count && headline_figure(timing->kernel) == FIGURE_LATENCY)
		write_plot(&plot, "Latency", "ns a load");
	else if (plot.count)
		write_plot(&plot, "Bandwidth", "GB/s");
}
