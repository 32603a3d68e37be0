/* A child process. Signals are taken from a signalfd, so none can slip between two steps. */
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/commands/stat/program.h"
#include "bench/machine/helper.h"
#include "include/pmuaudit.h"

#define LONGEST_SLEEP 3600.0

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

struct process {
	const struct program_spec *spec;
	int socket_fd; /* to a child that is held; -1 otherwise */
	uint64_t start_ns;
	sigset_t awaited;
	int signal_fd, attached_fd; /* -1 until they are needed */
	double next_affinity_check;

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

static _Noreturn void be_child(const struct program *program, int socket_fd)
{
	const struct process *process = program->self;
	struct failure failure = { .status = 0 };
	char go;

	if (read(socket_fd, &go, 1) == 1) {
		restore_inheritance(process);
		if (*program->marks_id)
			setenv(PMUAUDIT_VARIABLE, program->marks_id, 1);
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

static int attach(struct process *process, struct error *err)
{
	process->attached_fd = (int)syscall(SYS_pidfd_open, process->spec->attached, 0);
	if (process->attached_fd >= 0)
		return 0;
	return error_set(err, ERROR_UNAVAILABLE, "give a command to time it by, such as 'sleep 10'",
			 "cannot wait for process %d: %s", process->spec->attached,
			 strerror(errno));
}

static int launch(struct program *program, struct error *err)
{
	struct process *process = program->self;
	int ends[2];

	if (process->signal_fd < 0)
		process->signal_fd = signalfd(-1, &process->awaited, SFD_CLOEXEC | SFD_NONBLOCK);
	if (process->signal_fd < 0)
		return cannot_fork(err);
	if (process->spec->attached && !process->spec->command[0] && attach(process, err) < 0)
		return -1;
	if (!process->spec->command[0])
		return 0;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return cannot_fork(err);
	program->pid = fork();
	if (program->pid == 0) {
		close(ends[0]);
		be_child(program, ends[1]);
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
	process->next_affinity_check = 0;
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
static void pass_on(struct program *program, const struct signalfd_siginfo *info)
{
	bool typed = info->ssi_code == SI_KERNEL && info->ssi_signo != SIGHUP;

	program->interruption = (int)info->ssi_signo;
	if (program->pid == 0)
		program->running = false;
	else if (!typed || getpgid(program->pid) != getpgrp())
		kill(program->pid, program->interruption);
}

static void check_affinity(struct program *program)
{
	struct process *process = program->self;
	const struct program_spec *spec = process->spec;

	if (spec->must_stay && !program->unpinned)
		program->unpinned = child_is_unpinned(
			spec->attached ? spec->attached : program->pid, spec->cpu);
	process->next_affinity_check = program->seconds + AFFINITY_PERIOD;
}

static bool wait_until(struct program *program, double until)
{
	const struct process *process = program->self;
	bool woken = false;

	while (program->running && program->seconds < until && !woken) {
		double now = (clock_ns() - process->start_ns) / 1e9;
		double left = fmin(fmax(until - now, 0), LONGEST_SLEEP);
		struct timespec timeout = { (time_t)left, (long)(fmod(left, 1) * 1e9) };
		struct pollfd fds[] = { { process->signal_fd, .events = POLLIN },
					{ process->attached_fd, .events = POLLIN },
					{ program->wake_fds[0], .events = POLLIN },
					{ program->wake_fds[1], .events = POLLIN } };
		struct signalfd_siginfo info = { 0 };

		ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL);
		if (fds[0].revents && read(process->signal_fd, &info, sizeof(info)) < 0)
			continue;
		woken = fds[2].revents || fds[3].revents;
		program->seconds = (clock_ns() - process->start_ns) / 1e9;
		/* Before it is reaped, even a process that has ended shows its affinity. */
		if (!woken || info.ssi_signo || program->seconds >= process->next_affinity_check)
			check_affinity(program);
		if (fds[1].revents)
			program->running = false;
		if (info.ssi_signo == SIGCHLD) {
			reap(program);
		} else if (info.ssi_signo) {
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
	if (process->signal_fd >= 0)
		close(process->signal_fd);
	if (process->attached_fd >= 0)
		close(process->attached_fd);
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
	struct process *process = POOL_COPY(
		pool, (struct process){
			      .spec = spec, .socket_fd = -1, .signal_fd = -1, .attached_fd = -1 });

	take_signals(process);
	/* Each event takes a descriptor on each CPU or unit. */
	getrlimit(RLIMIT_NOFILE, &process->files);
	setrlimit(RLIMIT_NOFILE,
		  &(struct rlimit){ process->files.rlim_max, process->files.rlim_max });
	*program = (struct program){
		.ops = &ops, .self = process, .marks_id = "", .wake_fds = { -1, -1 }
	};
}
