/* The one event syntax: a name or numbers, then modifiers. docs/events.md describes it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/text.h"
#include "pmu/catalog/browse.h"
#include "pmu/registers.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

enum field {
	FIELD_CONFIG,
	FIELD_EVENT,
	FIELD_UMASK,
	FIELD_CMASK,
	FIELD_EDGE,
	FIELD_INVERT,
	FIELD_ANY,
	FIELD_REQUEST,
	FIELD_RESPONSE,
	FIELD_OFFCORE,
	FIELD_USER,
	FIELD_KERNEL,
	FIELD_ALSO_KERNEL,
	FIELD_IGNORED,
	FIELD_COUNT,
};

/* A flag may go without a value. A table of these ends with a row of zeros. */
struct setting {
	const char *name;
	enum field field;
	uint64_t most;
};

static const struct setting perf_terms[] = {
	{ "event", FIELD_EVENT, 0xfff },
	{ "umask", FIELD_UMASK, 0xff },
	{ "cmask", FIELD_CMASK, 0xff },
	{ "edge", FIELD_EDGE, 1 },
	{ "inv", FIELD_INVERT, 1 },
	{ "any", FIELD_ANY, 1 },
	{ "offcore_rsp", FIELD_OFFCORE, UINT64_MAX },
	{ "config", FIELD_CONFIG, UINT64_MAX },
	{ "config1", FIELD_OFFCORE, UINT64_MAX },
	{ "period", FIELD_IGNORED, UINT64_MAX },
	{ 0 },
};

static const struct setting modifiers[] = {
	/* libpfm4 writes c=1, and Intel's tools c1. */
	{ "c", FIELD_CMASK, 0xff },
	{ "e", FIELD_EDGE, 1 },
	{ "i", FIELD_INVERT, 1 },
	{ "t", FIELD_ANY, 1 },
	{ "u", FIELD_USER, 1 },
	{ "k", FIELD_KERNEL, 1 },
	{ "user", FIELD_USER, 1 },
	{ "sup", FIELD_KERNEL, 1 },
	{ "ocr_msr_val", FIELD_OFFCORE, UINT64_MAX },
	{ "sa", FIELD_IGNORED, UINT64_MAX }, /* VTune's sampling period */
	/* LIKWID's. Its users must name a counter; pmuaudit picks one by itself. */
	{ "threshold", FIELD_CMASK, 0xff },
	{ "edgedetect", FIELD_EDGE, 1 },
	{ "invert", FIELD_INVERT, 1 },
	{ "anythread", FIELD_ANY, 1 },
	{ "kernel", FIELD_ALSO_KERNEL, 1 },
	{ "match0", FIELD_REQUEST, OFFCORE_REQUESTS },
	{ "match1", FIELD_RESPONSE, UINT32_MAX },
	{ "pmc", FIELD_IGNORED, 31 },
	{ "fixc", FIELD_IGNORED, 31 },
	{ 0 },
};

struct parse {
	const struct profile *profile;
	const char *spelling;
	const char *name;  /* NULL if there are only numbers */
	const char *label; /* from a name= term */
	bool given[FIELD_COUNT];
	uint64_t values[FIELD_COUNT];
	struct error *err;
};

static void give(struct parse *parse, enum field field, uint64_t value)
{
	parse->given[field] = true;
	parse->values[field] = value;
}

static int malformed(const struct parse *parse, const char *what, const char *word)
{
	return error_set(parse->err, ERROR_USAGE, "docs/events.md describes the syntax",
			 "bad event '%s': %s '%s'", parse->spelling, what, word);
}

/* NAME=VALUE, NAMEVALUE, or NAME for a flag. Returns 1 if taken, 0 if it is not one, or -1. */
static int take_setting(struct parse *parse, const struct setting *settings, const char *word)
{
	for (const struct setting *each = settings; each->name; each++) {
		size_t length = strlen(each->name);
		uint64_t value = 1;

		if (strncasecmp(word, each->name, length) != 0)
			continue;

		const char *rest = word + length;
		bool assigned = *rest == '=';

		/* A lone letter is left to libpfm4, where :E and :I may be unit masks. */
		if (!*rest && (each->most != 1 || length == 1))
			continue;
		if (*rest && !assigned && (settings != modifiers || !text_to_u64(rest, &value)))
			continue;
		if ((assigned && !text_to_u64(rest + 1, &value)) || value > each->most)
			return error_set(parse->err, ERROR_USAGE, "write hexadecimal with 0x",
					 "bad event '%s': %s takes a number up to 0x%" PRIx64,
					 parse->spelling, each->name, each->most);
		give(parse, each->field, value);
		return 1;
	}
	return 0;
}

