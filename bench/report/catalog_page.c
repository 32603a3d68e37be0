/* The pages of `events`. */
#include <string.h>

#include "bench/record/record.h"
#include "bench/report/catalog.h"
#include "bench/report/page.h"
#include "msr/base/text.h"

#define CELL_SIZE	256
#define ENCODING(event) encoding(event, (char[CELL_SIZE]){ 0 })

static bool has(const json_t *object, const char *key)
{
	return *field_text(object, key) != '\0';
}

static void append_byte(char *text, const char *before, const char *hex)
{
	text_append(text, CELL_SIZE, "%s%s%s", before, strlen(hex) == 3 ? "0" : "", hex + 2);
}

/* "2e/41", "b7/01 0x4001" or "a3/04 c4". */
static const char *encoding(const json_t *event, char text[CELL_SIZE])
{
	static const char *const flags[] = { "edge", "invert", "any_thread" };

	if (!has(event, "event"))
		return "-";
	append_byte(text, "", field_text(event, "event"));
	append_byte(text, "/", field_text(event, "umask"));
	if (has(event, "offcore"))
		text_join(text, CELL_SIZE, " ", field_text(event, "offcore"));
	if (has(event, "cmask") && !field_is(event, "cmask", "0x0"))
		text_append(text, CELL_SIZE, " cmask=%s", field_text(event, "cmask"));
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (json_is_true(json_object_get(event, flags[i])))
			text_join(text, CELL_SIZE, " ", flags[i]);
	return text;
}

static void add_title(struct page *page, const json_t *document)
{
	const json_t *sources = json_object_get(document, "sources");

	page_heading(page, "Profile %s", field_text(document, "profile"));
	page_text(page, "%s", field_text(document, "description"));
	if (has(sources, "intel"))
		page_text(page, "Intel's lists: %s", field_text(sources, "intel"));
	if (has(sources, "libpfm4"))
		page_text(page, "libpfm4's tables: %s", field_text(sources, "libpfm4"));
}

static void add_notes(struct page *page, const json_t *document)
{
	const json_t *note;
	size_t i;

	json_array_foreach (json_object_get(document, "notes"), i, note)
		page_item(page, "note", "%s", json_string_value(note));
}

static void add_group(struct page *page, const json_t *event, bool verbose)
{
	static const struct {
		const char *source, *words;
	} origins[] = {
		{ "profile", "the profile" },
		{ "intel", "Intel's lists" },
		{ "libpfm4", "libpfm4" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(origins); i++)
		if (field_is(event, "source", origins[i].source))
			page_heading(page, "%s events from %s",
				     has(event, "unit") ? "Uncore" : "Core", origins[i].words);
	if (verbose)
		return;
	page_table(page);
	if (field_is(event, "source", "profile"))
		page_column(page, ALIGN_LEFT, "role");
	page_column(page, ALIGN_LEFT, "event/umask");
	page_column(page, ALIGN_LEFT, "name");
}

static bool same_group(const json_t *a, const json_t *b)
{
	return field_is(a, "source", field_text(b, "source")) &&
	       field_is(a, "kind", field_text(b, "kind"));
}

static void add_row(struct page *page, const json_t *event)
{
	page_row(page);
	if (field_is(event, "source", "profile"))
		page_cell(page, "%s", has(event, "role") ? field_text(event, "role") : "-");
	page_cell(page, "%s", ENCODING(event));
	page_cell(page, "%s", field_text(event, "name"));
}

static void add_paragraph(struct page *page, const json_t *event)
{
	page_heading(page, "%s", field_text(event, "name"));
	page_item(page, "", "%s%s%s", ENCODING(event), has(event, "role") ? ", role " : "",
		  field_text(event, "role"));
	if (has(event, "description"))
		page_item(page, "", "%s", field_text(event, "description"));
}

static void add_events(struct page *page, const json_t *events, bool verbose)
{
	const json_t *event, *before = NULL;
	size_t i;

	json_array_foreach (events, i, event) {
		if (!before || !same_group(before, event))
			add_group(page, event, verbose);
		(verbose ? add_paragraph : add_row)(page, event);
		before = event;
	}
}

void page_add_event_list(struct page *page, const json_t *document, bool verbose)
{
	const json_t *events = json_object_get(document, "events");
	size_t count = json_array_size(events);

	add_title(page, document);
	add_events(page, events, verbose);
	page_heading(page, "%s event%s", GROUPED(count), count == 1 ? "" : "s");
	page_text(page, "Give an exact name to see all about it%s.",
		  verbose ? "" : ", or -v for descriptions");
	add_notes(page, document);
}

static void add_fact(struct page *page, const char *label, const char *text)
{
	if (!*text)
		return;
	page_row(page);
	page_cell(page, "%s", label);
	page_cell(page, "%s", text);
}

static void add_numbers(struct page *page, const json_t *event)
{
	static const char *const keys[] = {
		"event", "umask", "offcore", "cmask", "msr", "msr_value"
	};
	static const char *const flags[] = { "edge", "invert", "any_thread", "deprecated" };
	const json_t *counter;
	char text[CELL_SIZE] = "";
	uint64_t counters = 0;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(keys); i++)
		if (has(event, keys[i]) && (i < 2 || !field_is(event, keys[i], "0x0")))
			text_append(text, sizeof(text), "%s%s %s", *text ? ", " : "", keys[i],
				    field_text(event, keys[i]));
	for (i = 0; i < ARRAY_SIZE(flags); i++)
		if (json_is_true(json_object_get(event, flags[i])))
			text_join(text, sizeof(text), ", ", flags[i]);
	add_fact(page, "encoding", text);
	json_array_foreach (json_object_get(event, "counters"), i, counter)
		counters |= BIT(json_integer_value(counter));
	add_fact(page, "counters",
		 json_is_true(json_object_get(event, "fixed")) ? "a fixed one"
							       : BIT_LIST(counters));
}

