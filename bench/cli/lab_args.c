#include "bench/cli/lab_args.h"

#include <limits.h>
#include <stdlib.h>

#include "bench/cli/signals.h"

const struct option_spec lab_option_specs[] = {
	{ "profile", 0, "NAME|FILE", "the table of events to use, instead of this CPU's own" },
	{ "backend", 0, "NAME", "auto (the default), msr, perf, or none to time only" },
	{ "cpu", 0, "N", "the CPU to run on" },
	{ "force", 0, NULL, "take counters that are in use; they are still restored" },
	{ "simulate", 0, "MACHINE", "run on a simulated machine, such as westmere-ep" },
	{ "fault", 0, "SPEC", "give it a fault, such as swap:12,14; repeatable" },
	{ "seed", 0, "N", "for chains and simulated noise (default 1)" },
	{ 0 },
};

const struct option_spec catalog_option_specs[] = {
	{ "event-dir", 0, "DIR", "a checkout of intel/perfmon (default: $PMUAUDIT_EVENT_DIR)" },
	{ 0 },
};

static int read_faults(struct lab_options *options, const struct args *args, struct error *err)
{
	const char *fault;

	while ((fault = args_nth(args, "fault", options->fault_count))) {
		if (options->fault_count == MAX_FAULTS)
			return error_set(err, ERROR_USAGE, "give fewer", "more than %d faults",
					 MAX_FAULTS);
		options->faults[options->fault_count++] = fault;
	}
	return 0;
}

int lab_from_args(struct lab *lab, const struct args *args, const char *command, struct error *err)
{
	static const char *const backends[] = {
		[BACKEND_AUTO] = "auto",
		[BACKEND_MSR] = "msr",
		[BACKEND_PERF] = "perf",
		[BACKEND_NONE] = "none",
		NULL,
	};
	struct lab_options options = {
		.simulate = args_text(args, "simulate"),
		.topology = args_text(args, "topology"),
		.profile = args_text(args, "profile"),
		.seed = 1,
		.force = args_has(args, "force"),
		.progress = cli_progress,
	};
	int backend = BACKEND_AUTO;
	uint64_t cpu = 0;

	*lab = (struct lab){ .record = NULL };
	if (args_choice(args, "backend", backends, &backend, err) < 0 ||
	    args_number(args, "seed", 0, INT64_MAX, &options.seed, err) < 0 ||
	    args_number(args, "cpu", 0, INT_MAX, &cpu, err) < 0 ||
	    read_faults(&options, args, err) < 0)
		return -1;
	options.backend = backend;
	options.cpu = args_has(args, "cpu") ? (int)cpu : -1;
	signals_restore_on_death();
	return lab_survey(lab, &options, command, err);
}

int catalog_from_args(struct catalog **catalog, const struct args *args,
		      const struct profile *profile, struct error *err)
{
	const char *directory = args_text(args, "event-dir");

	if (!directory)
		directory = getenv("PMUAUDIT_EVENT_DIR");
	return catalog_open(catalog, profile, directory && *directory ? directory : NULL, err);
}
