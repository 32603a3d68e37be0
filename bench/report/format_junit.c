/* JUnit XML, in the dialect of Jenkins' junit-10.xsd, which GitLab reads too. */
#include "bench/record/load.h"
#include "bench/record/values.h"
#include "bench/report/cases.h"

struct suite {
	const json_t *record;
	FILE *out;
};

static void write_attribute(const char *name, const char *value, FILE *out)
{
	fprintf(out, " %s=\"", name);
	write_markup(value, out);
	fputc('"', out);
}

/* A dashboard may show nothing but names, so they carry the origin. */
static void write_suite_name(const char *attribute, const json_t *record, FILE *out)
{
	fprintf(out, " %s=\"pmuaudit.%s.", attribute, field_text(record, "origin"));
	write_markup(record_command(record), out);
	fputc('"', out);
}

static void count_case(const struct test_case *each, void *counts)
{
	((size_t *)counts)[each->state]++;
	((size_t *)counts)[CASE_STATES]++;
}

static void write_case(const struct test_case *each, void *context)
{
	static const char *const elements[CASE_STATES] = {
		[CASE_PASSED] = "system-out", [CASE_FAILED] = "failure",  [CASE_LOST] = "error",
		[CASE_SKIPPED] = "skipped",   [CASE_ALLOWED] = "skipped",
	};
	const struct suite *suite = context;
	FILE *out = suite->out;

	fputs("  <testcase", out);
	write_suite_name("classname", suite->record, out);
	write_attribute("name", each->name, out);
	fprintf(out, ">\n   <%s", elements[each->state]);
	if (each->state != CASE_PASSED) {
		write_attribute("type", *each->cause ? each->cause : each->name, out);
		write_attribute("message", each->text, out);
	}
	fputc('>', out);
	write_markup(each->text, out);
	fprintf(out, "</%s>\n  </testcase>\n", elements[each->state]);
}

static void write_property(const char *name, const json_t *value, FILE *out)
{
	json_t *shown = value_shown(value);

	if (json_string_length(shown)) {
		fputs("   <property", out);
		write_attribute("name", name, out);
		write_attribute("value", json_string_value(shown), out);
		fputs("/>\n", out);
	}
	json_decref(shown);
}

static void write_properties(const json_t *record, FILE *out)
{
	const json_t *value;
	const char *key;

	fputs("  <properties>\n", out);
	write_property("origin", json_object_get(record, "origin"), out);
	write_property("version", json_object_get(json_object_get(record, "tool"), "version"), out);
	json_object_foreach (json_object_get(record, "machine"), key, value)
		write_property(key, value, out);
	fputs("  </properties>\n", out);
}

static void write_junit(const json_t *record, const struct report_style *style, FILE *out)
{
	struct page *page = report_page(record, style->verbose);
	size_t counts[CASE_STATES + 1] = { 0 };

	cases_visit(record, count_case, counts);
	fprintf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- %s -->\n",
		report_origin(record));
	fputs("<testsuites>\n <testsuite", out);
	write_suite_name("name", record, out);
	fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
		counts[CASE_STATES], counts[CASE_FAILED], counts[CASE_LOST],
		counts[CASE_SKIPPED] + counts[CASE_ALLOWED]);
	write_properties(record, out);
	cases_visit(record, write_case, &(struct suite){ record, out });
	fputs("  <system-out>", out);
	page_quote_text(page, NULL, escape_markup, out);
	fputs("</system-out>\n </testsuite>\n</testsuites>\n", out);
	page_free(page);
}

const struct format format_junit = { "junit", write_junit };
