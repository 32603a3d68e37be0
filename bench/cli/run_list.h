/* `run --list`: where each experiment would run, or why it cannot. */
#pragma once

#include "bench/cli/cli.h"
#include "bench/suite/lab.h"

/* `chosen` has bit i set for experiment_at(i). Returns the exit status. */
int run_list(const struct lab *lab, uint64_t chosen, const struct args *args);
