/* What CPUID says about a CPU and its core counters. */
#pragma once

#include <stdbool.h>

#include "msr/cpuid.h"

enum vendor {
	VENDOR_OTHER,
	VENDOR_INTEL,
	VENDOR_AMD,
};

struct cpu_id {
	enum vendor vendor;
	unsigned family, model, stepping; /* with the extended fields folded in */
	char brand[49];
	bool hypervisor;
	bool hybrid, efficiency_core;

	unsigned pmu_version; /* 0: no PMU. AMD: 1, or 2 with PerfMonV2 */
	unsigned counters, counter_bits;
	unsigned fixed_counters, fixed_bits;
	unsigned missing_events; /* Intel's architectural events, by their bit in leaf 0xA */
	bool has_llc_misses;	 /* the architectural event; always true on AMD */
	bool has_capabilities;	 /* IA32_PERF_CAPABILITIES exists */
	bool tsx_owns_pmc3;	 /* microcode uses PMC3 unless RTM is made to abort */
	bool only_four_count;	 /* Broadwell's counters 4 to 7 stay at zero in user mode */
	bool amd_prefetch_control, amd_l3_counters;
};

void cpu_identify(struct cpu_id *id, const struct cpuid *cpuid);

/* Whether that is an architectural event which CPUID disowns. */
bool cpu_lacks_event(const struct cpu_id *id, unsigned code, unsigned umask);

/* "intel", "amd" or "other". */
const char *vendor_name(enum vendor vendor);
