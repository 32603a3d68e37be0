#include "bench/record/import/lookalikes.h"

#include <string.h>

#include "msr/base/util.h"

#define PERF_REMEDY   "give all that it printed, and run it without --metric-only or --topdown"
#define LIKWID_REMEDY "give the table of likwid-perfctr that is headed Event"
#define OTHER_REMEDY  "count with perf stat, likwid-perfctr, pcm-numa or pcm-memory"
#define PAPI_REMEDY   "give the whole of the JSON file, unchanged and of up to 16 MiB"
#define VTUNE_REMEDY  "collect memory-access, or give what 'vtune -report hw-events' prints"

/* The most telling first. */
static const struct lookalike lookalikes[] = {
	{ "EVENTSET", "the definition of a LIKWID group", "give what likwid-perfctr prints for it",
	  true },
	{ "papi_version", "PAPI's output", PAPI_REMEDY, true },
	{ "\"cpu in mhz\"", "PAPI's output", PAPI_REMEDY, true },
	{ "counter stats for", "perf stat's output", PERF_REMEDY, false },
	{ "# GID", "LIKWID's timeline",
	  "save standard error too, and measure a list of events or the group MEM", false },
	{ "Runtime (RDTSC)", "LIKWID's table of metrics", LIKWID_REMEDY, false },
	{ "CPU clock:", "LIKWID's heading", LIKWID_REMEDY, false },
	{ "Collection and Platform Info", "a report of VTune", VTUNE_REMEDY, false },
	{ "of Pipeline Slots", "a report of VTune", VTUNE_REMEDY, false },
	{ "Memory access", "perf mem's report",
	  "give what 'perf mem report --stdio -F overhead,sample,mem,snoop' prints", false },
	{ "Shared Data Cache Line Table", "perf c2c's report",
	  "give its first table, Trace Event Information", false },
	{ "MBL[MB", "the output of pqos, which is not a supported format", OTHER_REMEDY, false },
	{ "LLC[KB]", "the output of pqos, which is not a supported format", OTHER_REMEDY, false },
	{ "L3MISS", "the output of pcm, which is not a supported format", OTHER_REMEDY, false },
	{ "Event count (approx.)", "perf report's output", "count with perf stat instead", false },
};

const struct lookalike *lookalike_of(const char *line, const struct lookalike *known)
{
	const struct lookalike *end = known ? known : lookalikes + ARRAY_SIZE(lookalikes);

	for (const struct lookalike *each = lookalikes; each < end; each++)
		if (strstr(line, each->clue))
			return each;
	return known;
}
