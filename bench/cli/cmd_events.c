#include <stdlib.h>
#include <string.h>

#include "bench/cli/lab_args.h"
#include "bench/cli/output.h"
#include "bench/cli/profile_args.h"
#include "bench/report/catalog.h"
#include "msr/base/memory.h"
#include "msr/base/text.h"
#include "pmu/catalog/counterpart.h"
#include "pmu/catalog/meaning.h"
#include "pmu/catalog/search.h"

static const struct option_spec options[] = {
	{ "profile", 0, "NAME|FILE", "the CPU to look at, instead of this one" },
	{ "roles", 0, NULL, "only the profile's own events" },
	{ "conflicts", 0, NULL, "only the events on which the sources disagree" },
	{ "metrics", 0, NULL, "the formulas for the L1, L2 and L3 miss ratios" },
	{ "list-profiles", 0, NULL, "the built-in profiles" },
	{ "core", 0, NULL, "only core events" },
	{ "uncore", 0, NULL, "only uncore events, and all of them" },
	{ "verbose", 'v', NULL, "list descriptions too" },
	{ 0 },
};

struct query {
	const struct args *args;
	const struct profile *profile;
	struct catalog *catalog;
	bool scopes[SCOPE_COUNT];
	struct search_word *words; /* one for each operand */
	struct event_listing listing;
	char description[2048];
	struct error *err;
};

static void PRINTF_LIKE(2, 3) add_note(struct query *query, const char *format, ...)
{
	struct event_listing *listing = &query->listing;
	va_list args;

	listing->notes = must_grow(listing->notes, listing->note_count, sizeof(*listing->notes));
	va_start(args, format);
	listing->notes[listing->note_count++] = must_format(format, args);
	va_end(args);
}

