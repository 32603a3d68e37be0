#include "bench/commands/bench/series.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "msr/base/size.h"

enum {
	MOST_NAMED = 3,	   /* of the events that one change moved */
	MOST_LABELS = 128, /* `bench` makes no more */
	MOST_SERIES = 256,
	MOST_COUNTS = 2048,
};

#define VISIBLE 0.005

static bool was_asked_for(const struct experiment *experiment, const char *name)
{
	for (size_t i = 0; experiment && i < experiment->events.count; i++)
		if (strcasecmp(experiment->events.at[i], name) == 0)
			return true;
	return false;
}

static struct series *series_for(struct pool *pool, struct variation *variation, const char *name,
				 const char *role, size_t labels)
{
	for (size_t i = 0; i < variation->series.count; i++) {
		struct series *series = &variation->series.at[i];

		if (role ? text_is(series->role, role)
			 : !series->role && text_is(series->name, name))
			return series;
	}
	if (variation->series.count == MOST_SERIES)
		return NULL;

	struct series series = { name, role, pool_alloc(pool, labels, sizeof(*series.values)),
				 (const struct judged_count **)pool_alloc(pool, labels,
									  sizeof(void *)) };

	for (size_t i = 0; i < labels; i++)
		series.values[i] = exactly(NAN);
	list_add(pool, variation->series, series);
	return &variation->series.at[variation->series.count - 1];
}

static struct estimate per_access(const struct measurement *measurement, const struct count *count)
{
	struct summary repeats = count->slot && count->slot->samples.count ? count_repeats(count)
									   : (struct summary){ 0 };
	double value = count->role ? total_of(&measurement->totals, count->role) : count->value;

	return (struct estimate){
		(value - (repeats.median - repeats.lowest)) / measurement->accesses,
		value / measurement->accesses,
		(value + (repeats.highest - repeats.median)) / measurement->accesses
	};
}

/* The role of the profile's event that `count` is another spelling of, if that is all of it. */
static const char *role_spelt(const struct measurement *measurement, const struct count *count)
{
	const struct slot *slot = count->slot;
	const struct count *twin = NULL;

	for_each (other, measurement->counts)
		if (slot && other->role && other->slot && other->slot->offcore == slot->offcore &&
		    (slot->offcore || other->slot->select == slot->select))
			twin = other;
	for_each (other, measurement->counts)
		if (twin && other->role == twin->role && !text_is(other->event, twin->event))
			return NULL;
	return twin ? twin->role->name : NULL;
}

static void add_counts(struct pool *pool, struct variation *variation,
		       const struct analysis *analysis, size_t labels)
{
	const struct measurement *measurement = analysis->measurement;
	size_t label = variation->labels.count - 1;

	for (size_t i = 0;
	     measurement->accesses > 0 && i < MIN(analysis->counts.count, MOST_COUNTS); i++) {
		const struct judged_count *judged = &analysis->counts.at[i];
		const struct count *count = judged->count;
		const char *role = count->role ? count->role->name : NULL;
		bool by_event = !role || was_asked_for(measurement->experiment, count->event);

		if (count->narrow_of || count->other_sum)
			continue;

		const char *spelt = role ? NULL : role_spelt(measurement, count);
		struct series *series = series_for(pool, variation, by_event ? count->event : role,
						   role ? role : spelt, labels);

		if (series && spelt) {
			series->name = count->event;
			continue;
		}
		if (series && !series->counts[label]) {
			series->counts[label] = judged;
			series->values[label] = per_access(measurement, count);
		}
	}
}

static bool tells_something(const struct series *series, const struct findings *findings,
			    size_t labels)
{
	bool tells = !text_is(series->name, series->role) ||
		     text_is(series->role, ROLE(LLC_MISSES)->name);

	for (size_t i = 0; i < labels; i++) {
		const struct judged_count *judged = series->counts[i];

		tells |= series->values[i].value >= VISIBLE ||
			 (judged && judged->expected && judged->expected->least > 0) ||
			 was_asked_for(findings->analyses.at[i]->measurement->experiment,
				       series->name);
	}
	return tells;
}

struct variation variation_of_counts(struct pool *pool, const struct record *record, bool all)
{
	const struct findings *findings = &record->findings;
	struct variation variation = { .unit = "for each access",
				       .least_change = run_tolerance(&record->run),
				       .floor = 1 };
	size_t labels = MIN(findings->analyses.count, MOST_LABELS), kept = 0;

	for (size_t i = 0; i < labels; i++) {
		const char *name = or_empty(findings->analyses.at[i]->measurement->name),
			   *equals = strchr(name, '=');

		if (equals)
			variation.option = pool_format(pool, "%.*s", (int)(equals - name), name);
		list_add(pool, variation.labels, equals ? equals + 1 : name);
		add_counts(pool, &variation, findings->analyses.at[i], labels);
	}
	for_each (series, variation.series)
		if (all || tells_something(&series, findings, labels))
			variation.series.at[kept++] = series;
	variation.series.count = kept;
	return variation;
}

struct variation variation_of_timing(struct pool *pool, const struct timing *timing)
{
	enum figure figure = headline_figure(timing->kernel);
	bool latency = figure == FIGURE_LATENCY;
	struct variation variation = { timing->varied, latency ? "in ns a load" : "in GB/s",
				       .least_change = DEFAULT_TOLERANCE };
	size_t labels = MIN(timing->curve.count, MOST_LABELS);
	struct series *series =
		series_for(pool, &variation, latency ? "latency" : "bandwidth", NULL, labels);

