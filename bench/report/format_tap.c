/* Version 13, since the prove of most distributions rejects 14. */
#include "bench/report/cases.h"

struct tap {
	FILE *out;
	size_t count;
};

/* An unescaped '#' starts a directive, which could turn a failure into a skip. */
static const char *escape_tap(const char *text, const char *at)
{
	(void)text;
	if (*at == '#')
		return "\\#";
	return *at == '\\' ? "\\\\" : NULL;
}

static void write_case(const struct test_case *each, void *context)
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
	struct tap *tap = context;

	fprintf(tap->out, "%s %zu - ", forms[each->state].status, ++tap->count);
	write_escaped(each->name, escape_tap, tap->out);
	fputs(forms[each->state].before_text, tap->out);
	write_escaped(each->text, escape_tap, tap->out);
	fputc('\n', tap->out);
}

static void write_tap(const json_t *record, const struct report_style *style, FILE *out)
{
	struct tap tap = { .out = out };
	struct page *page = page_new();

	report_add_origin(page, record);
	report_add_body(page, record, style->verbose);
	report_add_notes(page, record);
	fputs("TAP version 13\n", out);
	page_quote_text(page, "#", NULL, out);
	cases_visit(record, write_case, &tap);
	fprintf(out, "1..%zu\n", tap.count);
	page_free(page);
}

const struct format format_tap = { "tap", write_tap };
