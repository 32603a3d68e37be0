/* From the words and options of `events` to the events that they mean. */
#include <string.h>

#include "bench/commands/events/listing.h"
#include "bench/judge/ratios.h"
#include "msr/base/groups.h"
#include "pmu/catalog/counterpart.h"
#include "pmu/catalog/meaning.h"
#include "pmu/catalog/search.h"

struct query {
	struct pool *pool;
	const struct args *args;
	const struct profile *profile;
	struct catalog *catalog;
	bool scopes[SCOPE_COUNT];
	struct search_word *words; /* one for each operand */
	struct event_listing *listing;
	struct error *err;
};

#define add_note(query, ...)                                                                       \
	list_add((query)->pool, (query)->listing->notes, pool_format((query)->pool, __VA_ARGS__))

/* Each later source's encoding of the event, where that differs. */
static int find_conflicts(struct query *query, const struct catalog_entry *entry,
			  struct conflicts *conflicts)
{
	struct pool *pool = query->pool;
	char difference[DIFFERENCE_SIZE];
	struct catalog_entry other;

	for (enum catalog_source source = entry->source + 1; source < CATALOG_SOURCES; source++) {
		int found = catalog_counterpart(query->catalog, entry, source, &other, query->err);

		if (found < 0)
			return -1;
		/* The numbers of an event on a fixed counter are only a convention. */
		if (!found || entry->fixed || other.fixed || entry_same_encoding(entry, &other))
			continue;
		entry_difference(entry, &other, difference);
		list_add(pool, conflicts->all,
			 (struct conflict){ encoding_facts_of(pool, &other),
					    pool_format(pool, "%s", difference) });
	}
	return 0;
}

static struct event_details *details_of(const struct query *query,
					const struct catalog_entry *entry)
{
	struct event_details *details = pool_alloc(query->pool, 1, sizeof(*details));
	const struct pmu_family *family = query->profile->family;
	char lines[WRMSR_LINES][WRMSR_SIZE];

	for (size_t i = 0, count = entry_wrmsr(entry, family, lines); i < count; i++)
		list_add(query->pool, details->wrmsr, pool_text(query->pool, lines[i]));
	if (entry->event.offcore && family->offcore_count)
		details->mask = mask_facts_of(query->pool, query->profile, entry->event.offcore);
	return details;
}

static int add_event(struct query *query, const struct catalog_entry *entry)
{
	enum listing_kind kind = query->listing->kind;
	struct listed_event listed = { .source = entry->source,
				       .counters = entry_counters(entry, query->profile->family) };

	if (kind == LISTING_EXACT || kind == LISTING_CONFLICTS)
		listed.conflicts = pool_alloc(query->pool, 1, sizeof(*listed.conflicts));
	if (listed.conflicts && !entry->modified && !entry->borrowed &&
	    find_conflicts(query, entry, listed.conflicts) < 0)
		return -1;
	if (listed.conflicts && !listed.conflicts->all.count && kind == LISTING_CONFLICTS)
		return 0;
	listed.facts = event_facts_of(query->pool, entry, query->profile);
	listed.details = kind == LISTING_EXACT ? details_of(query, entry) : NULL;
	list_add(query->pool, query->listing->events, listed);
	return 0;
}

/* Thousands of uncore events would bury the rest, so they wait for a pattern or --uncore. */
static bool is_own_only(const struct args *args, enum event_scope scope)
{
	return args_has(args, "roles") ||
	       (scope == SCOPE_UNCORE && !args->operand_count && !args_has(args, "uncore"));
}

static bool matches(const struct query *query, const struct catalog_entry *entry)
{
	for (size_t i = 0; i < query->args->operand_count; i++)
		if (!search_matches(&query->words[i], entry))
			return false;
	return entry->event.role || !args_has(query->args, "roles");
}

/* Returns how many events match, or -1. */
static int add_matches(struct query *query, enum event_scope scope)
{
	struct catalog_cursor cursor = { .scope = scope,
					 .own_only = is_own_only(query->args, scope) };
	struct catalog_entry entry;
	int status, count = 0;

	while ((status = catalog_next(query->catalog, &cursor, &entry, query->err)) > 0) {
		if (!matches(query, &entry))
			continue;
		if (add_event(query, &entry) < 0)
			return -1;
		count++;
	}
	return status < 0 ? -1 : count;
}

static void note_borrowed_table(struct query *query)
{
	if (libpfm_is_borrowed(query->profile))
		add_note(query,
			 "this libpfm4 has no table for %s, so its events are those of %s and some "
			 "may not hold here",
			 query->profile->name, libpfm_core_pmu(query->profile));
}

