/* Pinned threads that run one kernel together, each on memory of its own. */
#pragma once

#include "bench/commands/bench/request.h"
#include "bench/machine/helper.h"

/* One of the ways to do a kernel's work. */
struct variant {
	enum kernel_kind kind;
	enum kernel_isa isa;
	unsigned sections;
};

struct worker {
	const struct team *team;
	unsigned cpu, node;
	struct helper *helper; /* NULL for the calling thread, which is the first worker */
	struct buffer buffer;
	void *link;   /* where its chase goes on */
	size_t piece; /* where its stream goes on */
};

/* A long stream is cut into pieces that are taken in turn, so a sample is short at any size. */
struct team {
	struct machine *machine;
	const struct timing_request *request;
	struct worker *workers;
	size_t share;		 /* each worker's bytes */
	size_t pieces;		 /* in a share */
	struct kernel_plan unit; /* a piece of a stream, or one load of a chase */
	uint64_t units;		 /* in the sample under way */
};

/* Chooses CPUs and nodes, and starts nothing yet. The request must be settled. */
int team_open(struct team *team, const struct timing_request *request, struct error *err);
void team_close(struct team *team);

/* Fails unless `bytes` give every worker something to do, and fit in memory. */
int team_check_size(const struct team *team, size_t bytes, struct error *err);

/* Starts the threads if need be, then places `bytes` and links or fills them. */
int team_set_up(struct team *team, size_t bytes, struct error *err);
void team_release(struct team *team);

/* Every worker runs `units` units. *ns is the time until the last has finished. */
int team_run(struct team *team, struct variant variant, uint64_t units, double *ns,
	     struct error *err);

/* ERROR_PLACEMENT unless pages and threads are where they were put. */
int team_verify(struct team *team, bool *huge, struct error *err);
