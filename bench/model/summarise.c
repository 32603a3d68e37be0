/* From an experiment's raw windows and uncore passes to its values and totals. */
#include <math.h>
#include <string.h>

#include "bench/model/measurement.h"

struct summary count_repeats(const struct count *count)
{
	size_t repeats = MIN(count->slot->samples.count, MAX_REPEATS);
	double values[MAX_REPEATS];

	for (size_t i = 0; i < repeats; i++)
		values[i] = count->slot->samples.at[i];
	return summarise(values, repeats);
}

static bool is_kept(const struct window *window, const struct slot *slot, size_t position)
{
	return window->pass == slot->pass && !window->discarded && position < window->values.count;
}

/* `position` is the count's place among those of its pass. */
static void take_samples(struct pool *pool, const struct measurement *measurement,
			 struct count *count, size_t position)
{
	struct slot *slot = count->slot;
	double empty = INFINITY;

	/* The least, since a stray count subtracted would look like a deficit. */
	for_each (window, measurement->windows)
		if (window.empty && is_kept(&window, slot, position))
			empty = fmin(empty, window.values.at[position]);
	slot->empty_window = isfinite(empty) ? empty : 0;
	slot->samples.count = 0;
	for_each (window, measurement->windows)
		if (!window.empty && is_kept(&window, slot, position))
			list_add(pool, slot->samples,
				 fmax(window.values.at[position] - slot->empty_window, 0));
	count_set(count, slot->samples.count ? round(count_repeats(count).median) : NAN);
}

static bool is_same_event(const struct count *one, const struct count *other)
{
	return other->slot && other->status == COUNTED && other->role == one->role &&
	       strcmp(other->event, one->event) == 0;
}

/* An event that ran in several passes has the median of their medians. */
static void add_event(struct pool *pool, struct measurement *measurement, size_t first)
{
	const struct count *count = measurement->counts.at[first];
	LIST(double) medians = { 0 };
	double spread = 0;

	for_each (other, measurement->counts) {
		if (!is_same_event(count, other))
			continue;
		if (other_index < first)
			return;

		struct summary repeats = count_repeats(other);

		list_add(pool, medians, repeats.median);
		spread = fmax(spread, repeats.highest - repeats.lowest);
	}
	totals_add(pool, &measurement->totals, count->role,
		   round(summarise(medians.at, medians.count).median));
	totals_add(pool, &measurement->spread, count->role, spread);
}

static bool has_pass(const struct count *count, size_t pass)
{
	return count->passes && pass < count->passes->busy.count &&
	       pass < count->passes->idle.count;
}

/* Background traffic only ever adds, so the pass with the least in all is the truest. */
static unsigned quietest_pass(const struct measurement *measurement)
{
	double least = INFINITY;
	unsigned best = 0;

	for (unsigned pass = 0;; pass++) {
		double sum = NAN;

		for_each (count, measurement->counts)
			if (has_pass(count, pass))
				sum = fmax(sum, 0) + count->passes->busy.at[pass] +
				      count->passes->idle.at[pass];
		if (isnan(sum))
			return best;
		if (sum < least) {
			least = sum;
			best = pass;
		}
	}
}

static struct socket_traffic *socket_of(struct pool *pool, struct uncore_conditions *uncore, int id)
{
	for_each (socket, uncore->sockets)
		if (socket->socket == id)
			return socket;
	return list_add(pool, uncore->sockets,
			POOL_COPY(pool, (struct socket_traffic){ .socket = id }));
}

static void summarise_uncore(struct pool *pool, struct measurement *measurement)
{
	struct uncore_conditions *uncore = measurement->uncore;
	unsigned pass = uncore->pass = quietest_pass(measurement);
	double scale = measurement->accesses / uncore->lines;

	uncore->sockets.count = 0;
	for_each (count, measurement->counts) {
		if (!has_pass(count, pass) || !count->role)
			continue;

		struct socket_traffic *socket = socket_of(pool, uncore, count->socket);
		struct uncore_passes *passes = count->passes;

		count_set(count, passes->busy.at[pass]);
		count->seconds = pass < passes->seconds.count ? passes->seconds.at[pass] : 0;
		passes->quietest_idle = passes->idle.at[pass];
		passes->accesses = uncore->lines;
		totals_add(pool, &socket->net, count->role, count->value - passes->quietest_idle);
		totals_add(pool, &socket->idle, count->role, passes->quietest_idle);
	}
	for_each (socket, uncore->sockets) {
		for (size_t i = 0; i < socket->net.count; i++) {
			struct total *net = &socket->net.at[i], *idle = &socket->idle.at[i];

			net->value = round(fmax(net->value, 0) * scale);
			idle->value = round(idle->value * scale);
			totals_add(pool, &measurement->totals, net->role, net->value);
		}
	}
}

void measurement_summarise(struct pool *pool, struct measurement *measurement)
{
	size_t position = 0;
	unsigned pass = 0;

	measurement->totals.count = measurement->spread.count = 0;
	for_each (count, measurement->counts) {
		if (!count->slot || measurement->status != STATUS_MEASURED)
			continue;
		position = count->slot->pass == pass ? position : 0;
		pass = count->slot->pass;
		take_samples(pool, measurement, count, position++);
	}
	for_each (count, measurement->counts)
		if (count->role && is_same_event(count, count))
			add_event(pool, measurement, count_index);
	if (measurement->uncore && measurement->uncore->lines > 0)
		summarise_uncore(pool, measurement);
}
