#include "bench/commands/fleet/jobs.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/machine/helper.h"

enum {
	POLL_MICROSECONDS = 50000,
	GENTLE_CANCELS = 5, /* a second apart, since an salloc may not have submitted its job yet */
	ALL_CANCELS = 10,
	LOG_BYTES = 4096,
};

struct job {
	struct slurm_node *node;
	pid_t salloc;	       /* 0 for a job that an earlier call left running */
	size_t records_before; /* how many had come back when it was submitted */
};

struct jobs {
	const struct slurm *slurm;
	struct fleet_results *results;
	struct job_limits limits;
	LIST(struct slurm_node *) queue;
	size_t next; /* in the queue */
	struct job *submitted;
	size_t submitted_count;
	size_t allowed; /* at once: the user's limit, or what the site was seen to take */
	size_t records;
	double last_end, resume_at; /* in seconds */
};

static volatile sig_atomic_t interrupted;

static void note_signal(int number)
{
	(void)number;
	interrupted = true;
}

static double now(void)
{
	return (double)clock_ns() / 1e9;
}

static void enqueue(struct jobs *jobs, struct slurm_node *node)
{
	list_add(jobs->slurm->pool, jobs->queue, node);
}

static void add_by_state(struct jobs *jobs, const struct slurm_node *node)
{
	if (!node->state)
		results_add_absent(jobs->results, node->name, NODE_REFUSED,
				   "Slurm has no such node, or not in that partition");
	else if (slurm_is_down(node))
		results_add_absent(jobs->results, node->name, NODE_DOWN, "Slurm has it as %s%s%s",
				   node->state, node->reason ? ": " : "", or_empty(node->reason));
	else
		results_add_absent(jobs->results, node->name, NODE_BUSY,
				   "no job started within %.0f s; Slurm has it as %s",
				   (double)jobs->limits.wait_seconds, node->state);
}

static void submit(struct jobs *jobs, struct slurm_node *node)
{
	const struct directory *directory = jobs->results->directory;
	struct error err;
	int out = directory_create(directory, node->name, ".part", &err);
	int log = out < 0 ? -1 : directory_create(directory, node->name, ".srun.log", &err);
	pid_t salloc = log < 0 ? -1 : slurm_submit(jobs->slurm, node, out, log, &err);

	if (out >= 0)
		close(out);
	if (log >= 0)
		close(log);
	if (salloc < 0)
		results_add_absent(jobs->results, node->name, NODE_REFUSED, "%s; %s", err.cause,
				   err.remedy);
	else
		jobs->submitted[jobs->submitted_count++] =
			(struct job){ node, salloc, jobs->records };
}

/* Slurm tells a user a limit only by enforcing it. Each record that comes back tries one more. */
static void hold_back(struct jobs *jobs, struct slurm_node *node)
{
	jobs->allowed = MAX(jobs->submitted_count, 1);
	jobs->resume_at = now() + 1;
	enqueue(jobs, node);
}

/* Of a user, an account or a QOS; or the cluster's MaxJobCount. */
static bool hit_submit_limit(const char *log)
{
	return strstr(log, "MaxSubmit") || strstr(log, "GrpSubmit") ||
	       strstr(log, "job submit limit") || strstr(log, "queue full");
}

/* salloc does not say what the job waited for in vain, which may be a limit on running jobs. */
static void judge_wait(struct jobs *jobs, const struct job *job)
{
	slurm_refresh(jobs->slurm, job->node);
	if (slurm_is_idle(job->node) &&
	    (jobs->records > job->records_before || slurm_runs_a_job(jobs->slurm)))
		hold_back(jobs, job->node);
	else
		add_by_state(jobs, job->node);
}

static const char *after(const char *text, const char *marker)
{
	const char *found = strstr(text, marker);

	return found ? found + strlen(marker) : text;
}

/*
 * The first complaint is the cause of the others; srun also makes remarks that are none. Without
 * the node's name before it, it shares a row with the same complaint of other nodes.
 */
static const char *gist(char *log)
{
	const char *ending = "the job ended without a record or a message";

	for (const char *line; (line = strsep(&log, "\n"));) {
		if (strstr(line, ": error: execve(): "))
			return "the node cannot start the program; install it there, or give "
			       "--program";
		/* srun's report of the task's end can overtake the task's own words. */
		if (strstr(line, ": task 0: "))
			ending = after(line, ": task 0: ");
		else if (*line && (strstr(line, "srun: ") != line || strstr(line, "error")))
			return after(line, ": error: ");
	}
	return ending;
}

static void explain_failure(struct jobs *jobs, const struct job *job)
{
	struct fleet_results *results = jobs->results;
	const char *name = job->node->name;
	char log[LOG_BYTES];

	directory_read_log(results->directory, name, log, sizeof(log));

	bool refused = strstr(log, "salloc: error: ") && !strstr(log, "srun: ") &&
		       !strstr(log, "slurmstepd");
	bool limited = refused && hit_submit_limit(log);

	if (limited &&
	    (jobs->submitted_count || now() < jobs->last_end + (double)jobs->limits.wait_seconds))
		hold_back(jobs, job->node);
	else if (refused && (strstr(log, "Connection timed out") || strstr(log, "nodes are busy")))
		judge_wait(jobs, job);
	else if (refused)
		results_add_absent(results, name, NODE_REFUSED, "%s", gist(log));
	else if (strstr(log, "DUE TO TIME LIMIT") || strstr(log, "exceeded its time limit"))
		results_add_absent(results, name, NODE_TIMED_OUT, "Slurm ended it at its --time");
	else
		results_add_absent(results, name, NODE_SILENT, "%s", gist(log));
	if (!limited)
		jobs->last_end = now();
}

