/* What `decode` shows. */
#include <string.h>

#include "bench/record/record.h"
#include "bench/report/catalog.h"
#include "bench/report/page.h"

static json_t *reading_new(const struct profile *profile, const struct warnings *warnings)
{
	json_t *list = json_array();

	for (size_t i = 0; i < warnings->count; i++)
		json_array_append_new(list, json_pack("{ss ss}", "cause", warnings->items[i].cause,
						      "text", warnings->items[i].text));
	return json_pack("{ss so s[]}", "profile", profile->name, "warnings", list, "events");
}

json_t *offcore_to_json(const struct profile *profile, uint64_t mask)
{
	struct warnings warnings = { .count = 0 };
	char meaning[512];

	offcore_check(profile, mask, &warnings);
	offcore_meaning(profile, mask, meaning, sizeof(meaning));

	json_t *reading = reading_new(profile, &warnings), *bits = json_array();

	for (uint64_t left = mask; left; left &= left - 1) {
		int bit = __builtin_ctzll(left);

		json_array_append_new(bits, json_pack("{si ss ss? ss?}", "bit", bit, "field",
						      offcore_field(profile->family, bit), "name",
						      profile->bits[bit].name, "note",
						      profile->bits[bit].note));
	}
	json_object_set_new(reading, "matches", value_text(*meaning ? meaning : NULL));
	json_object_set_new(reading, "bits", bits);
	return reading;
}

json_t *select_to_json(const struct profile *profile, uint64_t select)
{
	struct warnings warnings = { .count = 0 };
	const struct select_field *field;

	select_check(profile->family, select, &warnings);

	json_t *reading = reading_new(profile, &warnings), *fields = json_array();

	for (size_t i = 0; (field = select_field_at(profile->family, i)); i++)
		json_array_append_new(fields, json_pack("{ss ss so ss}", "name", field->name,
							"bits", BIT_LIST(field->mask), "value",
							value_hex(msr_extract(field->mask, select)),
							"meaning", field->meaning));
	json_object_set_new(reading, "fields", fields);
	return reading;
}

static const char *bit_name(const json_t *bit)
{
	if (*field_text(bit, "name"))
		return field_text(bit, "name");
	return field_is(bit, "field", "reserved") ? "(reserved)" : "(undocumented)";
}

static void add_bits(struct page *page, const json_t *reading)
{
	const json_t *bit;
	size_t i;

	page_table(page);
	page_column(page, ALIGN_RIGHT, "bit");
	page_column(page, ALIGN_LEFT, "field");
	page_column(page, ALIGN_LEFT, "name");
	page_column(page, ALIGN_LEFT, "%s", "");
	json_array_foreach (json_object_get(reading, "bits"), i, bit) {
		page_row(page);
		page_cell(page, "%.0f", field_number(bit, "bit"));
		page_cell(page, "%s", field_text(bit, "field"));
		page_cell(page, "%s", bit_name(bit));
		page_cell(page, "%s", field_text(bit, "note"));
	}
}

/* Every reading lists the same bits. */
static void add_side_by_side(struct page *page, const json_t *readings)
{
	const json_t *reading, *bit;
	size_t i, row;

	page_table(page);
	page_column(page, ALIGN_RIGHT, "bit");
	json_array_foreach (readings, i, reading)
		page_column(page, ALIGN_LEFT, "%s", field_text(reading, "profile"));
	json_array_foreach (json_object_get(json_array_get(readings, 0), "bits"), row, bit) {
		page_row(page);
		page_cell(page, "%.0f", field_number(bit, "bit"));
		json_array_foreach (readings, i, reading)
			page_cell(page, "%s",
				  bit_name(json_array_get(json_object_get(reading, "bits"), row)));
	}
}

static void add_fields(struct page *page, const json_t *reading)
{
	static const char *const keys[] = { "bits", "name", "value", "meaning" };
	const json_t *field;
	size_t i;

	page_table(page);
	for (i = 0; i < ARRAY_SIZE(keys); i++)
		page_column(page, ALIGN_LEFT, "%s", keys[i]);
	json_array_foreach (json_object_get(reading, "fields"), i, field) {
		page_row(page);
		for (size_t j = 0; j < ARRAY_SIZE(keys); j++)
			page_cell(page, "%s", field_text(field, keys[j]));
	}
}

static void add_remarks(struct page *page, const json_t *reading)
{
	const json_t *each;
	size_t i;

	if (*field_text(reading, "matches"))
		page_item(page, "matches", "%s", field_text(reading, "matches"));
	json_array_foreach (json_object_get(reading, "events"), i, each) {
		const char *role = field_text(each, "role");

		page_item(page, "name   ", "%s (%s%s%s)", field_text(each, "name"),
			  field_text(each, "source"), *role ? ", role " : "", role);
	}
	json_array_foreach (json_object_get(reading, "warnings"), i, each)
		page_item(page, "warning", "%s", field_text(each, "text"));
}

void page_add_decoding(struct page *page, const json_t *document)
{
	const json_t *readings = json_object_get(document, "profiles"), *reading;
	const char *name = field_text(document, "register"), *value = field_text(document, "value");
	bool offcore = field_is(document, "register", "OFFCORE_RSP");
	bool together = offcore && json_array_size(readings) > 1;
	size_t i;

	if (together) {
		page_heading(page, "%s %s", name, value);
		add_side_by_side(page, readings);
	}
	json_array_foreach (readings, i, reading) {
		if (together) {
			page_heading(page, "On %s", field_text(reading, "profile"));
		} else {
			page_heading(page, "%s %s on %s", name, value,
				     field_text(reading, "profile"));
			(offcore ? add_bits : add_fields)(page, reading);
		}
		add_remarks(page, reading);
	}
}
