#include "bench/judge/audit/expectations.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/judge/audit/outcomes.h"

/* A stream prefetcher starts afresh in each 4 KiB, which leaves demand at least 1 line in 64. */
#define LEAST_DEMAND_SHARE 0.001

static bool is_demand(enum quantity quantity)
{
	return quantity == QUANTITY_READ || quantity == QUANTITY_RFO;
}

static bool covers_role(const struct expectation *one, const struct role *role)
{
	return role && role->sources == one->sources &&
	       (one->joint ? is_demand(role->quantity) : role->quantity == one->quantity);
}

static bool is_in_view(const struct expectations *all, const struct count *count)
{
	return count->status == COUNTED && count->slot && count->role &&
	       count->role->quantity != QUANTITY_UNLISTED &&
	       (count->role->sources || role_answer(count->role)) &&
	       (!all->anchor || count == all->anchor ||
		(count->slot->pass == all->anchor->slot->pass && count->role != all->anchor->role));
}

bool expectation_includes(const struct expectations *all, const struct expectation *one,
			  const struct count *count)
{
	return is_in_view(all, count) && covers_role(one, count->role);
}

const struct expectation *expectation_for(const struct expectations *all, const struct role *role)
{
	for_each_expectation (one, all)
		if (!one->joint && one->count->role == role)
			return one;
	return NULL;
}

/* NULL past the limit, which no profile reaches. */
static struct expectation *find_or_add(struct expectations *all, const struct count *count)
{
	const uint32_t both = BIT(QUANTITY_READ) | BIT(QUANTITY_RFO);
	const struct role *role = count->role;
	uint32_t must_count = all->outcomes.must_count;

	for (size_t i = 0; i < all->count; i++)
		if (covers_role(&all->items[i], role))
			return &all->items[i];
	if (all->count == ARRAY_SIZE(all->items))
		return NULL;

	struct expectation *one = &all->items[all->count++];

	*one = (struct expectation){
		.quantity = role->quantity,
		.joint = (must_count & both) == both && is_demand(role->quantity),
		.sources = role->sources,
		.count = count,
		.errata = errata_allowance(run_cpu_profile(all->run), role),
		.must_count = role->sources && (must_count & BIT(role->quantity)),
	};
	snprintf(one->name, sizeof(one->name), "%s%s", one->joint ? "read+rfo" : "",
		 one->joint ? strchr(role->name, '.') : role->name);
	return one;
}

double sample_of(const struct count *count, size_t repeat)
{
	return repeat < count->slot->samples.count ? count->slot->samples.at[repeat] : 0;
}

static uint32_t unsure_sources(const struct profile *profile, const struct role *role)
{
	uint32_t maybe = 0;

	for (size_t i = 0; i < profile->event_count; i++)
		if (profile->events[i].role == role)
			maybe |= profile->events[i].maybe;
	return maybe;
}

/* LLC_MISSES is one event, counted in every pass. Any other role's counts are parts that add up. */
static void add_count(const struct expectations *all, struct expectation *one,
		      const struct count *count)
{
	struct summary repeats = count_repeats(count);
	struct estimate *sum = &one->counted;

	one->maybe |= unsure_sources(all->run->profile, count->role);
	if (is_anchor(one) && count != one->count)
		*sum = (struct estimate){ fmin(sum->lowest, repeats.lowest),
					  total_of(&all->measurement->totals, count->role),
					  fmax(sum->highest, repeats.highest) };
	else
		*sum = (struct estimate){ sum->lowest + repeats.lowest, sum->value + count->value,
					  sum->highest + repeats.highest };
}

/* A sum that lacks a part, such as an event that no counter could take, is held to nothing. */
static void excuse_partial_sums(struct expectations *all)
{
	for_each (count, all->measurement->counts)
		for (size_t i = 0; count->status >= UNSUPPORTED && i < all->count; i++)
			if (covers_role(&all->items[i], count->role))
				all->items[i].maybe = SOURCE_ANY;
}

const struct count *count_beside(const struct expectations *all, const struct expectation *one,
				 const struct count *count)
{
	for_each (other, all->measurement->counts)
		if (expectation_includes(all, one, other) && other->slot->pass == count->slot->pass)
			return other;
	return NULL;
}

/* False if LLC_MISSES was not counted beside it. */
static bool read_companion(struct companion *companion, const struct expectations *all,
			   const struct count *count)
{
	const struct expectation *anchor = expectation_for(all, ROLE(LLC_MISSES));
	const struct count *misses =
		anchor && count->slot ? count_beside(all, anchor, count) : NULL;
	struct estimate *gap = &companion->gap;

	if (!misses || !count->slot->samples.count)
		return false;
	*companion = (struct companion){ count->slot->offcore,
					 count->value,
					 { INFINITY, misses->value - count->value, -INFINITY } };
	for_each (sample, count->slot->samples) {
		gap->lowest = fmin(gap->lowest, sample_of(misses, sample_index) - sample);
		gap->highest = fmax(gap->highest, sample_of(misses, sample_index) - sample);
	}
	return true;
}

