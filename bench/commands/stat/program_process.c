/* A child process. Signals are taken with sigtimedwait(), so none can slip between two steps. */
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/commands/stat/program.h"
#include "bench/machine/helper.h"

#define LONGEST_SLEEP 3600.0

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

struct process {
	const struct program_spec *spec;
	int socket_fd; /* to a child that is held; -1 otherwise */
	uint64_t start_ns;
	sigset_t awaited;

	/* What pmuaudit was started with, and so what the child gets. */
	sigset_t mask;
	struct sigaction on_child;
	struct rlimit files;
};

/* What comes back through the socket, unless exec closes it. */
struct failure {
	int status;
	struct error err;
};

static void restore_inheritance(const struct process *process)
{
	setrlimit(RLIMIT_NOFILE, &process->files);
	sigaction(SIGCHLD, &process->on_child, NULL);
	sigprocmask(SIG_SETMASK, &process->mask, NULL);
}

static _Noreturn void be_child(const struct process *process, int socket_fd)
{
	struct failure failure = { .status = 0 };
	char go;

	if (read(socket_fd, &go, 1) == 1) {
		restore_inheritance(process);
		failure.status = child_execute(process->spec, &failure.err);
		send(socket_fd, &failure, sizeof(failure), MSG_NOSIGNAL);
	}
	_exit(EXIT_FAILURE);
}

static int cannot_fork(struct error *err)
{
	return error_set(err, ERROR_UNAVAILABLE, "check the limits on processes and open files",
			 "cannot start a process: %s", strerror(errno));
}

static int launch(struct program *program, struct error *err)
{
	struct process *process = program->self;
	int ends[2];

	if (!process->spec->command[0])
		return 0;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return cannot_fork(err);
	program->pid = fork();
	if (program->pid == 0) {
		close(ends[0]);
		be_child(process, ends[1]);
	}

	int status = program->pid < 0 ? cannot_fork(err) : 0;

	close(ends[1]);
	if (status < 0)
		close(ends[0]);
	else
		process->socket_fd = ends[0];
	return status;
}

/* A child that is still held sees the socket close, and ends. */
static void close_socket(const struct program *program, bool reap)
{
	struct process *process = program->self;

	close(process->socket_fd);
	process->socket_fd = -1;
	if (reap)
		waitpid(program->pid, NULL, 0);
}

static int release(struct program *program, struct error *err)
{
	struct process *process = program->self;
	struct failure failure;

	process->start_ns = clock_ns();
	program->seconds = 0;
	program->unpinned = false;
	if (process->socket_fd >= 0) {
		send(process->socket_fd, "", 1, MSG_NOSIGNAL);

		bool failed =
			read(process->socket_fd, &failure, sizeof(failure)) == sizeof(failure);

		close_socket(program, failed);
		if (failed) {
			program->status = failure.status;
			*err = failure.err;
			return -1;
		}
	}
	program->running = true;
	return 0;
}

static double seconds_of(struct timeval time)
{
	return time.tv_sec + time.tv_usec / 1e6;
}

static void reap(struct program *program)
{
	struct rusage usage;
	int status;

	if (program->pid == 0 || wait4(program->pid, &status, WNOHANG, &usage) <= 0)
		return;
	program->running = false;
	program->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	program->status = program->signal ? 128 + program->signal : WEXITSTATUS(status);
	program->user_seconds = seconds_of(usage.ru_utime);
	program->system_seconds = seconds_of(usage.ru_stime);
}

/* The terminal's keys have reached the whole process group already. */
static void pass_on(struct program *program, const siginfo_t *info)
{
	bool typed = info->si_code == SI_KERNEL && info->si_signo != SIGHUP;

	program->interruption = info->si_signo;
	if (program->pid == 0)
		program->running = false;
	else if (!typed || getpgid(program->pid) != getpgrp())
		kill(program->pid, info->si_signo);
}

static bool wait_until(struct program *program, double until)
{
	const struct process *process = program->self;

	while (program->running && program->seconds < until) {
		double now = (clock_ns() - process->start_ns) / 1e9;
		double left = fmin(fmax(until - now, 0), LONGEST_SLEEP);
		struct timespec timeout = { (time_t)left, (long)(fmod(left, 1) * 1e9) };
		siginfo_t info;
		int number = sigtimedwait(&process->awaited, &info, &timeout);

		program->seconds = (clock_ns() - process->start_ns) / 1e9;
		/* Before it is reaped, even a process that has ended shows its affinity. */
		if (process->spec->must_stay && !program->unpinned)
			program->unpinned = child_is_unpinned(program->pid, process->spec->cpu);
		if (number == SIGCHLD) {
			reap(program);
		} else if (number > 0) {
			pass_on(program, &info);
			return false;
		}
	}
	return program->running;
}

static void close_process(struct program *program)
{
	struct process *process = program->self;

	if (process->socket_fd >= 0)
		close_socket(program, true);
	restore_inheritance(process);
}

/* A signal that is ignored, as under nohup, stays so. */
static void take_signals(struct process *process)
{
	sigemptyset(&process->awaited);
	sigaddset(&process->awaited, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		struct sigaction action;

		if (sigaction(stop_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&process->awaited, stop_signals[i]);
	}
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &process->on_child);
	sigprocmask(SIG_BLOCK, &process->awaited, &process->mask);
}

void program_open_process(struct program *program, struct pool *pool,
			  const struct program_spec *spec)
{
	static const struct program_ops ops = { launch, release, wait_until, close_process };
	struct process *process =
		POOL_COPY(pool, (struct process){ .spec = spec, .socket_fd = -1 });

	take_signals(process);
	/* Each event takes a descriptor on each CPU or unit. */
	getrlimit(RLIMIT_NOFILE, &process->files);
	setrlimit(RLIMIT_NOFILE,
		  &(struct rlimit){ process->files.rlim_max, process->files.rlim_max });
	*program = (struct program){ .ops = &ops, .self = process };
}
