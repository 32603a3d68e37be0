#include "bench/report/units.h"

#include <math.h>
#include <string.h>

#define MOST_ROWS    24
#define LABEL_WIDTH  16
#define NUMBER_WIDTH 15
#define MOST_COLUMNS ((TERMINAL_WIDTH - LABEL_WIDTH) / NUMBER_WIDTH)

/* Events that have the same units. */
struct unit_table {
	struct page *page;
	struct event_units columns[MOST_COLUMNS];
	size_t count;
};

/* NAN stands for nothing so far. */
static void accumulate(double *sum, double value)
{
	if (!isnan(value))
		*sum = isnan(*sum) ? value : *sum + value;
}

struct uncore_events units_gather(struct pool *pool, const struct measurement *measurement)
{
	struct groups *by_event = groups_new(pool);
	struct uncore_events events = { 0 };

	for_each (count, measurement->counts)
		if (count_is_shared(count) && count->unit)
			groups_add(by_event, count->event, count);
	for_each (event, by_event->all) {
		struct groups *units = groups_new(pool);

		for_each (count, event->members)
			groups_add(units, ((const struct count *)count)->unit, count);
		list_add(pool, events, (struct event_units){ event->key, units });
	}
	return events;
}

struct count unit_total(const struct group *unit)
{
	struct count total = *(const struct count *)unit->members.at[0];

	total.value = NAN;
	total.seconds = 0;
	for_each (member, unit->members) {
		const struct count *count = member;

		accumulate(&total.value, count->value);
		total.seconds += isnan(count->value) ? 0 : count->seconds;
	}
	return total;
}

static void add_unit_row(const struct unit_table *table, const char *unit)
{
	PAGE_ROW(table->page, unit);
	for (size_t i = 0; i < table->count; i++) {
		struct count total = unit_total(groups_find(table->columns[i].units, unit));
		const char *missing = total.status == UNSUPPORTED ? "absent" : "not counted";

		page_cell(table->page, "%s", isnan(total.value) ? missing : AMOUNT(total.value));
	}
}

/* `units` are the names of the rows to add up. */
static void add_sum_rows(const struct unit_table *table, const struct group *units)
{
	double rates[MOST_COLUMNS];
	bool has_rate = false;

	page_row(table->page);
	page_cell(table->page, "%ssum", units->key);
	for (size_t i = 0; i < table->count; i++) {
		double sum = rates[i] = NAN;

		for_each (unit, units->members) {
			struct count total = unit_total(groups_find(table->columns[i].units, unit));

			accumulate(&sum, total.value);
			if (total.bytes > 0 && total.seconds > 0)
				accumulate(&rates[i], total.value * total.bytes / total.seconds);
		}
		has_rate |= !isnan(rates[i]);
		page_cell(table->page, "%s", isnan(sum) ? "not counted" : AMOUNT(sum));
	}
	if (!has_rate)
		return;
	page_row(table->page);
	page_cell(table->page, "%sMB/s", units->key);
	for (size_t i = 0; i < table->count; i++)
		page_cell(table->page, "%s", isnan(rates[i]) ? "" : GROUPED(rates[i] / 1e6));
}

static void add_rows(const struct unit_table *table, const struct group *units, bool each_unit)
{
	for (size_t i = 0; each_unit && i < units->members.count; i++)
		add_unit_row(table, units->members.at[i]);
	add_sum_rows(table, units);
}

static void add_table(const struct unit_table *table, bool verbose)
{
	struct page *page = table->page;
	struct groups *sockets = groups_new(page->pool);
	struct group all = { .key = "" };
	bool by_socket = true;

	for_each (unit, table->columns[0].units->all) {
		int socket = unit_total(unit).socket;

		by_socket &= socket >= 0;
		groups_add(sockets, pool_format(page->pool, "socket %d ", socket), unit->key);
		list_add(page->pool, all.members, unit->key);
	}

	bool each_unit = verbose || all.members.count <= MOST_ROWS;

	PAGE_TABLE(page, "unit");
	for (size_t i = 0; i < table->count; i++)
		page_column(page, ALIGN_RIGHT, "%s", table->columns[i].event);
	for (size_t i = 0; by_socket && i < sockets->all.count; i++)
		add_rows(table, sockets->all.at[i], each_unit);
	if (!by_socket || sockets->all.count > 1)
		add_rows(table, &all, each_unit && !by_socket);
	if (!each_unit)
		page_text(page, "-v shows each of these %zu units.", all.members.count);
}

static bool same_units(const struct groups *one, const struct groups *other)
{
	if (one->all.count != other->all.count)
		return false;
	for_each (unit, one->all)
		if (!groups_find(other, unit->key))
			return false;
	return true;
}

/* Takes the event at `first`, and as many later ones with the same units as fit beside it. */
static void take_columns(struct unit_table *table, struct uncore_events *events, size_t first)
{
	size_t width = LABEL_WIDTH;

	for (size_t i = first; i < events->count && width + NUMBER_WIDTH + 2 <= TERMINAL_WIDTH;
	     i++) {
		struct event_units *event = &events->at[i];
		size_t needed = MAX(strlen(event->event), NUMBER_WIDTH) + 2;

		if (i > first && (!event->units || width + needed > TERMINAL_WIDTH ||
				  !same_units(table->columns[0].units, event->units)))
			continue;
		table->columns[table->count++] = *event;
		event->units = NULL;
		width += needed;
	}
}

bool units_add_tables(struct page *page, const struct measurement *measurement, bool verbose)
{
	struct uncore_events events = units_gather(page->pool, measurement);

	for (size_t i = 0; i < events.count; i++) {
		struct unit_table table = { .page = page };

		if (!events.at[i].units)
			continue;
		take_columns(&table, &events, i);
		add_table(&table, verbose);
	}
	return events.count > 0;
}
