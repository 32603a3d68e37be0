#include "bench/machine/helper.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "msr/base/memory.h"

#define STACK_BYTES (256 * KIB)
/* Prefetchers fetch lines in pairs. */
#define UNSHARED alignas(2 * LINE_BYTES)

/* Each half has one writer, so a spinning thread causes no traffic until it is spoken to. */
struct helper {
	UNSHARED atomic_uint posted;
	void (*task)(void *context); /* NULL ends the thread */
	void *context;
	bool repeat, sleeps;
	sem_t wake, done;
	unsigned cpu;
	pthread_t thread;

	UNSHARED atomic_uint answered;
	int found_on;
};

static struct affinity only(unsigned cpu)
{
	struct affinity affinity = { 0 };

	CPU_SET_S(cpu, sizeof(affinity), affinity.sets);
	return affinity;
}

static int cannot_pin(unsigned cpu, int errnum, struct error *err)
{
	return error_set(err, ERROR_PLACEMENT,
			 errnum == EAGAIN
				 ? "raise the limits on threads and memory (ulimit -u, ulimit -v)"
				 : "check that it is online and in this process's cpuset",
			 "cannot run a thread on CPU %u: %s", cpu, strerror(errnum));
}

int pin_thread(unsigned cpu, struct error *err)
{
	struct affinity affinity = only(cpu);

	if (sched_setaffinity(0, sizeof(affinity), affinity.sets) < 0)
		return cannot_pin(cpu, errno, err);
	return 0;
}

int check_pinned(unsigned cpu, int found_on, struct error *err)
{
	if (found_on == (int)cpu)
		return 0;
	return error_set(err, ERROR_PLACEMENT, "stop whatever changes this process's affinity",
			 "a thread pinned to CPU %u ran on CPU %d", cpu, found_on);
}

uint64_t clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void sleep_on(const struct helper *helper, sem_t *semaphore)
{
	while (helper->sleeps && sem_wait(semaphore) < 0)
		continue;
}

static void *serve(void *self)
{
	struct helper *helper = self;

	for (unsigned number = 1;; number++) {
		sleep_on(helper, &helper->wake);
		while (helper->posted != number)
			__builtin_ia32_pause();

		void (*task)(void *) = helper->task;
		void *context = helper->context;
		bool repeat = helper->repeat;

		if (!task)
			return NULL;
		if (!repeat)
			task(context);
		helper->found_on = sched_getcpu();
		helper->answered = number;
		if (helper->sleeps)
			sem_post(&helper->done);
		while (repeat && helper->posted == number)
			task(context);
	}
}

int helper_start(struct helper **result, unsigned cpu, bool sleeps, struct error *err)
{
	struct helper *helper = must_have(aligned_alloc(alignof(struct helper), sizeof(*helper)));
	struct affinity affinity = only(cpu);
	pthread_attr_t attributes;
	sigset_t all, before;

	*helper = (struct helper){ .sleeps = sleeps, .cpu = cpu };
	sem_init(&helper->wake, 0, 0);
	sem_init(&helper->done, 0, 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);

	int errnum = pthread_attr_setaffinity_np(&attributes, sizeof(affinity), affinity.sets);

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (!errnum)
		errnum = pthread_create(&helper->thread, &attributes, serve, helper);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	if (errnum) {
		free(helper);
		return cannot_pin(cpu, errnum, err);
	}
	*result = helper;
	return 0;
}

void helper_post(struct helper *helper, void (*task)(void *context), void *context, bool repeat)
{
	helper->task = task;
	helper->context = context;
	helper->repeat = repeat;
	helper->posted++;
	if (helper->sleeps)
		sem_post(&helper->wake);
}

int helper_wait(struct helper *helper, struct error *err)
{
	sleep_on(helper, &helper->done);
	while (helper->answered != helper->posted)
		__builtin_ia32_pause();
	return check_pinned(helper->cpu, helper->found_on, err);
}

void helper_stop(struct helper *helper)
{
	if (!helper)
		return;
	while (helper->answered != helper->posted)
		__builtin_ia32_pause();
	helper_post(helper, NULL, NULL, false);
	pthread_join(helper->thread, NULL);
	free(helper);
}
