#include "bench/report/evidence.h"

#include <inttypes.h>
#include <string.h>

static void add_fact(struct page *page, const char *name, const char *text)
{
	if (text)
		PAGE_ROW(page, name, text);
}

void evidence_add_machine(struct page *page, const struct record *record)
{
	const struct facts machine = record_machine_facts(record);
	const struct facts settings = record_settings_facts(record);

	page_heading(page, "Machine and settings");
	PAGE_TABLE(page, "fact", "value");
	for_each (fact, machine)
		add_fact(page, fact.key, fact.text);
	for_each (fact, settings)
		add_fact(page, fact.key, fact.text);
	add_fact(page, "pmuaudit", record->run.tool.version);
	add_fact(page, "date", record->run.date);
}

static void cell_written(struct page *page, const struct written_register *msr)
{
	size_t size = 1;

	for_each (value, msr->written)
		size += strlen(or_empty(value)) + strlen(", ");

	char *text = pool_alloc(page->pool, size, 1), *end = text;

	for_each (value, msr->written)
		end = stpcpy(stpcpy(end, value_index ? ", " : ""), or_empty(value));
	page_cell(page, "%s", text);
}

void evidence_add_registers(struct page *page, const struct record *record)
{
	if (!record->run.registers.count)
		return;
	page_heading(page, "Registers written");
	PAGE_TABLE(page, "address", "name", "found", "written");
	for_each (msr, record->run.registers) {
		page_row(page);
		page_cell(page, "0x%" PRIx64, msr->address);
		page_cell(page, "%s", or_empty(msr->name));
		page_cell(page, "%s", or_empty(msr->found));
		cell_written(page, msr);
	}
}
