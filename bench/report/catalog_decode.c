/* The page of `decode`. */
#include <inttypes.h>
#include <string.h>

#include "bench/report/catalog.h"

static const char *bit_name(const struct profile *profile, unsigned bit)
{
	if (profile->bits[bit].name)
		return profile->bits[bit].name;
	return strcmp(offcore_field(profile->family, bit), "reserved") == 0 ? "(reserved)"
									    : "(undocumented)";
}

void page_add_bits(struct page *page, const struct profile *profile, uint64_t mask)
{
	page_table(page);
	page_column(page, ALIGN_RIGHT, "bit");
	page_column(page, ALIGN_LEFT, "field");
	page_column(page, ALIGN_LEFT, "name");
	page_column(page, ALIGN_LEFT, "%s", "");
	for (; mask; mask &= mask - 1) {
		unsigned bit = __builtin_ctzll(mask);

		page_row(page);
		page_cell(page, "%u", bit);
		page_cell(page, "%s", offcore_field(profile->family, bit));
		page_cell(page, "%s", bit_name(profile, bit));
		page_cell(page, "%s", profile->bits[bit].note ? profile->bits[bit].note : "");
	}
}

static void add_side_by_side(struct page *page, const struct decoding *decoding)
{
	page_table(page);
	page_column(page, ALIGN_RIGHT, "bit");
	for (size_t i = 0; i < decoding->count; i++)
		page_column(page, ALIGN_LEFT, "%s", decoding->readings[i].profile->name);
	for (uint64_t mask = decoding->value; mask; mask &= mask - 1) {
		page_row(page);
		page_cell(page, "%d", __builtin_ctzll(mask));
		for (size_t i = 0; i < decoding->count; i++)
			page_cell(page, "%s",
				  bit_name(decoding->readings[i].profile, __builtin_ctzll(mask)));
	}
}

static void add_fields(struct page *page, const struct profile *profile, uint64_t select)
{
	static const char *const columns[] = { "bits", "name", "value", "meaning" };
	const struct select_field *field;

	page_table(page);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		page_column(page, ALIGN_LEFT, "%s", columns[i]);
	for (size_t i = 0; (field = select_field_at(profile->family, i)); i++) {
		page_row(page);
		page_cell(page, "%s", BIT_LIST(field->mask));
		page_cell(page, "%s", field->name);
		page_cell(page, "0x%" PRIx64, msr_extract(field->mask, select));
		page_cell(page, "%s", field->meaning);
	}
}

static void add_remarks(struct page *page, const struct decoding *decoding,
			const struct decoded *reading)
{
	struct warnings warnings = { .count = 0 };
	char meaning[512];

	if (decoding->select) {
		select_check(reading->profile->family, decoding->value, &warnings);
	} else {
		offcore_check(reading->profile, decoding->value, &warnings);
		if (*offcore_meaning(reading->profile, decoding->value, meaning, sizeof(meaning)))
			page_item(page, "matches", "%s", meaning);
	}
	for (size_t i = 0; i < reading->count; i++) {
		const struct catalog_entry *entry = &reading->events[i];

		page_item(page, "name   ", "%s (%s%s%s)", entry->event.name,
			  catalog_source_name(entry->source), *entry->event.role ? ", role " : "",
			  entry->event.role);
	}
	for (size_t i = 0; i < warnings.count; i++)
		page_item(page, "warning", "%s", warnings.items[i].text);
}

struct page *decoding_page(const struct decoding *decoding)
{
	const char *name = decoding->select ? "PERFEVTSEL" : "OFFCORE_RSP";
	bool together = !decoding->select && decoding->count > 1;
	struct page *page = page_new();

	if (together) {
		page_heading(page, "%s 0x%" PRIx64, name, decoding->value);
		add_side_by_side(page, decoding);
	}
	for (size_t i = 0; i < decoding->count; i++) {
		const struct profile *profile = decoding->readings[i].profile;

		if (together) {
			page_heading(page, "On %s", profile->name);
		} else {
			page_heading(page, "%s 0x%" PRIx64 " on %s", name, decoding->value,
				     profile->name);
			(decoding->select ? add_fields : page_add_bits)(page, profile,
									decoding->value);
		}
		add_remarks(page, decoding, &decoding->readings[i]);
	}
	return page;
}
