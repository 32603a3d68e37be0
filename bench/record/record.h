/*
 * The record: everything that a command found, kept in its JSON form so that what is judged,
 * rendered and saved is one and the same thing. docs/record.md describes the keys.
 */
#pragma once

#include <jansson.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include "msr/base/error.h"

#define RECORD_FORMAT 1

enum origin {
	ORIGIN_MEASURED,
	ORIGIN_SIMULATED,
	ORIGIN_IMPORTED,
};

enum result {
	RESULT_PASS,
	RESULT_FAIL,
	RESULT_KNOWN, /* a documented behaviour: shown, not failed */
	RESULT_SKIP,
};

enum verdict {
	VERDICT_PASS,
	VERDICT_FAIL,
	VERDICT_UNTESTED,
};

#define CAUSE_COUNTERS_TAKEN	    "counters-taken"
#define CAUSE_DEAD_COUNTER	    "dead-counter"
#define CAUSE_DEAD_EVENT	    "dead-event"
#define CAUSE_DIFFERENT_POPULATIONS "different-populations"
#define CAUSE_ERRATUM		    "erratum"
#define CAUSE_IMPOSSIBLE	    "impossible"
#define CAUSE_INCONCLUSIVE	    "inconclusive"
#define CAUSE_LOST_ROLE		    "lost-role"
#define CAUSE_MERGED_SOURCES	    "merged-sources"
#define CAUSE_MISCOUNT		    "miscount"
#define CAUSE_MISSING_TERM	    "missing-term"
#define CAUSE_MULTIPLEXED	    "multiplexed"
#define CAUSE_NO_COUNTERS	    "no-counters"
#define CAUSE_NOISE		    "noise"
#define CAUSE_NOT_EXERCISED	    "not-exercised"
#define CAUSE_OTHER_OUTCOME	    "other-outcome"
#define CAUSE_PLACEMENT		    "placement"
#define CAUSE_PREFETCH		    "prefetch"
#define CAUSE_STAGING		    "staging"
#define CAUSE_TOPOLOGY		    "topology"
#define CAUSE_UNATTRIBUTED	    "unattributed"
#define CAUSE_UNAVAILABLE	    "unavailable"
#define CAUSE_UNIT_MISSING	    "unit-missing"
#define CAUSE_UNIT_OUTLIER	    "unit-outlier"
#define CAUSE_WRITE_IGNORED	    "write-ignored"
#define CAUSE_WRONG_SOURCE	    "wrong-source"

#define STATUS_COUNTED	   "counted"
#define STATUS_NOT_COUNTED "not-counted"
#define STATUS_UNSUPPORTED "unsupported"

struct count {
	const char *event;
	const char *role;   /* NULL or empty if it has none */
	const char *unit;   /* an uncore unit, a CPU or a socket; NULL for the whole */
	const char *scope;  /* "task", "cpu", "shared-cache", "socket"; NULL if unknown */
	const char *status; /* NULL means STATUS_COUNTED; with any other, `value` is left out */
	double value;
};

/* `command` picks the view that renders it. Returns a new reference. */
json_t *record_new(const char *command, enum origin origin);

/* The next three return the new object, borrowed, so that the caller can add keys to it. */
json_t *record_add_experiment(json_t *record, const char *name, uint64_t accesses);
json_t *record_add_count(json_t *experiment, const struct count *count);
/* `experiment` and `cause` may be NULL. */
json_t *record_add_finding(json_t *record, const char *experiment, enum result result,
			   const char *cause, const char *format, ...) PRINTF_LIKE(5, 6);

/* A skipped finding with the error's cause and remedy. */
json_t *record_add_loss(json_t *record, const char *experiment, const struct error *err);

/* Something that the reader should know, but that is no check: a paused watchdog, say. */
void record_add_note(json_t *record, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds `value` to the role's total, which need not exist yet. */
void record_add_total(json_t *experiment, const char *role, double value);

/* False if the role was not counted: missing is never zero. */
bool record_total(const json_t *experiment, const char *role, double *value);

/* NULL if there is none of that name. */
json_t *record_experiment(const json_t *record, const char *name);

/* Whether a skipped finding keeps the whole record from passing. */
bool finding_blocks_verdict(const json_t *finding);

/* Derives "verdict" from the findings, and stores it. */
enum verdict record_conclude(json_t *record);
enum verdict record_verdict(const json_t *record);

/* Fields of any object in a record. One that is absent or of another type reads as "" or 0. */
const char *field_text(const json_t *object, const char *key);
double field_number(const json_t *object, const char *key);
bool field_flag(const json_t *object, const char *key);
bool field_is(const json_t *object, const char *key, const char *text);

/*
 * New values: a register as "0x1a6"; a count, rounded; text with invalid UTF-8 replaced, or
 * null.
 */
json_t *value_hex(uint64_t value);
json_t *value_count(double value);
json_t *value_amount(double value); /* keeps the fraction of an average */
json_t *value_text(const char *text);
json_t *value_vformat(const char *format, va_list args) PRINTF_LIKE(1, 0);
