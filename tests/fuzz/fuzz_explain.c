/* Any bytes, through every importer, the reconciliation and the text report. */
#include <stdlib.h>
#include <string.h>

#include "bench/report/report.h"
#include "bench/suite/explain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_report(const json_t *record, bool verbose)
{
	struct page *page = report_page(record, verbose);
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

/* A value that JSON cannot hold, such as NaN, would leave a hole where an object belongs. */
static void check_counts(const json_t *record)
{
	const json_t *experiments = json_object_get(record, "experiments"), *experiment, *count;
	size_t i, j;

	if (!json_array_size(experiments))
		abort();
	json_array_foreach (experiments, i, experiment) {
		if (!json_array_size(json_object_get(experiment, "counts")))
			abort();
		json_array_foreach (json_object_get(experiment, "counts"), j, count)
			if (field_is(count, "status", STATUS_COUNTED) !=
			    json_is_number(json_object_get(count, "value")))
				abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const placements[] = { NULL, "local", "remote" };
	/* The length picks the options, so that a sample file is a seed as it stands. */
	const struct explain_request request = {
		.format = reader_at(size % 23),
		.accesses = size % 2 ? 1000000 : 0,
		.placement = placements[size % 3],
	};
	FILE *file = size ? fmemopen((void *)data, size, "r") : NULL;
	struct error err;

	if (!file)
		return 0;

	json_t *record = record_new("explain", ORIGIN_IMPORTED);

	if (explain_input(record, file, "input", &request, &err) == 0) {
		record_conclude(record);
		check_counts(record);
		check_report(record, size % 5 == 0);
	} else if (!*err.cause || !*err.remedy) {
		abort();
	}
	json_decref(record);
	fclose(file);
	return 0;
}
