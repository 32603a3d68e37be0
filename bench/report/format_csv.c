#include <math.h>
#include <string.h>

#include "bench/report/report.h"

/* clang-format off */
#define TEXT(name)   { #name, offsetof(struct csv_row, name), false }
#define NUMBER(name) { #name, offsetof(struct csv_row, name), true }

/* After "origin". */
static const struct column {
	const char *name;
	size_t offset;
	bool number;
} columns[] = {
	TEXT(kind), TEXT(experiment), TEXT(event), TEXT(role), TEXT(scope), NUMBER(socket),
	TEXT(unit), TEXT(rings), NUMBER(pass), NUMBER(time), NUMBER(bit), NUMBER(bytes),
	NUMBER(value), NUMBER(accesses), NUMBER(share), TEXT(status), TEXT(cause), TEXT(text),
};
/* clang-format on */

struct csv {
	const char *origin;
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

static void write_field(const char *text, bool number, FILE *out)
{
	bool quoted = strpbrk(text, ",;\" ");

	if (quoted)
		fputc('"', out);
	if (!number && starts_formula(text))
		fputc('\'', out);
	write_escaped(text, escape_csv, out);
	if (quoted)
		fputc('"', out);
}

void csv_write(const struct csv *csv, const struct csv_row *row)
{
	fputs(csv->origin, csv->out);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		const char *text = *(const char *const *)((const char *)row + columns[i].offset);

		fputc_unlocked(',', csv->out);
		if (text)
			write_field(text, columns[i].number, csv->out);
	}
	fputc('\n', csv->out);
}

const char *csv_number(double value, char text[CSV_NUMBER_SIZE])
{
	if (isnan(value))
		return NULL;
	if (value == floor(value) && fabs(value) < 0x1p63)
		snprintf(text, CSV_NUMBER_SIZE, "%lld", (long long)value);
	else
		snprintf(text, CSV_NUMBER_SIZE, "%.9g", value);
	return text;
}

/* `accesses` is the true number of lines behind the value, or 0. */
static void write_value(const struct csv *csv, struct csv_row row, double value, double accesses)
{
	row.value = CSV_NUMBER(value);
	row.accesses = CSV_NUMBER(accesses > 0 ? accesses : NAN);
	row.share = CSV_NUMBER(accesses > 0 ? value / accesses : NAN);
	csv_write(csv, &row);
}

static void write_count(const struct csv *csv, const struct measurement *measurement,
			const struct count *count)
{
	const struct counted_program *program = measurement->program;
	struct csv_row row = {
		.kind = "count",
		.experiment = measurement->name,
		.event = count->event,
		.role = role_name(count->role),
		.scope = scope_names[count->scope],
		.socket = CSV_NUMBER(count->socket < 0 ? NAN : (double)count->socket),
		.unit = count->unit,
		.rings = count->rings,
		.pass = CSV_NUMBER(count->slot ? (double)count->slot->pass : NAN),
		.bytes = CSV_NUMBER(count->bytes ? (double)count->bytes : NAN),
		.status = count_status_names[count->status],
	};

	write_value(csv, row, count->value,
		    count->passes && count->passes->accesses > 0 ? count->passes->accesses
								 : measurement->accesses);
	row.kind = "interval";
	for_each (value, count->series) {
		bool timed = program && value_index < program->times.count;

		row.time = CSV_NUMBER(timed ? program->times.at[value_index] : NAN);
		row.status = count_status_names[isnan(value) ? NOT_COUNTED : count->status];
		write_value(csv, row, value, 0);
	}
}

static void write_measurement(const struct csv *csv, const struct measurement *measurement)
{
	const struct conditions *conditions = measurement->conditions;
	const char *name = measurement->name;

	for_each (total, measurement->totals)
		write_value(csv, (struct csv_row){ "total", name, .role = role_name(total.role) },
			    total.value, measurement->accesses);
	for_each (count, measurement->counts)
		write_count(csv, measurement, count);
	if (conditions && conditions->ns_per_access > 0)
		write_value(csv, (struct csv_row){ "timing", name, .event = "ns_per_access" },
			    conditions->ns_per_access, 0);
}

static void write_csv(const struct report *report, FILE *out)
{
	const struct record *record = report->record;
	const struct csv csv = { origin_names[record->run.origin], out };
	const char *verdict = report_verdict(report);

	fputs("origin", out);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		fprintf(out, ",%s", columns[i].name);
	fputc('\n', out);
	for_each (measurement, record->run.measurements)
		write_measurement(&csv, measurement);
	if (report->view && report->view->csv)
		report->view->csv(record, &csv);
	for_each (finding, record->findings.all)
		csv_write(&csv,
			  &(struct csv_row){ "finding", finding->experiment, .role = finding->role,
					     .status = result_names[finding->result],
					     .cause = finding->cause, .text = finding->text });
	for_each (note, record->run.notes)
		csv_write(&csv, &(struct csv_row){ "note", .text = note });
	if (verdict)
		csv_write(&csv,
			  &(struct csv_row){ "verdict",
					     .status = verdict_names[record->findings.verdict],
					     .text = verdict });
}

const struct format format_csv = { "csv", write_csv };