/* With `compare`, it gets each later source's encoding of the event, where that differs. */
static int add_event(struct query *query, const struct catalog_entry *entry, bool compare)
{
	struct event_listing *listing = &query->listing;
	struct listed_event listed = { .entry = *entry };

	for (enum catalog_source source = entry->source + 1; compare && source < CATALOG_SOURCES;
	     source++) {
		struct catalog_entry *other = &listed.conflicts[listed.conflict_count];
		int found = catalog_counterpart(query->catalog, entry, source, other, query->err);

		if (found < 0)
			return -1;
		/* The numbers of an event on a fixed counter are only a convention. */
		listed.conflict_count += found && !entry->fixed && !other->fixed &&
					 !entry_same_encoding(entry, other);
	}
	if (listing->kind == LISTING_CONFLICTS && !listed.conflict_count)
		return 0;
	listing->events = must_grow(listing->events, listing->count, sizeof(listed));
	listing->events[listing->count++] = listed;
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
	return *entry->event.role || !args_has(query->args, "roles");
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
		if (add_event(query, &entry, query->listing.kind == LISTING_CONFLICTS) < 0)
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
	struct event_listing *listing = &query->listing;

	listing->has_sources = true;
	for (enum catalog_source source = FROM_INTEL; source < CATALOG_SOURCES; source++) {
		for (enum event_scope scope = 0; scope < SCOPE_COUNT; scope++) {
			if (!query->scopes[scope] || is_own_only(query->args, scope))
				continue;

			const struct entry_list *list =
				catalog_list(query->catalog, source, scope, query->err);

			if (!list)
				return -1;
			if (list->count)
				text_join(listing->sources[source], sizeof(*listing->sources), ", ",
					  list->origin);
		}
	}
	if (query->profile->family->vendor == VENDOR_INTEL && !*listing->sources[FROM_INTEL])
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

static void add_bits(struct query *query, const struct search_word *word)
{
	query->listing.bits |= word->bits;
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

	query->listing.kind =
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

	for (size_t i = 0; query->scopes[SCOPE_CORE] && i < args->operand_count; i++)
		add_bits(query, &query->words[i]);
	if (matched || !args->operand_count || (args->operand_count == 1 && query->listing.bits))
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
	query->listing.kind = LISTING_EXACT;
	if (catalog_describe(query->catalog, entry, query->description, sizeof(query->description),
			     query->err) < 0)
		return -1;
	if (entry->source == FROM_LIBPFM)
		note_borrowed_table(query);
	if (entry->borrowed)
		add_note(query, "%s is another tool's or generation's name, taken by its meaning",
			 query->args->operands[0]);
	if (!*entry->event.role && !entry->modified && !entry_is_uncore(entry))
		note_meaning(query, entry);
	return add_event(query, entry, !entry->modified && !entry->borrowed);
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
		if (strcasecmp(next.event.role, name) == 0 && add_detailed(query, &next) < 0)
			return -1;
	}
	if (query->listing.count)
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

static bool is_term(const struct profile *profile, const char *role)
{
	for (size_t i = 0; i < PROFILE_METRICS; i++) {
		const struct metric *metric = &profile->metrics[i];
		const char *const *lists[] = { metric->misses, metric->hits, metric->accesses };

		for (size_t j = 0; j < ARRAY_SIZE(lists); j++)
			for (const char *const *term = lists[j]; *term; term++)
				if (strcmp(*term, role) == 0)
					return true;
	}
	return false;
}

static int find_metrics(struct query *query)
{
	struct catalog_cursor cursor = { .scope = SCOPE_CORE, .own_only = true };
	struct catalog_entry entry;
	int status;

	query->listing.kind = LISTING_METRICS;
	while ((status = catalog_next(query->catalog, &cursor, &entry, query->err)) > 0)
		if (is_term(query->profile, entry.event.role))
			add_event(query, &entry, false);
	return status;
}

static int show_profiles(const struct args *args)
{
	struct profile **profiles = NULL;
	struct error err;
	size_t count = 0;
	int status = 0;

	for (; status == 0 && profile_name(count); count++) {
		profiles = must_grow(profiles, count, sizeof(struct profile *));
		status = profile_load(&profiles[count], profile_name(count), &err);
	}

	int code = status < 0 ? cli_fail(&err)
			      : output_listing(args, profiles_json(profiles, count),
					       profiles_page(profiles, count));

	while (count)
		profile_free(profiles[--count]);
	free(profiles);
	return code;
}

static int show_catalog(const struct args *args, const struct profile *profile)
{
	struct error err;
	struct query query = {
		.args = args,
		.profile = profile,
		.scopes = { [SCOPE_CORE] = args_has(args, "core") || !args_has(args, "uncore"),
			    [SCOPE_UNCORE] = args_has(args, "uncore") || !args_has(args, "core") },
		.words = must_have(calloc(args->operand_count + 1, sizeof(*query.words))),
		.listing = { .profile = profile, .verbose = args_has(args, "verbose") },
		.err = &err,
	};
	struct event_listing *listing = &query.listing;
	int status = catalog_from_args(&query.catalog, args, profile, &err);

	if (status == 0)
		status = args_has(args, "metrics") ? find_metrics(&query) : find_events(&query);
	if (!profile->cpu_count && profile->cpu.model)
		add_note(&query,
			 "this CPU has no profile of its own; the Xeon of its generation may "
			 "(--list-profiles)");

	int code = status < 0 ? cli_fail(&err)
			      : output_listing(args, listing_json(listing), listing_page(listing));

	while (listing->note_count)
		free(listing->notes[--listing->note_count]);
	free(listing->notes);
	free(listing->events);
	free(query.words);
	catalog_close(query.catalog);
	return code;
}

static int check_options(const struct args *args, struct error *err)
{
	int whole = args_has(args, "metrics") + args_has(args, "list-profiles");

	if (whole &&
	    whole + args->operand_count + args_has(args, "roles") + args_has(args, "conflicts") > 1)
		return error_set(
			err, ERROR_USAGE, "give one at a time",
			"--metrics and --list-profiles take no pattern, --roles or --conflicts");
	for (char **word = args->operands; *word; word++)
		if (strlen(*word) >= EVENT_NAME_SIZE)
			return error_set(err, ERROR_USAGE, "give a shorter one",
					 "the pattern '%.40s...' is longer than %d characters",
					 *word, EVENT_NAME_SIZE - 1);
	return 0;
}

static int run(const struct args *args)
{
	struct profile *profile;
	struct error err;

	if (check_options(args, &err) < 0)
		return cli_fail(&err);
	if (args_has(args, "list-profiles"))
		return show_profiles(args);
	if (profile_named_or_own(&profile, args_text(args, "profile"), &err) < 0)
		return cli_fail(&err);

	int code = show_catalog(args, profile);

	profile_free(profile);
	return code;
}

const struct command command_events = {
	.name = "events",
	.rank = 30,
	.summary = "list and search a CPU's events, and what they mean",
	.operands = "[PATTERN...]",
	.description = "Lists the core and uncore events whose name, role or description has every "
		       "PATTERN in it, and the offcore bits of that name; a glob matches whole "
		       "names. An exact name, in any tool's "
		       "spelling, shows all about that event. It needs no privilege and no PMU.",
	.options = { options, catalog_option_specs, plain_output_options },
	.examples = { "pmuaudit events --profile haswell-ep remote",
		      "pmuaudit events --profile westmere-ep LLC_MISSES",
		      "pmuaudit events --profile X5650 REMOTE_CACHE_FWD",
		      "pmuaudit events --profile skylake-sp --metrics",
		      "pmuaudit events --profile skylake-sp --roles --conflicts" },
	.run = run,
};
