#include "bench/commands/bench/modes.h"
#include "bench/commands/bench/view.h"
#include "bench/commands/experiment_args.h"
#include "bench/commands/session_args.h"
#include "bench/measure/facts.h"

static const struct option_spec options[] = {
	{ "count", 0, NULL, "count LLC_MISSES and its sources, and judge them" },
	{ "event", 'e', "EVENT,...", "count these too; those of known meaning are judged" },
	{ "load", 0, NULL, "a chase's latency against the bandwidth that other cores draw" },
	{ "matrix", 0, NULL, "every node against every node, and core against core" },
	{ 0 },
};

/* Simulated time says nothing about a machine, so there only the counts are of interest. */
static const char *const counting[] = { "count", "event", "simulate", "save-experiment", NULL };

static const char *first_given(const struct args *args, const char *const *names)
{
	while (*names && !args_has(args, *names))
		names++;
	return *names;
}

static int check_mode(const struct args *args, const struct shapes *shapes, struct error *err)
{
	static const char *const of_counting[] = { "profile",	"backend",   "repeat",
						   "tolerance", "event-dir", NULL };
	const char *counts = first_given(args, counting), *stray = first_given(args, of_counting);
	const char *mode = args_has(args, "matrix") ? "matrix"
			   : args_has(args, "load") ? "load"
						    : NULL;
	const char *other = counts						? counts
			    : text_is(mode, "matrix") && args_has(args, "load") ? "load"
										: NULL;

	if (stray && !counts)
		return error_set(err, ERROR_USAGE, "add --count", "--%s applies only to counting",
				 stray);
	if (mode && other)
		return error_set(err, ERROR_USAGE, "leave one out", "--%s cannot go with --%s",
				 mode, other);
	if (mode && shapes->varied)
		return error_set(err, ERROR_USAGE, "give one value",
				 "--%s cannot take a range or a list in --%s", mode,
				 shapes->varied);
	return 0;
}

/* Unlike a count, a time has no use for a profile, or for a CPU that has company. */
static void prepare_timing(struct session *session)
{
	struct run *run = session->run;

	if (session->options.cpu < 0)
		for (session->reader = session->machine.topology.cpus; !session->reader->allowed;)
			session->reader++;
	run->profile = run->cpu_profile = NULL;
	run->machine.profile = NULL;
	facts_describe(run, &session->machine, &session->pmu.id, session->reader->id);
}

static int time_them(struct invocation *call, struct session *session, const struct shapes *shapes,
		     struct error *err)
{
	const struct args *args = call->args;
	struct experiment *first = shapes->experiments.at[0];
	struct run *run = session->run;
	int status;

	prepare_timing(session);
	if (args_has(args, "matrix"))
		status = time_matrix(session, first, args, err);
	else if (args_has(args, "load"))
		status = time_under_load(session, first,
					 args_has(args, "threads") ? first->threads : 0, err);
	else
		status = time_shapes(session, shapes, !args_has(args, "stores"), err);
	if (status < 0)
		return -1;
	if (session->registers) {
		run->machine.prefetch = text_is(shapes->varied, "prefetch")
						? "varied"
						: prefetch_state_names[session->prefetch];
		session_release(session);
	}
	if (run->obstacles.count)
		return error_set(err, ERROR_UNAVAILABLE, "run 'pmuaudit restore'", "%s",
				 run->obstacles.at->text);
	run->topology = (struct topology){ .cpus = NULL };
	return call->console->write_record(call, err);
}

static int bench(struct invocation *call, struct session *session, struct error *err)
{
	bool counts = first_given(call->args, counting);
	struct shapes shapes;

	if (shapes_from_args(&shapes, session->run->pool, call->args, counts, err) < 0 ||
	    check_mode(call->args, &shapes, err) < 0)
		return -1;
	return (counts ? count_shapes : time_them)(call, session, &shapes, err);
}

static int run(struct invocation *call, struct error *err)
{
	struct session session;
	int status = session_from_args(&session, call, err) < 0 ? -1 : bench(call, &session, err);

	session_close(&session);
	return status;
}

const struct command command_bench = {
	.name = "bench",
	.rank = 80,
	.summary = "time or count one kernel, in a shape of your choice",
	.operands = "KERNEL",
	.description = "Runs a kernel, pinned and on placed memory: chase, load, store, store-nt, "
		       "update, copy, triad, "
		       "store-partial, atomic, prefetch (also -t1, -t2, -nta, -w), memset, memcpy "
		       "or false-sharing. "
		       "Timing needs no privilege; its default size is well beyond the caches, and "
		       "a short trial sets "
		       "whichever of --isa, --sections and --stores you leave out. With --count, "
		       "-e or --simulate it "
		       "counts and judges as 'run' does. One option from --size to --stores may be "
		       "a list, as in --stride 64,4096.",
	.options = { options, shape_options, save_experiment_options, settings_option_specs,
		     session_option_specs, catalog_option_specs, record_output_options },
	.examples = { "pmuaudit bench load --size 1GB",
		      "pmuaudit bench chase --size 16KiB..1GiB --format html -o latency.html",
		      "pmuaudit bench load --simulate skylake-sp --prefetch off,l2-stream,on",
		      "sudo pmuaudit bench chase --node interleave --threads 4 --count",
		      "pmuaudit bench --matrix" },
	.run = run,
	.view = &view_bench,
};
