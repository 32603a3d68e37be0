/* What other tools' names mean, where no list of the CPU's events says. */
#include <stdio.h>
#include <string.h>

#include "pmu/catalog/names.h"
#include "pmu/pattern.h"
#include "pmu/uncore/uncore.h"

#define AMD_CHANNELS 8

#define RETIRED	   "mem_load_?(uops_)retired_"
#define LLC	   "@(l3|llc)"
#define MISSED	   "@(mem_load_?(uops_)" LLC "_miss_retired|mem_uncore_retired)_"
#define SNOOPED	   "mem_load_uops_" LLC "_hit_retired_xsnp_"
#define UNC_M	   "?(unc_m_|mc_)"
#define RAW(umask) "r?(0x)?([0-9][0-9])" umask "2e|event_0x2e_umask_0x" umask "?(_name_*)"

#define LLC_MISSES_INCLUDE                                                                         \
	"this core's loads, RFOs, code reads and L1 prefetches that miss the last-level cache, "   \
	"speculative ones too"
#define LLC_REFERENCES_INCLUDE "this core's requests that reach the last-level cache"
#define L2_PREFETCHES	       "L2 prefetches are in it from Skylake on, and not before"
#define AT_L2		       "on AMD it counts at the L2 instead"
#define BOTH_NODES	       "before Haswell it takes in remote DRAM too"
#define WITH_L3_PREFETCHES     "on Sandy and Ivy Bridge, L3 prefetches as well as demand requests"
#define SWAPPED		       "local DRAM, despite its name: Linux sets bit 13, as for Nehalem"
#define ACCESSES	       "loads and stores, speculative ones too"
#define ALL_READS	       "data and code reads, RFOs and prefetches"
#define DRAM_READS	       "64-byte lines read from DRAM for any core, prefetcher or device"
#define DRAM_WRITES	       "64-byte lines written to DRAM for any core or device"
#define DRAM_TRAFFIC	       "64-byte lines read from or written to DRAM, for any core or device"

enum flag {
	GENERIC = 1,
	MINOR = 2,
	PART = 4, /* each name that matches is another part of the role */
	CLIENT = 8,
	OFFCORE_ALIAS = GENERIC | 16, /* Linux adds the L3 prefetcher's bit on Sandy Bridge */
};

