/* Two records side by side, or many in groups. */
#include "bench/report/report.h"

static void add_pair(struct page *page, const json_t *comparison)
{
	static const char *const sides[] = { "before", "after" };

	page_table(page);
	page_column(page, ALIGN_LEFT, "%s", "");
	page_column(page, ALIGN_LEFT, "verdict");
	page_column(page, ALIGN_LEFT, "record");
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		page_row(page);
		page_cell(page, "%s", sides[i]);
		page_cell(page, "%s", field_text(json_object_get(comparison, sides[i]), "verdict"));
		page_cell(page, "%s", field_text(json_object_get(comparison, sides[i]), "file"));
	}
}

static void add_facts(struct page *page, const json_t *facts, const char *before, const char *after)
{
	const json_t *fact;
	size_t i;

	if (!json_array_size(facts)) {
		page_text(page, "The records show no difference in the machine.");
		return;
	}
	page_table(page);
	page_column(page, ALIGN_LEFT, "machine");
	page_column(page, ALIGN_LEFT, "%s", before);
	page_column(page, ALIGN_LEFT, "%s", after);
	json_array_foreach (facts, i, fact) {
		page_row(page);
		page_cell(page, "%s", field_text(fact, "key"));
		page_cell(page, "%s",
			  *field_text(fact, "before") ? field_text(fact, "before") : "-");
		page_cell(page, "%s", *field_text(fact, "after") ? field_text(fact, "after") : "-");
	}
}

static void cell_side(struct page *page, const json_t *side)
{
	const char *result = field_text(side, "result");

	if (json_is_number(json_object_get(side, "share")))
		page_cell(page, "%s%s%.0f%%", result, *result ? ", " : "",
			  100 * field_number(side, "share"));
	else
		page_cell(page, "%s", *result ? result : "-");
}

static void add_odd(struct page *page, const json_t *odd, bool verbose)
{
	const json_t *changes = json_object_get(odd, "changes"), *change;
	size_t shown = MIN(json_array_size(changes), verbose ? SIZE_MAX : 4);

	page_heading(page, "%s", field_text(odd, "file"));
	add_facts(page, json_object_get(odd, "machine"), "typical", "this one");
	page_table(page);
	page_column(page, ALIGN_LEFT, "experiment");
	page_column(page, ALIGN_LEFT, "role");
	page_column(page, ALIGN_LEFT, "typical");
	page_column(page, ALIGN_LEFT, "this one");
	for (size_t i = 0; i < shown; i++) {
		change = json_array_get(changes, i);
		page_row(page);
		page_cell(page, "%s", field_text(change, "experiment"));
		page_cell(page, "%s", field_text(change, "role"));
		cell_side(page, json_object_get(change, "before"));
		cell_side(page, json_object_get(change, "after"));
	}
	if (field_number(odd, "differences") > shown)
		page_text(page, "Comparing just the two records shows all %.0f differences.",
			  field_number(odd, "differences"));
}

static void add_groups(struct page *page, const json_t *groups, bool verbose)
{
	const json_t *group, *odd;
	size_t i, j;

	page_table(page);
	page_column(page, ALIGN_RIGHT, "records");
	page_column(page, ALIGN_RIGHT, "odd");
	page_column(page, ALIGN_LEFT, "typical");
	page_column(page, ALIGN_LEFT, "like machines");
	json_array_foreach (groups, i, group) {
		const json_t *machine = json_object_get(group, "machine");

		page_row(page);
		page_cell(page, "%zu", json_array_size(json_object_get(group, "files")));
		page_cell(page, "%zu", json_array_size(json_object_get(group, "odd")));
		page_cell(page, "%s", field_text(group, "verdict"));
		if (json_object_get(machine, "packages"))
			page_cell(page, "%.0f x %s, profile %s, %.0f NUMA nodes",
				  field_number(machine, "packages"), field_text(machine, "cpu"),
				  field_text(machine, "profile"), field_number(machine, "nodes"));
		else
			page_cell(page, "%s", field_text(machine, "profile"));
	}
	json_array_foreach (groups, i, group)
		json_array_foreach (json_object_get(group, "odd"), j, odd)
			add_odd(page, odd, verbose);
}

static void fill(struct page *page, const json_t *record, bool verbose)
{
	const json_t *comparison = json_object_get(record, "comparison");

	if (!comparison) {
		add_groups(page, json_object_get(record, "groups"), verbose);
		return;
	}
	add_pair(page, comparison);
	add_facts(page, json_object_get(comparison, "machine"), "before", "after");
}

const struct view view_compare = { .command = "compare", .fill = fill };
