/* One long table, with the same columns for every command. "kind" says what a row is. */
#include <string.h>

#include "bench/record/values.h"
#include "bench/report/report.h"

static const char *const columns[] = {
	"origin",   "kind",  "experiment", "event", "role", "scope", "socket",
	"unit",	    "rings", "pass",	   "time",  "bit",  "bytes", "value",
	"accesses", "share", "status",	   "cause", "text",
};

struct sheet {
	const json_t *record;
	FILE *out;
};

static bool starts_formula(const char *text)
{
	text += strspn(text, " \"");
	return *text && strchr("=+-@", *text);
}

/* Where the list separator is a semicolon, a spreadsheet starts a new cell after each one. */
static const char *escape_csv(const char *text, const char *at)
{
	(void)text;
	if (*at == ';' && starts_formula(at + 1))
		return ";'";
	return *at == '"' ? "\"\"" : NULL;
}

static void write_field(const json_t *value, FILE *out)
{
	json_t *list = json_is_array(value) || json_is_object(value) ? value_shown(value) : NULL;
	char number[SCALAR_SIZE];
	const char *text = value_scalar(list ? list : value, number);
	bool quoted = strpbrk(text, ",;\" ");

	if (quoted)
		fputc('"', out);
	if (!json_is_number(value) && starts_formula(text))
		fputc('\'', out);
	write_escaped(text, escape_csv, out);
	if (quoted)
		fputc('"', out);
	json_decref(list);
}

/* "origin" and "kind" are the first two columns, which `values` leaves empty. */
static void write_values(const struct sheet *sheet, const char *kind, const json_t *const *values)
{
	fprintf(sheet->out, "%s,%s", field_text(sheet->record, "origin"), kind);
	for (size_t i = 2; i < ARRAY_SIZE(columns); i++) {
		fputc(',', sheet->out);
		if (values[i])
			write_field(values[i], sheet->out);
	}
	fputc('\n', sheet->out);
}

/* A column that `fields` lack comes from `source`, which may be NULL. */
static void gather(const json_t **values, const json_t *source, const json_t *fields)
{
	for (size_t i = 2; i < ARRAY_SIZE(columns); i++) {
		values[i] = json_object_get(fields, columns[i]);
		values[i] = values[i] ? values[i] : json_object_get(source, columns[i]);
	}
}

/* Takes over `fields`. */
static void write_row(const struct sheet *sheet, const char *kind, const json_t *source,
		      json_t *fields)
{
	const json_t *values[ARRAY_SIZE(columns)];

	gather(values, source, fields);
	write_values(sheet, kind, values);
	json_decref(fields);
}

static size_t column_of(const char *name)
{
	size_t i = 0;

	while (strcmp(columns[i], name) != 0)
		i++;
	return i;
}

/* There may be millions, so what they share is looked up once. */
static void write_intervals(const struct sheet *sheet, const json_t *experiment,
			    const json_t *count)
{
	size_t time = column_of("time"), value = column_of("value"), status = column_of("status"),
	       i;
	json_t *fields = json_pack("{s:s}", "experiment", field_text(experiment, "name"));
	json_t *not_counted = json_string(STATUS_NOT_COUNTED);
	const json_t *times = json_object_get(experiment, "times");
	const json_t *counted = json_object_get(count, "status");
	const json_t *values[ARRAY_SIZE(columns)];

	gather(values, count, fields);
	json_array_foreach (json_object_get(count, "series"), i, values[value]) {
		values[time] = json_array_get(times, i);
		values[status] = json_is_number(values[value]) ? counted : not_counted;
		write_values(sheet, "interval", values);
	}
	json_decref(not_counted);
	json_decref(fields);
}

/* `pass` is whichever of the experiment and the count knows the true number of lines. */
static json_t *count_fields(const json_t *experiment, const json_t *pass, const json_t *value)
{
	double accesses = field_number(pass, "accesses");
	json_t *fields = json_pack("{s:s}", "experiment", field_text(experiment, "name"));

	json_object_set(fields, "value", (json_t *)value);
	if (accesses > 0)
		json_object_set_new(fields, "accesses", value_count(accesses));
	if (accesses > 0 && json_is_number(value))
		json_object_set_new(fields, "share",
				    json_real(json_number_value(value) / accesses));
	return fields;
}