/* Where several rows have a name, the first for a possible CPU is taken, and the next offered. */
static const struct known_name {
	const char *pattern, *role;
	unsigned flags;
	const char *includes, *depends;
	unsigned cpus;		     /* 0 for any x86 */
	const char *where, *instead; /* its CPUs and how it differs, as the second reading */
	unsigned slots;
} known_names[] = {
	/* clang-format off */
	/* perf's aliases, as Linux's arch/x86/events maps them. Zen has no LLC-* and no node-*. */
	{ "cache_misses", "llc_misses", GENERIC, LLC_MISSES_INCLUDE, L2_PREFETCHES, .cpus = CPUS_INTEL },
	{ "cache_misses", "l2.misses", GENERIC, "requests for data and code that miss L2, without its own prefetches",
	  .cpus = CPUS_AMD, "on AMD", AT_L2 "; on Intel, " L2_PREFETCHES },
	{ "cache_references", "llc_references", GENERIC, LLC_REFERENCES_INCLUDE, .cpus = CPUS_INTEL },
	{ "cache_references", "l2.references", GENERIC, "requests of any kind to L2", .cpus = CPUS_AMD, "on AMD", AT_L2 },
	{ "llc_loads", "read.l2_miss", OFFCORE_ALIAS, .cpus = CPUS_INTEL },
	{ "llc_load?(s)_misses", "read.any_miss", OFFCORE_ALIAS, .cpus = CPUS_INTEL },
	{ "llc_stores", "rfo.l2_miss", OFFCORE_ALIAS, .cpus = CPUS_INTEL },
	{ "llc_store?(s)_misses", "rfo.any_miss", OFFCORE_ALIAS, .cpus = CPUS_INTEL },
	{ "llc_prefetches", "prefetch.l2_miss", GENERIC, .cpus = CPUS_BEFORE_HASWELL },
	{ "llc_prefetch?(es)_misses", "prefetch.any_miss", GENERIC, .cpus = CPUS_BEFORE_HASWELL },
	{ "node_loads", "read.local_dram", OFFCORE_ALIAS, .cpus = CPUS_HASWELL_ON },
	{ "node_loads", "read.local_dram+remote_dram", OFFCORE_ALIAS, .cpus = CPUS_BEFORE_HASWELL, "before Haswell", BOTH_NODES },
	{ "node_load?(s)_misses", "read.remote_dram", OFFCORE_ALIAS, .cpus = CPUS_INTEL & ~CPUS_WESTMERE },
	{ "node_load?(s)_misses", "read.local_dram", OFFCORE_ALIAS, SWAPPED, .cpus = CPUS_WESTMERE },
	{ "node_stores", "rfo.local_dram", OFFCORE_ALIAS, .cpus = CPUS_HASWELL_ON },
	{ "node_stores", "rfo.local_dram+remote_dram", OFFCORE_ALIAS, .cpus = CPUS_BEFORE_HASWELL, "before Haswell", BOTH_NODES },
	{ "node_store?(s)_misses", "rfo.remote_dram", OFFCORE_ALIAS, .cpus = CPUS_INTEL & ~CPUS_WESTMERE },
	{ "node_store?(s)_misses", "rfo.local_dram", OFFCORE_ALIAS, SWAPPED, .cpus = CPUS_WESTMERE },
	{ "node_prefetches", "prefetch.local_dram+remote_dram", GENERIC, .cpus = CPUS_BEFORE_HASWELL },
	{ "node_prefetch?(es)_misses", "prefetch.remote_dram", GENERIC, .cpus = CPUS_BEFORE_HASWELL & ~CPUS_WESTMERE },
	{ "node_prefetch?(es)_misses", "prefetch.local_dram", GENERIC, SWAPPED, .cpus = CPUS_WESTMERE },
	{ "l1_dcache_loads", "load.any", GENERIC, "retired loads", .cpus = CPUS_INTEL | CPUS_NOT_X86 },
	{ "l1_dcache_loads", "l1.accesses", GENERIC, ACCESSES, .cpus = CPUS_AMD, "on AMD", "on AMD it counts stores too" },
	{ "l1_dcache_load?(s)_misses", "l1.lines_in", GENERIC,
	  "lines brought into L1: despite its name, for stores and prefetches too", .cpus = CPUS_ANY & ~CPUS_GOLDEN_COVE_ON },
	{ "l1_dcache_load?(s)_misses", "l1.read_misses", GENERIC, "demand reads that reach L2, without stores",
	  .cpus = CPUS_GOLDEN_COVE_ON, "from Sapphire Rapids on", "from Alder Lake and Sapphire Rapids on it counts only demand reads" },
	{ "l1_dcache_stores", "stores", GENERIC, "retired stores", .cpus = CPUS_INTEL | CPUS_NOT_X86 },
	{ "l1_dcache_prefetches", "prefetch.l1_miss", GENERIC, "lines that the L1's hardware prefetchers bring in", .cpus = CPUS_AMD },
	{ "dtlb_load?(s)_misses", "page_walks", GENERIC, "page walks for loads", .cpus = CPUS_INTEL },
	{ "dtlb_load?(s)_misses", "page_walks", GENERIC, "page walks for loads and stores", .cpus = CPUS_AMD },

	/* Requests. */
	{ "llc_miss?(es)|longest_lat_cache_miss|last_level_cache_misses|l3_lat_cache_miss|l2_requests_miss",
	  "llc_misses", 0, LLC_MISSES_INCLUDE, .depends = L2_PREFETCHES },
	{ RAW("41") "|l2_rqsts_self_demand_i_state", "llc_misses", 0, LLC_MISSES_INCLUDE, L2_PREFETCHES, .cpus = CPUS_INTEL },
	{ "llc_ref?(erence)?(s)|longest_lat_cache_reference|last_level_cache_references|l3_lat_cache_reference|l2_requests_reference",
	  "llc_references", .includes = LLC_REFERENCES_INCLUDE },
	{ RAW("4f") "|l2_rqsts_self_demand_mesi", "llc_references", 0, LLC_REFERENCES_INCLUDE, .cpus = CPUS_INTEL },
	{ "offcore_requests_demand_data_rd", .role = "read.l2_miss" },
	{ "offcore_requests_l3_miss_demand_data_rd", .role = "read.any_miss" },
	{ "l1d_repl?(acement)", "l1.lines_in",
	  .includes = "lines brought into L1, for loads, stores and prefetches" },
	{ "l2_lines_in?(_all|_any)", "l2.lines_in",
	  .includes = "lines brought into L2 from any source, prefetched ones too" },
	{ "l2?(d)_load_data_volume", "l1.lines_in", GENERIC, .includes = "lines brought into L1, as LIKWID derives them" },
	{ "l3_load_data_volume", "l2.lines_in", GENERIC, .includes = "lines brought into L2, as LIKWID derives them" },
	{ "l2_trans?(actions)_?(l2_)wb", "l2.writebacks", .includes = "lines that L2 wrote back" },
	{ "l2_@(rqsts_miss|misses|rqsts_self_any_i_state)", "l2.misses", .includes = "requests of any kind that miss L2" },
	{ "l2_?(rqsts_)references|l2_rqsts_self_any_mesi", "l2.references", .includes = "requests of any kind to L2" },
	{ "l2_trans_all_requests", "l2.transactions",
	  .includes = "every use of L2's pipeline: requests, and fills and writebacks too" },
	{ "dtlb_load_misses_walk_completed", "page_walks", .includes = "page walks for loads" },

	/* Retired loads; VTune's memory-access summary is made of the same events. */
	{ "loads|mem_@(inst|uop?(s))_retired_@(?(all_)loads|loads_all)", .role = "load.any" },
	{ "stores|mem_stores|mem_@(inst|uop?(s))_retired_@(?(all_)stores|stores_all)", "stores",
	  .includes = "retired stores" },
	{ RETIRED "l1?(d)_hit", .role = "load.l1_hit" },
	{ RETIRED "@(fb_hit|hit_lfb|lfb_hit)", .role = "load.fb_hit" },
	{ RETIRED "l1_miss|mem_uops_retired_l1_miss_loads", .role = "load.l1_miss" },
	{ RETIRED "l2_hit|mem_uops_retired_l2_hit_loads", .role = "load.l2_hit" },
	{ RETIRED "l2_miss", .role = "load.l2_miss" },
	{ RETIRED LLC "_?(unshared_)hit", "load.llc_hit", .flags = PART },
	{ SNOOPED "@(miss|hit|hitm)|" RETIRED "other_core_l2_hit_hitm", "load.llc_hit", PART | MINOR,
	  .includes = "retired loads that hit the L3 after a snoop of another core" },
	{ "mem_load_?(uops_)?(misc_)retired_" LLC "_miss|mem_uops_retired_l2_miss_loads|@(llc|l2)_miss_count",
	  .role = "load.any_miss" },
	{ MISSED "local_dram|local_@(dram|memory)_access_count", .role = "load.local_dram" },
	{ MISSED "remote_dram|remote_@(dram|memory)_access_count", .role = "load.remote_dram" },
	{ "dram_access_count", .role = "load.local_dram+remote_dram" },
	{ MISSED "@(remote_fwd|remote_cache_local_home_hit)", .role = "load.remote_fwd" },
	{ MISSED "remote_hitm", .role = "load.remote_hitm" },
	{ "remote_cache_access_count", .role = "load.remote_fwd+remote_hitm" },
	{ MISSED "local_dram_and_remote_cache_hit", .role = "load.local_dram+remote_fwd" },
	{ MISSED "@(remote_pmm|remote_cxl_mem|other_llc_miss)|" RETIRED "local_@(pmm|cxl_mem)|@(local|remote)_persistent_memory_access_count",
	  "load.other", .flags = PART },

	/* The lines of perf c2c's summary, which perf mem's levels are brought to; and pcm-numa's. */
	{ "load_operations", .role = "load.any" },
	{ "store_operations", "stores", .includes = "retired stores" },
	{ "load_fill_buffer_hit", .role = "load.fb_hit" },
	{ "load_l1d_hit", .role = "load.l1_hit" },
	{ "load_l2d_hit", .role = "load.l2_hit" },
	{ "load_llc_hit", .role = "load.llc_hit" },
	{ "load_local_dram", .role = "load.local_dram" },
	{ "load_remote_dram", .role = "load.remote_dram" },
	{ "load_remote_hit", .role = "load.remote_fwd" },
	{ "load_remote_hitm", .role = "load.remote_hitm" },
	{ "load_near_cache", .role = "load.near_cache" },
	{ "loads_@(miss|io|uncacheable|no_mapping)|load_@(unknown_source|other_memory)", "load.other", .flags = PART },
	{ "local_dram_accesses", "all_reads.local_dram", .includes = ALL_READS },
	{ "remote_dram_accesses", "all_reads.remote_dram", .includes = ALL_READS },

	/* PAPI's presets, as its papi_events.csv builds them. */
	{ "papi_ld_ins", "load.any", .cpus = CPUS_INTEL },
	{ "papi_sr_ins", "stores", .includes = "retired stores", .cpus = CPUS_INTEL },
	{ "papi_l1_dca", "l1.accesses", .includes = ACCESSES },
	{ "papi_l1_dcm", "l1.lines_in", .includes = "lines brought into L1, for loads, stores and prefetches" },
	{ "papi_l1_icm|papi_l2_ica", "l2_code.l1_miss", GENERIC, .includes = "instruction fetches that miss L1" },
	{ "papi_l1_tcm", "l1.misses", .includes = "a sum of L1 events that differs with the CPU and PAPI's version" },
	{ "papi_l1_ldm", "read.l1_miss", .includes = "demand reads and L1 prefetches that reach L2", .cpus = CPUS_INTEL },
	{ "papi_l2_dca", "l2.data_requests", .includes = "L2 requests from L1, without the L2's prefetches that PAPI_L2_DCM may hold" },
	{ "papi_l2_tca", "l2.demand_requests", .includes = "L2 requests from L1, without the L2's prefetches that PAPI_L2_TCM may hold" },
	{ "papi_l2_dch", "l2_data.l2_hit", .includes = "data requests that hit L2; on Zen 2, only reads of modifiable lines" },
	{ "papi_l2_ich", .role = "l2_code.l2_hit" },
	{ "papi_l2_dcm", "l2_data.l2_miss", .includes = "data requests that miss L2; from Sandy Bridge on, PAPI_L2_TCM less PAPI_L2_ICM" },
	{ "papi_l2_icm", "l2_code.l2_miss", .includes = "instruction fetches that miss L2" },
	{ "papi_l2_tcm", "l2.misses", .includes = "requests that miss L2; on Intel it is LLC_REFERENCES" },
	{ "papi_l2_ldm", "read.l2_miss", .cpus = CPUS_INTEL },
	{ "papi_l2_stm", "rfo.l2_miss", .cpus = CPUS_INTEL },
	{ "papi_prf_dm", "prefetch.l2_miss", .cpus = CPUS_INTEL },
	{ "papi_l3_dca", "l2_data.l2_miss", GENERIC, .cpus = CPUS_INTEL, .includes = "data requests that miss L2" },
	{ "papi_l3_ica", "l2_code.l2_miss", GENERIC, .cpus = CPUS_INTEL },
	{ "papi_l3_ldm", "load.any_miss", .cpus = CPUS_INTEL },
	{ "papi_l3_tca", "llc_references", 0, LLC_REFERENCES_INCLUDE, .cpus = CPUS_INTEL },
	{ "papi_l3_tcm", "llc_misses", 0, LLC_MISSES_INCLUDE, L2_PREFETCHES, .cpus = CPUS_INTEL },
	{ "papi_tlb_dm", "page_walks", GENERIC, "page walks for loads and stores", .cpus = CPUS_INTEL },
	{ "papi_tlb_dm", "page_walks", GENERIC, "page walks for loads and stores, and L2 TLB hits on 1 GiB pages", .cpus = CPUS_AMD },

	/* Memory controllers. */
	{ UNC_M "cas_@(count_@(rd|read)|reads)|llc_misses_mem_read|unc_@(qmc|imc)_normal_reads_any|qmc_normal_reads_any|imc_reads|?(umc_)cas_cmd_rd",
	  "imc.reads", .includes = DRAM_READS },
	{ UNC_M "cas_@(count_@(wr|write)|writes)|llc_misses_mem_write|unc_@(qmc|imc)_writes_full_any|qmc_writes_full_any|imc_writes|?(umc_)cas_cmd_wr",
	  "imc.writes", .includes = DRAM_WRITES },
	{ UNC_M "cas_count_@(sch?_rd|read_sch?)", "imc.reads", PART, .includes = DRAM_READS },
	{ UNC_M "cas_count_@(sch?_wr|write_sch?)", "imc.writes", PART, .includes = DRAM_WRITES },
	{ "imc_event_@(0x?(0)4_umask_0x?(0)3|0x?(0)5_umask_0xcf)", "imc.reads", .includes = DRAM_READS },
	{ "imc_event_@(0x?(0)4_umask_0x@(?(0)c|30)|0x?(0)5_umask_0xf0)", "imc.writes", .includes = DRAM_WRITES },
	{ "data_read?(s)", "imc.reads", CLIENT, .includes = DRAM_READS },
	{ "data_write?(s)", "imc.writes", CLIENT, .includes = DRAM_WRITES },
	{ "dram_reads|unc_imc_dram_data_reads", "imc.reads", .includes = DRAM_READS },
	{ "unc_mc?_rdcas_count_freerun", "imc.reads", PART, .includes = DRAM_READS },
	{ "dram_writes|unc_imc_dram_data_writes", "imc.writes", .includes = DRAM_WRITES },
	{ "unc_mc?_wrcas_count_freerun", "imc.writes", PART, .includes = DRAM_WRITES },
	{ UNC_M "cas_count_all|?(umc_)cas_cmd_all|data_total", "imc.traffic", .includes = DRAM_TRAFFIC },
	{ "memory_read_data_volume", "imc.reads", GENERIC, .includes = DRAM_READS },
	{ "memory_write_data_volume", "imc.writes", GENERIC, .includes = DRAM_WRITES },
	{ "memory_data_volume", "imc.traffic", GENERIC, .includes = DRAM_TRAFFIC },
	/* LIKWID once named Zen's first two channels "from" and "to". */
	{ "data_@(from|to)_local_dram_channel|dram_channel_?(data_controller_)[0-7]", "imc.traffic", PART,
	  "one DRAM channel's reads and writes together, in 64-byte lines", .slots = AMD_CHANNELS },
	{ "@(local|remote)_processor_read_data_beats_cs*|dram_reads_@(local|remote)_channel_*",
	  "imc.reads", PART, .includes = DRAM_READS },
	{ "@(local|remote)_processor_write_data_beats_cs*|dram_writes_@(local|remote)_channel_*",
	  "imc.writes", PART, .includes = DRAM_WRITES },
	{ "unc_e_rpq_inserts|edc_@(rpq_inserts|reads)", "edc.reads",
	  .includes = "64-byte reads of MCDRAM; in cache mode every read, hit or miss" },
	{ "unc_e_wpq_inserts|edc_@(wpq_inserts|writes)", "edc.writes",
	  .includes = "64-byte writes to MCDRAM; in cache mode, fills after misses too" },
	{ "?(unc_@(h|cha|qhl)_)requests_@(reads_local|local_reads)", "home.reads_local",
	  .includes = "reads and RFOs of this socket's memory by its own cores" },
	{ "?(unc_@(h|cha|qhl)_)requests_@(reads_remote|remote_reads)", "home.reads_remote",
	  .includes = "reads and RFOs of this socket's memory by another socket" },
	{ "unc_@(l3|llc)_miss_any|l3_?(lookup_state_|access_)?(l3_)miss?(es)|l3_comb_clstr_state_request_miss|l3_cache_req_miss", "l3.misses",
	  .includes = "L3 misses of every core that shares it, for stores and prefetches too" },
	{ "l3_@(access?(es|_all_types)|cache_@(req|accesses)|lookup_state_all_*)", "l3.references",
	  .includes = "L3 requests of every core that shares it, for stores and prefetches too" },
	/* clang-format on */
};

