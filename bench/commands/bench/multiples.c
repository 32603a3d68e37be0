#include <math.h>

#include "bench/commands/bench/series.h"

enum {
	WIDTH = 900,
	COLUMNS = 3,
	LEFT = 52,
	RIGHT = 34,
	TOP = 34,
	BOTTOM = 30,
	LABEL_WIDTH = 62,
};

struct panel {
	const struct variation *variation;
	const struct series *series;
	int width, height;
	double highest, last_place;
	FILE *out;
};

static bool is_drawable(double value)
{
	return value >= 0 && value < 1e18;
}

static double x_of(const struct panel *panel, size_t label)
{
	const struct variation *variation = panel->variation;
	double share = ((double)label + 0.5) / (double)variation->labels.count;

	if (panel->last_place > 0)
		share = is_drawable(variation->places.at[label])
				? variation->places.at[label] / panel->last_place
				: 0;
	return LEFT + (panel->width - LEFT - RIGHT) * share;
}

static double y_of(const struct panel *panel, double value)
{
	return panel->height - BOTTOM - (panel->height - TOP - BOTTOM) * value / panel->highest;
}

/* 1, 2 or 5 times a power of ten. */
static double round_up(double value)
{
	double power = pow(10, floor(log10(value)));

	return power * (value <= power ? 1 : value <= 2 * power ? 2 : value <= 5 * power ? 5 : 10);
}

static void write_axes(const struct panel *panel)
{
	double last_x = -LABEL_WIDTH;

	for (int half = 0; half <= 2; half++) {
		double value = panel->highest * half / 2, y = y_of(panel, value);

		fprintf(panel->out,
			"<path class=\"grid\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" "
			"text-anchor=\"end\">%g</text>\n",
			LEFT, y, panel->width - RIGHT, LEFT - 8, y + 4, value);
	}
	for_each (label, panel->variation->labels) {
		double x = x_of(panel, label_index);

		if (x - last_x < LABEL_WIDTH)
			continue;
		fprintf(panel->out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">", x,
			panel->height - BOTTOM + 18);
		write_markup(label, panel->out);
		fputs("</text>\n", panel->out);
		last_x = x;
	}
}

static void write_points(const struct panel *panel)
{
	const struct estimate *values = panel->series->values;
	char pen = 'M';

	fputs("<path class=\"line\" d=\"", panel->out);
	for (size_t i = 0; i < panel->variation->labels.count; i++) {
		if (is_drawable(values[i].value))
			fprintf(panel->out, "%c%.1f %.1f", pen, x_of(panel, i),
				y_of(panel, values[i].value));
		pen = is_drawable(values[i].value) ? 'L' : 'M';
	}
	fputs("\"/>\n", panel->out);
	for_each (label, panel->variation->labels) {
		double value = values[label_index].value;

		if (!is_drawable(value))
			continue;
		fprintf(panel->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>",
			x_of(panel, label_index), y_of(panel, value));
		write_markup(label, panel->out);
		fprintf(panel->out, ": %.2f</title></circle>\n", value);
	}
}

static void write_panel(struct panel panel, size_t column, size_t row)
{
	const struct variation *variation = panel.variation;

	panel.highest = fmax(variation->floor, 1e-3);
	for (size_t i = 0; i < variation->labels.count; i++)
		if (is_drawable(panel.series->values[i].value))
			panel.highest = fmax(panel.highest, panel.series->values[i].value / 1.05);
	panel.highest = round_up(panel.highest);
	for_each (place, variation->places)
		panel.last_place =
			is_drawable(place) ? fmax(panel.last_place, place) : panel.last_place;
	fprintf(panel.out, "<g transform=\"translate(%zu %zu)\"><text x=\"8\" y=\"18\">",
		column * panel.width, row * panel.height);
	write_markup(panel.series->name, panel.out);
	fputs("</text>\n", panel.out);
	write_axes(&panel);
	write_points(&panel);
	fputs("</g>\n", panel.out);
}

void chart_variation(const struct variation *variation, FILE *out)
{
	size_t columns = MIN(variation->series.count, COLUMNS);
	int height = columns == 1 ? 360 : 160;

	if (!columns || !variation->option)
		return;
	fputs("<h2>Against --", out);
	write_markup(variation->option, out);
	fprintf(out,
		"</h2>\n<p class=\"caption\">Medians, %s.</p>\n<svg viewBox=\"0 0 %d %zu\" "
		"role=\"img\" aria-label=\"The table of figures, drawn\">\n",
		variation->unit, WIDTH, height * howmany(variation->series.count, columns));
	for_each (series, variation->series)
		write_panel((struct panel){ variation, &series, WIDTH / (int)columns, height,
					    .out = out },
			    series_index % columns, series_index / columns);
	fputs("</svg>\n", out);
}
