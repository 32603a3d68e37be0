/* Reading a topology through hwloc. */
#pragma once

#include "bench/model/topology.h"
#include "msr/base/error.h"

/* This machine if `text` is NULL; otherwise the one in that XML or synthetic description. */
int topology_load(struct topology *topology, const char *text, struct error *err);

/* The same from a user: a file of either kind, or the synthetic description itself. */
int topology_read(struct topology *topology, const char *source, struct error *err);

/* Makes a package of each die, if no L3 and no node spans two. */
void topology_split_dies(struct topology *topology);

void topology_free(struct topology *topology);

/* ERROR_USAGE, naming the choices, unless the CPU is allowed or the node is usable. */
int topology_check_cpu(const struct topology *topology, unsigned id, struct error *err);
int topology_check_node(const struct topology *topology, unsigned id, struct error *err);
