#include "bench/report/report.h"

static void write_json(const struct report *report, FILE *out)
{
	record_write(report->record, out);
}

const struct format format_json = { "json", write_json };
