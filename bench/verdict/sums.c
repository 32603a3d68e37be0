#include "bench/verdict/sums.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/record/record.h"
#include "bench/report/page.h"

#define SOURCE_REMOTE_CACHE (SOURCE_REMOTE_FWD | SOURCE_REMOTE_HITM)

/* What a sum is expected to hold, widest first. Rarer sources appear only where counted. */
static const uint32_t usual_terms[] = {
	SOURCE_L1_MISS,	    SOURCE_L2_MISS,    SOURCE_ANY_MISS,	   SOURCE_L1_HIT,
	SOURCE_FB_HIT,	    SOURCE_L2_HIT,     SOURCE_LLC_HIT,	   SOURCE_LOCAL_DRAM,
	SOURCE_REMOTE_DRAM, SOURCE_REMOTE_FWD, SOURCE_REMOTE_HITM,
};

const char *amount_text(double value, char *text)
{
	if (value == floor(value) || fabs(value) >= 1e4)
		return group_digits(value, text);
	snprintf(text, GROUPED_SIZE, "%.6g", value);
	return text;
}

uint32_t role_sources(const char *role)
{
	const char *dot = strchr(role, '.');

	return dot ? sources_parse(dot + 1) : 0;
}

const char *role_population(const char *role, char population[ROLE_SIZE])
{
	snprintf(population, ROLE_SIZE, "%.*s", (int)strcspn(role, "."), role);
	return population;
}

static uint32_t sources_of(const char *role, const char *population)
{
	size_t length = strlen(population);

	if (strncmp(role, population, length) != 0 || role[length] != '.')
		return 0;
	return role_sources(role);
}

static json_t *term_new(const char *role, double value)
{
	return json_pack("{s:s, s:o}", "role", role, "value", value_amount(value));
}

/* The role of the widest total within `sources`, other than `except`; NULL if there is none. */
static const char *widest_within(const json_t *experiment, const char *population, uint32_t sources,
				 uint32_t except)
{
	const char *role, *widest = NULL;
	const json_t *total;
	int most = 0;

	json_object_foreach (json_object_get(experiment, "totals"), role, total) {
		uint32_t own = sources_of(role, population);

		if (!(own & ~sources) && own != except && __builtin_popcount(own) > most) {
			most = __builtin_popcount(own);
			widest = role;
		}
	}
	return widest;
}

static uint32_t cover(const json_t *experiment, const char *population, uint32_t sources,
		      uint32_t except, json_t *terms, double *sum)
{
	const char *by_lowest_source[32] = { NULL };
	const char *role;
	uint32_t covered = 0;
	double value;

	while ((role = widest_within(experiment, population, sources & ~covered, except))) {
		covered |= role_sources(role);
		by_lowest_source[__builtin_ctz(role_sources(role))] = role;
	}
	*sum = 0;
	for (size_t i = 0; i < ARRAY_SIZE(by_lowest_source); i++) {
		if (!by_lowest_source[i] || !record_total(experiment, by_lowest_source[i], &value))
			continue;
		*sum += value;
		if (terms)
			json_array_append_new(terms, term_new(by_lowest_source[i], value));
	}
	return covered;
}

uint32_t sums_cover(const json_t *experiment, const char *population, uint32_t sources,
		    json_t *terms, double *sum)
{
	return cover(experiment, population, sources, 0, terms, sum);
}

double sum_of_terms(const json_t *sum)
{
	const json_t *term;
	double total = 0;
	size_t i;

	json_array_foreach (json_object_get(sum, "terms"), i, term)
		total += field_number(term, "value");
	return total;
}

static json_t *missing_terms(const char *population, uint32_t uncovered)
{
	json_t *missing = json_array();
	char name[ROLE_SIZE];

	/* AMD's fills have one class for both kinds of remote cache, and none for L1 hits. */
	if (strcmp(population, "fill") == 0 && (~uncovered & SOURCE_REMOTE_CACHE))
		uncovered &= ~SOURCE_REMOTE_CACHE;
	for (size_t i = 0; i < ARRAY_SIZE(usual_terms); i++) {
		if (usual_terms[i] & ~uncovered)
			continue;
		uncovered &= ~usual_terms[i];
		json_array_append_new(
			missing, json_sprintf("%s.%s", population,
					      sources_name(usual_terms[i], name, sizeof(name))));
	}
	return missing;
}

