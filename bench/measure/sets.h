/* The memory of each of an experiment's threads: how much, where, and where it was then found. */
#pragma once

#include "bench/measure/stage.h"

/* What one thread allocates. */
size_t set_bytes(const struct experiment *experiment, const struct stage *stage);

/* In false sharing, from one thread's word to the next. */
size_t word_distance(const struct experiment *experiment);

/* The nodes that take part in interleaving: those with CPUs, if any of them has memory. */
struct node_ids interleaved_nodes(const struct session *session);

/*
 * Starts the threads, each of which places and links its own of `buffers`. Notes in the stage where
 * the lines are.
 */
int sets_place(struct buffer *buffers, struct stage *stage, const struct session *session,
	       const struct experiment *experiment, struct error *err);
