/* For each input: what its events count, the units, the sums and the ratios; then the advice. */
#include <string.h>

#include "bench/report/sums.h"
#include "bench/report/units.h"
#include "bench/verdict/sums.h"
#include "msr/base/text.h"

#define SENTENCE_SIZE 1024
#define MOST_NAMED    6

static void append_role_words(char *text, const char *role)
{
	char population[ROLE_SIZE], sources[256];
	struct role known;

	sources_words(role_sources(role), sources, sizeof(sources));
	if (!role_parse(role, &known))
		text_append(text, SENTENCE_SIZE, "%s requests", role_population(role, population));
	else
		text_append(text, SENTENCE_SIZE, "%s%s",
			    known.population <= POPULATION_RFO ? "demand " : "",
			    population_words(known.population));
	text_append(text, SENTENCE_SIZE, " served from %s", sources);
}

/* What holds for many events is said once. */
static void add_scopes(struct page *page, const json_t *events)
{
	static const struct {
		const char *key, *start, *words;
	} facts[] = {
		{ "scope", "task", "Core events cover the program's own threads." },
		{ "scope", "cpu", "Core events cover all that ran on the counted CPUs." },
		{ "scope", "shared-cache", "L3 events cover every core that shares the cache." },
		{ "scope", "socket",
		  "Uncore events cover whole sockets: every program, the kernel and I/O." },
		{ "rings", "user", "Those limited to user mode (:u) leave out the kernel." },
		{ "rings", "kernel", "Those limited to kernel mode (:k) leave out the program." },
		{ "rings", "guest", "Those with :G count in virtual machines." },
		{ "role", "load.",
		  "Retired loads leave out stores, prefetches, page walks and speculation." },
		{ "role", "read.", "Demand reads take in page walks and speculation." },
	};
	char text[SENTENCE_SIZE] = "";
	const json_t *event;
	size_t i;

	json_array_foreach (events, i, event)
		if (*field_text(event, "role") && !*field_text(event, "scope"))
			snprintf(text, sizeof(text),
				 "Core events cover the threads or CPUs that the tool was given.");
	for (size_t fact = 0; fact < ARRAY_SIZE(facts); fact++)
		json_array_foreach (events, i, event)
			if (*field_text(event, "role") && !strstr(text, facts[fact].words) &&
			    strncmp(field_text(event, facts[fact].key), facts[fact].start,
				    strlen(facts[fact].start)) == 0)
				text_join(text, sizeof(text), " ", facts[fact].words);
	if (*text)
		page_text(page, "Scope: %s", text);
}

static void append_field(char *text, const char *before, const json_t *event, const char *key)
{
	if (*field_text(event, key))
		text_append(text, SENTENCE_SIZE, " %s%s.", before, field_text(event, key));
}

static const char *describe(const json_t *event, char text[SENTENCE_SIZE])
{
	const char *role = field_text(event, "role");

	*text = '\0';
	if (json_object_get(event, "aside")) {
		append_field(text, "In no total: ", event, "aside");
		return text + (*text == ' ');
	}
	text_append(text, SENTENCE_SIZE, "%s: %s", role, field_text(event, "includes"));
	if (!*field_text(event, "includes") && role_sources(role))
		append_role_words(text, role);
	if (*field_text(event, "excludes"))
		text_append(text, SENTENCE_SIZE, "; not %s", field_text(event, "excludes"));
	text_append(text, SENTENCE_SIZE, ".");
	append_field(text, "Depends on the CPU: ", event, "assumed");
	append_field(text, "Converted from ", event, "converted_from");
	if (field_number(event, "period"))
		text_append(text, SENTENCE_SIZE, " Sampled.");
	if (!field_is(event, "status", STATUS_COUNTED))
		text_append(text, SENTENCE_SIZE, " It is unmeasured, which is not 0.");
	else if (*field_text(event, "zero"))
		text_append(text, SENTENCE_SIZE, " This zero is %s: %s.", field_text(event, "zero"),
			    field_text(event, "zero_reason"));
	return text;
}

