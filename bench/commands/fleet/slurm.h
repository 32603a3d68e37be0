/* Slurm, through its own commands. No word passes through a shell. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "msr/base/error.h"
#include "msr/base/pool.h"

struct slurm_node {
	const char *name;
	const char
		*partitions; /* to submit to: the default one if it is in that, else all of its */
	const char *state;   /* in sinfo's words; NULL if Slurm does not list it */
	const char *reason;  /* the administrator's; may be NULL */
};

struct slurm_nodes {
	struct slurm_node *at;
	size_t count;
};

struct slurm {
	struct pool *pool;
	char **environment;
	const char *job_name; /* that all our jobs share, and no other has */
	LIST(const char *) job_options;
	LIST(const char *) command; /* that each job runs */
};

struct slurm slurm_start(struct pool *pool);

/* The nodes of a host list, of a partition, or of both. Either may be NULL. */
int slurm_list(const struct slurm *slurm, const char *hosts, const char *partition,
	       struct slurm_nodes *nodes, struct error *err);

/* Asks for the node's state again. It stays as it was if Slurm does not answer. */
void slurm_refresh(const struct slurm *slurm, struct slurm_node *node);

bool slurm_is_idle(const struct slurm_node *node);

/* No job can start there, however long it waits. */
bool slurm_is_down(const struct slurm_node *node);

/* Starts an salloc, which outlives us, with the job's output going to the two files. Or returns -1.
 */
pid_t slurm_submit(const struct slurm *slurm, const struct slurm_node *node, int out, int log,
		   struct error *err);

bool slurm_runs_a_job(const struct slurm *slurm);

/* Unless `by_force`, a running job only gets SIGTERM, on which it puts its registers back. */
void slurm_cancel(const struct slurm *slurm, bool by_force);
