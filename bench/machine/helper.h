/* A pinned thread that spins between tasks, so that its core stays awake and keeps its cache. */
#pragma once

#include <sched.h>
#include <stdbool.h>

#include "msr/base/error.h"

/* Room for Linux's limit on x86, 8,192 CPUs. */
struct affinity {
	cpu_set_t sets[8192 / CPU_SETSIZE];
};

struct helper;

/*
 * The thread blocks every signal, so handlers run on the caller's thread alone. If it `sleeps`,
 * both sides wait in the kernel instead of spinning.
 */
int helper_start(struct helper **helper, unsigned cpu, bool sleeps, struct error *err);

/* Hands over a task and returns at once. With `repeat` it runs until the next is posted. */
void helper_post(struct helper *helper, void (*task)(void *context), void *context, bool repeat);

/*
 * Waits until the task has ended or, if it repeats, has begun. Call it before the next post.
 * ERROR_PLACEMENT if the thread was found on another CPU.
 */
int helper_wait(struct helper *helper, struct error *err);

/* Lets the task end, then ends the thread. Accepts NULL. */
void helper_stop(struct helper *helper);

/* Pins the calling thread. */
int pin_thread(unsigned cpu, struct error *err);

/* ERROR_PLACEMENT unless a thread that was pinned to `cpu` was found there. */
int check_pinned(unsigned cpu, int found_on, struct error *err);

/* A monotonic clock that is read without a system call. */
uint64_t clock_ns(void);