/* Takes `terms` and `missing`. */
static void add_sum(json_t *experiment, const char *kind, const char *role, json_t *terms,
		    json_t *missing)
{
	double whole;
	bool counted = record_total(experiment, role, &whole);
	json_t *sum = json_pack("{s:s, s:{s:s, s:o}, s:o, s:o}", "kind", kind, "whole", "role",
				role, "value", counted ? value_amount(whole) : json_null(), "terms",
				terms, "missing", missing);

	json_object_set_new(sum, "remainder",
			    counted ? value_amount(whole - sum_of_terms(sum)) : json_null());
	json_array_append_new(json_object_get(experiment, "sums"), sum);
}

/* Only retired loads are ever served by L1, and only they and AMD's fills by L2. */
static uint32_t reach_of(const char *population)
{
	if (strcmp(population, "load") == 0)
		return SOURCE_ANY;
	if (strcmp(population, "l2_fill") == 0)
		return SOURCE_L2_MISS;
	return strstr(population, "fill") || strncmp(population, "l2_", 3) == 0 ? SOURCE_L1_MISS
										: SOURCE_L2_MISS;
}

static void add_partition(json_t *experiment, const char *population, const char *role)
{
	uint32_t sources = sources_of(role, population);
	json_t *terms = json_array();
	double sum;
	uint32_t covered = cover(experiment, population, sources, sources, terms, &sum);

	if (!covered) {
		json_decref(terms);
		return;
	}

	json_t *missing = missing_terms(population, sources & reach_of(population) & ~covered);

	/* Accesses and their misses make a ratio, not a sum with a term left out. */
	if (json_array_size(terms) == 1 && (sources & ~SOURCE_ANY_MISS) &&
	    (covered & SOURCE_ANY_MISS)) {
		json_array_clear(missing);
		add_sum(experiment, SUM_SUBSET, role, terms, missing);
	} else {
		add_sum(experiment, SUM_PARTITION, role, terms, missing);
	}
}

static void add_open_sum(json_t *experiment, const char *population)
{
	json_t *terms = json_array();
	char role[ROLE_SIZE + sizeof(".any_miss")];
	double sum;
	uint32_t covered = sums_cover(experiment, population, SOURCE_ANY_MISS, terms, &sum);

	snprintf(role, sizeof(role), "%s.any_miss", population);
	if (json_array_size(terms) < 2)
		json_decref(terms);
	else
		add_sum(experiment, SUM_OPEN, role, terms,
			missing_terms(population, SOURCE_ANY_MISS & ~covered));
}

static void add_population(json_t *experiment, const char *population)
{
	json_t *own = json_object();
	const json_t *total;
	const char *role;

	json_object_foreach (json_object_get(experiment, "totals"), role, total)
		if (sources_of(role, population))
			json_object_set_new(own, role, json_true());
	for (int width = 32; width > 1; width--)
		json_object_foreach (own, role, total)
			if (__builtin_popcount(role_sources(role)) == width)
				add_partition(experiment, population, role);
	json_decref(own);
	add_open_sum(experiment, population);
}

/* Besides those of role.h, any offcore request mask is a population, under Intel's name. */
static void add_populations(json_t *experiment)
{
	json_t *seen = json_object();
	char population[ROLE_SIZE];
	const json_t *total;
	const char *role;

	json_object_foreach (json_object_get(experiment, "totals"), role, total) {
		if (!role_sources(role) || json_object_get(seen, role_population(role, population)))
			continue;
		json_object_set_new(seen, population, json_true());
		add_population(experiment, population);
	}
	json_decref(seen);
}

