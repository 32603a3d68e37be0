/* What a forked child does before its first instruction, and whether it stays as it was put. */
#include <dirent.h>
#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <numaif.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/commands/stat/program.h"
#include "bench/machine/helper.h"
#include "msr/base/text.h"

const char *program_sudo_user(const struct program_spec *spec)
{
	const char *id = getenv("SUDO_UID"), *name = getenv("SUDO_USER");

	if (spec->as_root || getuid() != 0 || !id || strcmp(id, "0") == 0)
		return NULL;
	return name && *name ? name : id;
}

static int bind_memory(unsigned node, struct error *err)
{
	unsigned long mask[TOPOLOGY_MAX_NODES / LONG_BIT] = { 0 };

	if (node < TOPOLOGY_MAX_NODES)
		mask[node / LONG_BIT] = BIT(node % LONG_BIT);
	/* The kernel takes one off the count of bits. */
	if (set_mempolicy(MPOL_BIND, mask, TOPOLOGY_MAX_NODES + 1) == 0)
		return 0;
	return error_set(err, ERROR_PLACEMENT,
			 "leave out --node, or let the container call set_mempolicy",
			 "cannot bind memory to node %u: %s", node, strerror(errno));
}

/* -1 would mean "leave it as it is". */
static bool read_id(const char *variable, uint64_t *id)
{
	const char *text = getenv(variable);

	return text && text_to_u64(text, id) && *id < UINT32_MAX;
}

uid_t program_user_id(const struct program_spec *spec)
{
	uint64_t uid;

	return program_sudo_user(spec) && read_id("SUDO_UID", &uid) ? uid : geteuid();
}

static int become_sudo_user(const char *name, struct error *err)
{
	const char *remedy = "give --as-root to run the command as root";
	uint64_t uid, gid;

	if (!read_id("SUDO_UID", &uid) || !read_id("SUDO_GID", &gid))
		return error_set(err, ERROR_USAGE, remedy,
				 "SUDO_UID and SUDO_GID do not name a user and a group");

	const struct passwd *user = getpwuid(uid);

	if ((user ? initgroups(user->pw_name, gid) : setgroups(0, NULL)) < 0 || setgid(gid) < 0 ||
	    setuid(uid) < 0)
		return error_set(err, ERROR_UNAVAILABLE, remedy, "cannot become user %s: %s", name,
				 strerror(errno));
	if (user) {
		setenv("HOME", user->pw_dir, 1);
		setenv("USER", user->pw_name, 1);
		setenv("LOGNAME", user->pw_name, 1);
	}
	return 0;
}

int child_execute(const struct program_spec *spec, struct error *err)
{
	const char *user = program_sudo_user(spec);

	if ((spec->cpu >= 0 && !spec->attached && pin_thread(spec->cpu, err) < 0) ||
	    (spec->node >= 0 && bind_memory(spec->node, err) < 0) ||
	    (user && become_sudo_user(user, err) < 0))
		return 0;
	execvp(spec->command[0], spec->command);

	int errnum = errno;

	error_set(err, ERROR_USAGE, "check the file and its permissions", "cannot run '%.300s': %s",
		  spec->command[0], strerror(errnum));
	if (errnum == ENOENT)
		error_remedy(err, "check its name%s",
			     user ? ", or give its path: sudo sets PATH" : " and PATH");
	else if (user)
		error_remedy(err, "it runs as %s unless you give --as-root", user);
	return errnum == ENOENT ? 127 : 126;
}

static bool thread_is_unpinned(pid_t pid, pid_t thread, unsigned cpu)
{
	struct affinity mask;
	char path[64], child[16];

	if (sched_getaffinity(thread, sizeof(mask), mask.sets) == 0 &&
	    (CPU_COUNT_S(sizeof(mask), mask.sets) > 1 ||
	     !CPU_ISSET_S(cpu, sizeof(mask), mask.sets)))
		return true;
	snprintf(path, sizeof(path), "/proc/%d/task/%d/children", pid, thread);

	FILE *children = fopen(path, "re");
	bool unpinned = false;

	if (!children)
		return false;
	while (!unpinned && fscanf(children, "%15s", child) == 1)
		unpinned = child_is_unpinned((pid_t)strtol(child, NULL, 10), cpu);
	fclose(children);
	return unpinned;
}

struct threads child_threads(struct pool *pool, pid_t pid)
{
	DIR *directory = opendir(pool_format(pool, "/proc/%d/task", pid));
	struct threads threads = { 0 };
	const struct dirent *entry;

	if (!directory)
		return threads;
	while ((entry = readdir(directory)))
		if (entry->d_name[0] != '.')
			list_add(pool, threads, (pid_t)strtol(entry->d_name, NULL, 10));
	closedir(directory);
	return threads;
}

bool child_has_ended(pid_t thread)
{
	char path[32], text[2048];

	snprintf(path, sizeof(path), "/proc/%d/stat", thread);
	if (text_read_file(path, text, sizeof(text)) < 0)
		return true;

	const char *name_end = strrchr(text, ')');

	return name_end && name_end[1] && (name_end[2] == 'Z' || name_end[2] == 'X');
}

bool child_is_unpinned(pid_t pid, unsigned cpu)
{
	struct pool *pool = pool_new();
	const struct threads threads = child_threads(pool, pid);
	bool unpinned = false;

	for_each (thread, threads)
		unpinned = unpinned || thread_is_unpinned(pid, thread, cpu);
	pool_free(pool);
	return unpinned;
}
