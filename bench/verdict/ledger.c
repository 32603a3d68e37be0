#include "bench/verdict/ledger.h"

#include <math.h>
#include <stdio.h>

#include "bench/verdict/deviation.h"

static json_t *split_by_request(const json_t *entry, const struct profile *profile)
{
	json_t *terms = json_object();
	char role[ROLE_SIZE];
	double value;

	for (enum population each = 0; each < POPULATION_ALL; each++) {
		snprintf(role, sizeof(role), "%s.any_miss", population_name(each));
		/* Where LLC_MISSES leaves prefetches out, they are no term of it. */
		if ((profile->requests[each].mask & profile->llc_misses_requests) &&
		    record_total(entry, role, &value))
			json_object_set_new(terms, population_name(each), value_count(value));
	}
	return terms;
}

/* Whether another role counts a part of this one, so that adding both would count lines twice. */
static bool is_split(const json_t *entry, const struct role *whole)
{
	const json_t *total;
	const char *name;
	struct role part;

	json_object_foreach (json_object_get(entry, "totals"), name, total)
		if (role_parse(name, &part) && part.population == whole->population &&
		    part.sources != whole->sources && !(part.sources & ~whole->sources))
			return true;
	return false;
}

static void add_sources(json_t *terms, const json_t *entry, enum population population)
{
	const json_t *total;
	const char *name;

	json_object_foreach (json_object_get(entry, "totals"), name, total) {
		struct role role;
		char sources[128];

		if (!role_parse(name, &role) || role.population != population ||
		    (role.sources & ~SOURCE_ANY_MISS) || role.sources == SOURCE_ANY_MISS ||
		    is_split(entry, &role))
			continue;
		sources_name(role.sources, sources, sizeof(sources));
		json_object_set_new(
			terms, sources,
			value_count(field_number(terms, sources) + json_number_value(total)));
	}
}

/* Retired loads are not requests, so they stand in only where nothing better was counted. */
static json_t *split_by_source(const json_t *entry)
{
	json_t *terms = json_object();

	add_sources(terms, entry, POPULATION_READ);
	add_sources(terms, entry, POPULATION_RFO);
	add_sources(terms, entry, POPULATION_FILL);
	if (json_object_size(terms) == 0)
		add_sources(terms, entry, POPULATION_LOAD);
	return terms;
}

static json_t *remainder_of(const json_t *entry, json_t *terms)
{
	const json_t *term;
	const char *name;
	double rest;

	if (!record_total(entry, ROLE_LLC_MISSES, &rest) || json_object_size(terms) == 0)
		return json_null();
	json_object_foreach (terms, name, term)
		rest -= json_number_value(term);
	return value_count(rest);
}

/* The prefetches within LLC_MISSES: the documented kinds, and those of a wider sum that fits it. */
static void add_prefetches(json_t *requests, json_t *sources, const struct claims *claims)
{
	const struct sum *sum = fitting_sum(claims);
	const char *name = population_name(POPULATION_PREFETCH);

	if (sum && sum != claims->sums)
		json_object_set_new(requests, name,
				    value_count(field_number(requests, name) + sum->value -
						claims->sums[0].value));
	if (claims->prefetching && json_object_size(sources) > 0 && json_object_get(requests, name))
		json_object_set(sources, name, json_object_get(requests, name));
}

void ledger_add(json_t *entry, const struct profile *profile, double tolerance)
{
	json_t *requests = split_by_request(entry, profile);
	json_t *sources = split_by_source(entry);
	struct claims claims;

	claims_read(&claims, entry, ALL_PASSES, tolerance);
	add_prefetches(requests, sources, &claims);
	json_object_set_new(entry, "ledger",
			    json_pack("{s:o, s:o, s:o, s:o, s:o*}", "by_request", requests,
				      "request_remainder", remainder_of(entry, requests),
				      "by_source", sources, "source_remainder",
				      remainder_of(entry, sources), "prefetches",
				      claims.prefetching && !isnan(claims.prefetches)
					      ? value_count(claims.prefetches)
					      : NULL));
}