/* perf's letters. Its p asks for precise samples, which means nothing to a count. */
static bool take_letters(struct parse *parse, const char *word)
{
	if (!*word || word[strspn(word, "ukpUKP")])
		return false;
	if (strpbrk(word, "uU"))
		give(parse, FIELD_USER, 1);
	if (strpbrk(word, "kK"))
		give(parse, FIELD_KERNEL, 1);
	return true;
}

/* perf's r412e. It must have a digit, or words such as "read" would pass for numbers. */
static bool take_raw(struct parse *parse, const char *word)
{
	if ((*word != 'r' && *word != 'R') || !strpbrk(word, "0123456789"))
		return false;

	const char *digits = word + (strncasecmp(word + 1, "0x", 2) == 0 ? 3 : 1);
	size_t length = strspn(digits, HEX_DIGITS);

	if (length == 0 || length > 16 || digits[length])
		return false;
	give(parse, FIELD_CONFIG, strtoull(digits, NULL, 16));
	return true;
}

/* The T0 of SW_PREFETCH:T0 only looks like a modifier. */
static bool ends_in_unit_mask(const struct parse *parse, const char *text, const char *word)
{
	const char *colons = strstr(text, "::");
	struct catalog_entry unused;

	return strlen(word) > 1 && !strchr(word, '=') &&
	       libpfm_parse(&unused, parse->profile, colons ? colons + 2 : text);
}

static int parse_name(struct parse *parse, char *text)
{
	for (char *colon; (colon = strrchr(text, ':')); *colon = '\0') {
		const char *word = colon + 1;

		if (ends_in_unit_mask(parse, text, word))
			break;

		int taken = take_letters(parse, word) ? 1 : take_setting(parse, modifiers, word);

		if (taken < 0)
			return -1;
		if (taken == 0)
			break;
	}
	if (!take_raw(parse, text))
		parse->name = text;
	return 0;
}

static int parse_term(struct parse *parse, const char *term)
{
	int taken = take_raw(parse, term) ? 1 : take_setting(parse, perf_terms, term);

	if (taken != 0)
		return taken;
	if (strncasecmp(term, "name=", strlen("name=")) == 0 && term[strlen("name=")])
		parse->label = term + strlen("name=");
	else if (*term && !strchr(term, '=') && !parse->name)
		parse->name = term;
	else
		return malformed(parse, "unknown term", term);
	return 0;
}

/* cpu/TERM,.../LETTERS */
static int parse_terms(struct parse *parse, char *text)
{
	const char *pmu = strsep(&text, "/");
	char *terms = strsep(&text, "/");

	if (strcasecmp(pmu, "cpu") != 0 && strcasecmp(pmu, "cpu_core") != 0 &&
	    strcasecmp(pmu, "cpu_atom") != 0)
		return error_set(parse->err, ERROR_USAGE,
				 "write cpu/.../; only 'pmuaudit stat' counts other PMUs",
				 "bad event '%s': '%s' is not the core's PMU", parse->spelling,
				 pmu);
	if (!text)
		return malformed(parse, "no closing", "/");
	if (*text && !take_letters(parse, text + (*text == ':')))
		return malformed(parse, "unknown modifier", text);
	for (const char *term; (term = strsep(&terms, ","));)
		if (parse_term(parse, term + strspn(term, " ")) < 0)
			return -1;
	if (!parse->name && !parse->given[FIELD_EVENT] && !parse->given[FIELD_CONFIG])
		return malformed(parse, "no term", "event=");
	return 0;
}

/* With its PMU in front, a name is libpfm4's, whatever the other sources make of it. */
static int find(struct catalog *catalog, const struct parse *parse, struct catalog_entry *entry)
{
	const struct profile *profile = parse->profile;
	const char *colons = strstr(parse->name, "::");

	if (!colons)
		return catalog_find(catalog, SCOPE_CORE, parse->name, entry, parse->err);

	const char *pmu = libpfm_core_pmu(profile);
	size_t length = colons - parse->name;

	if (pmu && strlen(pmu) == length && strncasecmp(parse->name, pmu, length) == 0)
		return libpfm_parse(entry, profile, colons + 2);
	return error_set(
		parse->err, ERROR_USAGE, "leave out the prefix, or choose another --profile",
		"'%s' is for libpfm4's PMU %.*s, but the core PMU of %s is %s", parse->spelling,
		(int)length, parse->name, profile->name, pmu ? pmu : "unknown to it");
}

