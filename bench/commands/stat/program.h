/* What `stat` counts: a process, or an experiment that a simulated machine runs in its place. */
#pragma once

#include "bench/commands/stat/marks.h"
#include "bench/measure/stage.h"

#define AFFINITY_PERIOD 0.05

struct program_spec {
	char **command; /* ends with NULL; if it is empty, only a signal ends the wait */
	int cpu, node;	/* -1 for any */
	bool as_root;	/* even if pmuaudit was started through sudo */
	bool must_stay; /* on `cpu`, since the registers count that CPU alone */
	pid_t attached; /* a running process to count instead; the command then only times that */
};

struct program;

/* A hook that can fail returns 0, or -1 after filling in *err. */
struct program_ops {
	/* Makes it ready, and holds it before its first instruction. */
	int (*launch)(struct program *program, struct error *err);
	/* Lets it go, at 0 seconds. If the command cannot be executed, `status` is 126 or 127. */
	int (*release)(struct program *program, struct error *err);
	/*
	 * Until `seconds` reaches `until`, in which case it returns true, as it does early for
	 * a `wake_fds` or a `mark`; or an end, or a signal.
	 */
	bool (*wait)(struct program *program, double until);
	/* Ends a program that is still held. One that was released is left to itself. */
	void (*close)(struct program *program);
};

struct program {
	const struct program_ops *ops;
	void *self;
	pid_t pid; /* 0 if it runs on the calling thread, or is nothing at all */
	bool running;
	bool unpinned; /* it, or a descendant, was seen with another affinity than `spec` gave it */
	double seconds, user_seconds, system_seconds;
	int status;	  /* as a shell gives it: 128 + N after signal N */
	int signal;	  /* that ended it, or 0 */
	int interruption; /* the signal that asked pmuaudit to stop, or 0 */

	const char *marks_id;	 /* for launch() to give to pmuaudit.h; may be empty */
	int wake_fds[2];	 /* each ends a wait when it is readable; -1 for none */
	const struct mark *mark; /* with which an experiment ended the last wait, or NULL */
};

/*
 * Until close(), SIGINT, SIGTERM, SIGHUP and SIGQUIT only end a wait, and are passed on. The soft
 * limit on open files is lifted for pmuaudit, but not for the program. `spec` must outlive it.
 */
void program_open_process(struct program *program, struct pool *pool,
			  const struct program_spec *spec);

/* Several are a region each. ERROR_UNAVAILABLE if the session's machine cannot host one. */
int program_open_experiment(struct program *program, struct session *session,
			    const struct experiments *experiments, int node, struct error *err);

/* The user whom a process will run as instead of root, as sudo names them; NULL if none. */
const char *program_sudo_user(const struct program_spec *spec);

/* That user's ID; or else pmuaudit's own. */
uid_t program_user_id(const struct program_spec *spec);

/*
 * Places the calling process, gives up sudo's privileges and executes the command. It returns only
 * on failure: 127 if there is no such command, 126 if it cannot be executed, and otherwise 0.
 */
int child_execute(const struct program_spec *spec, struct error *err);

struct threads {
	pid_t *at;
	size_t count;
};

/* None if there is no such process. */
struct threads child_threads(struct pool *pool, pid_t pid);

/* Whether a thread is gone, or only waits to be reaped. */
bool child_has_ended(pid_t thread);

/* Whether any thread of the process, or of a living descendant, may run elsewhere than on `cpu`. */
bool child_is_unpinned(pid_t pid, unsigned cpu);
