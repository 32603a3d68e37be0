#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "bench/cli/measure_args.h"
#include "bench/report/intervals.h"
#include "bench/stat/stat.h"

#define SHORTEST_INTERVAL_MS 10
#define LONGEST_INTERVAL_MS  86400000
/* How long an interrupted program has for its last words before the counts are printed. */
#define GRACE_SECONDS 1.0

static const struct option_spec options[] = {
	{ "event", 'e', "EVENT,...",
	  "core, uncore or software events (default: the reconciliation set)" },
	{ "all-cpus", 'a', NULL,
	  "count all that runs on every CPU; without a command, until Ctrl-C" },
	{ "per-cpu", 0, NULL, "with -a, a count for each CPU" },
	{ "per-socket", 0, NULL, "with -a, a count for each socket" },
	{ "interval", 'I', "MS", "also report every MS milliseconds" },
	{ "rerun", 0, NULL, "run the command as often as the events need" },
	{ "node", 0, "N", "bind the command's memory to this node" },
	{ "as-root", 0, NULL, "under sudo, run the command as root too" },
	{ 0 },
};

/* The first rule that is broken, in order. */
static int check_combination(const struct args *args, const struct lab *lab, struct error *err)
{
	bool all = args_has(args, "all-cpus"), command = args->operand_count > 0;
	bool per_cpu = args_has(args, "per-cpu"), per_socket = args_has(args, "per-socket");
	const struct {
		bool broken;
		const char *cause, *remedy;
	} rules[] = {
		{ (per_cpu || per_socket) && !all, "--per-cpu and --per-socket count whole CPUs",
		  "add -a" },
		{ per_cpu && per_socket, "--per-cpu and --per-socket exclude each other",
		  "give one" },
		{ !command && !all, "no command given",
		  "write 'pmuaudit stat -- COMMAND', or give -a" },
		{ !command && (args_has(args, "rerun") || args_has(args, "cpu") ||
			       args_has(args, "node")),
		  "--rerun, --cpu and --node apply to a command", "give one after '--'" },
		{ args_has(args, "rerun") && args_has(args, "interval"),
		  "the intervals of separate runs do not line up", "give --rerun or --interval" },
		{ lab->options.backend == BACKEND_NONE &&
			  (args_has(args, "event") || args_has(args, "interval")),
		  "--backend none only times the command",
		  "leave out -e and -I, or choose another backend" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (rules[i].broken)
			return error_set(err, ERROR_USAGE, rules[i].remedy, "%s", rules[i].cause);
	return 0;
}

static enum reach reach_of(const struct args *args)
{
	if (args_has(args, "per-cpu"))
		return REACH_PER_CPU;
	if (args_has(args, "per-socket"))
		return REACH_PER_SOCKET;
	return args_has(args, "all-cpus") ? REACH_SYSTEM : REACH_PROGRAM;
}

/* Software events have names even on a CPU that has no profile. */
static int read_events(struct stat_job *job, const struct args *args, struct error *err)
{
	struct profile *generic = NULL;
	struct catalog *catalog = NULL;
	const char *list;

	if (!args_has(args, "event"))
		return 0;
	if (!job->lab->profile && profile_load(&generic, "architectural", err) < 0)
		return -1;

	int status = catalog_from_args(&catalog, args, generic ? generic : job->lab->profile, err);

	for (size_t i = 0; status == 0 && (list = args_nth(args, "event", i)); i++)
		status = selection_add_list(&job->selection, catalog, list, err);
	catalog_close(catalog);
	profile_free(generic);
	return status;
}

static int read_job(struct stat_job *job, const struct args *args, struct error *err)
{
	uint64_t interval = 0, node = 0;

	if (check_combination(args, job->lab, err) < 0 ||
	    args_number(args, "interval", SHORTEST_INTERVAL_MS, LONGEST_INTERVAL_MS, &interval,
			err) < 0 ||
	    args_number(args, "node", 0, INT_MAX, &node, err) < 0)
		return -1;
	job->spec = (struct program_spec){ args->operands, job->lab->options.cpu,
					   args_has(args, "node") ? (int)node : -1,
					   .as_root = args_has(args, "as-root") };
	job->reach = reach_of(args);
	job->rerun = args_has(args, "rerun");
	job->interval = interval / 1e3;
	return read_events(job, args, err);
}

/* The split can be longer than an error's remedy. */
static int refuse_with_split(const struct selection *selection)
{
	char *split = NULL;
	size_t size;
	FILE *out = open_memstream(&split, &size);

	for (int run = 0; out && run < selection->runs; run++) {
		const char *before = run ? ", then -e " : "-e ";

		for (size_t i = 0; i < selection->count; i++) {
			if (selection->choices[i].run != run)
				continue;
			fprintf(out, "%s%s", before, selection->choices[i].event.name);
			before = ",";
		}
	}
	if (out)
		fclose(out);
	cli_say("these events need more counters than there are, and pmuaudit never multiplexes; "
		"give --rerun to run the command %d times, or split them: %s",
		selection->runs, split ? split : "");
	free(split);
	return EXIT_USAGE;
}

struct live_view {
	const struct lab *lab;
	bool verbose;
};

static void show_interval(void *context, const json_t *experiment, double start)
{
	const struct live_view *view = context;
	struct page *page = page_new();

	if (start == 0)
		page_heading(page, "%s", report_origin(view->lab->record));
	intervals_add_table(page, experiment, start, view->verbose);
	page_write_text(page, stderr, false);
	fputc('\n', stderr);
	page_free(page);
}

/* A shell leaves a loop only if its child died by the signal. */
static int follow(struct stat_job *job)
{
	const struct program program = job->program;

	stat_close(job);
	if (program.interruption && (program.running || program.signal == program.interruption) &&
	    program.interruption != SIGQUIT)
		raise(program.interruption);
	return program.running ? 128 + program.interruption : program.status;
}

static int count(struct stat_job *job, const struct args *args)
{
	struct program *program = &job->program;
	struct output output;
	struct error err;

	if (read_job(job, args, &err) < 0 || output_prepare(&output, args, stderr, &err) < 0 ||
	    stat_prepare(job, &err) < 0)
		return cli_fail(&err);
	if (job->selection.runs > 1 && !job->rerun)
		return refuse_with_split(&job->selection);

	struct live_view view = { job->lab, output.verbose };

	if (!output.path && output.format == format_find("text")) {
		job->show_interval = show_interval;
		job->context = &view;
	}

	int status = stat_open_program(job, &err) < 0 ? -1 : stat_count(job, &err);

	job->context = NULL;
	release_lab(job->lab);
	if (status < 0) {
		status = cli_fail(&err);
		return program->status ? program->status : status;
	}
	program->ops->wait(program, program->seconds + GRACE_SECONDS);
	stat_conclude(job);
	status = output_rendering(&output, job->lab->record);
	program->ops->wait(program, INFINITY);

	int followed = follow(job);

	return followed ? followed : status;
}

static int run(const struct args *args)
{
	static struct stat_job job;
	static struct lab lab;
	struct error err;

	job.lab = &lab;

	int status =
		lab_from_args(&lab, args, "stat", &err) < 0 ? cli_fail(&err) : count(&job, args);

	stat_close(&job);
	lab_close(&lab);
	return status;
}

const struct command command_stat = {
	.name = "stat",
	.rank = 40,
	.summary = "count any program, core and uncore",
	.operands = "[--] COMMAND [ARGUMENT...]",
	.description =
		"Runs a command under the counters, and reconciles what they saw: the ledger, the "
		"miss ratios, and each memory channel with its bandwidth. Nothing is multiplexed, "
		"and "
		"every count states its scope. The backend is perf where it works; msr pins the "
		"command to one CPU. The report goes to standard error. Exits with the command's "
		"status, 127 or 126 if that cannot start, 2 for bad usage, and 3 if it cannot "
		"count.",
	.options = { options, lab_option_specs, catalog_option_specs, record_output_options },
	.examples = { "pmuaudit stat -e page-faults,task-clock -- make",
		      "sudo pmuaudit stat --rerun --cpu 0 --node 1 -- ./program",
		      "sudo pmuaudit stat -a -I 1000 -e imc.reads,imc.writes",
		      "pmuaudit stat --simulate westmere-ep -- chase-remote" },
	.options_first = true,
	.run = run,
};
