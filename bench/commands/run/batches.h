#pragma once

#include "bench/measure/visits.h"

/* What every visit has in common. */
struct visit_rules {
	struct run *whole;
	struct session kinds[2]; /* copies of released sessions: the first reader's, and the other
				    kind's */
	enum prefetch_state prefetch;
	unsigned repeats;
};

/* Makes the visits, batch by batch, and adds each CPU to the run's readers. */
void batches_measure(const struct visit_rules *rules, const struct visits *visits);
