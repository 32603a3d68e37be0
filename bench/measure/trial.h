/* A trial is one experiment set up on one machine: its CPUs chosen, its memory placed. */
#pragma once

#include "bench/measure/stage.h"

struct trial {
	struct session *session;
	const struct experiment *experiment;
	struct stage stage;
	unsigned threads;
	struct buffer
		*buffers; /* one for each thread, though false sharing leaves all but one empty */
	struct buffer neighbours_buffer;
	bool huge;		  /* every page was, when it was last verified */
	struct counters counters; /* the reader's, until threads_count() */
	struct job job;		  /* the reader's measured kernel, for one round */
	uint64_t round_lines;	  /* the true count of one round, for each thread */
	unsigned rounds;	  /* how many make up a pass of at least MIN_LINES */
	bool slow_to_fill; /* one lap has not warmed its cache, so trial_fill() comes first */
};

/* Opens and closes the window around the kernel. A hook returns 0, or -1 after filling in *err. */
struct window_hooks {
	int (*open)(void *self, struct error *err);
	int (*close)(void *self, struct error *err);
	void *self;
	bool flush_inside; /* write dirty lines back before the window closes */
};

struct trial_timing {
	double ns;			/* inside the windows */
	double shortest_ns, longest_ns; /* of one round */
	bool preempted, migrated;
};

/* Starts the threads, and places and links their memory. Call trial_close() even if this fails. */
int trial_place(struct trial *trial, struct session *session, const struct experiment *experiment,
		const struct stage *stage, struct error *err);

/* trial_place(), and then the caches and the neighbours as the first round wants them. */
int trial_open(struct trial *trial, struct session *session, const struct experiment *experiment,
	       const struct stage *stage, struct error *err);

/* Every thread runs the job on its own set. */
int trial_together(struct trial *trial, const struct job *job, struct joined *joined,
		   struct error *err);

/* Brings a cached set in, also where the cache resists a chase. */
void trial_fill(struct trial *trial);

/* For windows that count nothing. */
extern const struct window_hooks no_hooks;

/* `rounds` times: prepares the caches, opens the window, runs the kernel and closes it. */
int trial_run(struct trial *trial, unsigned rounds, const struct window_hooks *hooks,
	      struct trial_timing *timing, struct error *err);

/* The same windows with nothing in them. */
int trial_run_empty(struct trial *trial, unsigned rounds, const struct window_hooks *hooks,
		    struct trial_timing *timing, struct error *err);

/* ERROR_PLACEMENT unless every page is still where it was put. */
int trial_verify(struct trial *trial, struct error *err);

void trial_close(struct trial *trial);