static void apply_rings(const struct parse *parse, struct pmu_event *event)
{
	if (parse->values[FIELD_ALSO_KERNEL])
		event->rings = RINGS_BOTH;
	else if (parse->values[FIELD_KERNEL])
		event->rings = parse->values[FIELD_USER] ? RINGS_BOTH : RINGS_KERNEL;
	else if (parse->values[FIELD_USER])
		event->rings = RINGS_USER;
}

static int apply_numbers(const struct parse *parse, struct pmu_event *event,
			 const struct pmu_family *family)
{
	const bool *given = parse->given;
	const uint64_t *values = parse->values;
	bool amd = family->vendor == VENDOR_AMD;
	uint64_t stray =
		given[FIELD_CONFIG] ? event_from_select(event, family, values[FIELD_CONFIG]) : 0;

	if (stray)
		return error_set(parse->err, ERROR_USAGE, "see 'pmuaudit decode --evtsel'",
				 "bad event '%s': pmuaudit never sets bits 0x%" PRIx64
				 " of an event select",
				 parse->spelling, stray);
	event->code = given[FIELD_EVENT] ? values[FIELD_EVENT] : event->code;
	event->umask = given[FIELD_UMASK] ? values[FIELD_UMASK] : event->umask;
	event->cmask = given[FIELD_CMASK] ? values[FIELD_CMASK] : event->cmask;
	event->edge = given[FIELD_EDGE] ? values[FIELD_EDGE] : event->edge;
	event->invert = given[FIELD_INVERT] ? values[FIELD_INVERT] : event->invert;
	event->any_thread = given[FIELD_ANY] ? values[FIELD_ANY] : event->any_thread;
	event->offcore = given[FIELD_OFFCORE] ? values[FIELD_OFFCORE] : event->offcore;
	/* LIKWID numbers the response bits from 0. */
	event->offcore |= values[FIELD_REQUEST] | values[FIELD_RESPONSE]
							  << (family->supplier_and_snoop ? 16 : 8);
	if (event->code > 0xff && !amd)
		return malformed(parse, "more than 8 bits, which only AMD has, in", "event=");
	if (event->any_thread && amd)
		return malformed(parse, "AMD has no", "any");

	if (given[FIELD_CONFIG] || given[FIELD_EVENT] || given[FIELD_UMASK])
		event->kind = event_selects_offcore(event, family) ? EVENT_OFFCORE : EVENT_CORE;
	/* perf would drop the mask without a word, and count something else. */
	if (event->offcore && event->kind != EVENT_OFFCORE) {
		error_set(parse->err, ERROR_USAGE, "this profile has no OFFCORE_RSP register",
			  "bad event '%s': event 0x%02x, umask 0x%02x takes no offcore mask here",
			  parse->spelling, event->code, event->umask);
		if (family->offcore_count)
			error_remedy(parse->err, "write event=0x%02x,umask=0x%02x",
				     family->offcore[0].code, family->offcore[0].umask);
		return -1;
	}
	return 0;
}

static bool gives_numbers(const struct parse *parse)
{
	for (enum field field = 0; field <= FIELD_OFFCORE; field++)
		if (parse->given[field])
			return true;
	return false;
}

int catalog_parse(struct catalog *catalog, const char *spelling, struct catalog_entry *entry,
		  struct error *err)
{
	struct parse parse = { .profile = catalog_profile(catalog),
			       .spelling = spelling,
			       .err = err };
	char text[EVENT_NAME_SIZE];

	if (snprintf(text, sizeof(text), "%s", spelling) >= (int)sizeof(text))
		return error_set(err, ERROR_USAGE, "use a shorter spelling, such as its numbers",
				 "the event '%.40s...' is longer than %zu characters", spelling,
				 sizeof(text) - 1);
	if ((strchr(text, '/') ? parse_terms(&parse, text) : parse_name(&parse, text)) < 0)
		return -1;

	*entry = (struct catalog_entry){ .source = FROM_PERF };
	snprintf(entry->event.name, sizeof(entry->event.name), "%s", spelling);

	int found = parse.name ? find(catalog, &parse, entry) : 1;

	if (found <= 0)
		return found;
	if (entry->event.kind == EVENT_SOFTWARE && gives_numbers(&parse))
		return malformed(&parse, "only :u and :k apply to", parse.name);
	if (apply_numbers(&parse, &entry->event, parse.profile->family) < 0)
		return -1;
	apply_rings(&parse, &entry->event);
	entry->modified = gives_numbers(&parse);
	catalog_give_role(catalog, &entry->event);
	if (parse.label)
		snprintf(entry->event.name, sizeof(entry->event.name), "%s", parse.label);
	return 1;
}
