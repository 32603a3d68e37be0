#include <errno.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <string.h>

#include "bench/commands/profile_args.h"
#include "bench/commands/session_args.h"
#include "bench/commands/stat/job.h"
#include "bench/judge/judge.h"
#include "bench/report/intervals.h"

#define SHORTEST_INTERVAL_MS 10
#define LONGEST_INTERVAL_MS  86400000
/* How long an interrupted program has to end before the counts are printed. */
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
	{ "pid", 'p', "PID", "count a running process, until it or the command ends, or Ctrl-C" },
	{ "delay", 'D', "MS", "start counting after MS milliseconds; -1 waits for --control" },
	{ "control", 0, "HOW",
	  "as perf's: fifo:CTL[,ACK] or fd:CTL[,ACK], for enable and disable" },
	{ "expect", 0, "N", "the true number of lines from memory, to judge the counts by" },
	{ "prefetch", 0, "off|on", "switch the counted CPUs' prefetchers; needs the msr backend" },
	{ "as-root", 0, NULL, "under sudo, run the command as root too" },
	{ 0 },
};

/* The first rule that is broken, in order. */
static int check_combination(const struct args *args, const struct session *session,
			     struct error *err)
{
	bool all = args_has(args, "all-cpus"), command = args->operand_count > 0;
	bool per_cpu = args_has(args, "per-cpu"), per_socket = args_has(args, "per-socket");
	bool attached = args_has(args, "pid");
	enum backend backend = session->options.backend;
	const struct {
		bool broken;
		const char *cause, *remedy;
	} rules[] = {
		{ (per_cpu || per_socket) && !all, "--per-cpu and --per-socket count whole CPUs",
		  "add -a" },
		{ per_cpu && per_socket, "--per-cpu and --per-socket exclude each other",
		  "give one" },
		{ attached && (all || args_has(args, "rerun") || args_has(args, "node") ||
			       args_has(args, "simulate")),
		  "-p counts one running process as it is",
		  "leave out -a, --rerun, --node and --simulate" },
		{ args_has(args, "prefetch") &&
			  (backend == BACKEND_PERF || backend == BACKEND_NONE),
		  "only the msr backend can switch the prefetchers",
		  "leave out --backend or --prefetch" },
		{ !command && !all && !attached, "no command given",
		  "write 'pmuaudit stat -- COMMAND', or give -a or -p" },
		{ !command && !attached &&
			  (args_has(args, "rerun") || args_has(args, "cpu") ||
			   args_has(args, "node")),
		  "--rerun, --cpu and --node apply to a command", "give one after '--'" },
		{ args_has(args, "rerun") && args_has(args, "interval"),
		  "the intervals of separate runs do not line up", "give --rerun or --interval" },
		{ session->options.backend == BACKEND_NONE &&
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
	const struct profile *profile = job->session->profile;
	struct pool *pool = job->session->run->pool;
	struct catalog *catalog = NULL;
	const char *list;

	if (!args_has(args, "event"))
		return 0;
	if (!profile)
		profile = profile_in_pool(pool, "architectural", err);

	int status = profile ? catalog_from_args(&catalog, args, profile, err) : -1;

	for (size_t i = 0; status == 0 && (list = args_nth(args, "event", i)); i++)
		status = selection_add_list(&job->selection, catalog, list, err);
	catalog_close(catalog);
	return status;
}

static int read_delay(double *delay, const struct args *args, struct error *err)
{
	uint64_t ms = 0;

	if (text_is(args_text(args, "delay"), "-1")) {
		*delay = INFINITY;
		return 0;
	}
	if (args_number(args, "delay", 0, LONGEST_INTERVAL_MS, &ms, err) < 0)
		return -1;
	*delay = ms / 1e3;
	return 0;
}

static int read_job(struct stat_job *job, const struct args *args, struct error *err)
{
	uint64_t interval = 0, pid = 0;
	int prefetch = -1;

	job->spec = (struct program_spec){ args->operands, job->session->options.cpu,
					   .as_root = args_has(args, "as-root") };
	if (check_combination(args, job->session, err) < 0 ||
	    args_number(args, "interval", SHORTEST_INTERVAL_MS, LONGEST_INTERVAL_MS, &interval,
			err) < 0 ||
	    args_id(args, "node", &job->spec.node, err) < 0 ||
	    args_number(args, "pid", 1, INT_MAX, &pid, err) < 0 ||
	    args_choice(args, "prefetch", (const char *const[]){ "off", "on", NULL }, &prefetch,
			err) < 0 ||
	    read_delay(&job->delay, args, err) < 0 ||
	    expect_from_args(&job->expected_lines, args, err) < 0 ||
	    (args_has(args, "control") &&
	     control_open(&job->control, args_text(args, "control"), err) < 0))
		return -1;
	if (pid && kill((pid_t)pid, 0) < 0)
		return error_set(err, ERROR_USAGE, "give a running process of your own, or be root",
				 "cannot count process %d: %s", (int)pid, strerror(errno));
	job->spec.attached = (pid_t)pid;
	job->prefetch = prefetch < 0 ? PREFETCH_UNKNOWN : prefetch ? PREFETCH_ON : PREFETCH_OFF;
	job->reach = reach_of(args);
	job->rerun = args_has(args, "rerun");
	job->interval = interval / 1e3;
	return read_events(job, args, err);
}

/* The split can be longer than an error's remedy. */
static int refuse_with_split(const struct invocation *call, const struct selection *selection)
{
	char split[ARRAY_SIZE(selection->choices) * (EVENT_NAME_SIZE + sizeof(", then -e "))] = "";

	for (int run = 0; run < selection->runs; run++) {
		const char *before = run ? ", then -e " : "-e ";

		for (size_t i = 0; i < selection->count; i++) {
			if (selection->choices[i].run != run)
				continue;
			text_append(split, sizeof(split), "%s%s", before,
				    selection->choices[i].event.name);
			before = ",";
		}
	}
	call->console->say(
		"these events need more counters than there are, and pmuaudit never multiplexes; "
		"give --rerun to run the command %d times, or split them: %s",
		selection->runs, split);
	return EXIT_USAGE;
}

static void show_interval(const void *context, const struct measurement *measurement, double start)
{
	const struct invocation *call = context;
	struct page *page = page_new();

	if (start == 0)
		page_heading(page, "%s", report_origin(call->record));
	intervals_add_table(page, measurement, start, call->verbose);
	call->console->write_early(call, page);
	page_free(page);
}

/* Returns the exit code: the program's, unless that is 0. So errors are said at once. */
static int count_and_report(struct stat_job *job, struct invocation *call, struct error *err)
{
	struct program *program = &job->program;
	int code = stat_count(job, err);

	session_release(job->session);
	if (code < 0) {
		code = call->console->fail(err);
		return program->status ? program->status : code;
	}
	program->ops->wait(program, program->seconds + GRACE_SECONDS);
	stat_add_totals(job);
	judge(&call->record->run, &call->record->findings);
	code = call->console->write_record(call, err) < 0 ? call->console->fail(err) : EXIT_PASS;
	program->ops->wait(program, INFINITY);

	/* A shell leaves a loop only if its child died by the signal. */
	if ((program->running || program->signal == program->interruption) &&
	    program->interruption != SIGQUIT)
		call->fatal_signal = program->interruption;
	if (program->running)
		return 128 + program->interruption;
	return program->status ? program->status : code;
}

static int run_job(struct stat_job *job, struct invocation *call, struct error *err)
{
	if (session_from_args(job->session, call, err) < 0 || read_job(job, call->args, err) < 0 ||
	    stat_prepare(job, err) < 0)
		return -1;
	if (job->selection.runs > 1 && !job->rerun)
		return refuse_with_split(call, &job->selection);
	if (stat_open_program(job, err) < 0)
		return -1;

	int code = count_and_report(job, call, err);

	job->program.ops->close(&job->program);
	return code;
}

static int run(struct invocation *call, struct error *err)
{
	struct session session;
	struct stat_job job = { &session, .show_interval = call->as_text ? show_interval : NULL,
				.context = call };
	int code = run_job(&job, call, err);

	control_close(&job.control);
	session_close(&session);
	return code;
}

const struct command command_stat = {
	.name = "stat",
	.rank = 40,
	.summary = "count any program, core and uncore",
	.operands = "[--] COMMAND [ARGUMENT...]",
	.description =
		"Runs a command under the counters, and reconciles what they saw: the ledger, the "
		"miss ratios, and each memory channel with its bandwidth. Nothing is multiplexed, "
		"and every count states its scope. Each region that pmuaudit.h marks is reported "
		"too. The backend is perf where it works; msr pins "
		"the command to one CPU. The report goes to standard error. Exits with the "
		"command's status, 127 or 126 if that cannot start, 2 for bad usage, and 3 if it "
		"cannot count.",
	.options = { options, session_option_specs, catalog_option_specs, record_output_options },
	.examples = { "pmuaudit stat -e page-faults,task-clock -- make",
		      "sudo pmuaudit stat --rerun --cpu 0 --node 1 -- ./program",
		      "sudo pmuaudit stat -a -I 1000 -e imc.reads,imc.writes",
		      "pmuaudit stat --simulate westmere-ep -- chase-local chase-remote" },
	.runs_a_program = true,
	.run = run,
	.view = &view_stat,
};
