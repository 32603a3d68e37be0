#include "bench/commands/command.h"

const struct option_spec record_output_options[] = {
	{ "format", 0, "FORMAT", "text, json, csv, tap, junit, markdown, html or prometheus" },
	{ "output", 'o', "FILE", "write the results to FILE, whose ending implies a format" },
	{ "verbose", 'v', NULL, "show everything" },
	{ "quiet", 'q', NULL, "print one line; --output still gets everything" },
	{ "anonymous", 0, NULL, "leave out the names of hosts, users and files" },
	{ 0 },
};

const struct option_spec listing_output_options[] = {
	{ "format", 0, "FORMAT", "text or json" },
	{ "output", 'o', "FILE", "write the results to FILE, whose ending implies a format" },
	{ 0 },
};

int command_finish(const struct invocation *call, struct error *err)
{
	static const enum exit_code codes[] = {
		[VERDICT_PASS] = EXIT_PASS,
		[VERDICT_FAIL] = EXIT_FAIL,
		[VERDICT_UNTESTED] = EXIT_UNTESTED,
	};

	return call->console->write_record(call, err) < 0
		       ? -1
		       : (int)codes[call->record->findings.verdict];
}

struct listing {
	const struct table *table;
	const void *object;
};

static void write_json(const void *data, FILE *out)
{
	const struct listing *listing = data;

	fields_write(listing->table, listing->object, NULL, out);
}

int command_list(const struct invocation *call, const struct table *table, const void *object,
		 struct page *page, struct error *err)
{
	const struct content json = { write_json, &(struct listing){ table, object } };
	int status = call->console->write_listing(call, json, page, err);

	page_free(page);
	return status;
}
