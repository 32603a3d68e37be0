/* Timing one experiment: set up, tuned, sampled and checked. */
#pragma once

#include "bench/measure/trial.h"

struct effort {
	double tune_ns, measure_ns;
	unsigned setups; /* at most: a slow one is not repeated */
	bool warm;	 /* the trial has been sampled before */
	bool any_stores; /* a copy or a triad may take non-temporal ones */
};

/* For a figure that stands alone, and for one of many. */
extern const struct effort effort_full, effort_brief;

/* Gives it a size well beyond the caches if it has none, and stages it or says why not. */
int point_stage(struct stage *stage, const struct session *session, struct experiment *shape,
		struct error *err);

/* A trial whose job is one short unit of work. Call trial_close() even if this fails. */
int point_set_up(struct trial *trial, struct session *session, const struct experiment *shape,
		 const struct stage *stage, struct error *err);

/* Fills in the point, apart from its set-up, and notes in the run what weakens its figures. */
int point_sample(struct timing_point *point, struct trial *trial, const struct effort *effort,
		 struct error *err);

/* Both of those. */
int time_point(struct timing_point *point, struct session *session, const struct experiment *shape,
	       const struct stage *stage, const struct effort *effort, struct error *err);

/* Gives the run a timing with the experiment's settings, but no figures. */
struct timing *timing_start(const struct session *session, const struct experiment *shape,
			    const struct stage *stage);
