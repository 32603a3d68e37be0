/* What an imported event counts. The knowledge is the catalog's. */
#pragma once

#include "bench/record/import/names.h"
#include "pmu/catalog/meaning.h"

/* On one of `cpus`. `catalog` is NULL if the CPU is not known. */
void meaning_of(const struct event_name *name, bool uncore, unsigned cpus, struct catalog *catalog,
		struct meaning *meaning);

bool role_is_memory(const char *role);
bool role_is_uncore(const char *role);
