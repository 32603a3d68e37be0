#include "bench/verdict/claims.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A stream prefetcher starts afresh in each 4 KiB, which leaves demand at least 1 line in 64. */
#define LEAST_DEMAND_SHARE 0.001

const char *const anchor_witnesses[] = { ROLE_ALL_MISSES, ROLE_L2_DATA_MISSES, ROLE_LLC_REFERENCES,
					 "fill.l1_miss", NULL };

static uint32_t read_populations(const json_t *entry, const char *key)
{
	uint32_t populations = 0;
	const json_t *name;
	size_t i;

	json_array_foreach (json_object_get(entry, key), i, name)
		for (enum population each = 0; each < POPULATION_NONE; each++)
			if (strcmp(json_string_value(name), population_name(each)) == 0)
				populations |= BIT(each);
	/* LLC_MISSES goes with the requests that it includes. */
	return populations & BIT(POPULATION_ALL) ? populations | BIT(POPULATION_NONE) : populations;
}

static bool is_either_demand(enum population population)
{
	return population == POPULATION_READ || population == POPULATION_RFO;
}

static bool read_role(const struct claims *claims, const json_t *count, struct role *role)
{
	return field_is(count, "status", STATUS_COUNTED) &&
	       role_parse(field_text(count, "role"), role) && role->sources &&
	       (claims->pass == ALL_PASSES || field_number(count, "pass") == claims->pass);
}

bool claim_includes(const struct claims *claims, const struct claim *claim, const json_t *count)
{
	struct role role;

	if (!read_role(claims, count, &role) || role.sources != claim->sources)
		return false;
	return claim->joint ? is_either_demand(role.population)
			    : role.population == claim->population;
}

const struct claim *claims_find(const struct claims *claims, const char *role)
{
	for_each_claim (claim, claims)
		if (strcmp(claim->role, role) == 0)
			return claim;
	return NULL;
}

static struct claim *claim_for(struct claims *claims, const json_t *count, const struct role *role,
			       uint32_t carriers)
{
	const uint32_t both = BIT(POPULATION_READ) | BIT(POPULATION_RFO);
	const char *name = field_text(count, "role");

	for (size_t i = 0; i < claims->count; i++)
		if (claim_includes(claims, &claims->items[i], count))
			return &claims->items[i];
	if (claims->count == ARRAY_SIZE(claims->items))
		return NULL;

	struct claim *claim = &claims->items[claims->count++];

	*claim = (struct claim){
		.population = role->population,
		.joint = (carriers & both) == both && is_either_demand(role->population),
		.sources = role->sources,
		.count = count,
		.low = field_number(json_object_get(count, "erratum"), "low"),
		.high = field_number(json_object_get(count, "erratum"), "high"),
		.witness = role_is_witness(name),
		.carries = carriers & BIT(role->population),
	};
	snprintf(claim->role, sizeof(claim->role), "%s%s", claim->joint ? "read+rfo" : "",
		 claim->joint ? strchr(name, '.') : name);
	return claim;
}

static double sample(const json_t *count, size_t repeat)
{
	return json_number_value(json_array_get(json_object_get(count, "samples"), repeat));
}

static size_t repeats(const json_t *count)
{
	return json_array_size(json_object_get(count, "samples"));
}

/* The anchor's counts are one event over and over. Any other claim's are parts that add up. */
static void add_count(const struct claims *claims, struct claim *claim, const json_t *count)
{
	double lowest = INFINITY, highest = 0;

	for (size_t i = 0; i < repeats(count); i++) {
		lowest = fmin(lowest, sample(count, i));
		highest = fmax(highest, sample(count, i));
	}
	claim->maybe |= sources_parse(field_text(count, "maybe"));
	if (claim_is_anchor(claim) && count != claim->count) {
		claim->lowest = fmin(claim->lowest, lowest);
		claim->highest = fmax(claim->highest, highest);
		record_total(claims->entry, ROLE_LLC_MISSES, &claim->value);
		return;
	}
	claim->lowest += lowest;
	claim->highest += highest;
	claim->value += field_number(count, "value");
}

