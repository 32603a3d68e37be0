#include "bench/report/csv.h"

#include <math.h>

#include "bench/commands/bench/view.h"

/* A row for each figure but the set-up. `place` is NULL for one shape, or a range of sizes. */
static void write_figures(const struct csv *csv, const struct timing *timing, const char *place,
			  size_t bytes, const struct figures *figures)
{
	static const char *const events[FIGURE_SETUP] = { "ns_per_load", "gb_per_s",
							  "traffic_gb_per_s" };

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (!isnan(figures->median[i]))
			csv_write(csv, &(struct csv_row){
					       "timing", kernel_names[timing->kernel], events[i],
					       .unit = place, .bytes = CSV_NUMBER(bytes),
					       .value = CSV_NUMBER(figures->median[i]) });
}

void csv_timings(const struct record *record, const struct csv *csv)
{
	const struct timing *timing = record->run.timing;
	char place[128];

	if (!timing)
		return;
	if (timing->point)
		write_figures(csv, timing, NULL, timing->point->bytes, &timing->point->figures);
	for_each (point, timing->curve) {
		snprintf(place, sizeof(place), "%s=%s", or_empty(timing->varied),
			 or_empty(point.value));
		write_figures(csv, timing, timing->varied ? place : NULL, point.bytes,
			      &point.figures);
		if (text_is(timing->varied, "load"))
			csv_write(csv, &(struct csv_row){ "timing", kernel_names[timing->kernel],
							  "load_gb_per_s", .unit = place,
							  .value = CSV_NUMBER(point.load) });
	}
	if (!timing->matrix)
		return;
	for_each (row, timing->matrix->nodes) {
		snprintf(place, sizeof(place), "cpu_node=%d memory_node=%d", row.cpu_node,
			 row.memory_node);
		write_figures(csv, timing, place, row.point.bytes, &row.point.figures);
	}
	for_each (row, timing->matrix->cores) {
		snprintf(place, sizeof(place), "memory_node=%u reader=%u holder=%u state=%s",
			 row.memory_node, row.reader, row.holder, line_state_names[row.state]);
		write_figures(csv, timing, place, row.bytes, &row.figures);
	}
}
