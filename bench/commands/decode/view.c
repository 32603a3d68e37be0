#include "bench/commands/decode/view.h"

#include <inttypes.h>

static void add_side_by_side(struct page *page, const struct decoding *decoding)
{
	PAGE_TABLE(page, ">bit");
	for_each (reading, decoding->readings)
		page_column(page, ALIGN_LEFT, "%s", reading->profile);
	for_each (bit, decoding->readings.at[0]->mask->bits) {
		page_row(page);
		page_cell(page, "%u", bit.bit);
		for_each (reading, decoding->readings)
			page_cell(page, "%s", bit_label(&reading->mask->bits.at[bit_index]));
	}
}

static void add_fields(struct page *page, const struct value_facts *reading)
{
	PAGE_TABLE(page, "bits", "name", "value", "meaning");
	for_each (field, reading->fields)
		PAGE_ROW(page, field.bits, field.name, field.value, field.meaning);
}

static void add_remarks(struct page *page, const struct value_facts *reading)
{
	if (reading->mask && reading->mask->matches)
		page_item(page, "matches", "%s", reading->mask->matches);
	for_each (event, reading->events)
		page_item(page, "name   ", "%s (%s%s%s)", event.encoding.name,
			  event.encoding.source, event.role ? ", role " : "",
			  role_name(event.role));
	for_each (warning, reading->warnings)
		page_item(page, "warning", "%s", warning.text);
}

struct page *decoding_page(const struct decoding *decoding)
{
	bool together = decoding->readings.count > 1 && decoding->readings.at[0]->mask;
	struct page *page = page_new();
	const char *title =
		pool_format(page->pool, "%s 0x%" PRIx64, decoding->register_name, decoding->value);

	if (together) {
		page_heading(page, "%s", title);
		add_side_by_side(page, decoding);
	}
	for_each (reading, decoding->readings) {
		if (together)
			page_heading(page, "On %s", reading->profile);
		else
			page_heading(page, "%s on %s", title, reading->profile);
		if (!reading->mask)
			add_fields(page, reading);
		else if (!together)
			page_add_bits(page, &reading->mask->bits);
		add_remarks(page, reading);
	}
	return page;
}
