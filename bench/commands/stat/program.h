/* What `stat` counts: a process, or an experiment that a simulated machine runs in its place. */
#pragma once

#include "bench/measure/stage.h"

struct program_spec {
	char **command; /* ends with NULL; if it is empty, only a signal ends the wait */
	int cpu, node;	/* -1 for any */
	bool as_root;	/* even if pmuaudit was started through sudo */
	bool must_stay; /* on `cpu`, since the registers count that CPU alone */
};

struct program;

/* A hook that can fail returns 0, or -1 after filling in *err. */
struct program_ops {
	/* Makes it ready, and holds it before its first instruction. */
	int (*launch)(struct program *program, struct error *err);
	/* Lets it go, at 0 seconds. If the command cannot be executed, `status` is 126 or 127. */
	int (*release)(struct program *program, struct error *err);
	/*
	 * Until `seconds` reaches `until`, in which case it returns true; or an end, or a
	 * signal.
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
};

/*
 * Until close(), SIGINT, SIGTERM, SIGHUP and SIGQUIT only end a wait, and are passed on. The soft
 * limit on open files is lifted for pmuaudit, but not for the program. `spec` must outlive it.
 */
void program_open_process(struct program *program, struct pool *pool,
			  const struct program_spec *spec);

/* ERROR_UNAVAILABLE if the session's machine cannot host it. */
int program_open_experiment(struct program *program, struct session *session,
			    const struct experiment *experiment, int node, struct error *err);

/* The user whom a process will run as instead of root, as sudo names them; NULL if none. */
const char *program_sudo_user(const struct program_spec *spec);

/*
 * Places the calling process, gives up sudo's privileges and executes the command. It returns only
 * on failure: 127 if there is no such command, 126 if it cannot be executed, and otherwise 0.
 */
int child_execute(const struct program_spec *spec, struct error *err);

/* Whether any thread of the process, or of a living descendant, may run elsewhere than on `cpu`. */
bool child_is_unpinned(pid_t pid, unsigned cpu);