/* Says which files and tables were read, and what more there could be. */
static int add_sources(struct query *query)
{
	char read[CATALOG_SOURCES][512] = { "" };

	for (enum catalog_source source = FROM_INTEL; source < CATALOG_SOURCES; source++) {
		for (enum event_scope scope = 0; scope < SCOPE_COUNT; scope++) {
			if (!query->scopes[scope] || is_own_only(query->args, scope))
				continue;

			const struct entry_list *list =
				catalog_list(query->catalog, source, scope, query->err);

			if (!list)
				return -1;
			if (list->count)
				text_join(read[source], sizeof(*read), ", ", list->origin);
		}
	}
	query->listing->sources = POOL_COPY(
		query->pool, (struct listed_sources){ pool_text(query->pool, read[FROM_INTEL]),
						      pool_text(query->pool, read[FROM_LIBPFM]) });
	if (query->profile->family->vendor == VENDOR_INTEL && !*read[FROM_INTEL])
		add_note(query, "%s",
			 catalog_event_dir(query->catalog)
				 ? "mapfile.csv names no such list for this CPU"
				 : "--event-dir adds Intel's own lists, from a checkout of "
				   "intel/perfmon");
	if (query->scopes[SCOPE_UNCORE] && is_own_only(query->args, SCOPE_UNCORE))
		add_note(query, "a pattern or --uncore adds the other uncore events");
	note_borrowed_table(query);
	return 0;
}

/* A word may be what another CPU calls a bit. */
static void note_foreign_names(struct query *query, const struct search_word *word)
{
	for (uint64_t left = word->bits; left; left &= left - 1) {
		unsigned number = __builtin_ctzll(left);
		const struct offcore_bit *bit = &query->profile->bits[number];
		char sources[256];

		if (*word->named_on[number])
			add_note(query, "%s names bit %u on %s. On %s that bit is %s%s%s.",
				 word->text, number, word->named_on[number], query->profile->name,
				 bit->name ? bit->name : "undocumented",
				 bit->sources ? ", and counts lines from " : "",
				 sources_words(bit->sources, sources, sizeof(sources)));
	}
}

/* Returns how many events match, or -1. */
static int search(struct query *query)
{
	int matched = 0;

	query->listing->kind =
		args_has(query->args, "conflicts") ? LISTING_CONFLICTS : LISTING_SEARCH;
	for (size_t i = 0; i < query->args->operand_count; i++)
		if (search_prepare(&query->words[i], query->args->operands[i], query->profile,
				   query->err) < 0)
			return -1;
	for (enum event_scope scope = 0; scope < SCOPE_COUNT; scope++) {
		int count = query->scopes[scope] ? add_matches(query, scope) : 0;

		if (count < 0)
			return -1;
		matched += count;
	}
	return matched;
}

static int finish_search(struct query *query, int matched)
{
	const struct args *args = query->args;
	uint64_t bits = 0;

	for (size_t i = 0; query->scopes[SCOPE_CORE] && i < args->operand_count; i++) {
		bits |= query->words[i].bits;
		note_foreign_names(query, &query->words[i]);
	}
	query->listing->bits = bit_facts_of(query->pool, query->profile, bits);
	if (matched || !args->operand_count || (args->operand_count == 1 && bits))
		return args_has(args, "roles") ? 0 : add_sources(query);
	if (args->operand_count == 1 && !args_has(args, "roles"))
		return catalog_unknown(query->catalog, args->operands[0],
				       query->scopes[SCOPE_UNCORE], query->err);
	return error_set(query->err, ERROR_USAGE, "try fewer words, or leave out --roles",
			 "no event of %s matches", query->profile->name);
}

/* `explain` knows more roles than the profile has events for. */
static void note_meaning(struct query *query, struct catalog_entry *entry)
{
	const char *name = entry->event.name;
	char key[EVENT_NAME_SIZE];
	struct meaning meaning;

	if (!meaning_alias_key(name, strlen(name), key, sizeof(key)))
		meaning_key(name, strlen(name), key, sizeof(key));
	meaning_find(query->catalog, name, key, profile_cpus(query->profile), &meaning);
	entry->includes = entry->includes ? entry->includes : meaning.includes;
	if (*meaning.other_role)
		add_note(query, "explain reads it as %s, or %s %s", meaning.role,
			 meaning.other_role, meaning.other_cpus);
	else if (*meaning.role)
		add_note(query, "explain reads it as %s", meaning.role);
}

static int add_detailed(struct query *query, struct catalog_entry *entry)
{
	char description[2048];

	query->listing->kind = LISTING_EXACT;
	if (catalog_describe(query->catalog, entry, description, sizeof(description), query->err) <
	    0)
		return -1;
	if (entry->source == FROM_LIBPFM)
		note_borrowed_table(query);
	if (entry->borrowed)
		add_note(query, "%s is another tool's or generation's name, taken by its meaning",
			 query->args->operands[0]);
	if (!entry->event.role && !entry->modified && !entry_is_uncore(entry))
		note_meaning(query, entry);
	return add_event(query, entry);
}

