/* A profile: what the memory events of one CPU generation are documented to mean. */
#pragma once

#include "msr/base/error.h"
#include "pmu/cpu_name.h"
#include "pmu/family.h"

#define PROFILE_FORMAT	   1
#define PROFILE_EVENTS	   128
#define PROFILE_RESPONSES  16
#define PROFILE_ERRATA	   16
#define PROFILE_CPU_RANGES 32
#define PROFILE_OTHER_SUMS 3
#define PART_NAME_LIMIT	   62 /* two of them and a dot make an event's name */

/* The request or the response half of an OFFCORE_RSP value. */
struct offcore_part {
	const char *name; /* Intel's: "DEMAND_DATA_RD", "REMOTE_CACHE_FWD" */
	uint64_t mask;	  /* 0 if the CPU has none */
	uint32_t sources; /* responses only */
	uint64_t narrow;  /* responses only: Intel's own mask, where `mask` is wider; else 0 */
	uint32_t maybe;	  /* responses only: sources on which it is not judged */
	uint64_t without; /* requests only: response bits that would make it another request */
};

/* What one OFFCORE_RSP bit is documented to match. */
struct offcore_bit {
	const char *name; /* NULL if undocumented */
	const char *note; /* may be NULL */
	/* Request bits: 1 << QUANTITY_READ and so on; 0 for other requests. */
	uint32_t populations;
	/*
	 * Response bits: the sources whose demand reads it matches, with every bit of the other
	 * response field set. Where firmware or the documents leave that open, a source is `maybe`.
	 */
	uint32_t sources, maybe;
};

struct erratum {
	const char *id, *text;
	const char *roles; /* fnmatch patterns, separated by spaces */
	double low, high;  /* shares of the true count by which it excuses a deviation; may be 0 */
};

/* A role that a sweep saw broken, and had to leave out of the profile that it wrote. */
struct lost_role {
	const char *role, *reason;
};

#define METRIC_TERMS 8

/* A demand-load miss ratio: the sum of some roles over the sum of others. */
struct metric {
	const char *name; /* "l1_miss_ratio", "l2_miss_ratio" or "l3_miss_ratio" */
	/* Roles; each list ends with NULL. With `hits`, the misses are the accesses less those. */
	const char *misses[METRIC_TERMS + 1], *hits[METRIC_TERMS + 1], *accesses[METRIC_TERMS + 1];
	const char *note;	 /* how to read it; may be NULL */
	const char *unavailable; /* if set, why there is no formula on this CPU */
};

/* What a profile says of one event, beyond its role. Either may be NULL. */
struct event_words {
	const char *includes, *excludes;
};

enum core_kind {
	CORE_ANY,
	CORE_P,
	CORE_E,
	CORE_ATOM, /* the E-cores of a CPU that has no others */
};

struct cpu_range {
	unsigned family, first_model, last_model;
	uint32_t steppings; /* bit i for stepping i */
	enum core_kind cores;
};

/* The CPUs that a profile is for, and those that may borrow it if they have none. */
struct cpu_coverage {
	struct cpu_range ranges[PROFILE_CPU_RANGES];
	size_t count;
	unsigned lends_from; /* the lowest family; 0 if it is lent to none */
	enum core_kind lends_to;
};

#define PROFILE_METRICS 3

struct profile {
	const char *name, *description;
	const struct pmu_family *family; /* gives the vendor too */
	const char *uncore;		 /* the name of an uncore family, or NULL */
	const char *libpfm_core;	 /* libpfm4's name for the core PMU, or NULL */
	const char *libpfm_stand_in;	 /* a like PMU, where libpfm4 lacks that one; or NULL */
	const char *libpfm_uncore;	 /* how its names for the uncore PMUs begin, or NULL */

	struct cpu_coverage cpus; /* if it names none and lends to none: any CPU of the vendor */
	struct cpu_id cpu; /* the CPU that it was chosen for, or else the first that it names */

	bool inclusive_llc;	      /* false for a victim cache, and where it is not known */
	bool stores_may_skip_read;    /* a full-line store may be an ItoM instead of an RFO */
	bool hidden_prefetchers;      /* the register leaves some on, and no event counts them */
	bool halves_wide_accesses;    /* 32 bytes may retire as two loads or stores */
	unsigned l3s_per_die;	      /* where each die has its own memory; else 0 */
	uint32_t other_node;	      /* what memory on another node of this package may count as */
	uint64_t llc_misses_requests; /* the request bits that LLC_MISSES includes */
	/* Each is a further set of request bits that it may include, where the documents are
	 * unsure. */
	uint64_t maybe_requests[PROFILE_OTHER_SUMS];
	size_t maybe_request_count;

	struct offcore_part requests[REQUEST_KINDS]; /* by population */
	struct offcore_part responses[PROFILE_RESPONSES];
	size_t response_count;
	struct offcore_bit bits[64];

	/*
	 * LLC_MISSES comes first. Then the other listed events, and then offcore events composed
	 * as REQUEST.RESPONSE: read and rfo with each response; prefetch, code, all and
	 * l3_prefetch with any_miss.
	 */
	struct pmu_event events[PROFILE_EVENTS];
	struct event_words words[PROFILE_EVENTS];
	size_t event_count;

	struct metric metrics[PROFILE_METRICS]; /* L1, L2, L3 */
	struct erratum errata[PROFILE_ERRATA];
	size_t erratum_count;
	struct lost_role lost[PROFILE_EVENTS];
	size_t lost_count;

	struct json_t *document; /* with "extends" merged in; it owns every string above */
};

/* The name of built-in profile `index`, or NULL past the last. */
const char *profile_name(size_t index);

/* A built-in profile by name, or a file. ERROR_USAGE names the key and the cause. */
int profile_load(struct profile **profile, const char *name_or_path, struct error *err);

/* Validates a parsed file, and takes a reference to it. `label` names it in messages. */
int profile_from_json(struct profile **profile, struct json_t *document, const char *label,
		      struct error *err);

/*
 * The built-in profile for a CPU. Any other Intel CPU gets "architectural"; for the rest,
 * ERROR_UNAVAILABLE.
 */
int profile_for_cpu(struct profile **profile, const struct cpu_id *id, struct error *err);

/* The same for a CPU that a tool has named. If no profile covers it, *profile is NULL. */
int profile_for_cpu_name(struct profile **profile, const struct cpu_name *cpu, struct error *err);

/* The built-in profile that a CPU without one of its own can borrow; NULL if none is near. */
const char *profile_nearest(const struct cpu_id *id);

bool coverage_names(const struct cpu_coverage *coverage, const struct cpu_id *id);
bool profile_matches(const struct profile *profile, const struct cpu_id *id);

/* Accepts NULL. */
void profile_free(struct profile *profile);

/* The first event with that role, or NULL. */
const struct pmu_event *profile_event(const struct profile *profile, const struct role *role);

/* The OFFCORE_RSP value that asks for a response to some requests. */
uint64_t profile_offcore(const struct profile *profile, uint64_t requests, uint64_t response);
