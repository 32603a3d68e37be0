/* A lab is a machine made ready to count: its CPU, its profile and a backend. */
#pragma once

#include "bench/machine/machine.h"
#include "bench/record/record.h"
#include "bench/verdict/staging.h"
#include "pmu/counters.h"
#include "pmu/prefetch.h"
#include "pmu/profile.h"

#define MAX_FAULTS 16

enum backend {
	BACKEND_AUTO, /* msr, then msr-safe, then perf */
	BACKEND_MSR,  /* msr, then msr-safe */
	BACKEND_PERF,
	BACKEND_NONE,
};

struct lab_options {
	const char *simulate; /* NULL for this machine */
	const char *topology; /* of another machine, which can be planned for but runs nothing */
	const char *faults[MAX_FAULTS];
	size_t fault_count;
	const char *profile; /* NULL for the CPU's own */
	enum backend backend;
	uint64_t seed;
	int cpu;			    /* -1 to choose one */
	bool force;			    /* take counters that are in use */
	void (*progress)(const char *text); /* may be NULL */
};

struct lab {
	struct lab_options options;
	struct machine machine;
	const struct topology_cpu *reader; /* the CPU that runs the kernels and is counted */
	struct pmu pmu;
	struct profile *profile; /* the table under test; NULL if the CPU has none */
	struct profile *actual;	 /* the CPU's own, for errata, caches and uncore; may be the same */

	struct pmu_family borrowed; /* the registers of a CPU that we do not know */
	const char *mcdram;	    /* "flat", "hybrid" or "cache"; NULL on a CPU without it */

	enum backend backend;	     /* BACKEND_AUTO until one is open */
	struct msr_session *session; /* BACKEND_MSR only */
	struct counters counters;    /* the reader's */
	bool architectural_only;     /* a hypervisor filters every other core event */
	bool paused_watchdog;
	enum prefetch_state prefetch;
	struct latencies levels; /* the reader's L1, L2 and memory, once a chase has needed them */

	json_t *record; /* what the command reports; owned by the lab */
};

/*
 * Looks at the machine, and starts the record of `command`. It neither pins nor opens a device.
 * Call lab_close() whether or not this, or any later step, fails.
 */
int lab_survey(struct lab *lab, const struct lab_options *options, const char *command,
	       struct error *err);

/*
 * Opens lab->session through msr or msr-safe, recovers from a killed run and pauses the watchdog,
 * with a note in the record for each. On failure nothing stays open.
 */
int lab_open_registers(struct lab *lab, struct error *err);

/* Pins the calling thread to the reader, and opens its counters through the first backend that
 * works. */
int lab_claim(struct lab *lab, struct error *err);

/* ERROR_UNAVAILABLE, with what would help, if there is no PMU or no profile to audit it with. */
int lab_check_pmu(const struct lab *lab, struct error *err);

/*
 * ERROR_COUNTERS_TAKEN if a counter of the reader, or of a CPU that shares its registers, is
 * busy.
 */
int lab_check_free(const struct lab *lab, const struct msr *device, struct error *err);

/* Switches the reader's prefetchers. After a failure the lab works on, with PREFETCH_UNKNOWN. */
int lab_set_prefetch(struct lab *lab, bool on, struct error *err);

/* Notes the backend in the record, and puts every register back. The record stays. */
int lab_release(struct lab *lab, struct error *err);

void lab_close(struct lab *lab);
