#include <string.h>

#include "bench/cli/lab_args.h"
#include "bench/cli/output.h"
#include "bench/cli/profile_args.h"
#include "bench/record/record.h"
#include "bench/report/catalog.h"
#include "msr/base/text.h"
#include "pmu/catalog/counterpart.h"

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
	json_t *document, *events;
	struct page *page;
	struct error *err;
};

static bool matches(const struct query *query, const struct catalog_entry *entry)
{
	for (char **word = query->args->operands; *word; word++)
		if (!entry_name_matches(entry, *word) &&
		    !(entry->description && strcasestr(entry->description, *word)))
			return false;
	return true;
}

/* Adds to `object` each later source's encoding of the event, where that differs. */
static int add_compared(struct query *query, const struct catalog_entry *entry, json_t *object)
{
	for (enum catalog_source source = entry->source + 1; source < CATALOG_SOURCES; source++) {
		struct catalog_entry other;
		int found = catalog_counterpart(query->catalog, entry, source, &other, query->err);

		if (found < 0)
			return -1;
		/* The numbers of an event on a fixed counter are only a convention. */
		if (found && !entry->fixed && !other.fixed && !entry_same_encoding(entry, &other))
			event_add_conflict(object, entry, &other);
	}
	return 0;
}

static int add_listed(struct query *query, const struct catalog_entry *entry)
{
	bool conflicts = args_has(query->args, "conflicts");
	json_t *object = event_to_json(entry, query->profile);
	int status = conflicts ? add_compared(query, entry, object) : 0;

	if (!conflicts || json_object_get(object, "conflicts"))
		json_array_append(query->events, object);
	json_decref(object);
	return status;
}

/* Thousands of uncore events would bury the rest, so they wait for a pattern or --uncore. */
static bool is_own_only(const struct args *args, enum event_scope scope)
{
	return args_has(args, "roles") ||
	       (scope == SCOPE_UNCORE && !args->operand_count && !args_has(args, "uncore"));
}

/* Returns how many events match, or -1. */
static int add_matches(struct query *query, enum event_scope scope)
{
	struct catalog_cursor cursor = { .scope = scope,
					 .own_only = is_own_only(query->args, scope) };
	bool roles = args_has(query->args, "roles");
	struct catalog_entry entry;
	int status, count = 0;

	while ((status = catalog_next(query->catalog, &cursor, &entry, query->err)) > 0) {
		if (!matches(query, &entry) || (roles && !*entry.event.role))
			continue;
		if (add_listed(query, &entry) < 0)
			return -1;
		count++;
	}
	return status < 0 ? -1 : count;
}

static void note_borrowed_table(struct query *query)
{
	if (libpfm_is_borrowed(query->profile))
		record_add_note(query->document,
				"this libpfm4 has no table for %s, so its events are those of %s "
				"and some may not hold here",
				query->profile->name, libpfm_core_pmu(query->profile));
}

/* Says which files and tables were read, and what more there could be. */
static int add_sources(struct query *query)
{
	json_t *sources = json_object();

	json_object_set_new(query->document, "sources", sources);
	for (enum catalog_source source = FROM_INTEL; source < CATALOG_SOURCES; source++) {
		char origins[512] = "";

		for (enum event_scope scope = 0; scope < SCOPE_COUNT; scope++) {
			if (!query->scopes[scope] || is_own_only(query->args, scope))
				continue;

			const struct shelf *shelf =
				catalog_shelf(query->catalog, source, scope, query->err);

			if (!shelf)
				return -1;
			if (shelf->count)
				text_join(origins, sizeof(origins), ", ", shelf->origin);
		}
		json_object_set_new(sources, catalog_source_name(source),
				    value_text(*origins ? origins : NULL));
	}
	if (query->profile->family->vendor == VENDOR_INTEL && !*field_text(sources, "intel"))
		record_add_note(query->document, "%s",
				catalog_event_dir(query->catalog)
					? "mapfile.csv names no such list for this CPU"
					: "--event-dir adds Intel's own lists, from a checkout of "
					  "intel/perfmon");
	if (query->scopes[SCOPE_UNCORE] && is_own_only(query->args, SCOPE_UNCORE))
		record_add_note(query->document,
				"a pattern or --uncore adds the other uncore events");
	note_borrowed_table(query);
	return 0;
}

static int show_list(struct query *query)
{
	const struct args *args = query->args;
	int matched = 0;

	for (enum event_scope scope = 0; scope < SCOPE_COUNT; scope++) {
		int count = query->scopes[scope] ? add_matches(query, scope) : 0;

		if (count < 0)
			return -1;
		matched += count;
	}
	if (matched == 0 && args->operand_count == 1 && !args_has(args, "roles"))
		return catalog_unknown(query->catalog, args->operands[0],
				       query->scopes[SCOPE_UNCORE], query->err);
	if (matched == 0 && args->operand_count)
		return error_set(query->err, ERROR_USAGE, "try fewer words, or leave out --roles",
				 "no event of %s matches", query->profile->name);
	if (!args_has(args, "roles") && add_sources(query) < 0)
		return -1;
	if (args_has(args, "conflicts"))
		page_add_conflicts(query->page, query->document);
	else
		page_add_event_list(query->page, query->document, args_has(args, "verbose"));
	return 0;
}

/* The profile gives meaning and not prose, and knows fewer errata than Intel's list. */
static int add_detailed(struct query *query, struct catalog_entry *entry)
{
	struct catalog_entry listed;
	int found = entry->source == FROM_PROFILE
			    ? catalog_counterpart(query->catalog, entry, FROM_INTEL, &listed,
						  query->err)
			    : 0;

	if (found < 0)
		return -1;
	if (found && entry_same_encoding(entry, &listed)) {
		entry->description = listed.description ? listed.description : entry->description;
		entry->errata = listed.errata;
	}

	json_t *object = event_to_json(entry, query->profile);

	if (entry->source == FROM_LIBPFM)
		note_borrowed_table(query);
	event_add_details(object, entry, query->profile);
	json_array_append_new(query->events, object);
	return entry->modified ? 0 : add_compared(query, entry, object);
}

