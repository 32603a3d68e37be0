#include "bench/report/evidence.h"

#include "bench/record/values.h"

static void add_cell(struct page *page, const json_t *value)
{
	json_t *shown = value_shown(value);

	page_cell(page, "%s", shown ? json_string_value(shown) : "");
	json_decref(shown);
}

static void add_fact(struct page *page, const char *name, const json_t *value)
{
	json_t *shown = value_shown(value);

	if (json_string_length(shown)) {
		page_row(page);
		page_cell(page, "%s", name);
		add_cell(page, shown);
	}
	json_decref(shown);
}

void evidence_add_machine(struct page *page, const json_t *record)
{
	const json_t *value;
	const char *key;

	page_heading(page, "Machine and settings");
	page_table(page);
	page_column(page, ALIGN_LEFT, "fact");
	page_column(page, ALIGN_LEFT, "value");
	json_object_foreach (json_object_get(record, "machine"), key, value)
		add_fact(page, key, value);
	json_object_foreach (json_object_get(record, "settings"), key, value)
		add_fact(page, key, value);
	add_fact(page, "pmuaudit", json_object_get(json_object_get(record, "tool"), "version"));
	add_fact(page, "date", json_object_get(record, "date"));
}

void evidence_add_registers(struct page *page, const json_t *record)
{
	static const char *const keys[] = { "address", "name", "found", "written" };
	const json_t *registers = json_object_get(record, "registers"), *each;
	size_t i;

	if (!json_array_size(registers))
		return;
	page_heading(page, "Registers written");
	page_table(page);
	for (size_t j = 0; j < ARRAY_SIZE(keys); j++)
		page_column(page, ALIGN_LEFT, "%s", keys[j]);
	json_array_foreach (registers, i, each) {
		page_row(page);
		for (size_t j = 0; j < ARRAY_SIZE(keys); j++)
			add_cell(page, json_object_get(each, keys[j]));
	}
}
