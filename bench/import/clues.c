#include "bench/import/clues.h"

#include "bench/import/span.h"

#define BANNER_LINES	 200
#define LONGEST_CPU_LINE 200

/* The most telling first. */
static const struct lookalike lookalikes[] = {
	{ "EVENTSET*", "the definition of a LIKWID group", "give what likwid-perfctr prints for it",
	  true },
	{ "*\"papi_version*|*\"cpu in mhz\"*", "PAPI's output",
	  "give the whole of the JSON file, unchanged and of up to 16 MiB", true },
	{ "*counter stats for*", "perf stat's output",
	  "give all that it printed, and run it without --metric-only or --topdown", false },
	{ "*GID*CpuCount*", "LIKWID's timeline",
	  "save standard error too, and measure a list of events or the group MEM", false },
	{ "*Runtime (RDTSC)*|CPU clock:*", "LIKWID's heading or metrics",
	  "give the table of likwid-perfctr that is headed Event", false },
	{ "*Collection and Platform Info*|*of Pipeline Slots*", "a report of VTune",
	  "collect memory-access, or give what 'vtune -report hw-events' prints", false },
	{ "*Overhead*Memory access*", "perf mem's report",
	  "give what 'perf mem report --stdio -F overhead,sample,mem,snoop' prints", false },
	{ "*Shared Data Cache Line Table*", "perf c2c's report",
	  "give its first table, Trace Event Information", false },
	{ "*MBL[MB*|*LLC[KB]*|*L3MISS*",
	  "the output of pqos or pcm, which is not a supported format",
	  "count with perf stat, likwid-perfctr, pcm-numa or pcm-memory", false },
	{ "*Event count (approx.)*", "perf report's output", "count with perf stat instead",
	  false },
};

const struct lookalike *lookalike_of(const char *line, const struct lookalike *known)
{
	const struct lookalike *end = known ? known : lookalikes + ARRAY_SIZE(lookalikes);

	for (const struct lookalike *each = lookalikes; each < end; each++)
		if (span_like(span_of(line), each->pattern))
			return each;
	return known;
}

/* Every record has its origin, however it has been laid out since, and every report a banner. */
bool line_is_own_output(const char *line, size_t number)
{
	const char *key = strchr("{[\"", *line) ? strstr(line, "\"origin\"") : NULL;

	if (key)
		return span_like(span_trim(span_of(key + strlen("\"origin\"")), ": \""),
				 "measured*|simulated*|imported*");
	return number <= BANNER_LINES &&
	       (strstr(line, "SIMULATED: these figures") || strstr(line, "IMPORTED: these ") ||
		strstr(line, "MEASURED on the machine"));
}

void cpu_name_read(struct cpu_name *cpu, const char *line)
{
	static const char *const labels[] = { "CPU name",   "CPU type",	    "CPU model",
					      "Model name", "Name",	    "Using CPUID",
					      "CPU",	    "Architecture", "Detected" };
	struct span text = span_of(line + strspn(line, "#\" \t"));
	char name[sizeof(cpu->text)];

	/* VTune's CSV starts with the level. */
	if (is_digit(span_first(text)) && text.at[1] && strchr(",;\t", text.at[1]))
		text = span_skip(text, 2);
	for (size_t i = 0; i < ARRAY_SIZE(labels) && text.length <= LONGEST_CPU_LINE; i++) {
		struct span after = span_skip(text, strlen(labels[i]));

		if (!span_starts(text, labels[i]) || !strchr(":=,; \t", span_first(after)))
			continue;
		SPAN_TIDY(name, span_trim(after, ":=,; \t\""));
		if (is_letter(*name) || strcasestr(name, "Intel"))
			cpu_name_offer(cpu, name);
		return;
	}
}
