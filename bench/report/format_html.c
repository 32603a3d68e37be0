/* One file that needs nothing else: no script, no font, no image. */
#include "bench/report/evidence.h"
#include "bench/report/html/blocks.h"
#include "bench/report/html/charts.h"

static const char style_sheet[] =
#include "style.inc"
	;

static void write_head(const struct report *report, FILE *out)
{
	const struct record *record = report->record;

	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" "
	      "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<title>pmuaudit ",
	      out);
	write_markup(record->run.command, out);
	if (report_verdict(report))
		fprintf(out, ": %s", verdict_names[record->findings.verdict]);
	fprintf(out, " (%s)</title>\n<style>\n%s</style>\n</head>\n",
		origin_names[record->run.origin], style_sheet);
}

static void write_banner(const struct report *report, FILE *out)
{
	const struct record *record = report->record;
	const char *verdict = report_verdict(report);
	struct page *page = page_new();

	fprintf(out, "<header class=\"%s\">\n<h1>%s",
		verdict ? verdict_names[record->findings.verdict] : "plain",
		verdict ? "" : "pmuaudit ");
	write_markup(verdict ? verdict : record->run.command, out);
	fprintf(out, "</h1>\n<p class=\"origin %s\">%s</p>\n", origin_names[record->run.origin],
		report_origin(record));
	report_add_machine_line(page, record);
	html_write_blocks(page, 0, page->count, out);
	fputs("</header>\n", out);
	page_free(page);
}

/* Everything is there; what a terminal shows only with -v starts out folded. */
static void write_body(const struct report *report, const char *title, FILE *out)
{
	struct page *full = page_new(), *brief = page_new();

	report_add_body(full, &(struct report){ report->record, report->view, .verbose = true });
	report_add_body(brief, report);
	if (full->count)
		fprintf(out, "<h2>%s</h2>\n", title);
	html_write_sections(full, brief, out);
	page_free(full);
	page_free(brief);
}

static void write_findings(struct report report, FILE *out)
{
	struct page *page = page_new();

	report.verbose |= report.view && report.view->body_concludes;
	report_add_findings(page, &report);
	if (page->count)
		fputs("<h2>Findings</h2>\n", out);
	html_write_blocks(page, 0, page->count, out);
	page_free(page);
}

static void write_evidence(const struct report *report, FILE *out)
{
	struct page *page = page_new();

	evidence_add_machine(page, report->record);
	evidence_add_registers(page, report->record);
	fputs("<h2>Evidence</h2>\n", out);
	html_write_sections(page, report->verbose ? page : NULL, out);
	page_free(page);
}

static void write_html(const struct report *report, FILE *out)
{
	write_head(report, out);
	fputs("<body>\n", out);
	write_banner(report, out);
	fputs("<main>\n", out);
	if (report->view && report->view->body_leads) {
		write_body(report, "Results", out);
		write_findings(*report, out);
	} else {
		write_findings(*report, out);
		if (report->view && report->view->chart)
			report->view->chart(report->record, out);
		chart_ledger(report->record, out);
		chart_units(report->record, out);
		write_body(report, "Figures", out);
	}
	write_evidence(report, out);
	fputs("</main>\n</body>\n</html>\n", out);
}

const struct format format_html = { "html", write_html };
