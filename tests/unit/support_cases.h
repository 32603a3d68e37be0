/* The saved record of a case on its simulated machine, with counts to rewrite and judge again. */
#pragma once

#include "bench/commands/reproduce/reproduce.h"
#include "bench/judge/judge.h"
#include "bench/record/load.h"
#include "tests/unit/unit.h"

extern struct record *case_record; /* the copy that a test works on */

/* Returns the record that the session fills. */
struct record *open_simulated(struct session *session, const char *machine);

/* Only the last case's is kept, so tests of one case stand together. */
const char *saved_record(const char *name);

/* Loads a fresh copy of it. */
void start_from(const char *name);
int free_case_records(void **state);

struct measurement *case_measurement(const char *variant);

/* Makes a core event, named by its role or its name, count that share of the variant's lines. */
void set_count(const char *variant, const char *event, double share);

/* Likewise for each unit of socket 0, in order. */
void set_units(const char *variant, const char *role, const double *shares);
#define UNITS(...) ((const double[]){ __VA_ARGS__ })

/*
 * Judges the copy. Returns the verdict, whether the discrepancy appeared, and the explanations that
 * are supported or, with ?, open.
 */
const char *case_conclusion(void);
#define assert_concludes(expected) assert_string_equal(case_conclusion(), expected)

/* Of the last judgement. */
bool case_finds(enum result result, const char *cause);
double figure_of(const char *variant, const char *name);
