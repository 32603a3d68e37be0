/* A new profile, made from another with corrections. */
#pragma once

#include <stdio.h>

#include "msr/base/pool.h"
#include "pmu/profile.h"

struct revised_bit {
	const char *name;   /* NULL leaves the bit as it is documented */
	const char *counts; /* as a profile spells it; NULL for nothing */
	const char *note;
};

/* The events of a role are taken out, with the ratios that need them. */
struct revised_event {
	const struct role *role;
	const struct role *new_role; /* for a single event, if no other has that role; or NULL */
};

/* An event that was seen to count a role, in place of any that the role had. */
struct found_event {
	const struct role *role;
	const struct pmu_event *event;
};

struct profile_revision {
	const char *name, *description;
	struct cpu_id cpu; /* the only one that it is for */
	const struct pmu_family *family;
	bool swept_bits;		  /* without it, the masks stay as they are */
	uint64_t requests[REQUEST_KINDS]; /* the new masks; 0 takes a request out */
	uint64_t llc_misses_requests;
	LIST(struct offcore_part) responses; /* in place of all the old ones */
	struct revised_bit bits[64];
	LIST(struct revised_event) events;
	LIST(struct found_event) found;
};

/*
 * The roles of `base` that the result no longer counts are appended to its `lost`. Fails if the
 * result is no valid profile.
 */
int profile_revise(struct profile **revised, const struct profile *base,
		   const struct profile_revision *revision, struct error *err);

/* As a file that profile_load() reads. */
void profile_write(const struct profile *profile, FILE *out);