/* A sum that lacks a part, such as an event that no counter could take, claims nothing. */
static void drop_partial_claims(struct claims *claims)
{
	const json_t *count;
	size_t i;

	json_array_foreach (json_object_get(claims->entry, "counts"), i, count) {
		struct role role;

		if (!field_is(count, "status", STATUS_UNSUPPORTED) ||
		    !role_parse(field_text(count, "role"), &role))
			continue;
		for (struct claim *claim = claims->items; claim < claims->items + claims->count;
		     claim++)
			if (claim->sources == role.sources &&
			    (claim->joint ? is_either_demand(role.population)
					  : claim->population == role.population))
				claim->maybe = SOURCE_ANY;
	}
}

/* The count of `witness` that was taken in the same windows as `count`, or NULL. */
static const json_t *beside(const struct claims *claims, const struct claim *witness,
			    const json_t *count)
{
	const json_t *other;
	size_t i;

	json_array_foreach (json_object_get(claims->entry, "counts"), i, other)
		if (field_number(other, "pass") == field_number(count, "pass") &&
		    claim_includes(claims, witness, other))
			return other;
	return NULL;
}

/* False if LLC_MISSES was not counted beside it. */
static bool read_sum(struct sum *sum, const struct claims *claims, const json_t *count)
{
	const struct claim *anchor = claims_find(claims, ROLE_LLC_MISSES);
	const json_t *misses = anchor ? beside(claims, anchor, count) : NULL;

	if (!misses || !repeats(count))
		return false;
	*sum = (struct sum){ field_text(count, "offcore"), field_number(count, "value"), INFINITY,
			     -INFINITY };
	for (size_t i = 0; i < repeats(count); i++) {
		sum->least_gap = fmin(sum->least_gap, sample(misses, i) - sample(count, i));
		sum->most_gap = fmax(sum->most_gap, sample(misses, i) - sample(count, i));
	}
	return true;
}

static void read_sums(struct claims *claims)
{
	const struct claim *all = claims_find(claims, ROLE_ALL_MISSES);
	const struct claim *references = claims_find(claims, ROLE_LLC_REFERENCES);
	const json_t *count;
	size_t i;

	if (references)
		read_sum(&claims->references, claims, references->count);
	claims->sum_count = all && read_sum(&claims->sums[0], claims, all->count);
	json_array_foreach (json_object_get(claims->entry, "counts"), i, count)
		if (field_flag(count, "other_sum") && claims->sum_count > 0 &&
		    claims->sum_count < ARRAY_SIZE(claims->sums))
			claims->sum_count +=
				read_sum(&claims->sums[claims->sum_count], claims, count);
}

/* A prefetcher follows demand misses: without a trace of those, demands count under its name. */
static bool demands_left_a_trace(const struct claims *claims)
{
	bool due = false, seen = false;

	for_each_claim (claim, claims) {
		if (!claim->carries || !is_either_demand(claim->population))
			continue;
		due = true;
		seen |= claim->highest >= LEAST_DEMAND_SHARE * claims->lines;
	}
	return seen || !due;
}

/* The register does not reach every prefetcher, so their counts have the last word. */
static void weigh_prefetches(struct claims *claims)
{
	uint32_t origins =
		claims->source | claims->alternatives | (claims->spill & SOURCE_ANY_MISS);
	bool countable = false, credible = demands_left_a_trace(claims);
	double lowest = 0, highest = 0;

	for_each_claim (claim, claims) {
		uint32_t sources = claim->sources | claim->maybe;

		if (!population_is_prefetch(claim->population))
			continue;
		countable |= claim->population == POPULATION_PREFETCH && (sources & claims->source);
		lowest += claim->lowest;
		highest += sources & origins ? claim->highest : 0;
	}
	claims->prefetching = !claims->switched_off || (credible && lowest > claims->slack / 2);
	claims->prefetches = !countable ? NAN : credible || !claims->sparse ? highest : 0;
	/* The sources are in order of distance. */
	if (claims->prefetching)
		claims->nearer = ((claims->source & -claims->source) - 1) & ~SOURCE_ANY_MISS;
}

