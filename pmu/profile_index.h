/* The built-in profiles, and which CPUs each is for, without loading one. */
#pragma once

#include "pmu/profile.h"

/* One entry of a profile's "known_as", with its "#" spelled out. A pattern may be empty. */
struct cpu_alias {
	const char *profile, *numbers, *names;
	unsigned model; /* of Intel's family 6; 0 if the profile implies it */
	unsigned rank;
};

/* By rank. They last as long as the process. */
const struct cpu_alias *cpu_aliases(size_t *count);

/* The text of the built-in profile with that name in any case, or NULL. */
const char *built_in_text(const char *name);

/* The first built-in profile from number *index on that names the CPU; NULL if none does. */
const char *built_in_naming(const struct cpu_id *id, size_t *index);

/* Likewise, one whose "lends_to" covers it. Neither looks at the profile's vendor. */
const char *built_in_lending_to(const struct cpu_id *id, size_t *index);
