/*
 * The only way to write a register. A session holds the lock, checks each write against the
 * allowlist, journals the old value before the first write, and puts everything back.
 * Threads may share a journaled one, each for CPUs of its own.
 */
#pragma once

#include <stddef.h>

#include "msr/recover.h"

struct msr_session;

/*
 * Takes over `device`, which is closed on failure too. A real machine is `journaled`: the lock is
 * taken and a journal left by a killed run is replayed first. A simulated one needs neither.
 * `cpuid` decides what an address means. ERROR_COUNTERS_TAKEN: another instance holds the lock, or
 * a killed run's registers could not be put back; no other backend should be tried then.
 */
int msr_session_open(struct msr_session **session, struct msr device, struct cpuid cpuid,
		     bool journaled, struct msr_recovery *recovery, struct error *err);

/* The same with the journal, lock and watchdog of `host`, or with none if that is NULL. */
int msr_session_open_on(struct msr_session **session, struct msr device, struct cpuid cpuid,
			const struct host *host, struct msr_recovery *recovery, struct error *err);

/* The device, for its name and for code that only reads. */
const struct msr *msr_session_device(const struct msr_session *session);

int msr_read(struct msr_session *session, unsigned cpu, uint32_t reg, uint64_t *value,
	     struct error *err);

/* What the register held before this session first wrote it. */
int msr_read_found(struct msr_session *session, unsigned cpu, uint32_t reg, uint64_t *value,
		   struct error *err);

/* Cheap once the register is in the journal: it starts and stops every measured window. */
int msr_write(struct msr_session *session, unsigned cpu, uint32_t reg, uint64_t value,
	      struct error *err);

/* msr_write(), then a read: ERROR_WRITE_IGNORED if the register holds anything else. */
int msr_write_checked(struct msr_session *session, unsigned cpu, uint32_t reg, uint64_t value,
		      struct error *err);

/* For a thaw that found nothing frozen: the register is not put back, since that would freeze. */
void msr_leave_as_is(struct msr_session *session, unsigned cpu, uint32_t reg);

/*
 * Switches the NMI watchdog off until the session ends. Call it before the first write. Returns 1
 * if it was paused, 0 if it was not running or the session is not journaled, -1 if it cannot be.
 */
int msr_pause_watchdog(struct msr_session *session, struct error *err);

/*
 * Stops our counters and restores every register, the global enable last (see msr/restore.h), then
 * resumes the watchdog. Frees the session in any case; after a failure the journal stays for
 * `pmuaudit restore`. Accepts NULL.
 */
int msr_session_close(struct msr_session *session, struct error *err);

/*
 * Restores for the journaled session, if this process has one, and gives up the lock. Its reads and
 * writes fail from then on, but not before `then` has returned: so a handler in one thread can end
 * the process before another thread reports an error. Async-signal-safe.
 */
void msr_session_rescue(void (*then)(bool restored, int argument), int argument);
