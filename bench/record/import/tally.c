#include "bench/record/import/tally.h"

#include <stdlib.h>

#include "msr/base/memory.h"

#define MOST_COPIES 64

static uint32_t hash_span(uint32_t hash, struct span span)
{
	for (size_t i = 0; i < span.length; i++)
		hash = (hash ^ (unsigned char)span.at[i]) * 16777619U; /* FNV-1a */
	return (hash ^ 0xff) * 16777619U;
}

static bool same(const char *text, struct span span)
{
	return (!span.length || strncmp(text, span.at, span.length) == 0) && !text[span.length];
}

/* The slot of that row, or the empty slot where it belongs. */
static uint32_t *find_slot(const struct tally *tally, const struct reading *key, unsigned copy)
{
	uint32_t hash = hash_span(hash_span(hash_span(2166136261U + copy, key->event), key->place),
				  key->box);

	for (hash ^= hash >> 15;; hash++) {
		uint32_t *slot = &tally->slots[hash & (tally->slot_count - 1)];

		if (!*slot)
			return slot;

		const struct row *row = &tally->rows[*slot - 1];

		if (MAX(row->copy, 1) == copy && same(row->event, key->event) &&
		    same(row->place, key->place) && same(row->box, key->box))
			return slot;
	}
}

static struct reading key_of(const struct row *row)
{
	return (struct reading){
		.event = span_of(row->event),
		.place = span_of(row->place),
		.box = span_of(row->box),
		.measure = span_of(row->measure),
		.percent_of = span_of(row->percent_of),
	};
}

static struct row *find_row(const struct tally *tally, const struct reading *key, unsigned copy)
{
	uint32_t number = tally->row_count ? *find_slot(tally, key, MAX(copy, 1)) : 0;

	return number ? &tally->rows[number - 1] : NULL;
}

static void make_room(struct tally *tally)
{
	if (2 * tally->row_count < tally->slot_count)
		return;
	free(tally->slots);
	tally->slot_count = MAX(2 * tally->slot_count, 16);
	tally->slots = must_have(calloc(tally->slot_count, sizeof(*tally->slots)));

	struct row *rows = must_have(realloc(tally->rows, tally->slot_count / 2 * sizeof(*rows)));

	tally->rows = rows;
	for (size_t i = 0; i < tally->row_count; i++) {
		const struct reading key = key_of(&rows[i]);

		*find_slot(tally, &key, MAX(rows[i].copy, 1)) = i + 1;
	}
}

/* One allocation holds the row's strings. */
static struct row *insert(struct tally *tally, struct row row, const struct reading *key)
{
	const struct span spans[] = { key->event, key->place, key->box, key->measure,
				      key->percent_of };
	char **fields[] = { &row.event, &row.place, &row.box, &row.measure, &row.percent_of };
	size_t size = 0;

	for (size_t i = 0; i < ARRAY_SIZE(spans); i++)
		size += spans[i].length + 1;

	char *text = must_have(malloc(size));

	make_room(tally);
	for (size_t i = 0; i < ARRAY_SIZE(spans); i++) {
		*fields[i] = text;
		if (spans[i].length)
			text = mempcpy(text, spans[i].at, spans[i].length);
		*text++ = '\0';
	}
	tally->rows[tally->row_count] = row;
	*find_slot(tally, key, MAX(row.copy, 1)) = tally->row_count + 1;
	return &tally->rows[tally->row_count++];
}

struct row *tally_find(const struct tally *tally, const struct reading *reading, unsigned *copy)
{
	for (*copy = 1;; ++*copy) {
		struct row *row = find_row(tally, reading, *copy);

		if (!row || !reading->may_be_box || !row->uncore || row->window != tally->window ||
		    *copy == MOST_COPIES)
			return row;
	}
}

struct row *tally_twin(const struct tally *tally, const struct row *other)
{
	const struct reading key = key_of(other);

	return find_row(tally, &key, other->copy);
}

struct row *tally_new_row(struct tally *tally, const struct reading *reading, unsigned copy)
{
	const struct row row = {
		.status = reading->status,
		.percent = reading->percent,
		.copy = copy > 1 ? copy : 0,
	};

	if (copy > 1)
		find_row(tally, reading, 1)->copy = 1;
	return insert(tally, row, reading);
}

void tally_count(struct tally *tally, struct row *row, const struct reading *reading)
{
	double running = reading->running ? reading->running : 100;
	double least =
		reading->whole ? reading->number.value : number_as_fraction(&reading->number);
	double step = MAX(tally->step, SHORTEST_STEP);

	row->window = tally->window;
	row->intervals += reading->in_interval;
	if (reading->status) {
		/* An interval in which others ran and this one did not leaves the sum short. */
		row->readings += reading->in_interval && running < 100;
		return;
	}
	row->status = NULL;
	row->value += reading->number.value;
	row->period = MAX(row->period, reading->period);
	row->running_sum += running;
	row->most_running = MAX(row->most_running, running);
	row->readings++;
	if (reading->in_interval && least > row->peak_rate * step) {
		row->peak_rate = least / step;
		row->peak_seconds = step;
	}
	if (!reading->in_interval)
		tally->enabled_seconds = MAX(tally->enabled_seconds, reading->enabled);
}

void tally_absorb(struct tally *tally, const struct tally *other, bool add)
{
	for (size_t i = 0; i < other->row_count; i++) {
		const struct row *row = &other->rows[i];
		const struct reading key = key_of(row);
		struct row *twin = tally_twin(tally, row);

		if (!twin)
			insert(tally, *row, &key);
		if (!twin || row->status)
			continue;
		if (add || twin->status) {
			twin->status = NULL;
			twin->value += row->value;
			twin->running_sum += row->running_sum;
			twin->readings += row->readings;
		} else if (!twin->repeat_line && twin->value != row->value) {
			twin->repeat_line = row->line;
		}
	}
	tally_elapsed(tally, other->elapsed_seconds + (add ? tally->elapsed_seconds : 0));
}

void tally_interval(struct tally *tally, double stamp)
{
	if (tally->stamps && stamp == tally->stamp)
		return;
	tally->step = stamp - tally->stamp;
	if (tally->stamps++ == 0) {
		tally->first_stamp = stamp;
	} else {
		tally->interval_seconds += tally->step;
		tally->longest_step = MAX(tally->longest_step, tally->step);
	}
	tally->stamp = stamp;
	tally->window++;
}

void tally_elapsed(struct tally *tally, double seconds)
{
	tally->elapsed_seconds = MAX(tally->elapsed_seconds, seconds);
}

double tally_seconds(const struct tally *tally)
{
	/* A fragment starts anywhere. But the last interval is cut short, so one step proves
	 * little. */
	double factor = tally->stamps > 2 ? 1.5 : 20;
	bool fragment = (tally->stamps > 2 || tally->longest_step >= 0.1) &&
			tally->first_stamp > factor * tally->longest_step;

	if (!tally->stamps)
		return tally->elapsed_seconds;
	return tally->interval_seconds + (fragment ? tally->longest_step : tally->first_stamp);
}

void tally_free(struct tally *tally)
{
	for (size_t i = 0; i < tally->row_count; i++)
		free(tally->rows[i].event);
	free(tally->rows);
	free(tally->slots);
}
