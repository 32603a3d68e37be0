#include "bench/cli/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/commands/command.h"
#include "msr/session.h"

static void warn_unless(bool restored, int stream)
{
	static const char warning[] =
		"pmuaudit: not everything could be put back; run 'pmuaudit restore'\n";

	if (!restored && write(stream, warning, sizeof(warning) - 1) < 0)
		return; /* nobody is listening */
}

/* The parent must see the signal itself: a shell leaves a loop only if its child died by SIGINT. */
static void obey(bool restored, int number)
{
	struct sigaction usual = { .sa_handler = SIG_DFL }, ours;
	sigset_t only;

	warn_unless(restored, STDERR_FILENO);
	sigemptyset(&only);
	sigaddset(&only, number);
	sigaction(number, &usual, &ours);
	raise(number);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);

	/* It was a stop, and we have been continued. */
	pthread_sigmask(SIG_BLOCK, &only, NULL);
	sigaction(number, &ours, NULL);
}

static void restore_then_obey(int number)
{
	int saved_errno = errno;

	msr_session_rescue(obey, number);
	errno = saved_errno;
}

static void restore_at_exit(void)
{
	msr_session_rescue(warn_unless, STDERR_FILENO);
}

static bool is_harmless(int number)
{
	return number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH;
}

void signals_restore_on_death(void)
{
	static char stack[128 * KIB]; /* the usual one may be what overflowed */
	struct sigaction action = { .sa_handler = restore_then_obey,
				    .sa_flags = SA_ONSTACK | SA_RESTART };
	stack_t present;

	if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
		sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigfillset(&action.sa_mask);
	for (int number = 1; number <= SIGRTMAX; number++) {
		struct sigaction before;

		if (!is_harmless(number) && sigaction(number, NULL, &before) == 0 &&
		    before.sa_handler == SIG_DFL)
			sigaction(number, &action, NULL);
	}
	atexit(restore_at_exit); /* in case a library exits */
}

static void give_up(bool restored, int stream)
{
	static const char message[] = "pmuaudit: the run was stuck past its --timeout, so there is "
				      "no report; try again\n";

	if (write(stream, message, sizeof(message) - 1) > 0)
		warn_unless(restored, stream);
	_exit(EXIT_UNTESTED);
}

static void restore_then_give_up(int number)
{
	(void)number;
	msr_session_rescue(give_up, STDERR_FILENO);
}

void signals_end_after(unsigned seconds)
{
	struct sigaction action = { .sa_handler = restore_then_give_up, .sa_flags = SA_ONSTACK };

	sigfillset(&action.sa_mask);
	sigaction(SIGALRM, &action, NULL);
	alarm(seconds);
}
