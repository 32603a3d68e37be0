/*
 * A run with several readers. Each is measured as a run of its own, which is then added to the
 * whole, and is taken out again to be judged or shown. So no other code knows of more than one.
 */
#pragma once

#include "bench/model/findings.h"
#include "bench/model/parts.h"

/* Makes the run's own CPU its first reader. `kind` may be NULL. */
void readers_start(struct run *run, unsigned cpu, const char *kind);

/* An empty run for a further reader, with the pool and the settings of the whole. */
struct run readers_new_part(const struct run *whole);

/*
 * Takes in what `cpu` measured. Its experiments are renamed to NAME@TAG, so `tag` must be unique,
 * and should mean the same on another machine: baselines match experiments by name.
 */
void readers_add(struct run *whole, const struct run *part, unsigned cpu, const char *kind,
		 const char *tag);

/* The same for a visit, as NAME@cpuN. The CPU may be a reader already. */
void readers_add_visit(struct run *whole, const struct run *part, unsigned cpu, const char *kind);

/* Takes in the obstacles, notes and registers that belong to no one reader. */
void readers_add_shared(struct run *whole, const struct run *part);

/* NULL if that CPU is none. */
const struct reader_cpu *reader_on(const struct run *run, unsigned cpu);

bool run_has_visits(const struct run *run);

/* The run, and the findings, as if that reader were the only one. They share all that they hold. */
struct run run_of_reader(const struct run *whole, const struct reader_cpu *reader);
struct findings findings_of_reader(const struct findings *whole, const struct reader_cpu *reader);

/* Whether each measurement and obstacle has exactly one reader. A file may say anything. */
bool readers_are_consistent(const struct run *run);