static void finish(struct jobs *jobs, const struct job *job)
{
	if (results_take_output(jobs->results, job->node->name)) {
		jobs->records++;
		jobs->last_end = now();
		jobs->allowed = MIN(jobs->allowed + 1, jobs->limits.at_once);
	} else if (interrupted || !job->salloc) {
		enqueue(jobs, job->node);
	} else {
		explain_failure(jobs, job);
	}
}

static bool has_ended(const struct jobs *jobs, const struct job *job)
{
	return job->salloc ? waitpid(job->salloc, NULL, WNOHANG) != 0
			   : !directory_is_written(jobs->results->directory, job->node->name);
}

static void collect(struct jobs *jobs)
{
	for (size_t i = jobs->submitted_count; i-- > 0;) {
		const struct job job = jobs->submitted[i];

		if (!has_ended(jobs, &job))
			continue;
		jobs->submitted[i] = jobs->submitted[--jobs->submitted_count];
		finish(jobs, &job);
	}
}

static void submit_more(struct jobs *jobs)
{
	while (!interrupted && jobs->next < jobs->queue.count &&
	       jobs->submitted_count < jobs->allowed && now() >= jobs->resume_at) {
		struct slurm_node *node = jobs->queue.at[jobs->next++];

		if (slurm_is_down(node))
			add_by_state(jobs, node);
		else
			submit(jobs, node);
	}
}

static void show_progress(const struct jobs *jobs)
{
	char line[128];

	snprintf(line, sizeof(line), "%zu nodes done, %zu submitted, %zu to go",
		 jobs->results->peers.result->findings.fleet.count, jobs->submitted_count,
		 jobs->queue.count - jobs->next);
	jobs->results->call->console->progress(line);
}

static void cancel(struct jobs *jobs)
{
	jobs->results->call->console->progress("cancelling the jobs");
	for (int round = 0; round < ALL_CANCELS && jobs->submitted_count; round++) {
		double until = now() + 1;

		slurm_cancel(jobs->slurm, round >= GENTLE_CANCELS);
		do {
			usleep(POLL_MICROSECONDS);
			collect(jobs);
		} while (jobs->submitted_count && now() < until);
	}
	while (jobs->submitted_count) {
		const struct job *job = &jobs->submitted[--jobs->submitted_count];

		if (job->salloc)
			kill(job->salloc, SIGKILL); /* at a full queue, it would go on trying */
		enqueue(jobs, job->node);
	}
	for (; jobs->next < jobs->queue.count; jobs->next++) {
		const struct slurm_node *node = jobs->queue.at[jobs->next];

		if (slurm_is_down(node))
			add_by_state(jobs, node);
		else
			results_add_absent(jobs->results, node->name, NODE_CANCELLED,
					   "the same call again will do it");
	}
}

/* Idle nodes go first, so that they do not wait behind busy ones. */
static void plan(struct jobs *jobs, struct slurm_nodes nodes)
{
	const struct directory *directory = jobs->results->directory;
	LIST(struct slurm_node *) later = { 0 };

	jobs->results->call->console->progress("reading the records that are there");
	results_take_saved(jobs->results, nodes);
	for (struct slurm_node *node = nodes.at; node < nodes.at + nodes.count; node++) {
		if (!node->state)
			add_by_state(jobs, node); /* and its name is no file's */
		else if (results_has_file(jobs->results, node->name))
			continue;
		else if (access(directory_file(directory, node->name, ".part"), F_OK) == 0)
			jobs->submitted[jobs->submitted_count++] = (struct job){ .node = node };
		else if (slurm_is_idle(node))
			enqueue(jobs, node);
		else
			list_add(jobs->slurm->pool, later, node);
	}
	for_each (node, later)
		enqueue(jobs, node);
}

void jobs_run(const struct slurm *slurm, struct slurm_nodes nodes, struct job_limits limits,
	      struct fleet_results *results)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	const struct sigaction ours = { .sa_handler = note_signal, .sa_flags = SA_RESTART };
	struct sigaction before[ARRAY_SIZE(numbers)];
	struct jobs jobs = {
		.slurm = slurm,
		.results = results,
		.limits = limits,
		.submitted = pool_alloc(slurm->pool, nodes.count, sizeof(struct job)),
		.allowed = limits.at_once,
	};

	plan(&jobs, nodes);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (sigaction(numbers[i], NULL, &before[i]) == 0 && before[i].sa_handler != SIG_IGN)
			sigaction(numbers[i], &ours, NULL);
	jobs.last_end = now();
	for (submit_more(&jobs);
	     !interrupted && (jobs.submitted_count || jobs.next < jobs.queue.count);
	     submit_more(&jobs)) {
		show_progress(&jobs);
		usleep(POLL_MICROSECONDS);
		collect(&jobs);
	}
	if (interrupted)
		cancel(&jobs);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaction(numbers[i], &before[i], NULL);
}
