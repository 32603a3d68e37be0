/* Names that mean the same on every CPU. The encodings are those of Linux's arch/x86/events. */
#include <linux/perf_event.h>
#include <string.h>

#include "msr/base/text.h"
#include "pmu/catalog/meaning.h"
#include "pmu/catalog/sources.h"
#include "pmu/pattern.h"

/* Lists of names are separated by spaces. */
static const struct hardware_event {
	const char *names;
	const char *fixed;   /* the keys of the same event on one of Intel's fixed counters */
	uint16_t intel, amd; /* umask and event */
	const char *description;
} hardware_events[] = {
	{ "cycles cpu-cycles CPU_CLK_UNHALTED_CORE PAPI_TOT_CYC",
	  "CPU_CLK_UNHALTED_THREAD CPU_CLK_UNHALTED_THREAD_ANY", 0x003c, 0x0076,
	  "core cycles while the thread is not halted" },
	{ "instructions INSTR_RETIRED_ANY PAPI_TOT_INS", "INST_RETIRED_ANY", 0x00c0, 0x00c0,
	  "retired instructions" },
	{ "branches branch-instructions", "", 0x00c4, 0x00c2, "retired branches" },
	{ "branch-misses", "", 0x00c5, 0x00c3, "retired branches that were mispredicted" },
	{ "cache-references", "", 0x4f2e, 0xff60,
	  "requests to the last-level cache on Intel, but to the L2 on AMD" },
	{ "cache-misses", "", 0x412e, 0x0964,
	  "misses of the last-level cache on Intel, but of the L2 on AMD" },
};

static const struct {
	const char *names;
	unsigned code;
	enum event_rings rings; /* what happens only in the kernel would count 0 in user mode */
} software_events[] = {
	{ "cpu-clock", PERF_COUNT_SW_CPU_CLOCK, RINGS_USER },
	{ "task-clock", PERF_COUNT_SW_TASK_CLOCK, RINGS_USER },
	{ "page-faults faults", PERF_COUNT_SW_PAGE_FAULTS, RINGS_USER },
	{ "minor-faults", PERF_COUNT_SW_PAGE_FAULTS_MIN, RINGS_USER },
	{ "major-faults", PERF_COUNT_SW_PAGE_FAULTS_MAJ, RINGS_USER },
	{ "alignment-faults", PERF_COUNT_SW_ALIGNMENT_FAULTS, RINGS_USER },
	{ "emulation-faults", PERF_COUNT_SW_EMULATION_FAULTS, RINGS_USER },
	{ "context-switches cs", PERF_COUNT_SW_CONTEXT_SWITCHES, RINGS_BOTH },
	{ "cpu-migrations migrations", PERF_COUNT_SW_CPU_MIGRATIONS, RINGS_BOTH },
};

/* A guess at the kernel's table would be one more count that is not what its name says. */
#define CACHE_EVENT                                                                                \
	"is one of perf's cache events, which each kernel maps to a different event on each CPU"
#define PER_MODEL(instead) CACHE_EVENT " (the nearest role is " instead ")"

