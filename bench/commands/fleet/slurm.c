#include "bench/commands/fleet/slurm.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "msr/base/groups.h"
#include "msr/base/text.h"

#define WORDS_OF(...) ((const char *const[]){ __VA_ARGS__, NULL })

static bool starts_with_any(const char *text, const char *const *starts)
{
	while (*starts && strncmp(text, *starts, strlen(*starts)) != 0)
		starts++;
	return *starts;
}

/*
 * Slurm's commands take options from the environment too. Those of a job that we run in would
 * shape ours, and others filter what sinfo shows or label each line of a record.
 */
struct slurm slurm_start(struct pool *pool)
{
	const char *const *slurms =
		WORDS_OF("SLURM_", "SALLOC_", "SRUN_", "SINFO_", "SQUEUE_", "SCANCEL_");
	const char *const *wanted = WORDS_OF("SLURM_CONF", "SLURM_JWT=", "SALLOC_ACCOUNT=",
					     "SALLOC_QOS=", "SALLOC_WCKEY=", "SALLOC_RESERVATION=");
	LIST(char *) kept = { 0 };

	for (char **entry = environ; *entry; entry++)
		if (!starts_with_any(*entry, slurms) || starts_with_any(*entry, wanted))
			list_add(pool, kept, *entry);
	list_add(pool, kept, NULL);
	return (struct slurm){ .pool = pool, .environment = kept.at };
}

/* In a session of its own: srun answers Ctrl-C or a hangup by killing its task, registers and all.
 */
static pid_t spawn(const struct slurm *slurm, const char *const *words, int out, int log,
		   struct error *err)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	pid_t child;

	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, out, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

	int errnum = posix_spawnp(&child, words[0], &files, &attributes, (char *const *)words,
				  slurm->environment);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&files);
	if (errnum == 0)
		return child;
	return error_set(err, ERROR_UNAVAILABLE,
			 errnum == ENOENT ? "put Slurm's commands on the PATH, or see "
					    "docs/accept-a-cluster.md for pdsh and Ansible"
					  : "give fewer --jobs",
			 "cannot start %s: %s", words[0], strerror(errnum));
}

/* Closes the file. */
static char *text_of(struct pool *pool, int file)
{
	off_t size = MAX(lseek(file, 0, SEEK_END), 0);
	char *text = pool_alloc(pool, size + 1, 1);

	if (pread(file, text, size, 0) < 0)
		*text = '\0';
	close(file);
	return text;
}

/* What the command prints, or NULL. scontrol complains of a bad host list, but exits 0. */
static char *ask(const struct slurm *slurm, struct pool *pool, const char *const *words,
		 struct error *err)
{
	int out = memfd_create("out", MFD_CLOEXEC), log = memfd_create("log", MFD_CLOEXEC);
	pid_t child = spawn(slurm, words, out, log, err);
	int status = 0;

	while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;

	char *answer = text_of(pool, out), *complaint = text_of(pool, log);

	if (child < 0)
		return NULL;
	if (status == 0 && (*answer || !*complaint))
		return answer;
	error_set(err, ERROR_UNAVAILABLE, "see whether 'sinfo' works here", "%s failed: %.*s",
		  words[0], (int)strcspn(complaint, "\n"), complaint);
	return NULL;
}

/* One line of sinfo's; false for anything else. The reason comes last, since it is free text. */
#define NODE_FORMAT "--format=%N|%P|%T|%E"
static bool parse_node(char *line, struct slurm_node *node)
{
	node->name = strsep(&line, "|");
	node->partitions = strsep(&line, "|");
	node->state = strsep(&line, "|");
	node->reason = text_is(line, "none") ? NULL : line;
	return line && *node->name && *node->partitions && !strpbrk(node->name, "/ ");
}

/* sinfo lists a node once for each partition, and marks the default one with a '*'. */
static struct slurm_node merge_partitions(struct pool *pool, const struct group *lines)
{
	struct slurm_node node = *(const struct slurm_node *)lines->members.at[0];

	for (size_t i = 0; i < lines->members.count; i++) {
		const char *name = ((const struct slurm_node *)lines->members.at[i])->partitions;
		int last = (int)strlen(name) - 1;

		if (name[last] == '*') {
			node.partitions = pool_format(pool, "%.*s", last, name);
			break;
		}
		if (i > 0)
			node.partitions = pool_format(pool, "%s,%s", node.partitions, name);
	}
	return node;
}

static struct groups *listed_nodes(const struct slurm *slurm, const char *partition,
				   struct error *err)
{
	struct pool *pool = slurm->pool;
	const char *which = partition ? pool_format(pool, "--partition=%s", partition) : "--all";
	char *text = ask(slurm, pool, WORDS_OF("sinfo", "--noheader", "--Node", NODE_FORMAT, which),
			 err);
	struct groups *by_name = text ? groups_new(pool) : NULL;
	struct slurm_node node;