static void add_cautions(struct page *page, const json_t *event)
{
	const json_t *each;
	size_t i;

	json_array_foreach (json_object_get(event, "errata"), i, each) {
		page_row(page);
		page_cell(page, "erratum");
		page_cell(page, "%s: %s", field_text(each, "id"),
			  has(each, "text") ? field_text(each, "text")
					    : "see Intel's specification update");
	}
	json_array_foreach (json_object_get(event, "conflicts"), i, each) {
		page_row(page);
		page_cell(page, "conflict");
		page_cell(page, "%s has %s for %s (%s)", field_text(each, "source"), ENCODING(each),
			  field_text(each, "name"), field_text(each, "difference"));
	}
	json_array_foreach (json_object_get(json_object_get(event, "mask"), "warnings"), i, each)
		add_fact(page, "warning", field_text(each, "text"));
	if (has(event, "uncountable")) {
		page_row(page);
		page_cell(page, "uncountable");
		page_cell(page, "it %s", field_text(event, "uncountable"));
	}
}

void page_add_event(struct page *page, const json_t *document)
{
	static const char *const facts[] = { "role", "includes", "excludes", "unit", "filter" };
	const json_t *event, *line;
	size_t i, j;

	json_array_foreach (json_object_get(document, "events"), i, event) {
		const json_t *wrmsr = json_object_get(event, "wrmsr");

		page_heading(page, "%s on %s", field_text(event, "name"),
			     field_text(document, "profile"));
		if (has(event, "description"))
			page_text(page, "%s", field_text(event, "description"));
		page_table(page);
		page_column(page, ALIGN_LEFT, "%s", "");
		page_column(page, ALIGN_LEFT, "%s", "");
		add_fact(page, "source", field_text(event, "source"));
		add_numbers(page, event);
		add_fact(page, "mask matches",
			 field_text(json_object_get(event, "mask"), "matches"));
		for (j = 0; j < ARRAY_SIZE(facts); j++)
			add_fact(page, facts[j], field_text(event, facts[j]));
		add_cautions(page, event);
		if (has(event, "perf")) {
			page_heading(page, "With perf:");
			page_code(page, "perf stat %s-e %s", has(event, "unit") ? "-a " : "",
				  field_text(event, "perf"));
		}
		if (json_array_size(wrmsr))
			page_heading(page, "With msr-tools, if the counter is free and its global "
					   "enable bit set:");
		json_array_foreach (wrmsr, j, line)
			page_code(page, "%s", json_string_value(line));
	}
	add_notes(page, document);
}

static void add_reading(struct page *page, const json_t *reading, const char *first_name)
{
	const char *name = field_text(reading, "name");
	char bare[KEY_SIZE], first[KEY_SIZE];
	bool renamed = strcmp(name_bare(name, bare), name_bare(first_name, first)) != 0;

	page_row(page);
	page_cell(page, "  %s", field_text(reading, "source"));
	page_cell(page, "%s", ENCODING(reading));
	page_cell(page, "%s%s%s", field_text(reading, "difference"), renamed ? ", as " : "",
		  renamed ? name : "");
}

void page_add_conflicts(struct page *page, const json_t *document)
{
	const json_t *events = json_object_get(document, "events"), *event, *other;
	size_t i, j;

	add_title(page, document);
	json_array_foreach (events, i, event) {
		const char *name = field_text(event, "name");

		page_heading(page, "%s", name);
		page_table(page);
		for (j = 0; j < 3; j++)
			page_column(page, ALIGN_LEFT, "%s", "");
		add_reading(page, event, name);
		json_array_foreach (json_object_get(event, "conflicts"), j, other)
			add_reading(page, other, name);
	}
	page_heading(page, "%s conflict%s", GROUPED(json_array_size(events)),
		     json_array_size(events) == 1 ? "" : "s");
	if (json_array_size(events))
		page_text(page, "The first line of each is what pmuaudit counts under that name.");
	add_notes(page, document);
}

void page_add_metrics(struct page *page, const json_t *document)
{
	const json_t *metric;
	size_t i;

	add_title(page, document);
	page_heading(page, "Miss ratios of demand loads");
	json_array_foreach (json_object_get(document, "metrics"), i, metric) {
		const char *name = field_text(metric, "name");

		if (has(metric, "unavailable"))
			page_item(page, name, "cannot be computed: %s",
				  field_text(metric, "unavailable"));
		else
			page_item(page, name, "= %s%s%s", field_text(metric, "formula"),
				  has(metric, "note") ? "; " : "", field_text(metric, "note"));
	}
	add_events(page, json_object_get(document, "events"), false);
	add_notes(page, document);
}

void page_add_profiles(struct page *page, const json_t *document)
{
	const json_t *profile;
	size_t i;

	page_table(page);
	page_column(page, ALIGN_LEFT, "profile");
	page_column(page, ALIGN_LEFT, "for");
	json_array_foreach (json_object_get(document, "profiles"), i, profile)
		add_fact(page, field_text(profile, "name"), field_text(profile, "description"));
}
