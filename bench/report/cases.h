/* A record as a test harness sees it. TAP and JUnit fail exactly where the exit status is not 0. */
#pragma once

#include "bench/report/report.h"

enum case_state {
	CASE_PASSED, /* a known behaviour too */
	CASE_FAILED,
	CASE_LOST, /* it could not be tested, and that keeps the record from passing */
	CASE_SKIPPED,
	CASE_ALLOWED, /* a failure that --allow accepts */
	CASE_STATES,
};

struct test_case {
	const char *name;  /* unique, and free of counts so that CI can follow it from run to run */
	const char *cause; /* may be NULL */
	const char *text;
	enum case_state state;
};

struct test_cases {
	struct test_case *at;
	size_t count;
};

/* One for each finding, and then one for the verdict. */
struct test_cases test_cases_of(struct pool *pool, const struct report *report);
