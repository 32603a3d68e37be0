#include "bench/report/sums.h"

#include <stdio.h>

#include "bench/record/record.h"
#include "bench/report/page.h"
#include "bench/verdict/sums.h"

/* `value` is null for what was not counted. */
static void add_line(struct page *page, const char *sign, const char *name, const json_t *value,
		     double whole)
{
	page_row(page);
	page_cell(page, "%s%s", sign, name);
	page_cell(page, "%s",
		  json_is_number(value) ? AMOUNT(json_number_value(value)) : "not measured");
	if (json_is_number(value) && whole > 0)
		page_cell(page, "%.1f%%", 100 * json_number_value(value) / whole);
	else
		page_cell(page, "%s", "");
}

static const char *remainder_name(const json_t *sum)
{
	if (field_is(sum, "kind", SUM_POPULATIONS))
		return "remainder (other requests)";
	if (field_is(sum, "kind", SUM_SCOPES))
		return "remainder (rest of the socket)";
	return field_is(sum, "kind", SUM_SUBSET) ? "remainder (served closer)" : "remainder";
}

static void add_sum(struct page *page, const json_t *sum)
{
	const json_t *whole = json_object_get(sum, "whole"), *item;
	bool open = field_is(sum, "kind", SUM_OPEN);
	double base = open ? sum_of_terms(sum) : field_number(whole, "value");
	size_t i;

	add_line(page, "", field_text(whole, "role"), json_object_get(whole, "value"), 0);
	json_array_foreach (json_object_get(sum, "terms"), i, item)
		add_line(page, "  - ", field_text(item, "role"), json_object_get(item, "value"),
			 base);
	json_array_foreach (json_object_get(sum, "missing"), i, item)
		if (json_is_string(item))
			add_line(page, "  - ", json_string_value(item), NULL, 0);
	if (!open)
		add_line(page, "  = ", remainder_name(sum), json_object_get(sum, "remainder"),
			 base);
}

void sums_add_table(struct page *page, const json_t *experiment)
{
	const json_t *ledger = json_object_get(experiment, "sums"), *sum;
	size_t i;

	if (!json_array_size(ledger))
		return;
	page_table(page);
	page_column(page, ALIGN_LEFT, "Sum");
	page_column(page, ALIGN_RIGHT, "Count");
	page_column(page, ALIGN_RIGHT, "Share");
	json_array_foreach (ledger, i, sum)
		add_sum(page, sum);
}

void sums_add_advice(struct page *page, const json_t *experiment)
{
	const json_t *causes = json_object_get(experiment, "causes"), *cause;
	char number[24];
	size_t i;

	if (json_array_size(causes))
		page_text(page, "Likely causes, the likeliest first:");
	json_array_foreach (causes, i, cause) {
		snprintf(number, sizeof(number), "%3zu.", i + 1);
		page_item(page, number, "%s", field_text(cause, "text"));
	}
	if (*field_text(experiment, "next")) {
		page_text(page, "To %s, run this on the same machine:",
			  json_array_size(causes) ? "decide" : "get further");
		page_code(page, "%s", field_text(experiment, "next"));
	}
}