static void write_count(const struct sheet *sheet, const json_t *experiment, const json_t *count)
{
	const json_t *pass = json_object_get(count, "accesses") ? count : experiment;

	write_row(sheet, "count", count,
		  count_fields(experiment, pass, json_object_get(count, "value")));
	write_intervals(sheet, experiment, count);
}

static void write_experiment(const struct sheet *sheet, const json_t *experiment)
{
	const json_t *item;
	const char *role;
	size_t i;

	json_object_foreach (json_object_get(experiment, "totals"), role, item) {
		json_t *fields = count_fields(experiment, experiment, item);

		json_object_set_new(fields, "role", json_string(role));
		write_row(sheet, "total", NULL, fields);
	}
	json_array_foreach (json_object_get(experiment, "counts"), i, item)
		write_count(sheet, experiment, item);
	if (json_object_get(experiment, "ns_per_access"))
		write_row(sheet, "timing", NULL,
			  json_pack("{s:s, s:s, s:O}", "experiment", field_text(experiment, "name"),
				    "event", "ns_per_access", "value",
				    json_object_get(experiment, "ns_per_access")));
}

static void write_bit(const struct sheet *sheet, const json_t *bit)
{
	const char *experiment;
	json_t *share;

	json_object_foreach (json_object_get(bit, "shares"), experiment, share)
		write_row(sheet, "sweep", bit,
			  json_pack("{s:s, s:s, s:O}", "experiment", experiment, "event",
				    field_text(bit, "name"), "share", share));
}

/* One size of `bench`, or one cell of its matrix. */
static void write_point(const struct sheet *sheet, const json_t *point)
{
	static const char *const figures[] = { "ns_per_load", "gb_per_s", "traffic_gb_per_s" };
	static const char *const places[] = { "cpu_node", "memory_node", "reader", "holder",
					      "state" };
	json_t *place = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		json_object_set(place, places[i], json_object_get(point, places[i]));
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		if (json_is_number(json_object_get(point, figures[i])))
			write_row(sheet, "timing", point,
				  json_pack("{s:s, s:s, s:O, s:O}", "experiment",
					    field_text(sheet->record, "kernel"), "event",
					    figures[i], "unit", place, "value",
					    json_object_get(point, figures[i])));
	json_decref(place);
}

static void write_finding(const struct sheet *sheet, const json_t *finding)
{
	write_row(sheet, "finding", finding,
		  json_pack("{s:s}", "status", field_text(finding, "result")));
}

static void write_note(const struct sheet *sheet, const json_t *note)
{
	write_row(sheet, "note", NULL, json_pack("{s:O}", "text", note));
}

static void write_each(const struct sheet *sheet, const json_t *owner, const char *list,
		       void (*write)(const struct sheet *sheet, const json_t *item))
{
	const json_t *item;
	size_t i;

	json_array_foreach (json_object_get(owner, list), i, item)
		write(sheet, item);
}

static void write_csv(const json_t *record, const struct report_style *style, FILE *out)
{
	const struct sheet sheet = { record, out };

	(void)style;
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		fprintf(out, "%s%c", columns[i], i + 1 < ARRAY_SIZE(columns) ? ',' : '\n');
	write_each(&sheet, record, "experiments", write_experiment);
	write_each(&sheet, record, "bits", write_bit);
	write_each(&sheet, record, "events", write_bit);
	write_point(&sheet, record);
	write_each(&sheet, record, "curve", write_point);
	write_each(&sheet, json_object_get(record, "matrix"), "nodes", write_point);
	write_each(&sheet, json_object_get(record, "matrix"), "cores", write_point);
	write_each(&sheet, record, "findings", write_finding);
	write_each(&sheet, record, "notes", write_note);
	if (report_verdict(record))
		write_row(&sheet, "verdict", NULL,
			  json_pack("{s:s, s:s}", "status", field_text(record, "verdict"), "text",
				    report_verdict(record)));
}

const struct format format_csv = { "csv", write_csv };
