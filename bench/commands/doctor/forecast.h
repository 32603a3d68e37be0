/* What session_claim() would do, found out without writing a register. */
#pragma once

#include "bench/measure/session.h"

struct outlook {
	bool looked, works;
	struct error err; /* if it was looked at, and does not work */
};

struct forecast {
	struct outlook pmu, driver, safe, journal, watchdog, registers, perf;
	enum journal_state journal_state;
	bool watchdog_runs; /* or would, once a killed run's journal is replayed */
	bool forced;	    /* `registers` works only by --force; its error says from whom */

	const char *backend;		/* "msr", "msr-safe" or "perf"; NULL if none would count */
	const struct outlook *obstacle; /* then, what stops it */
};

/* Needs session_open(). Leaves session->backend and session->pmu as a run would have them. */
int forecast_claim(struct forecast *forecast, struct session *session, struct error *err);
