#include "bench/report/report.h"

static void write_text(const json_t *record, const struct report_style *style, FILE *out)
{
	struct page *page = report_page(record, style->verbose);

	page_write_text(page, out, style->colour);
	page_free(page);
}

const struct format format_text = { "text", write_text };
