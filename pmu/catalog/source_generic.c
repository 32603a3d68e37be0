/* Names that mean the same on every CPU. The encodings are those of Linux's arch/x86/events. */
#include <linux/perf_event.h>
#include <string.h>

#include "msr/base/text.h"
#include "pmu/catalog/linux_map.h"
#include "pmu/catalog/meaning.h"
#include "pmu/catalog/sources.h"

/* Lists of names are separated by spaces. */
static const struct hardware_event {
	const char *names;
	const char *fixed;   /* the keys of the same event on one of Intel's fixed counters */
	uint16_t intel, amd; /* umask and event */
	const char *description;
	uint32_t config;
} hardware_events[] = {
	{ "cycles cpu-cycles CPU_CLK_UNHALTED_CORE PAPI_TOT_CYC",
	  "CPU_CLK_UNHALTED_THREAD CPU_CLK_UNHALTED_THREAD_ANY", 0x003c, 0x0076,
	  "core cycles while the thread is not halted", PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions INSTR_RETIRED_ANY PAPI_TOT_INS", "INST_RETIRED_ANY", 0x00c0, 0x00c0,
	  "retired instructions", PERF_COUNT_HW_INSTRUCTIONS },
	{ "branches branch-instructions", "", 0x00c4, 0x00c2, "retired branches",
	  PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses", "", 0x00c5, 0x00c3, "retired branches that were mispredicted",
	  PERF_COUNT_HW_BRANCH_MISSES },
	{ "cache-references", "", 0x4f2e, 0xff60,
	  "requests to the last-level cache on Intel, but to the L2 on AMD",
	  PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses", "", 0x412e, 0x0964,
	  "misses of the last-level cache on Intel, but of the L2 on AMD",
	  PERF_COUNT_HW_CACHE_MISSES },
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

static void make_generic(struct pmu_event *event, const struct profile *profile, uint32_t config)
{
	event->generic = (struct generic_event){ GENERIC_HARDWARE, config, .only_perf = false };
	/* Linux's answer to erratum AAJ80: BR_MISP_EXEC.ANY. */
	if (config == PERF_COUNT_HW_BRANCH_MISSES &&
	    strcmp(profile->family->name, "nehalem") == 0) {
		event->code = 0x89;
		event->umask = 0x7f;
	}
}

bool generic_find(struct catalog_entry *entry, const struct profile *profile, const char *name)
{
	*entry = (struct catalog_entry){ .source = FROM_PERF };
	text_append(entry->event.name, sizeof(entry->event.name), "%s", name);
	for (size_t i = 0; i < ARRAY_SIZE(hardware_events); i++) {
		if (is_among(name, hardware_events[i].names)) {
			encode(&entry->event, profile->family, &hardware_events[i]);
			if (!strchr(name, '_')) /* perf's own name, not another tool's */
				make_generic(&entry->event, profile, hardware_events[i].config);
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

	entry->description =
		"one of perf's cache events, which Linux maps to another event on each CPU";
	if (alias && linux_cache_event(&entry->event, profile, key))
		return true;
	entry->event.kind = EVENT_SOFTWARE; /* it has no numbers */
	entry->description = NULL;
	if (alias)
		entry->obstacle =
			profile->family->vendor == VENDOR_AMD &&
					(strstr(key, "llc_") || strstr(key, "node_"))
				? "has no event on AMD (the fill.* roles say where lines come from)"
				: "has no event in Linux on this CPU";
	else if (strcasecmp(name, "ref-cycles") == 0)
		entry->obstacle =
			"exists only on a fixed counter, and pmuaudit counts on general ones";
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
