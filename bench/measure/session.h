/* A session is a machine made ready to count: its CPU, its profile and a backend. */
#pragma once

#include "bench/machine/machine.h"
#include "bench/model/staging.h"
#include "pmu/counters/counters.h"
#include "pmu/prefetch.h"
#include "pmu/profile.h"

#define MAX_FAULTS 16

enum backend {
	BACKEND_AUTO, /* msr, then msr-safe, then perf */
	BACKEND_MSR,  /* msr, then msr-safe */
	BACKEND_PERF,
	BACKEND_NONE,
};

struct session_options {
	const char *simulate; /* NULL for this machine */
	const char *topology; /* of another machine, which can be planned for but runs nothing */
	const char *faults[MAX_FAULTS];
	size_t fault_count;
	const char *profile; /* NULL for the CPU's own */
	enum backend backend;
	uint64_t seed;
	int cpu;	   /* -1 to choose one */
	const char *cpus;  /* a list to choose it from, and to visit; or NULL */
	bool force;	   /* take counters that are in use */
	uint64_t deadline; /* by clock_ns(), after which nothing more is measured; 0 for none */
	void (*progress)(const char *text); /* may be NULL */
};

struct cpu_counters {
	unsigned cpu;
	struct counters counters;
};

struct session {
	struct session_options options;
	struct machine machine;
	const struct topology_cpu *reader; /* the CPU that runs the kernels and is counted */
	const bool *listed;		   /* options.cpus, by index in the topology; or NULL */
	struct pmu pmu;
	const struct profile *profile; /* the table under test; NULL if the CPU has none */
	const struct profile
		*actual; /* the CPU's own, for errata, caches and uncore; may be the same */
	struct pmu_family borrowed_registers; /* the registers of a CPU that we do not know */

	enum backend backend;		  /* BACKEND_AUTO until one is open */
	struct msr_session *registers;	  /* BACKEND_MSR only */
	struct counters counters;	  /* the reader's */
	LIST(struct cpu_counters) others; /* of further threads, once an experiment has had them */
	bool architectural_only;	  /* a hypervisor filters every other core event */
	bool paused_watchdog;
	bool joined; /* its registers are a host's, which puts them back */
	enum prefetch_state prefetch,
		usual_prefetch;	  /* now, and where an experiment says nothing */
	uint32_t prefetch_except; /* those that are now switched against `prefetch_rest` */
	enum prefetch_state prefetch_rest;
	struct latencies levels; /* the reader's L1, L2 and memory, once a chase has needed them */

	struct run *run;	   /* which takes all that is seen, and outlives the session */
	struct hardware *hardware; /* the run's */
};

/*
 * Looks at the machine, and describes it in the run. It neither pins nor opens a device. Call
 * session_close() whether or not this, or any later step, fails.
 */
int session_open(struct session *session, const struct session_options *options, struct run *run,
		 struct error *err);

/* Releases the reader, and goes on as if opened for `cpu` and `run`, on the same machine. */
int session_move(struct session *session, unsigned cpu, struct run *run, struct error *err);

/*
 * As if `model` had been opened for `cpu`, which is of its kind, and for `run`. The machine stays
 * the model's, so the copy is released but never closed.
 */
void session_copy(struct session *session, const struct session *model,
		  const struct topology *topology, unsigned cpu, struct run *run);

bool session_is_other_kind(const struct session *session, const struct topology_cpu *cpu);

/* The best reader among a hybrid CPU's other kind of core. NULL if the options name one kind. */
const struct topology_cpu *session_other_kind(const struct session *session);

void session_close(struct session *session);

/* ERROR_TIMEOUT once the deadline has passed. */
int session_check_time(const struct session *session, struct error *err);

/* The rest is in backend.c. */

/*
 * Opens session->registers through msr or msr-safe, recovers from a killed run and pauses the
 * watchdog, with a note for each. On failure nothing stays open.
 */
int session_open_registers(struct session *session, struct error *err);

/* A host counts nothing. It holds the lock and the journal for sessions that count at once. */
int session_open_host(struct session *host, struct error *err);

/* Before session_claim(). */
void session_join(struct session *session, const struct session *host);

/* Pins the calling thread to the reader, and opens its counters by the first backend that works. */
int session_claim(struct session *session, struct error *err);

/* After session_claim(): fills in the counters of a further CPU, which last as long as the rest. */
int session_claim_other(struct session *session, struct cpu_counters *other, struct error *err);

/* ERROR_UNAVAILABLE, with what would help, if there is no PMU or no profile to audit it with. */
int session_check_pmu(const struct session *session, struct error *err);

/* ERROR_UNAVAILABLE if the allowlist has no row for this CPU. */
int session_check_allowlist(const struct session *session, struct error *err);

/* ERROR_COUNTERS_TAKEN if a counter of the reader, or of a CPU with the same registers, is busy. */
int session_check_free(const struct session *session, const struct msr *device, struct error *err);

/*
 * Switches the reader's prefetchers, and those in `except` the other way. After a failure the
 * session works on, with PREFETCH_UNKNOWN.
 */
int session_set_prefetch(struct session *session, enum prefetch_state state, uint32_t except,
			 struct error *err);

/* Switches those of another CPU likewise. */
int session_copy_prefetch(const struct session *session, unsigned cpu, struct error *err);

/* What can be relied on: "off" is not, where the register leaves some prefetchers on. */
enum prefetch_state session_known_prefetch(const struct session *session);

/* Notes the backend in the run, and puts every register back. A failure becomes an obstacle. */
void session_release(struct session *session);
