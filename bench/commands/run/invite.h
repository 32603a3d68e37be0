/* Asking for a record from a CPU of which results/ has none. */
#pragma once

#include "bench/model/run.h"

/* The text of results/measured/cpus.txt. */
extern const char recorded_cpus[];

/* One line; NULL unless the run has real counts from a CPU that `recorded` does not list. */
const char *invitation_for(const struct run *run, const char *recorded, bool anonymous);