/* The misses of the first of these populations that has any; the list ends with NULL. */
static json_t *first_misses(const json_t *experiment, const char *const *candidates)
{
	json_t *terms = json_array();
	double sum;

	while (*candidates && !sums_cover(experiment, *candidates, SOURCE_ANY_MISS, terms, &sum))
		candidates++;
	return terms;
}

static void add_comparison(json_t *experiment, const char *kind, const char *role, json_t *terms,
			   json_t *missing)
{
	double whole;

	if (json_array_size(terms) && record_total(experiment, role, &whole)) {
		add_sum(experiment, kind, role, terms, missing);
		return;
	}
	json_decref(terms);
	json_decref(missing);
}

/* LLC_MISSES against the requests that it is made of, or failing those, against retired loads. */
static void add_requests(json_t *experiment)
{
	static const char *const kinds[] = { "read", "rfo", "code", "prefetch" };
	json_t *terms = first_misses(experiment, (const char *const[]){ "all", NULL });
	json_t *missing = json_array();
	bool itemize = json_array_size(terms) == 0;
	double sum;

	for (size_t i = 0; itemize && i < ARRAY_SIZE(kinds); i++) {
		if (sums_cover(experiment, kinds[i], SOURCE_ANY_MISS, terms, &sum))
			continue;
		if (i > 0 || !(sums_cover(experiment, "load", SOURCE_ANY_MISS, terms, &sum) ||
			       sums_cover(experiment, "fill", SOURCE_ANY_MISS, terms, &sum)))
			json_array_append_new(missing, json_sprintf("%s.any_miss", kinds[i]));
	}
	add_comparison(experiment, SUM_POPULATIONS, ROLE_LLC_MISSES, terms, missing);
}

static json_t *one_term(const json_t *experiment, const char *role)
{
	double value;

	return record_total(experiment, role, &value) ? json_pack("[o]", term_new(role, value))
						      : json_array();
}

/* The widest count of misses that the cores have. */
static json_t *core_misses(const json_t *experiment)
{
	json_t *terms = one_term(experiment, ROLE_LLC_MISSES);

	if (json_array_size(terms))
		return terms;
	json_decref(terms);
	return first_misses(experiment, (const char *const[]){ "all_reads", "all", "read", "load",
							       "fill", NULL });
}

/* PAPI counts a cache's misses of data, of code and of both. */
static void add_data_and_code(json_t *experiment, const char *kind, const char *whole,
			      const char *data, const char *code)
{
	json_t *terms = one_term(experiment, data), *second = one_term(experiment, code);

	json_array_extend(terms, second);
	json_decref(second);
	if (json_array_size(terms) < 2)
		json_array_clear(terms);
	add_comparison(experiment, kind, whole, terms, json_array());
}

void sums_compute(json_t *experiment)
{
	json_object_set_new(experiment, "sums", json_array());
	add_populations(experiment);
	add_comparison(experiment, SUM_SUBSET, ROLE_LLC_REFERENCES,
		       one_term(experiment, ROLE_LLC_MISSES), json_array());
	add_comparison(experiment, SUM_SUBSET, ROLE_L2_REFERENCES,
		       one_term(experiment, ROLE_L2_MISSES), json_array());
	add_data_and_code(experiment, SUM_PARTITION, ROLE_L2_MISSES, "l2_data.l2_miss",
			  "l2_code.l2_miss");
	add_data_and_code(experiment, SUM_POPULATIONS, "l1.misses", ROLE_L1_LINES_IN,
			  "l2_code.l1_miss");
	add_requests(experiment);
	add_comparison(experiment, SUM_POPULATIONS, "read.any_miss",
		       first_misses(experiment, (const char *const[]){ "load", NULL }),
		       json_array());
	add_comparison(experiment, SUM_SCOPES, ROLE_L3_MISSES, core_misses(experiment),
		       json_array());
	add_comparison(experiment, SUM_SCOPES, ROLE_IMC_READS, core_misses(experiment),
		       json_array());
}
