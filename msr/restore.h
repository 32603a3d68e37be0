/* Puts back what a journal holds. */
#pragma once

#include "msr/journal.h"
#include "msr/msr.h"

struct restore_summary {
	size_t changed; /* registers that had to be written */
	size_t left;	/* those that another owner uses now */
	size_t failed;
	unsigned left_cpu;
	bool watchdog_resumed;
};

/*
 * Stops our counters, then puts back counts and masks, then selects, then the rest, each group in
 * the reverse order of first write, and reads each back. Then it resumes the watchdog. A `stale`
 * journal is a dead process's: what another owner has taken since is left alone.
 *
 * It carries on past a failure, and reports the first. It may be cut short anywhere and repeated.
 * Async-signal-safe if `err` is NULL.
 */
int restore_journal(struct journal *journal, const struct msr *device, bool stale,
		    struct restore_summary *summary, struct error *err);
