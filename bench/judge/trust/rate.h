/* The verdict on one name, with its evidence. */
#pragma once

#include "bench/judge/trust/evidence.h"

/* All but `better`. */
struct rating rate_candidate(struct evidence *evidence, const struct candidate *candidate);

/* Whether one counted event would be rated good for a claim. */
bool event_is_good_for(struct evidence *evidence, const struct term *event, const char *claims,
		       const char *may_add);

/* The one quantity that a claim is about, whatever its unit; else the claim; NULL for a ratio. */
const char *claim_subject(struct evidence *evidence, const struct candidate *candidate);
