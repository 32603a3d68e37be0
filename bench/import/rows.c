#include "bench/import/rows.h"

#include <search.h>
#include <stdlib.h>

#include "msr/base/memory.h"

static int compare(const void *first, const void *second)
{
	const struct row *one = first, *other = second;
	int order = strcmp(one->place, other->place);

	order = order ? order : strcmp(one->event, other->event);
	order = order ? order : strcmp(one->box, other->box);
	return order ? order : (int)MAX(one->copy, 1) - (int)MAX(other->copy, 1);
}

struct row *rows_find(const struct rows *rows, const struct row *like)
{
	struct row **node = tfind(like, &rows->tree, compare);

	return node ? *node : NULL;
}

/* One allocation holds the row and its strings. */
struct row *rows_insert(struct rows *rows, struct row like)
{
	const char **texts[] = { &like.event, &like.place, &like.box, &like.measure,
				 &like.percent_of };
	size_t size = sizeof(like);

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		size += strlen(*texts[i]) + 1;

	struct row *row = must_have(malloc(size));
	char *text = (char *)(row + 1);

	for (size_t i = 0; i < ARRAY_SIZE(texts); text += strlen(text) + 1, i++)
		*texts[i] = memcpy(text, *texts[i], strlen(*texts[i]) + 1);
	*row = like;
	must_have(tsearch(row, &rows->tree, compare));
	rows->all = must_grow(rows->all, rows->count, sizeof(struct row *));
	return rows->all[rows->count++] = row;
}

void rows_absorb(struct rows *rows, const struct rows *other, bool add)
{
	for (size_t i = 0; i < other->count; i++) {
		const struct row *row = other->all[i];
		struct row *twin = rows_find(rows, row);

		if (!twin) {
			rows_insert(rows, *row);
		} else if (!row->absence && (add || twin->absence)) {
			twin->absence = PRESENT;
			twin->value += row->value;
			twin->running_sum += row->running_sum;
			twin->readings += row->readings;
		} else if (!row->absence && !twin->repeat_line && twin->value != row->value) {
			twin->repeat_line = row->line;
		}
	}
	rows->elapsed = MAX(rows->elapsed, other->elapsed + (add ? rows->elapsed : 0));
}

void rows_interval(struct rows *rows, double stamp)
{
	if (rows->stamps && stamp == rows->stamp)
		return;
	rows->step = stamp - rows->stamp;
	if (rows->stamps++ == 0)
		rows->first_stamp = stamp;
	else
		rows->longest_step = MAX(rows->longest_step, rows->step);
	rows->stamp = stamp;
	rows->table++;
}

double rows_seconds(const struct rows *rows)
{
	/* An excerpt starts anywhere. The last interval is cut short, so one step proves little. */
	bool excerpt = (rows->stamps > 2 || rows->longest_step >= 0.1) &&
		       rows->first_stamp > (rows->stamps > 2 ? 1.5 : 20) * rows->longest_step;

	if (!rows->stamps)
		return rows->elapsed;
	return excerpt ? rows->stamp - rows->first_stamp + rows->longest_step : rows->stamp;
}

void rows_free(struct rows *rows)
{
	tdestroy(rows->tree, free);
	free(rows->all);
}