	while (text)
		if (parse_node(strsep(&text, "\n"), &node))
			groups_add(by_name, node.name, POOL_COPY(pool, node));
	return by_name;
}

static struct groups *named_nodes(const struct slurm *slurm, const char *hosts, struct error *err)
{
	char *text = ask(slurm, slurm->pool, WORDS_OF("scontrol", "show", "hostnames", "--", hosts),
			 err);
	struct groups *names = groups_new(slurm->pool);

	if (!text) {
		err->kind = ERROR_USAGE;
		error_remedy(err, "give --nodes as in n[001-198],login");
		return NULL;
	}
	for (const char *name; (name = strsep(&text, "\n"));)
		if (*name)
			groups_add(names, name, NULL);
	return names;
}

int slurm_list(const struct slurm *slurm, const char *hosts, const char *partition,
	       struct slurm_nodes *nodes, struct error *err)
{
	const struct groups *listed = listed_nodes(slurm, partition, err);
	const struct groups *wanted = listed && hosts ? named_nodes(slurm, hosts, err) : listed;
	size_t known = 0;

	if (!wanted)
		return -1;
	for_each (name, wanted->all) {
		const struct group *lines = groups_find(listed, name->key);

		known += lines != NULL;
		list_add(slurm->pool, *nodes,
			 lines ? merge_partitions(slurm->pool, lines)
			       : (struct slurm_node){ .name = name->key });
	}
	if (known)
		return 0;
	return error_set(err, ERROR_USAGE, "'sinfo --Node' lists them", "Slurm has no node%s%s%s%s",
			 hosts ? " " : "", or_empty(hosts), partition ? " in partition " : "",
			 or_empty(partition));
}

void slurm_refresh(const struct slurm *slurm, struct slurm_node *node)
{
	struct error ignored;
	struct slurm_node now;
	char *text = ask(slurm, slurm->pool,
			 WORDS_OF("sinfo", "--noheader", "--Node", NODE_FORMAT, "--all",
				  pool_format(slurm->pool, "--nodes=%s", node->name)),
			 &ignored);

	if (text && parse_node(strsep(&text, "\n"), &now)) {
		node->state = now.state;
		node->reason = now.reason;
	}
}

/* A mark may follow the word: '~' for a node that is powered down, and will boot for a job. */
bool slurm_is_idle(const struct slurm_node *node)
{
	return starts_with_any(or_empty(node->state), WORDS_OF("idle")) && !slurm_is_down(node);
}

/* '*' marks a node that does not respond. */
bool slurm_is_down(const struct slurm_node *node)
{
	return !node->state || strchr(node->state, '*') ||
	       starts_with_any(node->state, WORDS_OF("down", "drain", "fail", "future", "inval"));
}

/* `srun --exclusive` alone would take the node, but confine its task to one CPU of it. */
pid_t slurm_submit(const struct slurm *slurm, const struct slurm_node *node, int out, int log,
		   struct error *err)
{
	struct pool *pool = pool_new();
	const char *const *job =
		WORDS_OF("salloc", "--quiet", "--nodes=1", "--ntasks=1", "--exclusive",
			 pool_format(pool, "--job-name=%s", slurm->job_name),
			 pool_format(pool, "--nodelist=%s", node->name),
			 pool_format(pool, "--partition=%s", node->partitions));
	const char *const *step =
		WORDS_OF("srun", "--quiet", "--cpu-bind=none", "--mpi=none", "--");
	LIST(const char *) words = { 0 };

	while (*job)
		list_add(pool, words, *job++);
	for_each (option, slurm->job_options)
		list_add(pool, words, option);
	while (*step)
		list_add(pool, words, *step++);
	for_each (word, slurm->command)
		list_add(pool, words, word);
	list_add(pool, words, NULL);

	pid_t child = spawn(slurm, words.at, out, log, err);

	pool_free(pool);
	return child;
}

/* Whether it printed anything. Options of NULL are left out. */
static bool on_our_jobs(const struct slurm *slurm, const char *command, const char *option,
			const char *another)
{
	struct pool *pool = pool_new();
	struct error ignored;
	const char *answer =
		ask(slurm, pool,
		    WORDS_OF(command, pool_format(pool, "--user=%u", getuid()),
			     pool_format(pool, "--name=%s", slurm->job_name), option, another),
		    &ignored);
	bool any = answer && *answer;

	pool_free(pool);
	return any;
}

bool slurm_runs_a_job(const struct slurm *slurm)
{
	return on_our_jobs(slurm, "squeue", "--states=running", "--noheader");
}

void slurm_cancel(const struct slurm *slurm, bool by_force)
{
	on_our_jobs(slurm, "scancel", by_force ? NULL : "--state=pending", NULL);
	if (!by_force)
		on_our_jobs(slurm, "scancel", "--state=running", "--signal=TERM");
}
