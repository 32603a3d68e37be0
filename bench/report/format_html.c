/* One file that needs nothing else: no script, no font, no image. */
#include "bench/record/load.h"
#include "bench/report/evidence.h"
#include "bench/report/html/blocks.h"
#include "bench/report/html/charts.h"

static const char style_sheet[] =
#include "style.inc"
	;

static void write_head(const json_t *record, FILE *out)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" "
	      "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<title>pmuaudit ",
	      out);
	write_markup(record_command(record), out);
	if (report_verdict(record))
		fprintf(out, ": %s", field_text(record, "verdict"));
	fprintf(out, " (%s)</title>\n<style>\n%s</style>\n</head>\n", field_text(record, "origin"),
		style_sheet);
}

static void write_banner(const json_t *record, FILE *out)
{
	const char *verdict = report_verdict(record);
	struct page *page = page_new();

	fprintf(out, "<header class=\"%s\">\n<h1>",
		verdict ? field_text(record, "verdict") : "plain");
	fputs(verdict ? verdict : "pmuaudit ", out);
	write_markup(verdict ? "" : record_command(record), out);
	fprintf(out, "</h1>\n<p class=\"origin %s\">%s</p>\n", field_text(record, "origin"),
		report_origin(record));
	report_add_machine_line(page, record);
	html_write_blocks(page, 0, page->count, out);
	fputs("</header>\n", out);
	page_free(page);
}

/* Everything is there; what a terminal shows only with -v starts out folded. */
static void write_body(const json_t *record, bool verbose, FILE *out)
{
	struct page *full = page_new(), *brief = page_new();

	report_add_body(full, record, true);
	report_add_body(brief, record, verbose);
	if (full->count)
		fputs("<h2>Figures</h2>\n", out);
	html_write_sections(full, brief, out);
	page_free(full);
	page_free(brief);
}

static void write_findings(const json_t *record, bool verbose, FILE *out)
{
	struct page *page = page_new();

	/* A case's conclusions end its body, which a browser, unlike a terminal, shows last. */
	report_add_findings(page, record, verbose || json_object_get(record, "case"));
	if (page->count)
		fputs("<h2>Findings</h2>\n", out);
	html_write_blocks(page, 0, page->count, out);
	page_free(page);
}

static void write_evidence(const json_t *record, bool verbose, FILE *out)
{
	struct page *page = page_new();

	evidence_add_machine(page, record);
	evidence_add_registers(page, record);
	fputs("<h2>Evidence</h2>\n", out);
	html_write_sections(page, verbose ? page : NULL, out);
	page_free(page);
}

static void write_html(const json_t *record, const struct report_style *style, FILE *out)
{
	write_head(record, out);
	fputs("<body>\n", out);
	write_banner(record, out);
	fputs("<main>\n", out);
	write_findings(record, style->verbose, out);
	chart_bits(record, out);
	chart_ledger(record, out);
	chart_curve(record, out);
	chart_units(record, out);
	write_body(record, style->verbose, out);
	write_evidence(record, style->verbose, out);
	fputs("</main>\n</body>\n</html>\n", out);
}

const struct format format_html = { "html", write_html };
