/* perf c2c report and perf mem report: how many sampled loads each source served. */
#include "bench/import/reader.h"

static void add_samples(struct parts *parts, struct reading reading, struct span name)
{
	reading.event = name;
	reading.measure = span_of(MEASURE_SAMPLES);
	reading.whole = reading.vouched = parts->signed_by_tool = true;
	parts_add(parts, &reading);
}

static enum line_kind read_c2c(void *state, struct parts *parts, const char *line)
{
	static const char labels[] =
		"Load Operations|Loads - uncacheable|Loads - IO|Loads - Miss|Loads - no mapping|"
		"Load Fill Buffer Hit|Load L#D hit|Load LLC hit|Load Local HITM|Load Remote HITM|"
		"Load Remote HIT|Load Local DRAM|Load Remote DRAM|Load LLC Misses|Store Operations";
	const char *colon = strchr(line, ':');
	struct reading reading = { 0 };

	(void)state;
	if (strstr(line, "Trace Event Information"))
		parts_next_run(parts);
	if (!colon)
		return LINE_FOREIGN;

	struct span label = span_trim(span_between(line, colon), DIGITS "* \t");
	struct span rest = span_trim(span_of(colon), ":* \t");

	if (span_like(label, labels)) {
		if (!number_take(&rest, &reading.number) || (rest.length && !is_blank(*rest.at)))
			return LINE_BROKEN;
		add_samples(parts, reading, label);
	}
	/* Its other lines are shares of these, or concern the shared cache lines only. */
	return parts->row_count ? LINE_READ : LINE_FOREIGN;
}

const struct reader reader_perf_c2c = { "perf-c2c", 1, read_c2c, NULL };

struct perf_mem {
	size_t leading;	      /* columns before "Memory access"; 0 outside a table */
	size_t sample_column; /* among those */
	bool has_snoop, of_stores;
	bool of_all_ops; /* AMD's IBS samples instructions of every kind */
	bool announced;	 /* the table's event has been named */
	bool seen[2];	 /* a table of loads, and one of stores, in this run */
	struct reading total;
};

/* c2c's name for a level as tools/perf/util/mem-events.c words it; NULL for an unknown one. */
static const char *source_of(struct span level, struct span rest, bool has_snoop)
{
	static const struct {
		const char *word, *local, *remote;
	} levels[] = {
		{ "miss", "Loads - Miss", "Loads - Miss" },
		{ "I/O", "Loads - IO", "Loads - IO" },
		{ "Uncached", "Loads - uncacheable", "Loads - uncacheable" },
		{ "PMEM", "Load Other Memory", "Load Other Memory" },
		{ "CXL", "Load Other Memory", "Load Other Memory" },
		{ "core, same node", "Load Near Cache", "Load Near Cache" },
		{ "RAM", "Load Local DRAM", "Load Remote DRAM" },
		{ "LFB", "Load Fill Buffer Hit", NULL },
		{ "L1", "Load L1D hit", NULL },
		{ "L2", "Load L2D hit", NULL },
		{ "L3", "Load LLC hit", NULL },
		{ "L4", "Load Other Memory", NULL },
		{ "cache", "Load Near Cache", NULL },
		{ "N/A", "Load Unknown Source", "Load Unknown Source" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		if (!span_has(level, levels[i].word))
			continue;
		if (!span_has(level, "Remote"))
			return levels[i].local;
		if (levels[i].remote)
			return levels[i].remote;
		if (!has_snoop)
			return "Remote Cache Access Count";
		return strstr(rest.at, "HitM") ? "Load Remote HITM" : "Load Remote HIT";
	}
	return NULL;
}

/* Later columns, such as the TLB's, use the same words. A level ends with "hit" or "miss". */
static struct span take_level(struct span *rest)
{
	struct span level = span_word(rest), word = level;

	if (span_is(word, "N/A") && !span_starts(*rest, "or "))
		return level;
	while (rest->length && *rest->at != '[' && !span_like(word, "hit|miss"))
		word = span_word(rest);
	return span_between(level.at, span_end(word));
}

/* "# Samples: 656  of event 'cpu/mem-loads,ldlat=30/P'". From 1,000 up, perf rounds the number. */
static void read_event(struct perf_mem *mem, struct span rest)
{
	mem->total = (struct reading){ 0 };
	mem->announced = true;
	mem->leading = 0;
	mem->of_stores = span_has(rest, "store");
	mem->of_all_ops = span_has(rest, "ibs_op");
	span_word(&rest);
	if (!number_read(span_word(&rest), &mem->total.number) || !span_has(rest, "load"))
		mem->total.number.value = 0;
}

static void read_heading(struct perf_mem *mem, struct parts *parts, struct span rest)
{
	bool has_samples = false, numeric = true;

	mem->has_snoop = span_has(rest, "Snoop");
	for (mem->leading = 0; rest.length && !span_starts(rest, "Memory access");) {
		struct span title = span_word(&rest);

		if (span_is(title, "Samples"))
			mem->sample_column = mem->leading, has_samples = true;
		mem->leading += !span_is(title, "Local"); /* of "Local Weight" */
		/* After a symbol or a command, nothing shows where the level starts. */
		numeric &= span_like(title, "Overhead|Samples|Local|Weight");
	}
	if (!has_samples || !numeric) {
		mem->leading = 0;
		return;
	}
	mem->of_stores &= mem->announced;
	if (mem->seen[mem->of_stores]) {
		parts_next_run(parts);
		mem->seen[!mem->of_stores] = false;
	}
	mem->seen[mem->of_stores] = true;
	if (mem->announced && mem->total.number.value > 0)
		add_samples(parts, mem->total, span_of("Load Operations"));
	mem->announced = false;
}

/* The overhead is weighted by latency, so only the column of samples counts. */
static enum line_kind read_mem(void *state, struct parts *parts, const char *line)
{
	struct perf_mem *mem = state;
	struct span rest = span_trim(span_of(line), "# \t");
	struct reading reading = { .adds = true };
	bool counted = false;

	if (span_starts(rest, "Samples:")) {
		read_event(mem, rest);
		return LINE_READ;
	}
	if (strstr(line, "Memory access") && strstr(line, "Samples")) {
		read_heading(mem, parts, rest);
		return LINE_READ;
	}
	if (!mem->leading || !is_digit(*line))
		return LINE_FOREIGN;
	for (size_t i = 0; i < mem->leading; i++) {
		struct span cell = span_word(&rest);

		if (i == mem->sample_column)
			counted = number_read(cell, &reading.number);
	}

	struct span level = take_level(&rest);
	const char *source = source_of(level, rest, mem->has_snoop);

	if (!counted || !source)
		return LINE_BROKEN;
	if (mem->of_all_ops && span_is(level, "N/A"))
		source = "Other Operations";
	add_samples(parts, reading, span_of(mem->of_stores ? "Store Operations" : source));
	return LINE_READ;
}

const struct reader reader_perf_mem = { "perf-mem", sizeof(struct perf_mem), read_mem, NULL };
