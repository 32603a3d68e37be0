#include "bench/report/report.h"

static void write_text(const struct report *report, FILE *out)
{
	struct page *page = report_page(report);

	page_write_text(page, out, report->colour);
	page_free(page);
}

const struct format format_text = { "text", write_text };
