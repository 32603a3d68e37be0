/* An error names what failed, why, and the remedy. Only the command line prints one. */
#pragma once

#include "msr/base/util.h"

enum error_kind {
	ERROR_USAGE,	      /* bad usage or unreadable input: exit 2 */
	ERROR_UNAVAILABLE,    /* the machine cannot do it: exit 3, as are all kinds below */
	ERROR_PLACEMENT,      /* a page or thread is not where it was put */
	ERROR_COUNTERS_TAKEN, /* another agent owns the counters */
	ERROR_WRITE_IGNORED,  /* a register did not keep what was written */
	ERROR_NOISE,	      /* too disturbed to measure */
	ERROR_TIMEOUT,	      /* the time that the user allowed is up */
};

struct error {
	enum error_kind kind;
	char cause[640];
	char remedy[512];
};

/* Fills in *err and returns -1. Arguments may point into *err itself, to add context. */
int error_set(struct error *err, enum error_kind kind, const char *remedy, const char *format, ...)
	PRINTF_LIKE(4, 5);

/* Replaces the remedy with formatted text and returns -1. */
int error_remedy(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

int error_no_memory(struct error *err);

/* Repeats that error if it was ever set: whoever got it may have gone on without a piece. */
int error_if_memory_ran_out(struct error *err);
