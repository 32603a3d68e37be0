#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "bench/commands/fleet/jobs.h"
#include "bench/commands/fleet/view.h"
#include "bench/commands/session_args.h"

enum {
	DEFAULT_JOBS = 50,
	MOST_JOBS = 1000, /* each is an salloc and an srun on this machine */
	DEFAULT_WAIT = 60,
	MOST_WAIT = 7 * 24 * 3600,
};

static const struct option_spec options[] = {
	{ "nodes", 0, "LIST", "as Slurm writes them, such as 'n[001-198]'" },
	{ "partition", 0, "NAME", "to submit to; without --nodes, all of its nodes" },
	{ "dir", 0, "DIR", "gets each node's record, as NODE.json" },
	{ "account", 0, "NAME", "passed to Slurm" },
	{ "reservation", 0, "NAME", "passed to Slurm" },
	{ "qos", 0, "NAME", "passed to Slurm" },
	{ "time", 0, "LIMIT", "of each job, as Slurm takes it (default 10 minutes)" },
	{ "wait", 0, "SECONDS", "for a busy node (default 60)" },
	{ "jobs", 0, "N", "submitted at once (default 50; fewer if Slurm refuses)" },
	{ "program", 0, "PATH", "of pmuaudit on the nodes, or a wrapper (default: this one's)" },
	{ "tolerance", 0, "SHARE", "by which nodes may differ, as 0.03 or 3% (the default)" },
	{ 0 },
};

/* A mistake is found here once, and not by every node. */
static int check_remote(const struct invocation *call, char *const *words, size_t count,
			struct args *remote, struct error *err)
{
	static const char *const ours[] = {
		"format", "output", "quiet", "anonymous", "list", "help"
	};

	if (!text_is(words[0], "run") && !text_is(words[0], "trust") && !text_is(words[0], "bench"))
		return error_set(err, ERROR_USAGE, "name run, trust or bench after '--'",
				 "fleet cannot run '%s'", words[0]);
	for (size_t i = 0; i < count; i++)
		if (text_is(words[i], ":"))
			return error_set(err, ERROR_USAGE, "write it as --OPTION=:",
					 "srun would take ':' for the start of another job");

	char **copy = pool_alloc(call->record->run.pool, count + 1, sizeof(char *));

	if (call->console->parse(remote, count, memcpy(copy, words, count * sizeof(char *)), err) <
	    0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(ours); i++)
		if (args_has(remote, ours[i]))
			return error_set(err, ERROR_USAGE,
					 "leave it out; fleet's own options come before '--'",
					 "with --%s, a node would not send its record", ours[i]);
	return 0;
}

static int choose_program(struct slurm *slurm, const struct args *args, struct error *err)
{
	const char *program = args_text(args, "program");
	char own[PATH_MAX];

	if (!program && !realpath("/proc/self/exe", own))
		return error_set(err, ERROR_USAGE, "give --program", "cannot find this program: %s",
				 strerror(errno));
	list_add(slurm->pool, slurm->command, program ? program : pool_text(slurm->pool, own));
	return 0;
}

/* Returns the command line as the user gave it, or NULL. */
static const char *choose_command(struct slurm *slurm, struct invocation *call, struct error *err)
{
	static char audit[] = "run";
	const struct args *args = call->args;
	char *const *words = args->operand_count ? args->operands : (char *[]){ audit };
	size_t count = MAX(args->operand_count, 1);
	struct args *remote = pool_alloc(slurm->pool, 1, sizeof(*remote));
	const char *line = words[0];

	if (check_remote(call, words, count, remote, err) < 0 ||
	    choose_program(slurm, args, err) < 0)
		return NULL;
	if (args_has(remote, "simulate"))
		call->record->run.origin = ORIGIN_SIMULATED;
	list_add(slurm->pool, slurm->command, words[0]);
	list_add(slurm->pool, slurm->command, "--format=json");
	for (size_t i = 1; i < count; i++) {
		list_add(slurm->pool, slurm->command, words[i]);
		line = pool_format(slurm->pool, "%s %s", line, words[i]);
	}
	return line;
}

