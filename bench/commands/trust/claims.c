/* From a name and its unit to what it claims. */
#include <string.h>

#include "bench/commands/trust/survey.h"
#include "bench/judge/trust/truth.h"
#include "pmu/catalog/browse.h"
#include "pmu/pattern.h"

struct unit {
	const char *kind; /* a row of `kinds` */
	double size;
	bool per_second;
};

static const char *const kinds[] = { "B?(yte?(s))", "FLOP?(s)", "?(U)OPS", "FLOP?(s)/B?(yte?(s))" };

static const struct {
	const char *prefix;
	double size;
} prefixes[] = {
	{ "", 1 },     { "k", 1e3 },  { "K", 1e3 },  { "M", 1e6 },  { "G", 1e9 },
	{ "T", 1e12 }, { "Ki", KIB }, { "Mi", MIB }, { "Gi", GIB },
};

/* A plain number has no kind. False if the unit is not known. */
static bool read_unit(struct pool *pool, const char *text, struct unit *unit)
{
	size_t length = strlen(text);

	*unit = (struct unit){ NULL, text_is(text, "%") ? 0.01 : 1,
			       pattern_matches("*/s?(ec)", text) };
	if (!*text || pattern_matches("%|per_instr", text))
		return true;
	text = pool_format(pool, "%.*s",
			   (int)(unit->per_second ? strrchr(text, '/') - text : (long)length),
			   text);
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		size_t skipped = strlen(prefixes[i].prefix);

		for (size_t j = 0; j < ARRAY_SIZE(kinds); j++) {
			if (strncmp(text, prefixes[i].prefix, skipped) != 0 ||
			    !pattern_matches(kinds[j], text + skipped))
				continue;
			unit->kind = kinds[j];
			unit->size = prefixes[i].size;
			return true;
		}
	}
	return false;
}

static void apply(struct pool *pool, struct candidate *candidate, const struct claim *claim)
{
	const char *stated = candidate->unit ? candidate->unit : or_empty(claim->unit);
	struct unit usual, unit;

	if (claim->untested) {
		candidate->obstacle = claim->untested;
		return;
	}
	if (!read_unit(pool, or_empty(claim->unit), &usual) || !read_unit(pool, stated, &unit) ||
	    unit.kind != usual.kind) {
		candidate_obstruct(pool, candidate,
				   "Its unit, %s, is not one that is known for it.", stated);
		return;
	}
	/* "Memory bandwidth" might be in any unit. */
	if (!candidate->unit && candidate->tool == TOOL_LIKWID && unit.kind &&
	    unit.kind != kinds[3]) {
		candidate_obstruct(pool, candidate, "Its name states no unit.");
		return;
	}
	candidate->claims = claim->claims;
	candidate->may_add = claim->may_add;
	candidate->scale /= unit.size;
	candidate->per_second = unit.per_second;
}

static bool has_event(const struct candidate *candidate, const char *pattern)
{
	for_each (term, candidate->terms)
		if (term->event && pattern_matches(pattern, term->event))
			return true;
	return false;
}

static const struct claim *find_row(const struct survey *survey, const struct candidate *candidate,
				    const char *name)
{
	const struct claim_file *file = &survey->claims;
	const struct claims *tables[] = { [TOOL_PERF] = &file->perf,
					  [TOOL_LIKWID] = &file->likwid,
					  [TOOL_PAPI] = &file->papi,
					  [TOOL_METRIC] = &file->metric,
					  [TOOL_EVENT] = &file->event };

	for_each (row, *tables[candidate->tool])
		if (pattern_matches(row.names, name) &&
		    (!row.groups || pattern_matches(row.groups, or_empty(candidate->group))) &&
		    (!row.events || has_event(candidate, row.events)))
			return &tables[candidate->tool]->at[row_index];
	return NULL;
}

/* A list's event with a profile's encoding may have it by mistake, so it does not get the role. */
static void claim_by_role(const struct survey *survey, struct candidate *candidate)
{
	const struct profile *profile = survey->session->profile;
	struct catalog_entry entry;
	struct error ignored;
	size_t sharing = 0;

	if (catalog_parse(survey->catalog, candidate->name, &entry, &ignored) <= 0 ||
	    (entry.source != FROM_PROFILE && entry.source != FROM_PERF))
		return;
	for (size_t i = 0; i < profile->event_count; i++)
		sharing += profile->events[i].role == entry.event.role;
	if (sharing == 1 && !truth_of_role(survey->pool, entry.event.role, entry.event.maybe,
					   &candidate->claims, &candidate->may_add))
		candidate->claims = candidate->may_add = NULL;
}

static void find_twin(const struct survey *survey, struct candidate *candidate)
{
	struct catalog_cursor cursor = { .scope = SCOPE_CORE };
	struct catalog_entry own, other;
	struct error ignored;

	if (catalog_parse(survey->catalog, candidate->name, &own, &ignored) <= 0)
		return;
	while (!candidate->twin && catalog_next(survey->catalog, &cursor, &other, &ignored) > 0) {
		const struct claim *claim = entry_same_encoding(&own, &other)
						    ? find_row(survey, candidate, other.event.name)
						    : NULL;

		if (claim && !text_is(claim->claims, candidate->claims))
			candidate->twin = pool_text(survey->pool, other.event.name);
	}
}

void survey_find_claim(const struct survey *survey, struct candidate *candidate)
{
	const char *name = candidate->name;
	size_t length = strlen(name);

	if (candidate->tool == TOOL_LIKWID && candidate->unit)
		length = (size_t)(strrchr(name, '[') - name);
	if (candidate->tool == TOOL_PERF)
		length = strcspn(name, ":");
	while (length && name[length - 1] == ' ')
		length--;

	const struct claim *claim =
		find_row(survey, candidate, pool_format(survey->pool, "%.*s", (int)length, name));

	if (claim)
		apply(survey->pool, candidate, claim);
	else if (candidate->formula)
		candidate->obstacle = "What this name claims is not known.";
	if (candidate->tool != TOOL_EVENT || !survey->catalog)
		return;
	if (claim)
		find_twin(survey, candidate);
	else
		claim_by_role(survey, candidate);
}

const struct role *survey_channel_role(const struct survey *survey, const char *event)
{
	for_each (row, survey->claims.channel_events)
		if (pattern_matches(row.name, event))
			return role_named(row.means);
	return NULL;
}
