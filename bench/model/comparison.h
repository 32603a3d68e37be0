/* What `compare` and `run --baseline` conclude, besides their findings. */
#pragma once

#include "bench/model/findings.h"

/* In rising order of weight: where findings overlap, the weightiest stands. */
enum compared_result {
	COMPARED_NONE,
	COMPARED_SKIP,
	COMPARED_KNOWN,
	COMPARED_PASS,
	COMPARED_FAIL,
};

extern const char *const compared_result_names[];

/* What one of two records says of something that changed. */
struct side {
	enum compared_result result;
	const char *cause;
	double share; /* of the true count; NAN if there is none */
};

/* A fact that one of the records lacks is an empty text there. */
struct fact_change {
	const char *key, *before, *after;
};

struct fact_changes {
	struct fact_change *at;
	size_t count;
};

struct compared_record {
	const char *file, *host;
	enum verdict verdict;
};

struct comparison {
	struct compared_record before, after;
	double tolerance;
	struct fact_changes machine;
};

/* A record that differs from the typical one of its group. */
struct odd_record {
	const char *file;
	enum verdict verdict;
	struct fact_changes machine;
	size_t differences;
	LIST(struct finding *) changes; /* the first few of them, regressions first */
};

/* The records of like machines. */
struct machine_group {
	const char *typical; /* the file; the next three are from it */
	struct machine_facts machine;
	const char *version;
	enum verdict verdict;
	LIST(const char *) files;
	LIST(const char *) hosts;
	LIST(struct odd_record) odd;
};
