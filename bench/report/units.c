#include "bench/report/units.h"

#include <string.h>

#include "bench/verdict/sums.h"

#define MOST_ROWS    24
#define LABEL_WIDTH  16
#define NUMBER_WIDTH 15
#define PAGE_WIDTH   80
#define MOST_COLUMNS ((PAGE_WIDTH - LABEL_WIDTH) / NUMBER_WIDTH)

struct table {
	struct page *page;
	const char *events[MOST_COLUMNS];
	json_t *columns[MOST_COLUMNS];
	size_t count;
};

bool count_is_shared(const json_t *count)
{
	return field_is(count, "scope", "socket") || field_is(count, "scope", "shared-cache");
}

static json_t *member(json_t *object, const char *key)
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, json_object());
	return json_object_get(object, key);
}

static void add_field(json_t *cell, const json_t *count, const char *key)
{
	json_object_set_new(cell, key,
			    json_real(field_number(cell, key) + field_number(count, key)));
}

json_t *units_gather(const json_t *experiment)
{
	json_t *events = json_object(), *count;
	size_t i;

	json_array_foreach (json_object_get(experiment, "counts"), i, count) {
		if (!count_is_shared(count) || !*field_text(count, "unit"))
			continue;

		json_t *cell = member(member(events, field_text(count, "event")),
				      field_text(count, "unit"));

		if (!json_object_get(cell, "first"))
			json_object_set(cell, "first", count);
		if (json_is_number(json_object_get(count, "value"))) {
			add_field(cell, count, "value");
			add_field(cell, count, "seconds");
		}
	}
	return events;
}

static json_t *socket_of(const json_t *cell)
{
	return json_object_get(json_object_get(cell, "first"), "socket");
}

static void add_unit_row(const struct table *table, const char *unit)
{
	page_row(table->page);
	page_cell(table->page, "%s", unit);
	for (size_t i = 0; i < table->count; i++) {
		const json_t *cell = json_object_get(table->columns[i], unit);

		if (json_object_get(cell, "value"))
			page_cell(table->page, "%s", AMOUNT(field_number(cell, "value")));
		else if (field_is(json_object_get(cell, "first"), "status", STATUS_UNSUPPORTED))
			page_cell(table->page, "absent");
		else
			page_cell(table->page, "not counted");
	}
}

struct sum {
	double value, bytes_per_second;
	bool counted, has_rate;
};

/* Over one socket, or over all if `socket` is NULL. */
static struct sum sum_of(json_t *column, const json_t *socket)
{
	struct sum sum = { .counted = false };
	const json_t *cell;
	const char *unit;

	json_object_foreach (column, unit, cell) {
		double bytes = field_number(json_object_get(cell, "first"), "bytes");
		double value = field_number(cell, "value"), seconds = field_number(cell, "seconds");

		if (!json_object_get(cell, "value") ||
		    (socket && !json_equal(socket, socket_of(cell))))
			continue;
		sum.counted = true;
		sum.value += value;
		if (bytes > 0 && seconds > 0) {
			sum.has_rate = true;
			sum.bytes_per_second += value * bytes / seconds;
		}
	}
	return sum;
}

static void add_sum_rows(const struct table *table, const json_t *socket)
{
	struct sum sums[MOST_COLUMNS];
	bool has_rate = false;
	char whose[32] = "";

	if (socket)
		snprintf(whose, sizeof(whose), "socket %.0f ", json_number_value(socket));
	page_row(table->page);
	page_cell(table->page, "%ssum", whose);
	for (size_t i = 0; i < table->count; i++) {
		sums[i] = sum_of(table->columns[i], socket);
		has_rate |= sums[i].has_rate;
		page_cell(table->page, "%s",
			  sums[i].counted ? AMOUNT(sums[i].value) : "not counted");
	}
	if (!has_rate)
		return;
	page_row(table->page);
	page_cell(table->page, "%sMB/s", whose);
	for (size_t i = 0; i < table->count; i++)
		page_cell(table->page, "%s",
			  sums[i].has_rate ? GROUPED(sums[i].bytes_per_second / 1e6) : "");
}

/* The distinct sockets of a column; empty if any unit has none. */
static json_t *sockets_of(json_t *column)
{
	json_t *sockets = json_object();
	const json_t *cell;
	const char *unit;
	char key[32];

	json_object_foreach (column, unit, cell) {
		if (!json_is_integer(socket_of(cell))) {
			json_object_clear(sockets);
			break;
		}
		snprintf(key, sizeof(key), "%lld", json_integer_value(socket_of(cell)));
		json_object_set(sockets, key, socket_of(cell));
	}
	return sockets;
}

static void add_rows(const struct table *table, const json_t *socket, bool each_unit)
{
	const json_t *cell;
	const char *unit;

	json_object_foreach (table->columns[0], unit, cell)
		if (each_unit && (!socket || json_equal(socket, socket_of(cell))))
			add_unit_row(table, unit);
	add_sum_rows(table, socket);
}

static void add_table(const struct table *table, bool verbose)
{
	size_t units = json_object_size(table->columns[0]);
	bool each_unit = verbose || units <= MOST_ROWS;
	json_t *sockets = sockets_of(table->columns[0]);
	const json_t *socket;
	const char *key;

	page_table(table->page);
	page_column(table->page, ALIGN_LEFT, "unit");
	for (size_t i = 0; i < table->count; i++)
		page_column(table->page, ALIGN_RIGHT, "%s", table->events[i]);
	json_object_foreach (sockets, key, socket)
		add_rows(table, socket, each_unit);
	if (json_object_size(sockets) != 1)
		add_rows(table, NULL, each_unit && json_object_size(sockets) == 0);
	if (!each_unit)
		page_text(table->page, "-v shows each of these %zu units.", units);
	json_decref(sockets);
}

static bool same_units(json_t *one, const json_t *other)
{
	const json_t *cell;
	const char *unit;

	json_object_foreach (one, unit, cell)
		if (!json_object_get(other, unit))
			return false;
	return json_object_size(one) == json_object_size(other);
}

/* The first event that is left, and as many with the same units as fit beside it. */
static void choose_columns(struct table *table, json_t *events)
{
	size_t width = LABEL_WIDTH;
	const char *event;
	json_t *column;

	json_object_foreach (events, event, column) {
		size_t needed = MAX(strlen(event), NUMBER_WIDTH) + 2;

		if (table->count > 0 &&
		    (width + needed > PAGE_WIDTH || !same_units(table->columns[0], column)))
			continue;
		table->events[table->count] = event;
		table->columns[table->count++] = column;
		width += needed;
	}
}

bool units_add_tables(struct page *page, const json_t *experiment, bool verbose)
{
	json_t *events = units_gather(experiment);
	bool any = json_object_size(events) > 0;

	while (json_object_size(events) > 0) {
		struct table table = { .page = page };

		choose_columns(&table, events);
		add_table(&table, verbose);
		for (size_t i = 0; i < table.count; i++)
			json_object_del(events, table.events[i]);
	}
	json_decref(events);
	return any;
}
