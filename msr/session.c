#include "msr/session.h"

#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "msr/restore.h"

struct msr_session {
	struct msr device;
	unsigned cpus; /* for the allowlist */
	bool has_capabilities;
	struct journal journal;
	struct host_lock lock;
	atomic_bool ended;
};

/*
 * The journaled session, for signal handlers. It changes only inside a critical section, which
 * blocks signals in its own thread and makes a handler in any other thread wait.
 */
static struct msr_session *live;
static _Atomic pid_t live_process;
static atomic_flag occupied = ATOMIC_FLAG_INIT;
static _Thread_local volatile bool inside;

static void enter(sigset_t *before)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, before);
	while (atomic_flag_test_and_set(&occupied))
		sched_yield();
	inside = true;
}

static void leave(const sigset_t *before)
{
	inside = false;
	atomic_flag_clear(&occupied);
	pthread_sigmask(SIG_SETMASK, before, NULL);
}

static int explain_ended(struct error *err)
{
	sigset_t mask;

	if (!inside) { /* wait for the handler, which may be about to end the process */
		enter(&mask);
		leave(&mask);
	}
	return error_set(
		err, ERROR_UNAVAILABLE, "run it again, and let it finish",
		"the run was suspended, so it gave the registers back and lost its counts");
}

static int take_host(struct msr_session *self, struct msr_recovery *recovery, struct error *err)
{
	struct journal *journal = &self->journal;
	sigset_t mask;

	/* The kernel would grant the lock to its holder again. */
	if (live_process == getpid())
		return error_set(err, ERROR_COUNTERS_TAKEN, "report this as a bug",
				 "this process has the registers already");
	if (host_lock(&self->lock, journal->host, journal->directory, err) < 0)
		return -1;
	enter(&mask);

	int status =
		recover_journal(journal, &self->device, self->cpus, RECOVER_INTACT, recovery, err);

	if (status == 0) {
		journal->masked = strcmp(self->device.ops->name, "msr-safe") == 0;
		live = self;
		live_process = getpid();
	} else {
		host_unlock(&self->lock);
	}
	leave(&mask);
	return status;
}

static void destroy(struct msr_session *self)
{
	journal_close(&self->journal);
	self->device.ops->close(self->device.self);
	free(self);
}

int msr_session_open_on(struct msr_session **session, struct msr device, struct cpuid cpuid,
			const struct host *host, struct msr_recovery *recovery, struct error *err)
{
	struct msr_session *self = calloc(1, sizeof(*self));

	*session = NULL;
	*recovery = (struct msr_recovery){ 0 };
	if (!self) {
		device.ops->close(device.self);
		return error_no_memory(err);
	}
	self->device = device;
	self->cpus = allowlist_cpus(&cpuid);
	self->has_capabilities = cpuid.query(cpuid.self, 1, 0).ecx & BIT(15); /* PDCM */
	if (journal_open(&self->journal, host, err) < 0 ||
	    (host && take_host(self, recovery, err) < 0)) {
		destroy(self);
		return -1;
	}
	*session = self;
	return 0;
}

int msr_session_open(struct msr_session **session, struct msr device, struct cpuid cpuid,
		     bool journaled, struct msr_recovery *recovery, struct error *err)
{
	return msr_session_open_on(session, device, cpuid, journaled ? host_native() : NULL,
				   recovery, err);
}

const struct msr *msr_session_device(const struct msr_session *session)
{
	return &session->device;
}

int msr_read(struct msr_session *session, unsigned cpu, uint32_t reg, uint64_t *value,
	     struct error *err)
{
	int status = session->device.ops->read(session->device.self, cpu, reg, value, err);

	return session->ended ? explain_ended(err) : status;
}

int msr_read_found(struct msr_session *session, unsigned cpu, uint32_t reg, uint64_t *value,
		   struct error *err)
{
	sigset_t mask;

	enter(&mask); /* another thread's write may move the entries */

	const struct journal_entry *entry = journal_find(&session->journal, cpu, reg);

	if (entry)
		*value = entry->found;
	leave(&mask);
	return entry ? 0 : msr_read(session, cpu, reg, value, err);
}

/* msr-safe may hide an alias that the CPU has. */
static bool has_alias(struct msr_session *self, const struct journal_entry *entry)
{
	const struct allowed *row = entry->row;
	struct error ignored;
	uint64_t value;

	return row->alias && self->has_capabilities &&
	       msr_read(self, entry->cpu, IA32_PERF_CAPABILITIES, &value, &ignored) == 0 &&
	       value & CAPABILITY_FW_WRITE &&
	       msr_read(self, entry->cpu, row->alias + (entry->reg - row->first), &value,
			&ignored) == 0;
}

static struct journal_entry *remember(struct msr_session *self, const struct allowed *row,
				      unsigned cpu, uint32_t reg, struct error *err)
{
	struct journal_entry entry = { .cpu = cpu, .reg = reg, .row = row };

	if (msr_read(self, cpu, reg, &entry.found, err) < 0)
		return NULL;
	if (row->kind == REG_THAW)
		entry.found = (entry.found & ~row->bits) | row->undo;
	entry.wrote[0] = entry.wrote[1] = entry.found;
	entry.full_width = has_alias(self, &entry);
	return journal_add(&self->journal, &entry, err);
}

static int refuse(uint32_t reg, uint64_t bits, struct error *err)
{
	const char *remedy = "use the profile that fits this CPU";

	if (!bits)
		return error_set(err, ERROR_UNAVAILABLE, remedy,
				 "pmuaudit does not write MSR %#x on this CPU model", reg);
	return error_set(err, ERROR_UNAVAILABLE, remedy,
			 "pmuaudit does not write bits 0x%" PRIx64 " of MSR %#x", bits, reg);
}

