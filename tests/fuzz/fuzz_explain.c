/* Any bytes, through every importer, the reconciliation and the text report. */
#include <math.h>
#include <stdlib.h>

#include "bench/commands/explain/view.h"
#include "bench/import/import.h"
#include "bench/judge/judge.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_report(const struct record *record, bool verbose)
{
	struct page *page =
		report_page(&(struct report){ record, &view_explain, .verbose = verbose });
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	page_write_text(page, out, false);
	fclose(out);
	for (size_t i = 0; i < size; i++)
		if (((unsigned char)text[i] < ' ' && text[i] != '\n') || text[i] == '\177')
			abort();
	free(text);
	page_free(page);
}

/* JSON cannot hold a value that is not finite, so the record would lose it. */
static void check_counts(const struct run *run)
{
	if (!run->measurements.count)
		abort();
	for_each (measurement, run->measurements) {
		if (!measurement->counts.count)
			abort();
		for_each (count, measurement->counts)
			if ((count->status == COUNTED) != (bool)isfinite(count->value))
				abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* The length picks the options, so that a sample file is a seed as it stands. */
	const struct import_request request = {
		.format = reader_at(size % 23),
		.accesses = size % 2 ? 1000000 : 0,
		.placement = size % 3,
	};
	FILE *file = size ? fmemopen((void *)data, size, "r") : NULL;
	struct error err;

	if (!file)
		return 0;

	struct record *record = record_new("explain", ORIGIN_IMPORTED);

	if (import_input(&record->run, file, "input", &request, &err) == 0) {
		judge(&record->run, &record->findings);
		check_counts(&record->run);
		check_report(record, size % 5 == 0);
	} else if (!*err.cause || !*err.remedy) {
		abort();
	}
	record_free(record);
	fclose(file);
	return 0;
}