/* Returns 1 if `name` is an event or a role, 0 if not, or -1. A borrowed name is left in *entry. */
static int add_exact(struct query *query, enum event_scope scope, const char *name,
		     struct catalog_entry *entry)
{
	const struct entry_list *own =
		catalog_list(query->catalog, FROM_PROFILE, scope, query->err);
	struct catalog_entry next;

	if (!own)
		return -1;
	for (size_t i = 0; *name && i < own->count; i++) {
		next = own->entries[i];
		if (strcasecmp(role_name(next.event.role), name) == 0 &&
		    add_detailed(query, &next) < 0)
			return -1;
	}
	if (query->listing->events.count)
		return 1;

	int found = scope == SCOPE_CORE
			    ? catalog_parse(query->catalog, name, &next, query->err)
			    : catalog_find(query->catalog, scope, name, &next, query->err);

	if (found > 0 && next.borrowed)
		*entry = next;
	if (found <= 0 || next.borrowed)
		return MIN(found, 0);
	return add_detailed(query, &next) < 0 ? -1 : 1;
}

static bool is_pattern(const char *word)
{
	/* One slash, as in I/O, is no PMU/TERMS/. */
	return strpbrk(word, "*?[") ||
	       (strchr(word, '/') && strchr(word, '/') == strrchr(word, '/') && !strchr(word, '='));
}

static int find_events(struct query *query)
{
	const struct args *args = query->args;
	const char *name = args->operands[0];
	bool may_be_name = args->operand_count == 1 && !args_has(args, "roles") &&
			   !args_has(args, "conflicts") && !is_pattern(name);
	struct catalog_entry entry = { .borrowed = false };
	int found = 0;

	for (enum event_scope scope = 0; may_be_name && !found && scope < SCOPE_COUNT; scope++)
		found = query->scopes[scope] ? add_exact(query, scope, name, &entry) : 0;
	/* A word such as "cycles" was more likely meant as a search. */
	if (found > 0 &&
	    (!strpbrk(name, "._:/-0123456789") || strcasecmp(name, "offcore_response") == 0))
		add_note(query, "this is an exact name; to search for it, give '*%s*'", name);
	if (found != 0 || (found = search(query)) < 0)
		return MIN(found, 0);
	/* LOCAL_DRAM stands for one event, but is a part of several names. */
	return !found && entry.borrowed ? add_detailed(query, &entry) : finish_search(query, found);
}

static struct terms terms_of(struct pool *pool, const char *const *roles, struct groups *used)
{
	struct terms terms = { 0 };

	for (; *roles; roles++)
		groups_add(used, list_add(pool, terms, *roles), NULL);
	return terms;
}

static int find_metrics(struct query *query)
{
	static const struct measurement nothing_counted;
	struct catalog_cursor cursor = { .scope = SCOPE_CORE, .own_only = true };
	struct pool *pool = query->pool;
	struct groups *used = groups_new(pool);
	struct catalog_entry entry;
	int status;

	query->listing->kind = LISTING_METRICS;
	for (size_t i = 0; i < PROFILE_METRICS; i++) {
		const struct metric *metric = &query->profile->metrics[i];

		list_add(
			pool, query->listing->metrics,
			(struct listed_metric){
				.name = metric->name,
				.formula = ratio_of_metric(pool, metric, &nothing_counted)->formula,
				.note = metric->note,
				.unavailable = metric->unavailable,
				.misses = terms_of(pool, metric->misses, used),
				.hits = terms_of(pool, metric->hits, used),
				.accesses = terms_of(pool, metric->accesses, used),
			});
	}
	while ((status = catalog_next(query->catalog, &cursor, &entry, query->err)) > 0)
		if (groups_find(used, role_name(entry.event.role)))
			add_event(query, &entry);
	return status;
}

int query_events(struct event_listing *listing, struct pool *pool, struct catalog *catalog,
		 const struct args *args, struct error *err)
{
	const struct profile *profile = catalog_profile(catalog);
	struct query query = {
		.pool = pool,
		.args = args,
		.profile = profile,
		.catalog = catalog,
		.scopes = { [SCOPE_CORE] = args_has(args, "core") || !args_has(args, "uncore"),
			    [SCOPE_UNCORE] = args_has(args, "uncore") || !args_has(args, "core") },
		.words = pool_alloc(pool, args->operand_count, sizeof(*query.words)),
		.listing = listing,
		.err = err,
	};

	*listing = (struct event_listing){ .profile = profile->name,
					   .description = profile->description };
	if ((args_has(args, "metrics") ? find_metrics(&query) : find_events(&query)) < 0)
		return -1;
	if (!profile->cpus.count && profile->cpu.model)
		add_note(&query, "this CPU has no profile of its own; %s%s",
			 profile_nearest(&profile->cpu) ? "the nearest is --profile "
							: "see --list-profiles",
			 or_empty(profile_nearest(&profile->cpu)));
	return 0;
}