/* The first row for a CPU decides. */
static const struct {
	const char *keys;
	unsigned cpus;
	const char *obstacle;
} uncountable[] = {
	{ "llc_*|node_*", CPUS_AMD,
	  "has no event on AMD (the fill.* roles say where lines come from)" },
	{ "llc_load_misses", CPUS_INTEL, PER_MODEL("read.any_miss") },
	{ "llc_loads", CPUS_INTEL, PER_MODEL("load.l2_miss") },
	{ "llc_store_misses", CPUS_INTEL, PER_MODEL("rfo.any_miss") },
	{ "llc_stores", CPUS_INTEL, PER_MODEL("rfo.llc_hit, with rfo.any_miss") },
	{ "l1_dcache_loads|dtlb_loads", CPUS_INTEL, PER_MODEL("load.any") },
	{ "l1_dcache_load_misses", CPUS_INTEL, PER_MODEL("load.l1_miss") },
	{ "l1_dcache_load_misses", CPUS_AMD, PER_MODEL("fill.l1_miss") },
	{ "dtlb_load_misses", CPUS_X86, PER_MODEL("page_walks") },
	{ "node_loads", CPUS_HASWELL_ON, PER_MODEL("read.local_dram") },
	{ "node_loads", CPUS_INTEL, PER_MODEL("read.local_dram, with read.remote_dram") },
	{ "node_load_misses", CPUS_INTEL & ~CPUS_WESTMERE, PER_MODEL("read.remote_dram") },
	{ "node_stores", CPUS_HASWELL_ON, PER_MODEL("rfo.local_dram") },
	{ "node_stores", CPUS_INTEL, PER_MODEL("rfo.local_dram, with rfo.remote_dram") },
	{ "node_store_misses", CPUS_INTEL & ~CPUS_WESTMERE, PER_MODEL("rfo.remote_dram") },
	{ "*", CPUS_X86, CACHE_EVENT },
};

static bool is_among(const char *name, const char *names)
{
	for (const char *word = names; *word; word += strspn(word, " ")) {
		size_t length = strcspn(word, " ");

		if (strlen(name) == length && strncasecmp(word, name, length) == 0)
			return true;
		word += length;
	}
	return false;
}

static void encode(struct pmu_event *event, const struct pmu_family *family,
		   const struct hardware_event *row)
{
	uint16_t both = family->vendor == VENDOR_AMD ? row->amd : row->intel;

	event->code = both & 0xff;
	event->umask = both >> 8;
}

bool generic_find(struct catalog_entry *entry, const struct profile *profile, const char *name)
{
	*entry = (struct catalog_entry){ .source = FROM_PERF };
	text_append(entry->event.name, sizeof(entry->event.name), "%s", name);
	for (size_t i = 0; i < ARRAY_SIZE(hardware_events); i++) {
		if (is_among(name, hardware_events[i].names)) {
			encode(&entry->event, profile->family, &hardware_events[i]);
			entry->description = hardware_events[i].description;
			return true;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(software_events); i++) {
		if (is_among(name, software_events[i].names)) {
			entry->event.kind = EVENT_SOFTWARE;
			entry->event.code = software_events[i].code;
			entry->event.rings = software_events[i].rings;
			entry->description = "a software event: the kernel counts it, with no PMU";
			return true;
		}
	}

	char key[KEY_SIZE];
	bool alias = strchr(name, '-') && meaning_alias_key(name, strlen(name), key, sizeof(key));

	entry->event.kind = EVENT_SOFTWARE; /* only the kernel has its numbers */
	if (strcasecmp(name, "ref-cycles") == 0)
		entry->obstacle =
			"exists only on a fixed counter, and pmuaudit counts on general ones";
	for (size_t i = 0; alias && !entry->obstacle && i < ARRAY_SIZE(uncountable); i++)
		if (uncountable[i].cpus & profile_cpus(profile) &&
		    pattern_matches(uncountable[i].keys, key))
			entry->obstacle = uncountable[i].obstacle;
	return entry->obstacle != NULL;
}

const char *generic_names(size_t index)
{
	if (index < ARRAY_SIZE(hardware_events))
		return hardware_events[index].names;
	index -= ARRAY_SIZE(hardware_events);
	return index < ARRAY_SIZE(software_events) ? software_events[index].names : NULL;
}

void generic_unfix(struct catalog_entry *entry, const struct pmu_family *family)
{
	char key[KEY_SIZE];

	name_key(entry->event.name, key);
	for (size_t i = 0; i < ARRAY_SIZE(hardware_events) && entry->fixed; i++) {
		if (is_among(key, hardware_events[i].fixed)) {
			encode(&entry->event, family, &hardware_events[i]);
			entry->fixed = false;
		}
	}
}