static void add_event(struct page *page, const json_t *event)
{
	char text[SENTENCE_SIZE] = "";

	if (*field_text(event, "measure"))
		text_append(text, sizeof(text), " (%s)", field_text(event, "measure"));
	if (json_object_get(event, "running"))
		text_append(text, sizeof(text), " (ran %.1f%%)", field_number(event, "running"));
	page_row(page);
	page_cell(page, "%s",
		  field_is(event, "status", STATUS_COUNTED) ? AMOUNT(field_number(event, "value"))
							    : field_text(event, "status"));
	page_cell(page, "%s%s", field_text(event, "event"), text);
	if (!*field_text(event, "role"))
		return;
	page_row(page);
	page_cell(page, "%s", "");
	page_cell(page, "%s", describe(event, text));
}

static void add_events(struct page *page, const json_t *experiment, bool verbose)
{
	const json_t *events = json_object_get(experiment, "events"), *event;
	char others[SENTENCE_SIZE] = "";
	size_t i, shown = 0, hidden = 0;

	json_array_foreach (events, i, event) {
		if (!verbose && !*field_text(event, "role")) {
			if (hidden++ < MOST_NAMED)
				text_join(others, sizeof(others), ", ", field_text(event, "event"));
			continue;
		}
		if (shown++ == 0) {
			page_table(page);
			page_column(page, ALIGN_RIGHT, "Count");
			page_column(page, ALIGN_LEFT, "Event, and what it counts");
		}
		add_event(page, event);
	}
	add_scopes(page, events);
	if (hidden > MOST_NAMED)
		text_append(others, sizeof(others), " and %zu more", hidden - MOST_NAMED);
	if (hidden)
		page_text(page, "Read, but in no sum that is known (-v shows their counts): %s.",
			  others);
}

static void add_ratios(struct page *page, const json_t *experiment)
{
	json_t *ratios = json_object_get(experiment, "metrics");
	const json_t *ratio;
	const char *name;
	size_t shown = 0;

	json_object_foreach (ratios, name, ratio) {
		if (!json_is_number(json_object_get(ratio, "value")))
			continue;
		if (shown++ == 0) {
			page_table(page);
			page_column(page, ALIGN_LEFT, "Ratio");
			page_column(page, ALIGN_RIGHT, "Value");
			page_column(page, ALIGN_LEFT, "Formula");
		}
		page_row(page);
		page_cell(page, "%s", name);
		page_cell(page, "%.1f%%", 100 * field_number(ratio, "value"));
		page_cell(page, "%s", field_text(ratio, "formula"));
	}
}

static void add_source(struct page *page, const json_t *record, const json_t *experiment)
{
	const json_t *machine = json_object_get(record, "machine");
	const char *profile = field_text(experiment, "profile");
	char text[SENTENCE_SIZE] = "";

	text_append(text, sizeof(text), "Read as %s", field_text(experiment, "from"));
	if (field_number(experiment, "seconds") > 0)
		text_append(text, sizeof(text), ", counted for %.4g s",
			    field_number(experiment, "seconds"));
	text_append(text, sizeof(text), ".");
	if (!*field_text(machine, "cpu"))
		append_field(text, "CPU: ", experiment, "cpu");
	if (!*field_text(machine, "profile"))
		append_field(text, "Profile: ", experiment, "profile");
	if (field_is(experiment, "maker", "not-x86"))
		text_append(text, sizeof(text),
			    " This looks like no x86 CPU, so of perf's aliases only those of L1 "
			    "are taken.");
	else if (field_is(experiment, "maker", "amd"))
		text_append(text, sizeof(text),
			    " This looks like an AMD CPU; --profile NAME adds its meanings.");
	else if (*field_text(experiment, "generation"))
		text_append(text, sizeof(text), " %s shows that the CPU is %s.",
			    field_text(experiment, "generation_clue"),
			    field_text(experiment, "generation"));
	else if (!*profile)
		text_append(text, sizeof(text),
			    " %s, so events are taken by their names; --profile NAME adds its "
			    "meanings and errata.",
			    *field_text(experiment, "cpu") ? "No profile covers this CPU"
							   : "The CPU is not named");
	page_heading(page, "%s", field_text(experiment, "name"));
	page_text(page, "%s", text);
}

static void fill(struct page *page, const json_t *record, bool verbose)
{
	const json_t *experiment;
	size_t i;

	json_array_foreach (json_object_get(record, "experiments"), i, experiment) {
		add_source(page, record, experiment);
		add_events(page, experiment, verbose);
		units_add_tables(page, experiment, verbose);
		sums_add_table(page, experiment);
		add_ratios(page, experiment);
		sums_add_advice(page, experiment);
	}
}

const struct view view_explain = {
	.command = "explain",
	.fill = fill,
};
