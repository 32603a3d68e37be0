#include "bench/report/sums.h"

#include <math.h>

static void add_line(struct page *page, const char *sign, const char *name, double value,
		     double whole)
{
	PAGE_ROW(page, pool_format(page->pool, "%s%s", sign, name),
		 isnan(value) ? "not measured" : AMOUNT(value));
	if (!isnan(value) && whole > 0)
		page_cell(page, "%.1f%%", 100 * value / whole);
}

static void add_sum(struct page *page, const struct sum *sum)
{
	static const char *const remainders[] = {
		[SUM_PARTITION] = "remainder",
		[SUM_SUBSET] = "remainder (served closer)",
		[SUM_POPULATIONS] = "remainder (other requests)",
		[SUM_SCOPES] = "remainder (rest of the socket)",
	};
	double terms = 0;

	for_each (term, sum->terms)
		terms += term.value;

	double base = sum->kind == SUM_OPEN ? terms : sum->whole.value;

	add_line(page, "", role_name(sum->whole.role), sum->whole.value, 0);
	for_each (term, sum->terms)
		add_line(page, "  - ", role_name(term.role), term.value, base);
	for_each (role, sum->missing)
		add_line(page, "  - ", role_name(role), NAN, 0);
	if (sum->kind != SUM_OPEN)
		add_line(page, "  = ", remainders[sum->kind], sum->remainder, base);
}

void sums_add_table(struct page *page, const struct analysis *analysis)
{
	if (!analysis->sums.count)
		return;
	PAGE_TABLE(page, "Sum", ">Count", ">Share");
	for_each (sum, analysis->sums)
		add_sum(page, sum);
}

void sums_add_advice(struct page *page, const struct analysis *analysis)
{
	if (analysis->causes.count)
		page_text(page, "Likely causes, the likeliest first:");
	for_each (cause, analysis->causes)
		page_item(page, pool_format(page->pool, "%3zu.", cause_index + 1), "%s",
			  or_empty(cause.text));
	if (analysis->next) {
		page_text(page, "To %s, run this on the same machine:",
			  analysis->causes.count ? "decide" : "get further");
		page_code(page, "%s", analysis->next);
	}
}
