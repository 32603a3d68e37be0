/* --emit-profile, for the commands that find out by experiment what is counted. */
#pragma once

#include "bench/commands/command.h"
#include "bench/measure/events.h"

/*
 * After judge(): writes the profile if the option was given, and then the record. `counted` is
 * what a profile's events may be chosen from, or NULL after a sweep of the bits. Returns as
 * command_finish() does.
 */
int finish_with_profile(const struct invocation *call, const struct pmu *pmu,
			const struct event_list *counted, struct error *err);