static int write_register(struct msr_session *self, unsigned cpu, uint32_t reg, uint64_t value,
			  struct error *err)
{
	struct journal_entry *entry = journal_find(&self->journal, cpu, reg);
	const struct allowed *row = entry ? entry->row : allowlist_find(self->cpus, reg);

	if (self->ended)
		return explain_ended(err);
	if (!row || cpu >= MSR_MAX_CPUS)
		return refuse(reg, 0, err);
	if (!entry && row->kind != REG_ACTION) {
		entry = remember(self, row, cpu, reg, err);
		if (!entry)
			return -1;
	}

	uint64_t forbidden = allowed_violations(row, entry ? entry->found : 0, value);

	if (forbidden)
		return refuse(reg, forbidden, err);
	if (!entry)
		return self->device.ops->write(self->device.self, cpu, reg, value, err);

	uint64_t held = entry->wrote[entry->newest];

	if (journal_expect(&self->journal, entry, value, err) < 0)
		return -1;
	if (self->device.ops->write(self->device.self, cpu, reg, value, err) == 0)
		return 0;
	entry->newest = entry->wrote[1] == held; /* it still holds that */
	return -1;
}

/* Keeps the journal true for a register that did not take the whole value. */
static int expect_instead(struct msr_session *self, unsigned cpu, uint32_t reg, uint64_t held,
			  struct error *err)
{
	struct journal_entry *entry = journal_find(&self->journal, cpu, reg);

	return entry && !self->ended ? journal_expect(&self->journal, entry, held, err) : 0;
}

static int write_and_check(struct msr_session *self, unsigned cpu, uint32_t reg, uint64_t value,
			   struct error *err)
{
	uint64_t held;

	if (write_register(self, cpu, reg, value, err) < 0 ||
	    msr_read(self, cpu, reg, &held, err) < 0)
		return -1;
	if (held == value)
		return 0;
	if (expect_instead(self, cpu, reg, held, err) < 0)
		return -1;
	return error_set(
		err, ERROR_WRITE_IGNORED,
		self->journal.masked
			? "msr-safe's write mask may be too narrow: compare it with "
			  "'pmuaudit doctor --allowlist'"
			: "a hypervisor or firmware may be dropping writes: try --backend perf",
		"MSR %#x of CPU %u holds 0x%" PRIx64 " after a write of 0x%" PRIx64, reg, cpu, held,
		value);
}

static int write_guarded(__typeof__(write_register) *write, struct msr_session *self, unsigned cpu,
			 uint32_t reg, uint64_t value, struct error *err)
{
	sigset_t mask;

	if (!self->journal.host)
		return write(self, cpu, reg, value, err);
	enter(&mask);

	int status = write(self, cpu, reg, value, err);

	leave(&mask);
	return status;
}

int msr_write(struct msr_session *session, unsigned cpu, uint32_t reg, uint64_t value,
	      struct error *err)
{
	return write_guarded(write_register, session, cpu, reg, value, err);
}

int msr_write_checked(struct msr_session *session, unsigned cpu, uint32_t reg, uint64_t value,
		      struct error *err)
{
	return write_guarded(write_and_check, session, cpu, reg, value, err);
}

void msr_leave_as_is(struct msr_session *session, unsigned cpu, uint32_t reg)
{
	sigset_t mask;

	enter(&mask);

	struct journal_entry *entry = journal_find(&session->journal, cpu, reg);

	if (entry && !session->ended)
		journal_mark_restored(&session->journal, entry);
	leave(&mask);
}

static int pause_watchdog(struct msr_session *self, struct error *err)
{
	if (self->ended)
		return explain_ended(err);
	if (journal_watchdog_pausing(&self->journal, err) < 0)
		return -1;

	int status = host_switch_watchdog(self->journal.host, false);

	if (status == 0)
		return 1;
	journal_watchdog_resumed(&self->journal);
	return host_explain_watchdog(-status, err);
}

int msr_pause_watchdog(struct msr_session *session, struct error *err)
{
	sigset_t mask;

	if (!session->journal.host || !host_watchdog_runs(session->journal.host))
		return 0;
	enter(&mask);

	int status = pause_watchdog(session, err);

	leave(&mask);
	return status;
}

static int end(struct msr_session *self, struct error *err)
{
	struct restore_summary summary;

	if (self->ended)
		return 0;
	self->ended = true;

	int status = restore_journal(&self->journal, &self->device, false, &summary, err);

	if (status == 0)
		journal_remove(&self->journal);
	if (self->journal.host)
		host_unlock(&self->lock);
	return status;
}

int msr_session_close(struct msr_session *session, struct error *err)
{
	sigset_t mask;
	int status = 0;

	if (!session)
		return 0;
	enter(&mask);
	/* A forked child has a copy of the session, but the registers are its parent's. */
	if (!session->journal.host || live_process == getpid())
		status = end(session, err);
	if (live == session) {
		live = NULL;
		live_process = 0;
	}
	leave(&mask);
	if (status < 0)
		recover_explain_failure(&session->journal, err);
	destroy(session);
	return status;
}

void msr_session_rescue(void (*then)(bool restored, int argument), int argument)
{
	bool has_session = live_process == getpid();
	sigset_t mask;

	/*
	 * abort() gets through any mask. The journal is whole then, but our own state may not
	 * be.
	 */
	if (!has_session || inside) {
		then(!has_session, argument);
		return;
	}
	enter(&mask);
	then(!live || end(live, NULL) == 0, argument);
	leave(&mask);
}
