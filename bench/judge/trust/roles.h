/* From counted events to the roles of a profile. */
#pragma once

#include "bench/model/findings.h"
#include "pmu/profile_write.h"

/*
 * Gives each role that the profile lacks, or whose event is wrong, the first of `events` that is
 * good for it. They must have been counted without their roles.
 */
void revise_by_counts(struct profile_revision *revision, const struct run *run,
		      const struct findings *findings, const struct pmu_event *events,
		      size_t count);