static void read_companions(struct expectations *all)
{
	const struct expectation *requests = expectation_for(all, ROLE_FROM(ALL, ANY_MISS));
	const struct expectation *references = expectation_for(all, ROLE(LLC_REFERENCES));

	if (references)
		read_companion(&all->references, all, references->count);
	all->sum_count = requests && read_companion(&all->sums[0], all, requests->count);
	for_each (count, all->measurement->counts)
		if (count->other_sum && all->sum_count > 0 &&
		    all->sum_count < ARRAY_SIZE(all->sums))
			all->sum_count += read_companion(&all->sums[all->sum_count], all, count);
}

/* Prefetchers follow demand misses. Without any, it is demand that counts as prefetch. */
static bool demand_was_seen(const struct expectations *all)
{
	bool due = false, seen = false;

	for_each_expectation (one, all) {
		if (!one->must_count || !is_demand(one->quantity))
			continue;
		due = true;
		seen |= one->counted.highest >= LEAST_DEMAND_SHARE * all->lines;
	}
	return seen || !due;
}

/* The register does not reach every prefetcher, so their counts decide whether any ran. */
static void read_prefetches(struct expectations *all)
{
	uint32_t origins =
		all->source | all->outcomes.alternatives | (all->outcomes.spill & SOURCE_ANY_MISS);
	bool countable = false, credible = demand_was_seen(all);
	double lowest = 0, highest = 0;

	for_each_expectation (one, all) {
		uint32_t sources = one->sources | one->maybe;

		if (!has_flag(one, PREFETCHES))
			continue;
		countable |= one->quantity == QUANTITY_PREFETCH && (sources & all->source);
		lowest += one->counted.lowest;
		highest += sources & origins ? one->counted.highest : 0;
	}
	all->prefetching = !all->switched_off || (credible && lowest > all->slack / 2);
	all->prefetches = !countable ? NAN : credible || !all->sparse ? highest : 0;
	/* The sources are in order of distance. */
	if (all->prefetching)
		all->nearer = ((all->source & -all->source) - 1) & ~SOURCE_ANY_MISS;
}

const struct count *anchor_at(const struct measurement *measurement, int index)
{
	for_each (count, measurement->counts)
		if (count->slot && count->role == ROLE(LLC_MISSES) && index-- == 0)
			return count;
	return NULL;
}

void expectations_gather(struct expectations *all, const struct run *run,
			 const struct measurement *measurement, int pass)
{
	const struct conditions *conditions = measurement->conditions;

	*all = (struct expectations){
		.run = run,
		.measurement = measurement,
		.pass = pass,
		.anchor = pass == ALL_PASSES ? NULL : anchor_at(measurement, pass),
		.lines = measurement->accesses,
		.slack = run_tolerance(run) * measurement->accesses,
		.source = conditions->stage.source,
		.outcomes = outcomes_of(run, measurement),
		.chase = experiment_is_random(measurement->experiment),
		.held = conditions->stage.holder_count > 0,
		.sparse =
			conditions->stage.stride > LINE_BYTES || conditions->kernel == KERNEL_CHASE,
		.switched_off = conditions->prefetch == PREFETCH_OFF,
		/* AMD's LLC_MISSES is demand fills alone. */
		.sums_wanted = run_is_amd(run) ? 0 : 1 + run->profile->maybe_request_count,
	};
	for_each (count, measurement->counts) {
		struct expectation *one = is_in_view(all, count) ? find_or_add(all, count) : NULL;

		if (one)
			add_count(all, one, count);
	}
	excuse_partial_sums(all);
	read_companions(all);
	read_prefetches(all);
}

double prefetches_in_anchor(const struct expectations *all)
{
	const struct expectation *anchor = expectation_for(all, ROLE(LLC_MISSES));
	double rest = anchor ? anchor->counted.lowest : 0, prefetches = 0;

	for_each_expectation (one, all) {
		if (one->sources != SOURCE_ANY_MISS)
			continue;
		if (has_flag(one, PREFETCHES))
			prefetches += one->counted.lowest;
		else if (one->quantity < REQUEST_KINDS)
			rest -= one->counted.highest;
	}
	return all->prefetching && all->sums_wanted ? fmax(fmin(rest, prefetches), 0) : 0;
}
