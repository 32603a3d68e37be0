#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/cli/output.h"
#include "bench/suite/explain.h"

#define MOST_FORMATS  16
#define MOST_ACCESSES 1e18

static const struct option_spec explain_options[] = {
	{ "from", 0, "FORMAT",
	  "perf, perf-csv, perf-json, perf-c2c, perf-mem, likwid, vtune, pcm-numa, pcm-memory, "
	  "papi or plain" },
	{ "profile", 0, "NAME|FILE", "the CPU that was measured (default: as the input says)" },
	{ "expect", 0, "N", "the true number of lines or loads" },
	{ "placement", 0, "WHERE", "local or remote: where the memory was bound" },
	{ "event-dir", 0, "DIR", "a checkout of intel/perfmon (default: $PMUAUDIT_EVENT_DIR)" },
	{ 0 },
};

static int read_format(const struct args *args, struct explain_request *request, struct error *err)
{
	const char *names[MOST_FORMATS] = { NULL };
	int choice = -1;

	for (size_t i = 0; reader_at(i); i++)
		names[i] = reader_at(i)->name;
	if (args_choice(args, "from", names, &choice, err) < 0)
		return -1;
	request->format = choice < 0 ? NULL : reader_at(choice);
	return 0;
}

/* The number may be pasted from the same output as the counts. */
static int read_truth(const struct args *args, struct explain_request *request, struct error *err)
{
	static const char *const placements[] = { "local", "remote", NULL };
	const char *expect = args_text(args, "expect");
	struct number number = { 0 };
	int choice = -1;

	if (expect && (!number_read(span_of(expect), &number) || number.value < 1 ||
		       number.value > MOST_ACCESSES || number.value != floor(number.value)))
		return error_set(err, ERROR_USAGE,
				 "give a whole number from 1 up, such as 1562500000 or 2e9",
				 "bad --expect '%s'", expect);
	if (args_choice(args, "placement", placements, &choice, err) < 0)
		return -1;
	request->accesses = (uint64_t)number.value;
	request->placement = choice < 0 ? NULL : placements[choice];
	return 0;
}

static int explain_path(json_t *record, const char *path, const struct explain_request *request,
			struct error *err)
{
	if (strcmp(path, "-") == 0)
		return explain_input(record, stdin, "standard input", request, err);

	FILE *file = fopen(path, "re");

	if (!file)
		return error_set(err, ERROR_USAGE,
				 "name a file that can be read, or '-' for standard input",
				 "cannot open %s: %s", path, strerror(errno));

	int status = explain_input(record, file, path, request, err);

	fclose(file);
	return status;
}

static int explain_all(json_t *record, const struct args *args,
		       const struct explain_request *request, struct error *err)
{
	if (args->operand_count == 0 && isatty(STDIN_FILENO))
		cli_say("paste the counts, then press Ctrl-D");
	if (args->operand_count == 0)
		return explain_path(record, "-", request, err);
	for (size_t i = 0; i < args->operand_count; i++)
		if (explain_path(record, args->operands[i], request, err) < 0)
			return -1;
	return 0;
}

static int run(const struct args *args)
{
	const char *event_dir = args_has(args, "event-dir") ? args_text(args, "event-dir")
							    : getenv("PMUAUDIT_EVENT_DIR");
	struct explain_request request = { .event_dir =
						   event_dir && *event_dir ? event_dir : NULL };
	struct profile *profile = NULL;
	struct output output;
	struct error err;

	if (output_prepare(&output, args, stdout, &err) < 0 ||
	    read_format(args, &request, &err) < 0 || read_truth(args, &request, &err) < 0 ||
	    (args_has(args, "profile") &&
	     profile_load(&profile, args_text(args, "profile"), &err) < 0))
		return cli_fail(&err);
	request.profile = profile;

	json_t *record = record_new("explain", ORIGIN_IMPORTED);
	int status = explain_all(record, args, &request, &err);

	record_conclude(record);

	int code = status < 0 ? cli_fail(&err) : output_record(&output, record);

	json_decref(record);
	profile_free(profile);
	return code;
}

const struct command command_explain = {
	.name = "explain",
	.rank = 70,
	.summary = "reconcile counts from perf, LIKWID, VTune, PCM or PAPI",
	.operands = "[FILE...]",
	.description =
		"Reads what perf, likwid-perfctr, VTune, PCM or PAPI printed, or typed lines of "
		"NAME and "
		"value, from files or standard input. Says what each event includes, which sums "
		"close, what is missing, and the command that would decide. It needs no counters. "
		"Exits 1 only for a contradiction, and 3 if there is too little to reconcile.",
	.options = { explain_options, record_output_options },
	.examples = { "pmuaudit explain counts.txt",
		      "perf stat -e cache-misses,LLC-load-misses ./app 2>&1 | pmuaudit explain",
		      "pmuaudit explain vtune.txt --placement local",
		      "pmuaudit explain likwid.txt --expect 1562500000" },
	.run = run,
};
