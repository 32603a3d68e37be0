#include <math.h>

#include "bench/report/html/charts.h"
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
	double bytes, value, q1, q3; /* the quartiles are 0 if unknown */
};

struct plot {
	struct point points[MOST_POINTS];
	size_t count;
	double caches[3]; /* bytes, from L1 up */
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
	for (size_t i = 0; i < ARRAY_SIZE(plot->caches); i++) {
		double bytes = plot->caches[i], x = x_of(plot, bytes);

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
		"first "
		"to the third quartile. Both axes are logarithmic.</p>\n"
		"<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s by size\">\n",
		name, unit, WIDTH, HEIGHT, name);
	write_size_axis(plot);
	write_value_axis(plot);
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

void chart_curve(const json_t *record, FILE *out)
{
	const json_t *curve = json_object_get(record, "curve");
	const json_t *machine = json_object_get(record, "machine");
	bool chase = field_is(record, "kernel", "chase");
	const char *key = chase ? "ns_per_load" : "gb_per_s";
	size_t count = json_array_size(curve);
	struct plot plot = {
		.caches = { field_number(machine, "l1_bytes"), field_number(machine, "l2_bytes"),
			    field_number(machine, "l3_bytes") },
		.x = { INFINITY, 0 },
		.y = { INFINITY, 0 },
		.out = out,
	};

	for (size_t i = 0; i < count; i += howmany(count, MOST_POINTS)) {
		const json_t *point = json_array_get(curve, i);
		const json_t *spread = json_object_get(json_object_get(point, "spread"), key);

		add_point(&plot,
			  (struct point){ field_number(point, "bytes"), field_number(point, key),
					  field_number(spread, "q1"), field_number(spread, "q3") });
	}
	if (plot.count)
		write_plot(&plot, chase ? "Latency" : "Bandwidth", chase ? "ns a load" : "GB/s");
}
