/* The events that `stat` counts, and the run of the program in which each is counted. */
#pragma once

#include "bench/measure/uncore_site.h"
#include "pmu/catalog/catalog.h"

#define MOST_CHOICES 128
#define UNPLACED     (-1)

struct choice {
	struct pmu_event event; /* of an uncore event, only the name and the role */
	bool uncore;
	unsigned bundle;   /* neighbours with the same one belong in the same run */
	int run;	   /* from 0 */
	const char *aside; /* why it is no part of its role's total; NULL if it is */
};

struct selection {
	struct choice choices[2 * MOST_CHOICES]; /* each further run may repeat the anchor */
	size_t count;
	int runs;
	LIST(struct count *) absent; /* asked for, but not countable here */
};

/* Appends each event of a comma-separated list, once. An uncore event keeps the name as given. */
int selection_add_list(struct selection *selection, struct catalog *catalog, const char *list,
		       struct error *err);

/*
 * Makes the selection the core events of the reconciliation set, most telling first, less what the
 * session's PMU cannot count, or with `one_run` cannot count at once.
 */
void selection_set_defaults(struct selection *selection, const struct session *session,
			    bool one_run);

/* Appends a copy, unless that name is there already. */
int selection_add(struct selection *selection, const struct pmu_event *event, bool uncore,
		  unsigned bundle, struct error *err);

/* Appends an uncore event by name. */
int selection_add_uncore(struct selection *selection, const char *name, struct error *err);

bool choice_is_core(const struct choice *choice);

/*
 * Fails unless the machine can count each event. Uncore events get their own names and roles, and
 * counts that would make a role's total wrong are set aside.
 */
int selection_check(struct selection *selection, const struct session *session,
		    const struct uncore_site *site, struct error *err);

/* Spreads the events over as few runs as first fit finds, with LLC_MISSES, if chosen, in each. */
void selection_schedule(struct selection *selection, const struct pmu *pmu,
			const struct uncore_site *site);

/* The core events of one run, or the names of its uncore events. False if they do not fit. */
bool selection_pass(const struct selection *selection, int run, const struct pmu *pmu,
		    struct pmu_pass *pass);
size_t selection_uncore_names(const struct selection *selection, int run,
			      const char *names[MOST_CHOICES]);

/* Adds a count of a core or software event, without a value or a scope. */
struct count *choice_add_count(struct pool *pool, struct measurement *measurement,
			       const struct choice *choice);

/* Gives any count of the choice its run, its mode, and why it is set aside. */
void choice_describe(struct count *count, const struct choice *choice);
