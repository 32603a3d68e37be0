/* A candidate's claim, held against what its formula gives in each experiment. */
#pragma once

#include "bench/judge/trust/reading.h"

#define MOST_AMENDMENTS 4

/* From the best to the worst. */
enum agreement {
	NOT_JUDGED, /* it was not counted, or the claim is a ratio over nothing */
	AGREES,
	AGREES_BUT_FOR_PREFETCHES,
	AGREES_BUT_FOR_ERRATA,
	COUNTS_OTHER,	/* it counts where the claimed thing does not happen */
	COUNTS_NOTHING, /* where that happens */
	MISCOUNTS,
};

/* A quantity that is counted along with one of the claim's, or left out of it. */
struct amendment {
	size_t name;
	const struct column *column;
	int sign;
	size_t sample; /* that shows it */
};

struct claim_test {
	const struct evidence *evidence;
	const struct candidate *candidate;
	const struct reading *reading;
	struct bound_expression {
		struct expression expression;
		const struct column **columns; /* by name */
	} claims, may_add;
	struct amendment amendments[MOST_AMENDMENTS];
	size_t amendment_count;
	struct estimate *values;    /* of the formula, by sample */
	enum agreement *agreements; /* with the claim as it is amended, by sample */
};

/* Judges every sample. NULL if the claim does not parse. */
struct claim_test *claim_test_new(struct evidence *evidence, const struct candidate *candidate,
				  const struct reading *reading);

/* What the amended claim allows there, with the tolerance or without; NAN if it is undefined. */
struct estimate claim_bounds(const struct claim_test *test, struct point point, bool tolerant);

enum agreement claim_agreement(const struct claim_test *test, struct point point);

/* Whether a pass there would be earned: the bounds are firm, and no strays have widened them. */
bool claim_is_firm(const struct claim_test *test, size_t sample);

/* Adds the amendments that account for most of the samples that disagree, and judges again. */
void claim_amend(struct claim_test *test);

/* What no sample tells from a quantity that it claims; or NULL. */
const struct column *claim_rival(const struct claim_test *test);

/* Whether it divides one quantity by another. */
bool claim_is_ratio(const struct claim_test *test);
