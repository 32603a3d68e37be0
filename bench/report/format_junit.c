/* JUnit XML, in the dialect of Jenkins' junit-10.xsd, which GitLab reads too. */
#include "bench/report/cases.h"

static void write_attribute(const char *name, const char *value, FILE *out)
{
	fprintf(out, " %s=\"", name);
	write_markup(value, out);
	fputc('"', out);
}

static void write_case(const struct test_case *each, const char *suite, FILE *out)
{
	static const char *const elements[CASE_STATES] = {
		[CASE_PASSED] = "system-out", [CASE_FAILED] = "failure",  [CASE_LOST] = "error",
		[CASE_SKIPPED] = "skipped",   [CASE_ALLOWED] = "skipped",
	};

	fputs("  <testcase", out);
	write_attribute("classname", suite, out);
	write_attribute("name", each->name, out);
	fprintf(out, ">\n   <%s", elements[each->state]);
	if (each->state != CASE_PASSED) {
		write_attribute("type", each->cause ? each->cause : each->name, out);
		write_attribute("message", each->text, out);
	}
	fputc('>', out);
	write_markup(each->text, out);
	fprintf(out, "</%s>\n  </testcase>\n", elements[each->state]);
}

static void write_property(const char *name, const char *value, FILE *out)
{
	if (!value)
		return;
	fputs("   <property", out);
	write_attribute("name", name, out);
	write_attribute("value", value, out);
	fputs("/>\n", out);
}

static void write_properties(const struct record *record, FILE *out)
{
	const struct facts machine = record_machine_facts(record);

	fputs("  <properties>\n", out);
	write_property("origin", origin_names[record->run.origin], out);
	write_property("version", record->run.tool.version, out);
	for_each (fact, machine)
		write_property(fact.key, fact.text, out);
	fputs("  </properties>\n", out);
}

static void write_junit(const struct report *report, FILE *out)
{
	const struct run *run = &report->record->run;
	struct page *page = report_page(report);
	const struct test_cases cases = test_cases_of(page->pool, report);
	/* A dashboard may show nothing but names, so they carry the origin. */
	const char *suite =
		pool_format(page->pool, "pmuaudit.%s.%s", origin_names[run->origin], run->command);
	size_t counts[CASE_STATES] = { 0 };

	for_each (each, cases)
		counts[each.state]++;
	fprintf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- %s -->\n",
		report_origin(report->record));
	fputs("<testsuites>\n <testsuite", out);
	write_attribute("name", suite, out);
	fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
		cases.count, counts[CASE_FAILED], counts[CASE_LOST],
		counts[CASE_SKIPPED] + counts[CASE_ALLOWED]);
	write_properties(report->record, out);
	for_each (each, cases)
		write_case(&each, suite, out);
	fputs("  <system-out>", out);
	page_quote_text(page, NULL, escape_markup, out);
	fputs("</system-out>\n </testsuite>\n</testsuites>\n", out);
	page_free(page);
}

const struct format format_junit = { "junit", write_junit };