/* Returns 1 if `name` is an event or a role, 0 if it is only a pattern, or -1. */
static int add_exact(struct query *query, enum event_scope scope, const char *name)
{
	const struct shelf *own = catalog_shelf(query->catalog, FROM_PROFILE, scope, query->err);
	struct catalog_entry entry;

	if (!own)
		return -1;
	for (size_t i = 0; *name && i < own->count; i++) {
		entry = own->entries[i];
		if (strcasecmp(entry.event.role, name) == 0 && add_detailed(query, &entry) < 0)
			return -1;
	}
	if (json_array_size(query->events))
		return 1;

	int found = scope == SCOPE_CORE
			    ? catalog_parse(query->catalog, name, &entry, query->err)
			    : catalog_find(query->catalog, scope, name, &entry, query->err);

	if (found <= 0 || entry.borrowed)
		return MIN(found, 0);
	return add_detailed(query, &entry) < 0 ? -1 : 1;
}

static bool is_pattern(const char *word)
{
	/* One slash, as in I/O, is no PMU/TERMS/. */
	return strpbrk(word, "*?[") ||
	       (strchr(word, '/') && strchr(word, '/') == strrchr(word, '/') && !strchr(word, '='));
}

static int show_events(struct query *query)
{
	const struct args *args = query->args;
	bool may_be_name = args->operand_count == 1 && !args_has(args, "roles") &&
			   !args_has(args, "conflicts") && !is_pattern(args->operands[0]);
	int found = 0;

	for (enum event_scope scope = 0; may_be_name && !found && scope < SCOPE_COUNT; scope++)
		found = query->scopes[scope] ? add_exact(query, scope, args->operands[0]) : 0;
	if (found <= 0)
		return found < 0 ? -1 : show_list(query);
	/* A word such as "cycles" was more likely meant as a search. */
	if (!strpbrk(args->operands[0], "._:/-0123456789") ||
	    strcasecmp(args->operands[0], "offcore_response") == 0)
		record_add_note(query->document,
				"this is an exact name; to search for it, give '*%s*'",
				args->operands[0]);
	page_add_event(query->page, query->document);
	return 0;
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

static int show_metrics(struct query *query)
{
	struct catalog_cursor cursor = { .scope = SCOPE_CORE, .own_only = true };
	struct catalog_entry entry;
	int status;

	while ((status = catalog_next(query->catalog, &cursor, &entry, query->err)) > 0)
		if (is_term(query->profile, entry.event.role))
			json_array_append_new(query->events, event_to_json(&entry, query->profile));
	json_object_set_new(query->document, "metrics", metrics_to_json(query->profile));
	page_add_metrics(query->page, query->document);
	return status;
}

static int show_profiles(struct query *query)
{
	json_t *profiles = json_array();
	struct profile *profile;

	json_object_set_new(query->document, "profiles", profiles);
	for (size_t i = 0; profile_name(i); i++) {
		if (profile_load(&profile, profile_name(i), query->err) < 0)
			return -1;
		json_array_append_new(profiles, profile_to_json(profile));
		profile_free(profile);
	}
	page_add_profiles(query->page, query->document);
	return 0;
}

static int show_catalog(struct query *query)
{
	const struct args *args = query->args;
	struct profile *profile;

	if (profile_named_or_own(&profile, args_text(args, "profile"), query->err) < 0)
		return -1;
	query->profile = profile;
	query->scopes[SCOPE_CORE] = args_has(args, "core") || !args_has(args, "uncore");
	query->scopes[SCOPE_UNCORE] = args_has(args, "uncore") || !args_has(args, "core");
	query->events = json_array();
	json_object_set_new(query->document, "profile", value_text(profile->name));
	json_object_set_new(query->document, "description", value_text(profile->description));
	json_object_set_new(query->document, "events", query->events);
	json_object_set_new(query->document, "notes", json_array());

	int status = catalog_from_args(&query->catalog, args, profile, query->err);

	if (status == 0)
		status = args_has(args, "metrics") ? show_metrics(query) : show_events(query);
	catalog_close(query->catalog);
	profile_free(profile);
	return status;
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
	struct output output;
	struct error err;

	if (check_options(args, &err) < 0 || output_prepare_plain(&output, args, &err) < 0)
		return cli_fail(&err);

	struct query query = {
		.args = args, .document = json_object(), .page = page_new(), .err = &err
	};
	int status = args_has(args, "list-profiles") ? show_profiles(&query) : show_catalog(&query);
	int code = status < 0 ? cli_fail(&err) : output_plain(&output, query.document, query.page);

	page_free(query.page);
	json_decref(query.document);
	return code;
}

const struct command command_events = {
	.name = "events",
	.rank = 30,
	.summary = "list and search a CPU's events, and what they mean",
	.operands = "[PATTERN...]",
	.description = "Lists the core and uncore events whose name, role or description has every "
		       "PATTERN in it; a glob matches whole names. An exact name, in any tool's "
		       "spelling, shows all about that event. It needs no privilege and no PMU.",
	.options = { options, catalog_option_specs, plain_output_options },
	.examples = { "pmuaudit events --profile haswell-ep remote",
		      "pmuaudit events --profile westmere-ep LLC_MISSES",
		      "pmuaudit events --profile skylake-sp --metrics",
		      "pmuaudit events --profile skylake-sp --roles --conflicts" },
	.run = run,
};
