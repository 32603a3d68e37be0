/* Version 13, since the prove of most distributions rejects 14. */
#include "bench/report/cases.h"

/* An unescaped '#' starts a directive, which could turn a failure into a skip. */
static const char *escape_tap(const char *text, const char *at)
{
	(void)text;
	if (*at == '#')
		return "\\#";
	return *at == '\\' ? "\\\\" : NULL;
}

static void write_case(const struct test_case *each, size_t number, FILE *out)
{
	static const struct {
		const char *status, *before_text;
	} forms[CASE_STATES] = {
		[CASE_PASSED] = { "ok", ": " },
		[CASE_FAILED] = { "not ok", ": " },
		[CASE_LOST] = { "not ok", ": not tested: " },
		[CASE_SKIPPED] = { "ok", " # SKIP " },
		[CASE_ALLOWED] = { "not ok", " # TODO " }, /* TAP's word for an expected failure */
	};

	fprintf(out, "%s %zu - ", forms[each->state].status, number);
	write_escaped(each->name, escape_tap, out);
	fputs(forms[each->state].before_text, out);
	write_escaped(each->text, escape_tap, out);
	fputc('\n', out);
}

static void write_tap(const struct report *report, FILE *out)
{
	struct page *page = page_new();
	const struct test_cases cases = test_cases_of(page->pool, report);

	report_add_origin(page, report->record);
	report_add_body(page, report);
	report_add_notes(page, report->record);
	fputs("TAP version 13\n", out);
	page_quote_text(page, "#", NULL, out);
	for_each (each, cases)
		write_case(&each, each_index + 1, out);
	fprintf(out, "1..%zu\n", cases.count);
	page_free(page);
}

const struct format format_tap = { "tap", write_tap };