void claims_read(struct claims *claims, const json_t *entry, int pass, double tolerance)
{
	uint32_t carriers = read_populations(entry, "carriers");
	const json_t *count;
	size_t i;

	*claims = (struct claims){
		.entry = entry,
		.pass = pass,
		.lines = field_number(entry, "accesses"),
		.slack = tolerance * field_number(entry, "accesses"),
		.source = sources_parse(field_text(entry, "source")),
		.alternatives = sources_parse(field_text(entry, "alternatives")),
		.spill = sources_parse(field_text(entry, "spill")),
		.chase = field_is(entry, "kernel", "chase"),
		.held = json_array_size(json_object_get(entry, "holders")) > 0,
		.sparse = field_number(entry, "stride") > LINE_BYTES,
		.switched_off = field_is(entry, "prefetch", "off"),
		.sums_wanted = (size_t)field_number(entry, "llc_misses_sums"),
	};
	json_array_foreach (json_object_get(entry, "counts"), i, count) {
		struct role role;
		struct claim *claim = read_role(claims, count, &role)
					      ? claim_for(claims, count, &role, carriers)
					      : NULL;

		if (claim)
			add_count(claims, claim, count);
	}
	drop_partial_claims(claims);
	read_sums(claims);
	weigh_prefetches(claims);
	claims_bound(claims, read_populations(entry, "silent"));
}

bool claims_independent(const struct claims *claims, const struct claim *a, const struct claim *b)
{
	/* Where LLC_MISSES is no sum of requests it is AMD's sum of fills; elsewhere, event 0x2E.
	 */
	enum population anchor = claims->sums_wanted ? POPULATION_NONE : POPULATION_FILL;

	return (claim_is_anchor(a) ? anchor : a->population) !=
	       (claim_is_anchor(b) ? anchor : b->population);
}

const struct claim *claim_witness(const struct claims *claims, const struct claim *claim)
{
	const struct claim *witness = NULL;

	if (!claim_is_anchor(claim))
		return claims_find(claims, ROLE_LLC_MISSES);
	for (const char *const *role = anchor_witnesses; *role && !witness; role++)
		witness = claims_find(claims, *role);
	return witness;
}

double claims_prefetches_in_anchor(const struct claims *claims)
{
	const struct claim *anchor = claims_find(claims, ROLE_LLC_MISSES);
	double rest = anchor ? anchor->lowest : 0, prefetches = 0;

	for_each_claim (claim, claims) {
		if (claim->sources != SOURCE_ANY_MISS)
			continue;
		if (population_is_prefetch(claim->population))
			prefetches += claim->lowest;
		else if (claim->population < POPULATION_ALL)
			rest -= claim->highest;
	}
	return claims->prefetching && claims->sums_wanted ? fmax(fmin(rest, prefetches), 0) : 0;
}

/*
 * How much of a witness's count is the kernel's. One that need not count stores may count them
 * all.
 */
static double own_count(const struct claims *claims, const struct claim *witness)
{
	bool one_a_line = witness->lowest >= claims->lines - claims->slack &&
			  witness->highest <= claims->lines + claims->slack;

	if (!claim_is_anchor(witness))
		return witness->at_least;
	if (!witness->carries && one_a_line)
		return claims->lines;
	/* A count of prefetches may be inflated. Strays do not make exactly N in every window. */
	return fmax(witness->at_least + claims_prefetches_in_anchor(claims),
		    one_a_line ? witness->prefetched / 2 : 0);
}

/*
 * The most strays that one count of a witness may stand for. Once its repeats differ there are
 * some, and then an erratum may have cost it a share of all that it counted.
 */
static double strays_in(const struct claims *claims, const struct claim *witness, double count)
{
	if (witness->highest - witness->lowest > claims->slack && witness->low < 1)
		count /= 1 - witness->low;
	return fmax(count - own_count(claims, witness), 0);
}

double claim_without_strays(const struct claims *claims, const struct claim *claim)
{
	const struct claim *witness = claim_witness(claims, claim);
	const struct claim *references = claims_find(claims, ROLE_LLC_REFERENCES);
	bool witnessed = false;
	const json_t *count;
	double sum = 0;
	size_t i;

	json_array_foreach (json_object_get(claims->entry, "counts"), i, count) {
		const json_t *other = witness && claim_includes(claims, claim, count)
					      ? beside(claims, witness, count)
					      : NULL;
		double lowest = INFINITY;

		if (!other)
			continue;
		for (size_t repeat = 0; repeat < repeats(count); repeat++)
			lowest = fmin(lowest,
				      sample(count, repeat) -
					      strays_in(claims, witness, sample(other, repeat)));
		sum += lowest;
		witnessed = true;
	}
	/* LLC_MISSES cannot see stray hits, such as page walks that end in the L3. Those are no
	 * loads. */
	if (references && claim->population != POPULATION_LOAD && (claim->sources & SOURCE_LLC_HIT))
		sum -= fmax(references->highest - references->at_least, 0);
	return witnessed ? sum : -INFINITY;
}
