/*
 * Experiments are declarations: a kernel, where its lines are put, and where they must come
 * from.
 */
#pragma once

#include "bench/suite/lab.h"

#define MIN_LINES      65536
#define MAX_NEIGHBOURS 7

enum footprint {
	FOOTPRINT_MEMORY, /* flushed, then touched once: caches play no part */
	FOOTPRINT_IN_L1,
	FOOTPRINT_IN_L2,
	FOOTPRINT_IN_L3,
};

enum home {
	HOME_LOCAL,
	HOME_REMOTE,	 /* a node of another package */
	HOME_OTHER_NODE, /* another node of this package */
	HOME_NODE,	 /* the one in `node` */
};

enum holder {
	HOLDER_NONE,
	HOLDER_PEER,	    /* shares the reader's L3 and node, but not its L2 */
	HOLDER_NEAR,	    /* behind another L3 of this package: a CCX, a cluster or a tile */
	HOLDER_REMOTE,	    /* in another package */
	HOLDER_REMOTE_PAIR, /* two cores of another package */
};

/* Other cores that read from memory meanwhile, each through a set that no cache can hold. */
enum streamers {
	STREAMERS_NONE,
	STREAMERS_PEER,	     /* one that shares the reader's L3 and node */
	STREAMERS_PEER_PAIR, /* two of those */
	STREAMERS_REMOTE,    /* one in another package, on its own memory */
};

struct experiment {
	const char *name;
	const char *summary;
	enum kernel_kind kernel;
	enum footprint footprint;
	enum home home;
	unsigned node;
	enum holder holder;
	enum streamers streamers;
	bool dirty;	 /* the holder writes the lines */
	bool vector;	 /* full-width accesses instead of one scalar access a line */
	bool saturated;	 /* other cores load the memory system meanwhile */
	bool every_slot; /* one known answer through every counter and register */
	bool small_pages;
	bool keep_cached; /* no flush: the set is so large that it evicts itself */
	bool with_set_up; /* each window starts by initialising every line of the set */
	unsigned copies;  /* other cores that run the same kernel meanwhile, each on its own set */
	size_t stride;	  /* 0: two lines for a chase, one for a stream */
	size_t bytes;	  /* 0: what the footprint asks for */
	uint32_t source;  /* where the lines come from; 0 if that is the home's memory */
};

/* The audit's experiments, in order; NULL past the last, or for an unknown name. */
const struct experiment *experiment_at(size_t index);
const struct experiment *experiment_find(const char *name);

/* Who takes part in an experiment on one machine, and what may then legitimately happen. */
struct stage {
	unsigned node;		 /* the home of the lines */
	unsigned neighbour_node; /* and of the neighbours' own */
	unsigned holders[2], neighbours[MAX_NEIGHBOURS];
	size_t holder_count, neighbour_count;
	size_t bytes, stride;
	uint32_t source;	   /* the intended outcome */
	uint32_t alternatives;	   /* other outcomes that a healthy machine may show */
	uint32_t spill;		   /* caches that may serve a minor share of the lines instead */
	uint32_t carriers, silent; /* populations, as bits, that must count the lines, or nothing */
};

/* NULL, or why this machine cannot host the experiment. It needs only lab_survey(). */
const char *stage_experiment(struct stage *stage, const struct lab *lab,
			     const struct experiment *experiment);

/* An experiment repeated on another node, under a name of its own. */
struct further_home {
	struct experiment experiment;
	char name[64];
};

/*
 * With more than two packages, nodes lie at several distances, and firmware's table of them may be
 * flat or wrong. So a chase of remote memory is repeated on every further remote node. False past
 * the last.
 */
bool stage_further_home(struct further_home *further, const struct lab *lab,
			const struct experiment *experiment, size_t index);

/*
 * After the clock has refuted a stage: another holder or a smaller set. Failing both it stays as it
 * is, since a neighbour may have finished by now, or a guest's host have moved a CPU.
 */
void stage_again(struct stage *stage, const struct lab *lab, const struct experiment *experiment);

/* The reader's node if that is usable, or else the likeliest to be near it; NULL if none is. */
const struct topology_node *stage_nearest_node(const struct lab *lab);

/* An allowed CPU that shares the L3 and the node of `cpu` but not its L2, or NULL. */
const struct topology_cpu *stage_find_peer(const struct topology *topology,
					   const struct topology_cpu *cpu);
