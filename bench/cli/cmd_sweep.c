#include <stdio.h>
#include <stdlib.h>

#include "bench/cli/measure_args.h"
#include "bench/suite/rebuild.h"
#include "bench/suite/sweep.h"

#define MAX_SWEPT_EVENTS (MAX_EVENTS - PROFILE_EVENTS - 1)

static const struct option_spec options[] = {
	{ "events", 0, "PATTERN", "classify the core events that match, instead of the bits" },
	{ "emit-profile", 0, "FILE", "write a profile with the masks that were observed" },
	{ 0 },
};

static int match_events(struct event_list *list, const struct lab *lab, const struct args *args,
			struct error *err)
{
	struct catalog *catalog;
	const char *pattern;
	int status = 0;

	if (!args_has(args, "events") || !lab->profile)
		return 0;
	if (catalog_from_args(&catalog, args, lab->profile, err) < 0)
		return -1;
	for (size_t i = 0; status == 0 && (pattern = args_nth(args, "events", i)); i++)
		status = catalog_match(catalog, pattern, list->events, &list->count,
				       MAX_SWEPT_EVENTS, err);
	catalog_close(catalog);
	return status;
}

static int check_emission(const struct args *args, struct error *err)
{
	const char *path = args_text(args, "emit-profile");

	if (path && args_has(args, "events"))
		return error_set(err, ERROR_USAGE, "give one of them",
				 "--emit-profile needs the bits, which --events does not sweep");
	return path ? output_file_check(path, err) : 0;
}

static void write_profile(const void *document, FILE *out)
{
	json_dumpf(document, out, JSON_INDENT(2));
	fputc('\n', out);
}

static int emit_profile(struct lab *lab, const char *path, struct error *err)
{
	json_t *document = rebuild_profile(lab, err);

	if (!document)
		return -1;

	int status = output_write(path, (struct content){ write_profile, document }, err);

	if (status == 0)
		record_add_note(lab->record, "The observed profile is in %s.", path);
	json_decref(document);
	return status;
}

static int sweep(struct lab *lab, const struct args *args)
{
	static struct event_list events;
	const char *path = args_text(args, "emit-profile");
	struct measure_options measure;
	struct output output;
	struct error err;

	if (measure_options_from_args(&measure, args, &err) < 0 ||
	    output_prepare(&output, args, stdout, &err) < 0 || check_emission(args, &err) < 0 ||
	    match_events(&events, lab, args, &err) < 0)
		return cli_fail(&err);
	sweep_run(lab, &measure, args_has(args, "events") ? &events : NULL);
	release_lab(lab);

	bool unwritten = path && emit_profile(lab, path, &err) < 0;
	int status = report_lab(lab, &output);
	int failure = unwritten ? cli_fail(&err) : EXIT_PASS;

	return status == EXIT_PASS ? failure : status;
}

/* Timing the plan needs bits to plan with, which this CPU may not have. */
static int survey(struct lab *lab, const struct args *args, struct error *err)
{
	if (lab_from_args(lab, args, "sweep", err) < 0)
		return -1;

	struct lab_options borrowed = lab->options;

	if (borrowed.backend != BACKEND_NONE || borrowed.profile || lab->pmu.offcore_count ||
	    args_has(args, "events"))
		return 0;
	borrowed.profile = "skylake-sp";
	lab_close(lab);
	if (lab_survey(lab, &borrowed, "sweep", err) < 0)
		return -1;
	record_add_note(lab->record, "This CPU has no OFFCORE_RSP; the plan is that of %s.",
			borrowed.profile);
	return 0;
}

static int run(const struct args *args)
{
	struct error err;
	struct lab lab;
	int status = survey(&lab, args, &err) < 0 ? cli_fail(&err) : sweep(&lab, args);

	lab_close(&lab);
	return status;
}

const struct command command_sweep = {
	.name = "sweep",
	.rank = 50,
	.summary = "find out by experiment what each OFFCORE_RSP bit counts",
	.description =
		"Counts each request and response bit on its own under every kind of traffic, "
		"infers "
		"its meaning from the counts, and sets that beside the documented one. A bit that "
		"no experiment here can reach is not exercised, not dead. For an unknown CPU, "
		"--profile names the nearest known one. Exits 1 on a disagreement.",
	.options = { options, measure_option_specs, lab_option_specs, catalog_option_specs,
		     record_output_options },
	.examples = { "sudo pmuaudit sweep", "sudo pmuaudit sweep --events 'MEM_LOAD*'",
		      "pmuaudit sweep --simulate westmere-ep --profile nehalem --emit-profile "
		      "x5650.json" },
	.run = run,
};
