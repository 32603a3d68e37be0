/* A sweep counts each OFFCORE_RSP bit, or each of some events, under every kind of traffic. */
#pragma once

#include "bench/model/findings.h"

/* What something counts is a uint32_t of sources, with these kinds of request above them. */
enum request_kind {
	REQUEST_READ = SOURCE_ANY + 1,
	REQUEST_RFO = REQUEST_READ << 1,
	REQUEST_STORE_NT = REQUEST_READ << 2,
	REQUEST_WRITEBACK = REQUEST_READ << 3,
	REQUEST_PREFETCH = REQUEST_READ << 4,
	REQUEST_CODE = REQUEST_READ << 5,
};

/* The part of OFFCORE_RSP that a bit is in. */
enum subject_field {
	SUBJECT_REQUEST,
	SUBJECT_RESPONSE, /* before Sandy Bridge, which split it into the next three */
	SUBJECT_ANY,
	SUBJECT_SUPPLIER,
	SUBJECT_SNOOP,
	SUBJECT_EVENT, /* it is no bit */
};

/* One bit or event that is swept. */
struct subject {
	enum subject_field field;
	const char *event; /* the name of its counts; bits that must be set together share one */
	const char *name;  /* NULL for a bit that is not documented */
	uint32_t documented, maybe; /* what it must count, and what it may count besides */

	int bit;	  /* -1 for an event */
	uint64_t offcore; /* the value with which a bit was counted */

	const struct role *role;    /* of an event; may be NULL */
	LIST(const char *) aliases; /* other names for the same encoding */
};

enum subject_status {
	SUBJECT_NOT_EXERCISED,
	SUBJECT_NOT_JUDGED, /* it counted, but the profile makes no claim that can be tested */
	SUBJECT_NOT_PER_LINE,
	SUBJECT_AGREES,
	SUBJECT_DISAGREES,
};

/* What a subject was seen to count. */
struct observation {
	const struct subject *subject;
	struct named_numbers shares; /* of the lines, by experiment */
	uint32_t observed;
	const char *fits;   /* of an event: as in a rating of `trust`; may be NULL */
	enum answer agrees; /* with the profile */
	enum subject_status status;
};

struct observations {
	struct observation **at;
	size_t count;
};

/* One observation for each of the run's subjects. A sweep fills only one of the two lists. */
struct sweep_findings {
	struct observations bits, events;
};

/* An experiment that a sweep runs, and a column of its tables. */
struct probe {
	const char *name, *heading;
	const struct experiment *experiment;
};

struct probes {
	struct probe *at;
	size_t count;
};

/* The file in bench/experiments/sweep/. */
struct probe_file {
	unsigned format;
	const char *summary;
	struct probes requests; /* each makes one kind of request */
	struct probes sources;	/* chases of the audit */
};

/* By bit of a set of sources and kinds of request, or by enum. Each ends with NULL. */
extern const char *const observed_names[];
extern const char *const subject_field_names[];
extern const char *const subject_status_names[];

/* By enum quantity. */
extern const enum request_kind request_kinds[REQUEST_KINDS];

/* Whichever list the sweep has filled; an empty one if the findings are not a sweep's. */
struct observations sweep_observations(const struct findings *findings);

/* The names in such a set, joined; an empty text for none. */
const char *observed_text(struct pool *pool, uint32_t observed, const char *separator);
