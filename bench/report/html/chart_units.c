#include <math.h>

#include "bench/report/html/charts.h"
#include "bench/report/units.h"

static double largest(const struct groups *units)
{
	double most = 0;

	for_each (unit, units->all)
		most = fmax(most, unit_total(unit).value);
	return most;
}

static bool counts_traffic(const struct groups *units)
{
	return unit_total(units->all.at[0]).bytes > 0;
}

static void write_event(const struct event_units *event, double scale, FILE *out)
{
	fputs("<table class=\"bars\">", out);
	write_element("caption", event->event, out);
	for_each (unit, event->units->all) {
		double value = unit_total(unit).value;

		fputs("\n<tr>", out);
		write_element("td", unit->key, out);
		fprintf(out,
			"<td class=\"plot\"><div class=\"track\"><div class=\"fill f0\" "
			"style=\"width:%.2f%%\"></div></div></td><td class=\"n\">%s</td></tr>",
			chart_percent(value, scale), isnan(value) ? "not counted" : GROUPED(value));
	}
	fputs("</table>\n", out);
}

static void write_measurement(const char *name, const struct uncore_events *events, bool open,
			      FILE *out)
{
	double traffic = 0; /* reads and writes share a scale; clock ticks, say, have their own */

	fputs(open ? "<details open>" : "<details>", out);
	write_element("summary", name, out);
	fputs("<div class=\"units\">\n", out);
	for_each (event, *events)
		if (counts_traffic(event.units))
			traffic = fmax(traffic, largest(event.units));
	for_each (event, *events)
		write_event(&event, counts_traffic(event.units) ? traffic : largest(event.units),
			    out);
	fputs("</div></details>\n", out);
}

void chart_units(const struct record *record, FILE *out)
{
	struct pool *pool = pool_new();
	bool first = true;

	for_each (measurement, record->run.measurements) {
		const struct uncore_events events = units_gather(pool, measurement);

		if (!events.count)
			continue;
		if (first)
			fputs("<h2>Uncore, unit by unit</h2>\n", out);
		write_measurement(or_empty(measurement->name), &events, first, out);
		first = false;
	}
	pool_free(pool);
}
