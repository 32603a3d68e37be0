/* What one run of `trust` works on. */
#pragma once

#include "bench/commands/command.h"
#include "bench/measure/events.h"
#include "bench/model/trust.h"
#include "pmu/catalog/catalog.h"

struct survey {
	struct pool *pool;
	const struct args *args;
	struct session *session;
	struct catalog *catalog; /* NULL if the CPU has no profile */
	struct claim_file claims;
	struct candidates defined; /* by perf, and by the other tools' files */
	struct candidates chosen;
	struct event_list *events; /* to count: the anchor, then each encoding once */
	bool needs_channels;
};

/* sources.c: fills in `defined`, from the files that are named or else those that are installed. */
int survey_read_definitions(struct survey *survey, struct error *err);

/* LIKWID's name for this CPU; NULL if it is not known. */
const char *survey_likwid_folder(const struct survey *survey);

/* Adds an event as a candidate of its own. */
struct candidate *survey_add_event(struct survey *survey, struct candidates *list,
				   enum tool_kind tool, const char *name);

/* choose.c: fills in `chosen`, as the operands and options ask. */
int survey_choose(struct survey *survey, struct error *err);

/* claims.c: gives a candidate its claim from the table, or else an obstacle unless it is an event.
 */
void survey_find_claim(const struct survey *survey, struct candidate *candidate);

/* The role of the memory channels' event of that name; NULL for any other. */
const struct role *survey_channel_role(const struct survey *survey, const char *event);

/* measure.c: counts the events of the chosen candidates, which become the run's. */
void survey_measure(struct survey *survey, const struct experiments *experiments);
