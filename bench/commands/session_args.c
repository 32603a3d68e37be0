#include "bench/commands/session_args.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/import/number.h"
#include "bench/machine/helper.h"

#define MOST_SECONDS	1e6
#define GRACE_SECONDS	5
#define LEAST_TOLERANCE 0.001
#define MOST_TOLERANCE	0.25

const struct option_spec session_option_specs[] = {
	{ "profile", 0, "NAME|FILE", "the table of events to use, instead of this CPU's own" },
	{ "backend", 0, "NAME", "auto (the default), msr, perf, or none to time only" },
	{ "cpu", 0, "N", "the CPU to run on; run also takes a list such as 0-7,16, or all" },
	{ "force", 0, NULL, "take counters that are in use; they are still restored" },
	{ "simulate", 0, "MACHINE", "run on a simulated machine, such as westmere-ep" },
	{ "fault", 0, "SPEC", "give it a fault, such as swap:12,14; repeatable" },
	{ "seed", 0, "N", "for chains and simulated noise (default 1)" },
	{ 0 },
};

const struct option_spec settings_option_specs[] = {
	{ "repeat", 0, "N", "windows for each event (default 3; more while counts are unsteady)" },
	{ "tolerance", 0, "SHARE", "of the true count, as 0.03 or 3% (the default)" },
	{ "timeout", 0, "SECONDS",
	  "stop then, put the registers back and report the rest as lost" },
	{ 0 },
};

const struct option_spec catalog_option_specs[] = {
	{ "event-dir", 0, "DIR", "a checkout of intel/perfmon (default: $PMUAUDIT_EVENT_DIR)" },
	{ 0 },
};

static int read_faults(struct session_options *options, const struct args *args, struct error *err)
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

/* Measuring stops between windows. A run that is stuck elsewhere is ended a little later. */
void limit_time(struct session_options *options, const struct invocation *call, double seconds)
{
	options->deadline = clock_ns() + (uint64_t)(seconds * 1e9);
	call->console->end_after((unsigned)ceil(seconds) + GRACE_SECONDS);
}

static int read_timeout(struct session_options *options, const struct invocation *call,
			struct error *err)
{
	const char *text = args_text(call->args, "timeout");
	double seconds;

	if (!text)
		return 0;
	if (!text_to_double(text, &seconds) || seconds <= 0 || seconds > MOST_SECONDS)
		return error_set(err, ERROR_USAGE,
				 "give a number of seconds above 0, up to 1000000",
				 "bad --timeout '%s'", text);
	limit_time(options, call, seconds);
	return 0;
}

static int read_cpus(struct session_options *options, const struct invocation *call,
		     struct error *err)
{
	const char *text = args_text(call->args, "cpu");
	uint64_t number;

	if (!text || !call->command->many_cpus || text_to_u64(text, &number))
		return args_id(call->args, "cpu", &options->cpu, err);
	options->cpu = -1;
	options->cpus = text;
	return 0;
}

int session_from_args(struct session *session, struct invocation *call, struct error *err)
{
	const struct args *args = call->args;
	static const char *const backends[] = {
		[BACKEND_AUTO] = "auto",
		[BACKEND_MSR] = "msr",
		[BACKEND_PERF] = "perf",
		[BACKEND_NONE] = "none",
		NULL,
	};
	struct session_options options = {
		.simulate = args_text(args, "simulate"),
		.topology = args_text(args, "topology"),
		.profile = args_text(args, "profile"),
		.seed = 1,
		.force = args_has(args, "force"),
		.progress = call->console->progress,
	};
	int backend = BACKEND_AUTO;

	*session = (struct session){ .run = NULL };
	if (args_choice(args, "backend", backends, &backend, err) < 0 ||
	    args_number(args, "seed", 0, INT64_MAX, &options.seed, err) < 0 ||
	    read_cpus(&options, call, err) < 0 || read_faults(&options, args, err) < 0 ||
	    read_timeout(&options, call, err) < 0)
		return -1;
	options.backend = backend;
	call->record = record_new(call->command->name,
				  options.simulate ? ORIGIN_SIMULATED : ORIGIN_MEASURED);
	return session_open(session, &options, &call->record->run, err);
}

int tolerance_from_args(double *tolerance, const struct args *args, struct error *err)
{
	const char *text = args_text(args, "tolerance");
	char number[32];

	if (!text)
		return 0;

	size_t length = strlen(text);
	bool percent = length && text[length - 1] == '%';

	snprintf(number, sizeof(number), "%.*s", (int)(length - percent), text);
	if (length < sizeof(number) && text_to_double(number, tolerance)) {
		*tolerance /= percent ? 100 : 1;
		if (*tolerance >= LEAST_TOLERANCE && *tolerance <= MOST_TOLERANCE)
			return 0;
	}
	error_set(err, ERROR_USAGE, "", "bad --tolerance '%s'", text);
	return error_remedy(err, "give a share from %g to %g, or a percentage such as 3%%",
			    LEAST_TOLERANCE, MOST_TOLERANCE);
}

/* The number may be pasted from the same output as the counts. */
int expect_from_args(double *accesses, const struct args *args, struct error *err)
{
	const char *expect = args_text(args, "expect");
	struct number number = { 0 };

	if (expect && (!number_read(span_of(expect), &number) || number.value < 1 ||
		       number.value > MOST_ACCESSES || number.value != floor(number.value)))
		return error_set(err, ERROR_USAGE,
				 "give a whole number from 1 up, such as 1562500000 or 2e9",
				 "bad --expect '%s'", expect);
	*accesses = number.value;
	return 0;
}

int settings_from_args(struct settings *settings, const struct args *args, struct error *err)
{
	uint64_t repeats = DEFAULT_REPEATS;

	if (args_number(args, "repeat", 1, MAX_REPEATS, &repeats, err) < 0)
		return -1;
	settings->repeat = repeats;
	settings->tolerance = DEFAULT_TOLERANCE;
	return tolerance_from_args(&settings->tolerance, args, err);
}

const char *event_dir_from_args(const struct args *args)
{
	const char *directory = args_has(args, "event-dir") ? args_text(args, "event-dir")
							    : getenv("PMUAUDIT_EVENT_DIR");

	return directory && *directory ? directory : NULL;
}

int catalog_from_args(struct catalog **catalog, const struct args *args,
		      const struct profile *profile, struct error *err)
{
	return catalog_open(catalog, profile, event_dir_from_args(args), err);
}
