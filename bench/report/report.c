#include "bench/report/report.h"

#include <string.h>

#include "bench/record/load.h"
#include "msr/base/text.h"

#define ENTRY(name) extern const struct view view_##name;
#include "views.inc"
#undef ENTRY
#define ENTRY(name) extern const struct format format_##name;
#include "formats.inc"
#undef ENTRY

static const struct view *const views[] = {
#define ENTRY(name) &view_##name,
#include "views.inc"
#undef ENTRY
	NULL,
};

static const struct format *const formats[] = {
#define ENTRY(name) &format_##name,
#include "formats.inc"
#undef ENTRY
};

const struct format *format_at(size_t index)
{
	return index < ARRAY_SIZE(formats) ? formats[index] : NULL;
}

const struct format *format_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (strcasecmp(formats[i]->name, name) == 0)
			return formats[i];
	return NULL;
}

static const struct view *view_of(const json_t *record)
{
	for (size_t i = 0; views[i]; i++)
		if (strcmp(views[i]->command, record_command(record)) == 0)
			return views[i];
	return NULL;
}

const char *report_origin(const json_t *record)
{
	if (field_is(record, "origin", "simulated"))
		return "SIMULATED: these figures come from a model, not from hardware";
	if (field_is(record, "origin", "imported"))
		return "IMPORTED: these counts were read from another tool's output";
	if (field_is(json_object_get(record, "machine"), "backend", "none"))
		return "MEASURED on the machine itself, without counters";
	return "MEASURED on the machine itself";
}

void report_add_machine_line(struct page *page, const json_t *record)
{
	static const struct {
		const char *key, *before;
	} facts[] = {
		{ "cpu", "" },
		{ "profile", "profile " },
		{ "backend", "backend " },
		{ "prefetch", "prefetchers " },
	};
	const json_t *machine = json_object_get(record, "machine");
	const json_t *fault;
	char line[512] = "";
	size_t i;

	for (i = 0; i < ARRAY_SIZE(facts); i++)
		if (*field_text(machine, facts[i].key))
			text_append(line, sizeof(line), "%s%s%s", *line ? ", " : "",
				    facts[i].before, field_text(machine, facts[i].key));
	json_array_foreach (json_object_get(machine, "faults"), i, fault)
		if (json_is_string(fault))
			text_append(line, sizeof(line), ", fault %s", json_string_value(fault));
	if (*line)
		page_text(page, "%s", line);
}

void report_add_origin(struct page *page, const json_t *record)
{
	page_heading(page, "%s", report_origin(record));
	report_add_machine_line(page, record);
}

void report_add_body(struct page *page, const json_t *record, bool verbose)
{
	const struct view *view = view_of(record);

	if (view)
		view->fill(page, record, verbose);
}

/* Findings that say the same of several experiments are shown once. */
static json_t *group_findings(const json_t *record, const char *result)
{
	json_t *groups = json_object();
	const json_t *finding;
	size_t i;

	json_array_foreach (json_object_get(record, "findings"), i, finding) {
		const char *text = field_text(finding, "text");

		if (!field_is(finding, "result", result))
			continue;
		if (!json_object_get(groups, text))
			json_object_set_new(groups, text, json_array());
		json_array_append(json_object_get(groups, text), (json_t *)finding);
	}
	return groups;
}

static void add_group(struct page *page, const json_t *group, bool verbose)
{
	const json_t *first = json_array_get(group, 0);
	size_t named = verbose ? json_array_size(group) : MIN(json_array_size(group), 2);
	char subject[1024] = "";

	for (size_t i = 0; i < named; i++)
		text_join(subject, sizeof(subject), ", ",
			  field_text(json_array_get(group, i), "experiment"));
	if (named < json_array_size(group))
		text_append(subject, sizeof(subject), " and %zu more",
			    json_array_size(group) - named);
	if (*field_text(first, "cause"))
		text_append(subject, sizeof(subject), "%s[%s]", *subject ? " " : "",
			    field_text(first, "cause"));
	page_item(page, field_text(first, "result"), "%s%s%s", subject, *subject ? ": " : "",
		  field_text(first, "text"));
}

void report_add_notes(struct page *page, const json_t *record)
{
	const json_t *note;
	size_t i;

	json_array_foreach (json_object_get(record, "notes"), i, note)
		if (json_is_string(note))
			page_item(page, "note", "%s", json_string_value(note));
}

void report_add_findings(struct page *page, const json_t *record, bool verbose)
{
	static const char *const results[] = { "fail", "known", "skip", "pass" };
	const json_t *item;
	const char *text;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(results); i++) {
		json_t *groups = group_findings(record, results[i]);

		json_object_foreach (groups, text, item) {
			/* The body already shows a detail, or other findings imply it. */
			if (verbose || !field_flag(json_array_get(item, 0), "detail"))
				add_group(page, item, verbose);
		}
		json_decref(groups);
	}
	report_add_notes(page, record);
}

json_t *report_results(const json_t *record)
{
	json_t *results = json_object();
	const json_t *finding;
	size_t i;

	json_array_foreach (json_object_get(record, "findings"), i, finding) {
		const char *name = field_text(finding, "experiment");

		if (field_is(finding, "result", "fail") ||
		    (!field_is(finding, "result", "known") && !json_object_get(results, name)))
			json_object_set(results, name, json_object_get(finding, "result"));
	}
	return results;
}

/* Whether nothing failed but a comparison with another record. */
static bool only_differs(const json_t *record)
{
	const json_t *finding;
	size_t i;

	json_array_foreach (json_object_get(record, "findings"), i, finding)
		if (field_is(finding, "result", "fail") && !field_flag(finding, "gate"))
			return false;
	return true;
}

const char *report_verdict(const json_t *record)
{
	const struct view *view = view_of(record);

	if (view && view->checks_nothing)
		return NULL;
	if (record_verdict(record) == VERDICT_UNTESTED)
		return "UNTESTED, could not test";
	if (record_verdict(record) == VERDICT_PASS)
		return field_is(record, "command", "compare")
			       ? "PASS, nothing regressed"
			       : "PASS, nothing that was checked failed";
	if (json_object_get(record, "groups"))
		return "FAIL, a machine fails or counts unlike its group";
	return json_object_get(record, "comparison") && only_differs(record)
		       ? "FAIL, something regressed"
		       : "FAIL, a count contradicts its claim";
}

void report_add_verdict(struct page *page, const json_t *record)
{
	const char *verdict = report_verdict(record);

	if (verdict)
		page_heading(page, "Verdict: %s%s", verdict,
			     field_is(record, "origin", "simulated") ? " (simulated)" : "");
}

struct page *report_page(const json_t *record, bool verbose)
{
	struct page *page = page_new();

	report_add_origin(page, record);
	report_add_body(page, record, verbose);
	report_add_findings(page, record, verbose);
	report_add_verdict(page, record);
	return page;
}
