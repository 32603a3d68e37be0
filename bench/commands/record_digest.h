/* Between a record and the judge of comparisons, which knows nothing of records. */
#pragma once

#include "bench/judge/compare/digest.h"
#include "bench/record/record.h"

/* A record that was loaded may be freed afterwards. */
struct digest *digests_add_record(struct digests *digests, const struct record *record,
				  const char *name);
