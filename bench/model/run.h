/* A run is everything that a command saw, and nothing that it concluded. */
#pragma once

#include "bench/model/cause.h"
#include "bench/model/fact.h"
#include "bench/model/measurement.h"
#include "bench/model/timing.h"
#include "bench/model/topology.h"
#include "msr/base/text.h"
#include "pmu/profile.h"

/* As a share of the true count. */
#define DEFAULT_TOLERANCE 0.03
#define DEFAULT_REPEATS	  3

enum origin {
	ORIGIN_MEASURED,
	ORIGIN_SIMULATED,
	ORIGIN_IMPORTED,
};

/* What part of Knights Landing's MCDRAM is a cache in front of DDR. */
enum mcdram_mode {
	MCDRAM_ABSENT,
	MCDRAM_FLAT,
	MCDRAM_HYBRID,
	MCDRAM_CACHE,
};

/* What CPUID, hwloc and Linux say. A text that could not be read is NULL. */
struct hardware {
	const char *vendor;
	unsigned family, model, stepping, pmu_version, counters;
	bool hypervisor, smt;
	unsigned packages, nodes, nodes_per_package, cpus;
	size_t l1_bytes, l2_bytes, l3_bytes;
	const char *microcode, *bios, *kernel;
	const char *prefetchers; /* their control register as it was found, in hexadecimal */
	unsigned channels;	 /* that have memory, in the whole machine; 0 if unknown */
	enum answer turbo;
	enum mcdram_mode mcdram;
	const char *cpu_profile, *simulated;
	LIST(const char *) faults;
};

struct machine_facts {
	const char *cpu, *profile;
	bool borrowed; /* the profile was written for other CPUs, and this one has none */
	struct hardware *hardware; /* NULL for imported counts */
	const char *backend, *prefetch;
	const char *host;
};

/* The options that bear on the counts. Those that a command lacks are 0. */
struct settings {
	uint64_t seed;
	unsigned repeat;
	double tolerance;
	LIST(const char *) events; /* counted besides the profile's */
};

struct written_register {
	uint64_t address;
	const char *name;
	const char *found; /* in hexadecimal, as are the rest; NULL if it could not be read */
	LIST(const char *) written;
};

/* What kept an experiment, or the whole run, from being measured. A dead counter is a failure. */
struct obstacle {
	const char *experiment; /* NULL for the whole run */
	const char *cause, *text;
	const char *reader; /* the tag of its reader_cpu */
};

/* One of several CPUs that ran the kernels and were counted: see readers.h. */
struct reader_cpu {
	unsigned cpu;
	const char *tag;  /* ends the names of its experiments; NULL for the first reader */
	const char *kind; /* "P-core" or "E-core"; NULL where all cores are alike */
	const char *profile_name, *backend, *prefetch;
	unsigned counters;
	bool visit_only; /* it ran no whole audit */
	/* As in a run. NULL if the run itself, or an earlier reader, has the profile of that name.
	 */
	const struct profile *profile, *cpu_profile;
};

struct run {
	struct pool *pool; /* which owns everything here */
	const char *command;
	struct tool {
		const char *name, *version;
	} tool;
	enum origin origin;
	const char *date; /* of a measured run only: any other is the same whenever it is made */
	int64_t began;	  /* in seconds since 1970; not saved, so 0 in a loaded run */
	struct machine_facts machine;
	struct settings settings;
	struct topology topology;	     /* empty unless there are experiments */
	const struct profile *profile;	     /* the table under test; NULL if there is none */
	const struct profile *cpu_profile;   /* the CPU's own, where that is another; else NULL */
	const struct forum_case *forum_case; /* that `reproduce` ran; a record has only its name */
	LIST(struct reader_cpu *) readers;   /* empty if there is only one */
	LIST(struct measurement *) measurements;
	struct timing *timing;			   /* of `bench`; else NULL */
	LIST(const struct subject *) subjects;	   /* of a sweep */
	LIST(const struct candidate *) candidates; /* of `trust` */
	LIST(struct obstacle) obstacles;
	bool uncore_taken;	  /* by another program, part of the way through */
	LIST(const char *) notes; /* what a reader should know, but that is no check */
	LIST(struct written_register *) registers;
};

extern const char *const origin_names[], *const mcdram_mode_names[];

void run_start(struct run *run, struct pool *pool, const char *command, enum origin origin);

/* In seconds since 1970; NAN for a loaded run without a date. */
double run_began(const struct run *run);

/* NULL if there is none of that name. */
const struct measurement *run_measurement(const struct run *run, const char *name);

/* Unless the run has that note already. */
void run_add_note(struct run *run, const char *format, ...) PRINTF_LIKE(2, 3);

void run_add_obstacle(struct run *run, const char *experiment, const char *cause,
		      const char *format, ...) PRINTF_LIKE(4, 5);

/* An obstacle with the error's cause and remedy. */
void run_add_error(struct run *run, const char *experiment, const struct error *err);

/* Errata, caches and the uncore follow the real CPU, whichever table is under test. */
const struct profile *run_cpu_profile(const struct run *run);

/* Has the run's pool free a profile. Returns it; it may be NULL. */
struct profile *run_keep_profile(struct run *run, struct profile *profile);

bool run_is_amd(const struct run *run);

/* Its own, or else the default. */
double run_tolerance(const struct run *run);
