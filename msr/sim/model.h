/* The constant description of a machine: its shape, its core PMU and its uncore boxes. */
#pragma once

#include "msr/sim/traffic.h"

/* A presence record has one bit for each core, L2 and domain. */
#define SIM_MAX_CORES	 16
#define SIM_MAX_DOMAINS	 8
#define SIM_MAX_CPUS	 64
#define SIM_MAX_PACKAGES 2
#define SIM_MAX_NODES	 8
#define SIM_MAX_CHANNELS 24
#define SIM_MAX_COUNTERS 8
#define SIM_MAX_FIXED	 4

/* The OFFCORE_RSP bits that describe an answer. The first row that fits applies; 0 ends a table. */
struct response {
	uint64_t bits;
	uint32_t sources, places;
	uint64_t kinds;
	uint8_t with; /* habits that the machine must have */
};

struct offcore {
	unsigned registers;
	unsigned sharers;  /* consecutive CPUs that have one copy between them */
	uint16_t codes[2]; /* umask << 8 | event, for each register */
	uint64_t valid[2];
	bool any_response; /* bit 16 overrides the response fields */
	uint16_t requests[KIND_COUNT];
	const struct response *responses;
};

/* The first row that holds an event code names its counters; one without counters ends a table. */
struct constraint {
	uint8_t first, last, counters;
};

/* An event that an erratum makes count low, under any of these unit-mask bits. 0 ends a table. */
struct erratum {
	uint8_t event, umask;
};

/* The bit that switches each prefetcher off, or 0 where there is no such prefetcher. */
struct prefetch_control {
	uint32_t msr; /* 0 if they cannot be switched off */
	uint64_t valid;
	uint64_t next_line, stride, streamer, adjacent, llc_page;
	bool firmware_llc; /* firmware may switch on a prefetcher into the L3 */
};

struct core_pmu {
	bool amd;
	unsigned version; /* on AMD, 2 for PerfMonV2 */
	unsigned counters, fixed_counters, width;
	bool full_width_writes;
	bool needs_reset;      /* errata AAK100, AAP53 and BD53 */
	bool itom;	       /* a store that fills its line may skip the read */
	bool halves_wide;      /* an access of 32 bytes is two micro-ops */
	bool leaks_to_sibling; /* errata BJ122, BV98 and HSD29 */
	uint8_t kernel_only_counters;
	uint64_t select_valid;
	const struct rule *rules[3];
	/* Those of the hardware, and those that Linux knows. Each of these tables may be NULL. */
	const struct constraint *constraints, *linux_constraints;
	const struct erratum *errata;
	struct offcore offcore;
	struct prefetch_control prefetch;
};

enum box_scope {
	BOX_PACKAGE,
	BOX_SLICE,   /* addresses are hashed over all the boxes of a package */
	BOX_CHANNEL, /* box n watches channel `first_channel` + n */
	BOX_DOMAIN,
};

/* MSR numbers of box 0, or 0 where there is none. Box n is `box_step` * n further on. */
struct box_layout {
	uint32_t select, counter, counter_step, box_step;
	uint32_t control, filter, filters;
	uint64_t control_valid, freeze, clear_selects, clear_counters;
	uint32_t global, box_count;
	uint64_t global_freeze, global_unfreeze; /* commands; without the second, a plain switch */
	bool global_enables; /* Nehalem: one enable bit for each counter, and a clock counter */
};

struct sysfs_file {
	const char *path, *text;
};

struct box_type {
	const char *name; /* the kernel's */
	enum box_scope scope;
	unsigned count; /* in each package; 0 for a single one whose name has no number */
	unsigned first_channel;
	unsigned counters;
	uint64_t select_valid, enable;
	uint64_t required;   /* select bits without which it sees nothing */
	uint64_t event_high; /* the field that holds the event's bits from 8 up */
	uint64_t extension; /* the field that acts as the filter; otherwise the second filter MSR */
	struct box_layout msrs;
	const struct rule *rules;
	const struct sysfs_file *formats, *events; /* each ends with a NULL path */
	bool no_threshold;			   /* select bits 23 to 31 mean something else */
	bool numbered_umasks;			   /* a unit mask is a number, not a set of bits */
	bool sub_channels;  /* a rule's `channel` is one half of the box's channel */
	bool pmu_a_package; /* the kernel numbers the boxes on through the packages */
};

enum l3_policy {
	L3_ABSENT,
	L3_INCLUSIVE,
	L3_VICTIM,
};

struct geometry {
	unsigned size, ways; /* KiB of a cache, or entries of a TLB */
};

/* Load to use, in nanoseconds. */
struct latencies {
	float l1, l2, l3, peer, near_cache, far_cache, own_node, other_node, other_package;
};

/*
 * A domain is the set of cores that one last-level cache serves: a package, a sub-NUMA cluster, a
 * CCX or a tile.
 */
struct model {
	const char *name, *brand;
	unsigned family, number, stepping;
	double ghz;
	unsigned vector_bytes;

	unsigned packages, domains_per_package, l2s_per_domain, cores_per_l2, threads;
	unsigned nps;	/* AMD: NUMA nodes in each package, if more than one */
	bool dies;	/* the packages are dies of one socket, each with its own uncore */
	bool clusters;	/* each domain is a NUMA node, and has its share of the package's L3 */
	bool quadrants; /* tiles and controllers are near or far */
	struct geometry l1, l2, l3, tlb_4k, tlb_2m;
	enum l3_policy l3_policy;
	bool directory;	  /* memory records whether the other package may hold a line */
	bool owned_state; /* MOESI: a dirty line is shared without being written back */

	unsigned node_gib, node_channels;
	unsigned mcdram_gib, mcdram_channels;
	struct latencies ns;

	const struct core_pmu *pmu;
	const struct box_type *boxes[5];
	/* Further cores, with their own L2s, TLBs and PMU. Only for one domain without SMT. */
	const struct model *e_cores;
};

/* Of its own kind. Accepts NULL. */
static inline unsigned sim_cores_of(const struct model *model)
{
	return model ? model->packages * model->domains_per_package * model->l2s_per_domain *
			       model->cores_per_l2
		     : 0;
}

/* NULL past the last. */
const struct model *sim_model_at(size_t index);
void sim_describe_topology(const struct model *model, char *text, size_t size);

extern const struct core_pmu sim_nehalem_pmu, sim_westmere_pmu, sim_haswell_pmu, sim_broadwell_pmu,
	sim_skylake_pmu, sim_cascade_pmu, sim_sapphire_pmu, sim_granite_pmu, sim_golden_cove_pmu,
	sim_gracemont_pmu, sim_knights_pmu, sim_zen2_pmu, sim_zen3_pmu, sim_zen5_pmu;

extern const struct box_type sim_nehalem_uncore, sim_haswell_imc, sim_haswell_ha, sim_haswell_cbo,
	sim_skylake_imc, sim_skylake_cha, sim_sapphire_imc, sim_sapphire_free_running,
	sim_sapphire_cha, sim_knights_imc, sim_knights_imc_uclk, sim_knights_edc,
	sim_knights_edc_uclk, sim_alder_imc, sim_alder_free_running, sim_granite_imc,
	sim_granite_cha, sim_zen2_l3, sim_zen3_l3, sim_zen3_fabric, sim_zen5_fabric, sim_zen5_umc;
