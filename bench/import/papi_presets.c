/* PAPI's papi_events.csv: runs of CPU lines, each followed by the PRESET lines for those CPUs. */
#include <string.h>

#include "bench/import/definitions.h"
#include "bench/judge/expression.h"
#include "pmu/pattern.h"

#define MOST_FIELDS 64
#define REMEDY	    "correct the table"

struct preset_reader {
	const struct definitions *into;
	const char *pmu;
	bool among_cpus, applies, any_preset;
	size_t first, lines; /* of its candidates; read so far */
};

/*
 * Splits it in place, up to the notes, which may hold commas. Returns the number of fields. Empty
 * ones are dropped, as PAPI drops them.
 */
static size_t split(char *line, char **fields)
{
	size_t count = 0;

	for (char *field; count < MOST_FIELDS && (field = strsep(&line, ","));) {
		field += strspn(field, " \t\"'");
		for (char *end = field + strlen(field); end > field && strchr(" \t\"'", end[-1]);)
			*--end = '\0';
		if (*field == '#' || pattern_matches("NOTE|SDESC|LDESC", field))
			break;
		if (*field)
			fields[count++] = field;
	}
	return count;
}

/* NULL for a type that PAPI does not have. */
static const char *formula_of(struct pool *pool, const char *type, size_t events)
{
	const char *formula = "N0";
	bool adds = pattern_matches("DERIVED_ADD?(_PS)", type);

	if (pattern_matches("NOT_DERIVED|DERIVED_CMPD|DERIVED_PS", type))
		return formula;
	if (!adds && !pattern_matches("DERIVED_SUB", type))
		return NULL;
	for (size_t i = 1; i < events; i++)
		formula = pool_format(pool, "%s %c N%zu", formula, adds ? '+' : '-', i);
	return formula;
}

static struct candidate *find_preset(const struct preset_reader *reader, const char *name)
{
	const struct candidates *all = reader->into->candidates;

	for (size_t i = reader->first; i < all->count; i++)
		if (text_is(all->at[i]->name, name))
			return all->at[i];
	return NULL;
}

/* Fills in all but the name and the source. `fields` start with the type. */
static int define(struct pool *pool, struct candidate *preset, char **fields, size_t count,
		  struct error *err)
{
	bool postfix = pattern_matches("DERIVED_POSTFIX", fields[0]);
	size_t first = postfix || pattern_matches("DERIVED_INFIX", fields[0]) ? 2 : 1;
	struct expression expression;

	if (count <= first)
		return error_set(err, ERROR_USAGE, REMEDY, "the preset has no event");
	preset->syntax = postfix ? SYNTAX_POSTFIX : SYNTAX_LIKWID;
	preset->formula = first == 2 ? pool_text(pool, fields[1])
				     : formula_of(pool, fields[0], count - first);
	if (!preset->formula)
		return error_set(err, ERROR_USAGE, REMEDY, "'%.100s' is no type of preset",
				 fields[0]);
	if (expression_parse_as(&expression, pool, preset->syntax, preset->formula, NULL, NULL,
				err) < 0)
		return -1;
	for_each (name, expression.names) {
		uint64_t index;

		if (*name == 'N' && text_to_u64(name + 1, &index) && index < count - first)
			candidate_add_term(pool, preset, name, TERM_EVENT)->event =
				pool_text(pool, fields[first + index]);
		else
			candidate_obstruct(pool, preset,
					   "Its formula has %s, which is none of its events.",
					   name);
	}
	if (pattern_matches("*_PS", fields[0]))
		candidate_obstruct(pool, preset, "It is a rate by the clock's frequency.");
	return 0;
}

/* Of two definitions of one preset, the later holds. */
static int take_preset(struct preset_reader *reader, char **fields, size_t count, size_t number,
		       struct error *err)
{
	struct pool *scratch = reader->applies ? NULL : pool_new();
	struct candidate preset = { .tool = TOOL_PAPI, .scale = 1 };
	int status =
		define(scratch ? scratch : reader->into->pool, &preset, fields + 2, count - 2, err);

	pool_free(scratch);
	if (status < 0 || !reader->applies)
		return status;

	struct candidate *kept = find_preset(reader, fields[1]);

	if (!kept && !(kept = definitions_add(reader->into, TOOL_PAPI, fields[1], number, err)))
		return -1;
	preset.name = kept->name;
	preset.source = kept->source;
	*kept = preset;
	return 0;
}

static int take_line(void *self, char *line, size_t number, struct error *err)
{
	struct preset_reader *reader = self;
	char *fields[MOST_FIELDS];
	size_t count = split(line, fields);

	reader->lines = number;
	if (!count)
		return 0;
	if (count == MOST_FIELDS)
		return error_set(err, ERROR_USAGE, REMEDY, "more than %d fields", MOST_FIELDS - 1);
	if (pattern_matches("CPU", fields[0]) && count > 1) {
		reader->applies = (reader->among_cpus && reader->applies) ||
				  strcasecmp(fields[1], or_empty(reader->pmu)) == 0;
		reader->among_cpus = true;
		return 0;
	}
	if (!pattern_matches("PRESET|EVENT", fields[0]) || count < 3)
		return error_set(err, ERROR_USAGE, "give PAPI's papi_events.csv, with commas",
				 "'%.100s' starts neither CPU,NAME nor PRESET,NAME,TYPE,EVENT",
				 fields[0]);
	reader->among_cpus = false;
	reader->any_preset = true;
	return take_preset(reader, fields, count, number, err);
}

int papi_presets_read(const struct definitions *into, FILE *file, const char *pmu,
		      struct error *err)
{
	struct preset_reader reader = { into, pmu, .first = into->candidates->count };

	if (definitions_each_line(into, file, take_line, &reader, err) < 0)
		return -1;
	if (reader.any_preset)
		return 0;
	error_set(err, ERROR_USAGE, "give PAPI's papi_events.csv",
		  "the file ends without a PRESET");
	return definitions_fail(into, MAX(reader.lines, 1), err);
}