static int choose_job_options(struct slurm *slurm, struct job_limits *limits,
			      const struct args *args, struct error *err)
{
	static const char *const passed[][2] = {
		{ "account" }, { "reservation" }, { "qos" }, { "time", "10" }
	};
	struct pool *pool = slurm->pool;

	*limits = (struct job_limits){ DEFAULT_JOBS, DEFAULT_WAIT };
	/* To salloc, a wait of 1 s means none, and then it fails with other words. */
	if (args_number(args, "jobs", 1, MOST_JOBS, &limits->at_once, err) < 0 ||
	    args_number(args, "wait", 2, MOST_WAIT, &limits->wait_seconds, err) < 0)
		return -1;
	list_add(pool, slurm->job_options,
		 pool_format(pool, "--immediate=%" PRIu64, limits->wait_seconds));
	for (size_t i = 0; i < ARRAY_SIZE(passed); i++) {
		const char *name = passed[i][0];
		const char *value = args_has(args, name) ? args_text(args, name) : passed[i][1];

		if (value)
			list_add(pool, slurm->job_options,
				 pool_format(pool, "--%s=%s", name, value));
	}
	return 0;
}

/* The same for every call on a directory, so that Ctrl-C reaches the jobs of a killed one too. */
static const char *job_name(const struct directory *directory)
{
	struct utsname host = { 0 };
	uint32_t hash = 2166136261U; /* FNV-1a */

	uname(&host);
	for (const char *at = pool_format(directory->pool, "%s:%s", host.nodename, directory->path);
	     *at; at++)
		hash = (hash ^ (unsigned char)*at) * 16777619U;
	return pool_format(directory->pool, "pmuaudit-%08" PRIx32, hash);
}

/* It would replace a node's record, or be taken for one by `compare DIR`. */
static int check_output(const struct invocation *call, const struct directory *directory,
			struct error *err)
{
	const char *output = args_text(call->args, "output");
	char copy[PATH_MAX], parent[PATH_MAX];
	size_t length = snprintf(copy, sizeof(copy), "%s", or_empty(output));

	if (length < strlen(".json") || !text_is(output + length - strlen(".json"), ".json") ||
	    !text_is(realpath(dirname(copy), parent), directory->path))
		return 0;
	return error_set(err, ERROR_USAGE, "write it outside --dir",
			 "--output %s would lie among the nodes' records", output);
}

static int run(struct invocation *call, struct error *err)
{
	const struct args *args = call->args;
	struct record *record = call->record = record_new("fleet", ORIGIN_MEASURED);
	const char *hosts = args_text(args, "nodes"), *partition = args_text(args, "partition");
	struct slurm slurm = slurm_start(record->run.pool);
	double tolerance = DEFAULT_TOLERANCE;
	struct slurm_nodes nodes = { 0 };
	struct directory directory;
	struct job_limits limits;

	if ((hosts && !*hosts) || (partition && !*partition) || (!hosts && !partition))
		return error_set(err, ERROR_USAGE, "give --nodes LIST or --partition NAME",
				 "no nodes are named");
	if (!args_has(args, "dir"))
		return error_set(err, ERROR_USAGE, "give --dir DIR",
				 "the records need a directory");

	const char *line = choose_command(&slurm, call, err);

	if (!line || choose_job_options(&slurm, &limits, args, err) < 0 ||
	    tolerance_from_args(&tolerance, args, err) < 0)
		return -1;

	struct peer_records peers = peers_start(record, tolerance);

	if (peers_from_args(&peers, args, err) < 0 ||
	    slurm_list(&slurm, hosts, partition, &nodes, err) < 0 ||
	    directory_open(&directory, call, line, err) < 0 ||
	    check_output(call, &directory, err) < 0)
		return -1;

	struct fleet_results results = { call, &directory, slurm.command.at[1], .peers = peers };

	slurm.job_name = job_name(&directory);
	jobs_run(&slurm, nodes, limits, &results);
	results_conclude(&results);
	return command_finish(call, err);
}

const struct command command_fleet = {
	.name = "fleet",
	.rank = 125,
	.summary = "test many nodes through Slurm, and compare them",
	.operands = "[-- COMMAND OPTION...]",
	.description =
		"Runs 'run', or the 'trust' or 'bench' that follows '--', in one exclusive Slurm "
		"job "
		"on each node, and compares the records. They come back through srun, so no file "
		"system need be shared. Called again on the same directory, it does only the nodes "
		"that have no record. Ctrl-C cancels the jobs and reports. Exits 1 if a node fails "
		"or is odd, and otherwise 3 if one was not tested.",
	.options = { options, peer_options, record_output_options },
	.examples = { "pmuaudit fleet --partition new --dir batch7",
		      "pmuaudit fleet --nodes 'n[001-198]' --reservation accept --dir batch7 -o "
		      "batch7.html",
		      "pmuaudit fleet --partition new --dir triad -- bench triad" },
	.run = run,
	.view = &view_fleet,
};