static const struct known_name *next_row(const struct known_name *row, const char *key,
					 unsigned cpus)
{
	for (; row < known_names + ARRAY_SIZE(known_names); row++)
		if ((row->cpus ? row->cpus : CPUS_X86) & cpus && pattern_matches(row->pattern, key))
			return row;
	return NULL;
}

bool meaning_from_table(const char *key, unsigned cpus, struct meaning *meaning)
{
	const struct known_name *known = next_row(known_names, key, cpus);

	/* A name that has a role only on AMD shows no more than that it might. */
	if (!known || (known->cpus == CPUS_AMD && cpus & ~CPUS_AMD))
		return false;

	const struct known_name *other =
		known->flags & GENERIC ? next_row(known + 1, key, cpus & ~known->cpus) : NULL;

	*meaning = (struct meaning){
		.standing = known->flags & GENERIC ? STANDING_GENERIC
			    : known->flags & MINOR ? STANDING_MINOR
						   : STANDING_EXACT,
		.includes = known->includes,
		.prefetches = known->flags == OFFCORE_ALIAS && cpus & CPUS_SANDY_BRIDGE &&
			      !(cpus & CPUS_HASWELL_ON),
		.depends = known->depends,
		.slots = known->slots,
		.client = known->flags & CLIENT,
	};
	snprintf(meaning->role, ROLE_SIZE, "%s", known->role);
	snprintf(meaning->part, ROLE_SIZE, "%.*s", known->flags & PART ? ROLE_SIZE - 1 : 0, key);
	if (meaning->prefetches)
		meaning->includes = WITH_L3_PREFETCHES;
	if (other && other->where) {
		snprintf(meaning->other_role, ROLE_SIZE, "%s", other->role);
		meaning->other_cpus = other->where;
		meaning->depends = other->instead;
	}
	return true;
}
