/* From the operands and options to the names that are put on trial. */
#include <fnmatch.h>
#include <string.h>

#include "bench/commands/trust/survey.h"
#include "bench/import/definitions.h"
#include "bench/judge/trust/truth.h"
#include "msr/base/groups.h"
#include "pmu/catalog/browse.h"

static bool matches(const char *pattern, const char *name)
{
	return name &&
	       (strcasecmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_CASEFOLD) == 0);
}

static bool is_named(struct pool *pool, const struct candidate *candidate, const char *pattern)
{
	return matches(pattern, candidate->name) || matches(pattern, candidate->group) ||
	       strcasecmp(pattern, tool_names[candidate->tool]) == 0 ||
	       (candidate->group &&
		matches(pattern, pool_format(pool, "%s/%s", candidate->group, candidate->name)));
}

static int choose_events(struct survey *survey, const char *pattern, struct error *err)
{
	struct event_list *found = pool_alloc(survey->pool, 1, sizeof(*found));

	if (catalog_match(survey->catalog, pattern, found->events, &found->count, MOST_CANDIDATES,
			  err) < 0)
		return -1;
	for (size_t i = 0; i < found->count; i++)
		survey_add_event(survey, &survey->chosen, TOOL_EVENT, found->events[i].name);
	return 0;
}

static int choose_event(struct survey *survey, const char *name, struct error *err)
{
	struct catalog_entry entry;
	int found = catalog_parse(survey->catalog, name, &entry, err);
	bool generic = found > 0 && entry.source == FROM_PERF && !strpbrk(name, "_/") &&
		       (entry.event.generic.type || entry.obstacle);

	if (found == 0)
		found = survey_channel_role(survey, name)
				? 1
				: catalog_find(survey->catalog, SCOPE_UNCORE, name, &entry, err);
	if (found > 0)
		survey_add_event(survey, &survey->chosen, generic ? TOOL_PERF : TOOL_EVENT, name);
	if (found)
		return MIN(found, 0);
	catalog_unknown(survey->catalog, name, false, err);
	return error_remedy(err,
			    "%s; a group, preset or metric needs --likwid, --papi or --metrics",
			    err->remedy);
}

static int choose_name(struct survey *survey, const char *name, struct error *err)
{
	size_t before = survey->chosen.count;

	for_each (candidate, survey->defined)
		if (is_named(survey->pool, candidate, name))
			list_add(survey->pool, survey->chosen, candidate);

	bool defined = survey->chosen.count > before;

	if (!survey->catalog && !defined)
		survey_add_event(survey, &survey->chosen, TOOL_EVENT, name);
	if (!survey->catalog)
		return 0;
	if (strpbrk(name, "*?["))
		return choose_events(survey, name, err) < 0 && !defined ? -1 : 0;
	if (defined)
		return 0;
	/* The catalog knows some presets by what they should mean, which is the very question. */
	if (strncasecmp(name, "PAPI_", strlen("PAPI_")) == 0)
		return error_set(err, ERROR_USAGE, "give PAPI's papi_events.csv with --papi",
				 "no table of PAPI's that was read has %.100s for this CPU", name);
	return choose_event(survey, name, err);
}

static bool is_event(const char *name, const void *context)
{
	const struct survey *survey = context;
	struct catalog_entry entry;
	struct error ignored;

	return !survey->catalog || survey_channel_role(survey, name) ||
	       catalog_parse(survey->catalog, name, &entry, &ignored) > 0;
}

static int choose_formula(struct survey *survey, const char *formula, struct error *err)
{
	struct expression expression;

	if (expression_parse(&expression, survey->pool, formula, is_event, survey, err) < 0)
		return error_remedy(
			err, "%s; 'pmuaudit events' lists the names, and r01d1 is a raw event",
			err->remedy);
	if (!expression.names.count)
		return error_set(err, ERROR_USAGE, "correct the formula", "'%.100s' has no event",
				 formula);

	struct candidate *candidate =
		candidates_add(survey->pool, &survey->chosen, TOOL_METRIC, formula);

	candidate->formula = candidate->name;
	for_each (name, expression.names)
		candidate_add_term(survey->pool, candidate, name, TERM_EVENT)->event = name;
	return 0;
}

static int give_claim(struct survey *survey, struct candidate *candidate, const char *claims,
		      struct error *err)
{
	struct expression expression;

	candidate->claims = claims;
	if (!claims ||
	    expression_parse(&expression, survey->pool, claims, truth_is_name, NULL, err) == 0)
		return 0;
	return error_set(err, ERROR_USAGE, "'pmuaudit trust --quantities' lists the names",
			 "bad --claims: %s", err->cause);
}

static int choose_formulas(struct survey *survey, struct error *err)
{
	const struct args *args = survey->args;
	const char *formula;
	size_t count = 0;

	for (; (formula = args_nth(args, "formula", count)); count++)
		if (choose_formula(survey, formula, err) < 0 ||
		    give_claim(survey, survey->chosen.at[survey->chosen.count - 1],
			       args_nth(args, "claims", count), err) < 0)
			return -1;
	if (args_nth(args, "claims", count) ||
	    (args_has(args, "claims") && !args_nth(args, "claims", count - 1)))
		return error_set(err, ERROR_USAGE, "give one --claims for each --formula",
				 "--claims and --formula do not pair up");
	return 0;
}

/* Names may overlap, but two files may each have a metric of one name. */
static void drop_repeats(struct survey *survey)
{
	struct groups *seen = groups_new(survey->pool);
	size_t kept = 0;

	for_each (candidate, survey->chosen) {
		struct group *alike =
			groups_add(seen, candidate_label(survey->pool, candidate), candidate);
		bool repeated = false;

		for (size_t i = 0; i + 1 < alike->members.count; i++) {
			const struct candidate *earlier = alike->members.at[i];

			repeated |= earlier == candidate || !candidate->source ||
				    text_is(earlier->source, candidate->source);
		}
		if (!repeated)
			survey->chosen.at[kept++] = candidate;
	}
	survey->chosen.count = kept;
}

int survey_choose(struct survey *survey, struct error *err)
{
	const struct args *args = survey->args;
	bool events = args_has(args, "all") || args_has(args, "scan") ||
		      (args_has(args, "emit-profile") && !args->operand_count);
	bool files =
		args_has(args, "likwid") || args_has(args, "papi") || args_has(args, "metrics");

	if ((args->operand_count || files || !(events || args_has(args, "formula"))) &&
	    survey_read_definitions(survey, err) < 0)
		return -1;
	for (size_t i = 0; i < args->operand_count; i++)
		if (choose_name(survey, args->operands[i], err) < 0)
			return -1;
	if (!args->operand_count)
		survey->chosen = survey->defined;
	if (args_has(args, "all") && survey->catalog && choose_events(survey, "*", err) < 0)
		return -1;
	drop_repeats(survey);
	for_each (candidate, survey->chosen)
		survey_find_claim(survey, candidate);
	return choose_formulas(survey, err);
}
