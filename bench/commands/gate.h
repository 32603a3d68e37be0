/* What a CI job asks of an audit beyond its verdict: a baseline, no skips, accepted failures. */
#pragma once

#include "bench/commands/command.h"

/* --baseline, --strict, --allow. */
extern const struct option_spec gate_options[];

struct gate_rules {
	struct digests *digests; /* the baseline is the first; NULL without one */
	uint64_t allowed;	 /* one bit for each cause */
	bool strict;
};

/*
 * Checks the options and reads the baseline, which must have the run's command and origin. Call it
 * before any register is written. The rules last as long as the run.
 */
int gate_prepare(struct gate_rules *rules, const struct args *args, const struct run *run,
		 struct error *err);

/* After judge(): changes the findings and the verdict, and says so in the run's notes. */
void gate_apply(const struct gate_rules *rules, struct record *record);

/* What --allow takes; NULL past the last. */
const char *gate_cause_name(size_t index);
