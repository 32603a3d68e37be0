/* What the memory controllers saw of one experiment, and what they had to see. */
#pragma once

#include "bench/judge/audit/traffic.h"
#include "bench/judge/check.h"

/* Traffic that the kernel should not cause is worth a word from here on. */
#define NOTICEABLE 0.10

struct controllers {
	struct findings *findings;
	const struct measurement *measurement;
	const struct uncore_conditions *uncore;
	int home, reader;
	double tolerance;
	bool lower_bound; /* prefetches, or the fills of a memory-side cache, come on top */
	bool forwarded;	  /* another socket's cache is meant to serve the lines */
	bool reads_each_line, writes_each_line;
	struct traffic reads, writes;
};

/* False if there is nothing to judge. It leaves `findings` for the caller to set. */
bool controllers_read(struct controllers *seen, const struct measurement *measurement,
		      double tolerance);

/* Adds a finding. One broken channel shows in every experiment, so only -v shows it again. */
struct finding *controllers_report(const struct controllers *seen, enum result result,
				   const char *cause, const char *format, ...) PRINTF_LIKE(4, 5);
bool is_uncore_finding(const struct finding *finding);

/* "imc.reads on socket 1 is 0.90 a line", in a buffer that lasts until the end of the block. */
#define SUBJECT_SIZE	 96
#define SUBJECT(traffic) traffic_subject(traffic, (char[SUBJECT_SIZE]){ 0 })

const char *traffic_subject(const struct traffic *traffic, char *text);

/* From one a line, in every pass: short even with the background left in, or over without it. */
enum deviation traffic_deviation(const struct controllers *seen, const struct traffic *traffic);
bool traffic_is_short(const struct controllers *seen, const struct traffic *traffic);

bool has_odd_unit(const struct traffic *traffic);

/* Whether one unit, set right, would make the sum right in every pass. */
bool outlier_accounts(const struct controllers *seen, const struct traffic *traffic);