	for (size_t i = 0; series && i < labels; i++) {
		const struct timing_point *point = &timing->curve.at[i];
		struct spread spread = figures_spread(&point->figures, figure);

		series->values[i] =
			(struct estimate){ spread.q1, point->figures.median[figure], spread.q3 };
		if (text_is(timing->varied, "load")) {
			list_add(pool, variation.labels,
				 pool_format(pool, "%.1f GB/s", point->load));
			list_add(pool, variation.places, point->load);
		} else {
			list_add(pool, variation.labels, or_empty(point->value));
		}
	}
	return variation;
}

/* How far a series moves from one label to another; 0 if repeats could differ by as much. */
static double move_of(const struct variation *variation, const struct series *series, size_t from,
		      size_t to)
{
	struct estimate one = series->values[from], other = series->values[to];
	double move = fabs(other.value - one.value) /
		      fmax(variation->floor, fmax(one.value, other.value));

	return move > variation->least_change &&
			       (one.highest < other.lowest || other.highest < one.lowest)
		       ? move
		       : 0;
}

/* The largest moves first. NULL if there are none. */
static const char *moves_between(struct pool *pool, const struct variation *variation, size_t from,
				 size_t to)
{
	double moves[MOST_SERIES];
	size_t moved = 0;
	const char *text = NULL;

	for_each (series, variation->series)
		moved += (moves[series_index] = move_of(variation, &series, from, to)) > 0;
	for (size_t named = 0; named < MIN(moved, MOST_NAMED); named++) {
		size_t most = 0;

		for (size_t i = 1; i < variation->series.count; i++)
			most = moves[i] > moves[most] + VISIBLE || !moves[most] ? i : most;

		const struct series *series = &variation->series.at[most];

		text = pool_format(pool, "%s%s%s from %.2f to %.2f", or_empty(text),
				   !named		? ""
				   : named + 1 == moved ? " and "
							: ", ",
				   series->name, series->values[from].value,
				   series->values[to].value);
		moves[most] = 0;
	}
	return moved > MOST_NAMED ? pool_format(pool, "%s and %zu more", text, moved - MOST_NAMED)
				  : text;
}

static bool has_values(const struct variation *variation, size_t label)
{
	for_each (series, variation->series)
		if (!isnan(series.values[label].value))
			return true;
	return false;
}

/* Each value is held against that of the last change, so that a slow drift shows too. */
void add_moves(struct page *page, const struct variation *variation)
{
	size_t from = 0, compared = 0, said = 0;

	for (size_t to = 1; to < variation->labels.count; to++) {
		const char *moves = moves_between(page->pool, variation, from, to);

		compared += has_values(variation, from) && has_values(variation, to);
		if (moves)
			page_text(page, "Changing --%s from %s to %s moved %s.", variation->option,
				  variation->labels.at[from], variation->labels.at[to], moves);
		said += moves != NULL;
		from = moves || !has_values(variation, from) ? to : from;
	}
	if (compared && !said)
		page_text(page, "Changing --%s moved nothing by more than %g%% and its own spread.",
			  variation->option, 100 * variation->least_change);
}

static const char *prefetch_words(struct pool *pool, const struct experiment *shape)
{
	char names[128] = "";

	for (unsigned i = 0; i < PREFETCHERS; i++)
		if (shape->prefetch_except & BIT(i))
			text_join(names, sizeof(names), " and ", prefetcher_names[i]);
	return pool_format(pool, "prefetchers %s%s%s", prefetch_state_names[shape->prefetch],
			   *names ? " but for " : "", names);
}

const char *shape_words(struct pool *pool, const struct experiment *shape, const char *varied)
{
	static const char *const homes[] = { [HOME_REMOTE] = "remote memory",
					     [HOME_OTHER_NODE] = "on another node",
					     [HOME_INTERLEAVE] = "interleaved",
					     [HOME_FIRST_TOUCH] = "first touch" };
	const struct {
		const char *option;
		bool applies;
		const char *words;
	} parts[] = {
		{ "size", shape->bytes, SIZE_TEXT(shape->bytes) },
		{ "threads", shape->threads > 1, pool_format(pool, "%u threads", shape->threads) },
		{ "node", shape->home,
		  shape->home == HOME_NODE ? pool_format(pool, "on node %u", shape->node)
					   : homes[shape->home] },
		{ "pages", shape->pages, pool_format(pool, "%s pages", pages_names[shape->pages]) },
		{ "stride", shape->stride,
		  pool_format(pool, "stride %s", SIZE_TEXT(shape->stride)) },
		{ "offset", shape->offset, pool_format(pool, "offset %zu", shape->offset) },
		{ "window", shape->window,
		  pool_format(pool, "windows of %s", SIZE_TEXT(shape->window)) },
		{ "chains", shape->chains > 1, pool_format(pool, "%u chains", shape->chains) },
		{ "holder", shape->holder,
		  pool_format(pool, "held by a %s core", holder_names[shape->holder]) },
		{ "state", shape->holder, line_state_names[shape->state] },
		{ "flush", true, experiment_flushes(shape) ? "flushed" : "not flushed" },
		{ "prefetch", shape->prefetch, prefetch_words(pool, shape) },
		{ "isa", shape->isa, isa_names[shape->isa] },
		{ "sections", shape->sections, pool_format(pool, "%u sections", shape->sections) },
		{ "stores", named_kernel(shape->kernel) != shape->kernel, "nt stores" },
	};
	const char *text = kernel_names[named_kernel(shape->kernel)];

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i].applies && !text_is(parts[i].option, varied))
			text = pool_format(pool, "%s, %s", text, parts[i].words);
	return text;
}
