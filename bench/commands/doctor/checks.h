/* What this machine allows, and how to mend what it does not. */
#pragma once

#include "bench/measure/session.h"

enum host_status {
	HOST_OK,
	HOST_NOTE,    /* an audit can count, but less well or with less to test */
	HOST_PROBLEM, /* it closes a backend */
};

struct host_check {
	const char *name;
	enum host_status status;
	const char *text;
	const char *fix; /* may be NULL */
};

struct planned_experiment {
	const char *name;
	bool can_run;
	const char *reason; /* why not */
};

struct checkup {
	unsigned format;
	struct run run;
	const char *backend; /* that would count; or NULL */
	bool can_count;
	const char *summary;
	LIST(struct host_check) checks;
	LIST(struct planned_experiment) experiments;
};

/* Needs session_open(). Fills in all but the format, in the pool of the session's run. */
int doctor_examine(struct checkup *checkup, struct session *session, struct error *err);
