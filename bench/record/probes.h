/* The sweep's probes, from bench/experiments/sweep/. */
#pragma once

#include "bench/model/sweep.h"

/* Each probe then has both its name and its experiment. */
int probes_load(struct pool *pool, struct probe_file *file, struct error *err);
