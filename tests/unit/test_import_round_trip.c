/* Random counts, written in a random layout, locale and manner of pasting, read back the same. */
#include "tests/unit/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/import/import.h"
#include "bench/record/record.h"
#include "msr/base/rng.h"
#include "msr/base/text.h"

#define SEEDS	   3000
#define MOST_SPLIT 3 /* CPUs, and intervals */
#define TEXT_SIZE  64

static const struct {
	const char *role, *perf, *likwid, *intel;
} events[] = {
	{ "llc_misses", "cache-misses", "LONGEST_LAT_CACHE_MISS", "LONGEST_LAT_CACHE.MISS" },
	{ "load.any_miss", "mem_load_retired.l3_miss:u", "MEM_LOAD_RETIRED_L3_MISS",
	  "MEM_LOAD_RETIRED.L3_MISS_PS" },
	{ "load.local_dram", "cpu/mem_load_l3_miss_retired.local_dram/",
	  "MEM_UNCORE_RETIRED_LOCAL_DRAM", "MEM_UNCORE_RETIRED.LOCAL_DRAM" },
	{ "read.remote_dram", "offcore_response_demand_data_rd_llc_miss_remote_dram",
	  "OFFCORE_RESPONSE_0_DMND_DATA_RD_REMOTE_DRAM", "OCR.DEMAND_DATA_RD.REMOTE_DRAM" },
	{ "llc_references", "cpu/event=0x2e,umask=0x4f/", "LONGEST_LAT_CACHE_REFERENCE",
	  "LONGEST_LAT_CACHE.REFERENCE" },
};

static const struct locale {
	const char *thousands;
	char decimal;
} locales[] = {
	{ "", '.' },
	{ "", ',' },
	{ ",", '.' },
	{ ".", ',' },
	{ " ", ',' },
	{ "'", '.' },
	{ "\xe2\x80\xaf", ',' },
	{ "\xe2\x80\x99", '.' },
	{ "\xc2\xa0", ',' },
};

struct sample {
	uint64_t rng;
	FILE *out;
	const struct locale *locale;
	const char *quote, *newline;
	bool collapsed;
	size_t event_count, cpus, intervals;
	uint64_t totals[ARRAY_SIZE(events)];
};

static size_t pick(struct sample *sample, size_t count)
{
	return rng_next(&sample->rng) % count;
}

#define PICK(sample, ...)                                                                          \
	((const char *[]){                                                                         \
		__VA_ARGS__ })[pick(sample, ARRAY_SIZE(((const char *[]){ __VA_ARGS__ })))]

PRINTF_LIKE(2, 3) static void put(struct sample *sample, const char *format, ...)
{
	char line[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	fputs(sample->quote, sample->out);
	for (const char *at = line; *at; at++)
		if (!sample->collapsed || *at != ' ' || (at > line && at[-1] != ' '))
			fputc(*at, sample->out);
	fputs(sample->newline, sample->out);
}

/* A value of any length from 0 to 13 digits, which joins its event's total. */
static uint64_t draw(struct sample *sample, size_t event)
{
	uint64_t value = rng_next(&sample->rng) >> (21 + pick(sample, 43));

	sample->totals[event] += value;
	return value;
}

#define GROUPED_IN(sample, value) grouped(sample, value, (char[TEXT_SIZE]){ 0 })
static const char *grouped(const struct sample *sample, uint64_t value, char *text)
{
	if (value < 1000) {
		text_append(text, TEXT_SIZE, "%" PRIu64, value);
		return text;
	}
	grouped(sample, value / 1000, text);
	text_append(text, TEXT_SIZE, "%s%03" PRIu64, sample->locale->thousands, value % 1000);
	return text;
}

#define EXPONENT_IN(decimal, value) with_exponent(decimal, value, (char[TEXT_SIZE]){ 0 })
static const char *with_exponent(char decimal, uint64_t value, char *text)
{
	char digits[TEXT_SIZE];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, value);

	text_append(text, TEXT_SIZE, "%c%c%s0e+%02d", digits[0], decimal, digits + 1, length - 1);
	return text;
}

static void write_perf_text(struct sample *sample)
{
	const char *place =
		PICK(sample, "CPU%zu ", "S%zu        4 ", "S0-D0-C%zu   2 ", "app-70%zu ");
	const char *remark = PICK(sample, "", "#    1%c25 M/sec", "( +-  0%c31%% )", "(75%c00%%)");
	char decimal = sample->locale->decimal;

	if (pick(sample, 2))
		put(sample, " Performance counter stats for './app -n 12':");
	for (size_t interval = 0; interval < sample->intervals; interval++) {
		for (size_t i = 0; i < sample->event_count * sample->cpus; i++) {
			char front[TEXT_SIZE] = "", tail[TEXT_SIZE] = "";

			if (sample->intervals > 1)
				text_append(front, sizeof(front), "%6zu.000412730 ", interval + 1);
			if (sample->cpus > 1)
				text_append(front, sizeof(front), place, i % sample->cpus);
			text_append(tail, sizeof(tail), remark, decimal);
			put(sample, "%s%18s      %-32s %s", front,
			    GROUPED_IN(sample, draw(sample, i / sample->cpus)),
			    events[i / sample->cpus].perf, tail);
		}
	}
	put(sample, "       3%c001234567 seconds time elapsed", decimal);
}

static void write_perf_csv(struct sample *sample)
{
	const char *by = PICK(sample, ",", ";", "\t", "|", ":", " ", "@", ", ", "::", "#");
	bool repeated = pick(sample, 2), by_socket = pick(sample, 2);
	char decimal = sample->locale->decimal;

	for (size_t interval = 0; interval < sample->intervals; interval++) {
		for (size_t i = 0; i < sample->event_count * sample->cpus; i++) {
			char front[TEXT_SIZE] = "", variance[TEXT_SIZE] = "";

			if (sample->intervals > 1)
				text_append(front, sizeof(front), "%6zu.000412730%s", interval + 1,
					    by);
			if (sample->cpus > 1 && by_socket)
				text_append(front, sizeof(front), "S%zu%s8%s", i % sample->cpus, by,
					    by);
			else if (sample->cpus > 1)
				text_append(front, sizeof(front), "CPU%zu%s", i % sample->cpus, by);
			if (repeated)
				text_append(variance, sizeof(variance), "0%c12%%%s", decimal, by);
			put(sample, "%s%" PRIu64 "%s%s%s%s%s1000412730%s100%c00%s%s", front,
			    draw(sample, i / sample->cpus), by, by, events[i / sample->cpus].perf,
			    by, variance, by, decimal, by, by);
		}
	}
}

static void write_perf_json(struct sample *sample)
{
	char decimal = sample->locale->decimal;

	for (size_t interval = 0; interval < sample->intervals; interval++) {
		for (size_t i = 0; i < sample->event_count * sample->cpus; i++) {
			char front[TEXT_SIZE] = "";

			if (sample->intervals > 1)
				text_append(front, sizeof(front), "\"interval\" : %zu.000412730, ",
					    interval + 1);
			if (sample->cpus > 1)
				text_append(front, sizeof(front), "\"cpu\" : \"%zu\", ",
					    i % sample->cpus);
			put(sample,
			    "{%s\"counter-value\" : \"%" PRIu64
			    "%c000000\", \"unit\" : \"\", \"event\" : "
			    "\"%s\", \"event-runtime\" : 1000412730, \"pcnt-running\" : 100%c00}",
			    front, draw(sample, i / sample->cpus), decimal,
			    events[i / sample->cpus].perf, decimal);
		}
	}
}

static void write_likwid(struct sample *sample)
{
	const char *by = PICK(sample, "  |  ", ","), *edge = *by == ',' ? "" : "| ";
	bool old = *by != ',' && pick(sample, 2), exponents = pick(sample, 2);
	char line[512] = "";

	text_append(line, sizeof(line), "%sEvent%s%s", edge, old ? "" : by, old ? "" : "Counter");
	for (size_t cpu = 0; cpu < sample->cpus; cpu++)
		text_append(line, sizeof(line), "%s%s %zu", by, old ? "core" : "HWThread", cpu);
	if (pick(sample, 2))
		put(sample, "%s %s", line, edge);
	for (size_t event = 0; event < sample->event_count; event++) {
		snprintf(line, sizeof(line), "%s%s", edge, events[event].likwid);
		if (!old)
			text_append(line, sizeof(line), "%sPMC%zu", by, event);
		for (size_t cpu = 0; cpu < sample->cpus; cpu++)
			if (exponents)
				text_append(line, sizeof(line), "%s%s", by,
					    EXPONENT_IN('.', draw(sample, event)));
			else
				text_append(line, sizeof(line), "%s%" PRIu64, by,
					    draw(sample, event));
		put(sample, "%s %s", line, edge);
	}
	put(sample, "%s%s STAT%s%s%s77%s1%s9%s5 %s", edge, events[0].likwid, by, old ? "" : "PMC0",
	    old ? "" : by, by, by, by, edge);
}

static void write_vtune(struct sample *sample)
{
	const char *by = PICK(sample, "    ", "\t", ";");

	/* With one space both between columns and between thousands, nobody could read it. */
	sample->collapsed &= *sample->locale->thousands != ' ';
	put(sample,
	    "Hardware Event Type%sHardware Event Count:Self%sHardware Event Sample Count:Self%s"
	    "Events Per Sample",
	    by, by, by);
	for (size_t event = 0; event < sample->event_count; event++)
		put(sample, "%s%s%s%s%zu%s100003", events[event].intel, by,
		    GROUPED_IN(sample, draw(sample, event)), by, 100 + pick(sample, 800), by);
}

static void write_typed(struct sample *sample)
{
	const char *by = PICK(sample, " ", "\t", " = ", "=", ": ", ",", ";");
	const char *quote = *by == ',' ? "\"" : "";
	bool exponents = pick(sample, 4) == 0, as_perf = pick(sample, 2);

	if (*by == ',' || *by == ';')
		put(sample, "event%scount", by);
	for (size_t event = 0; event < sample->event_count; event++) {
		uint64_t value = draw(sample, event);

		put(sample, "%s%s%s%s%s", as_perf ? events[event].perf : events[event].intel, by,
		    quote,
		    exponents ? EXPONENT_IN(sample->locale->decimal, value)
			      : GROUPED_IN(sample, value),
		    quote);
	}
}

static void write_chatter(struct sample *sample)
{
	for (size_t lines = pick(sample, 3); lines > 0; lines--)
		put(sample, "%s",
		    PICK(sample, "", "Triad:  11234.5  0.0214  0.0213", "Iterations: 100",
			 "12 threads", "$ perf stat -r 5 -e cache-misses ./app", "Any idea why?",
			 "checksum = 1.234", "| step | residual |", "done, 42, ok"));
}

static void write_sample(struct sample *sample)
{
	static void (*const layouts[])(struct sample *) = {
		write_perf_text, write_perf_csv, write_perf_json,
		write_likwid,	 write_vtune,	 write_typed,
	};

	sample->locale = &locales[pick(sample, ARRAY_SIZE(locales))];
	sample->quote = PICK(sample, "", "", "> ", ">> ", "    ");
	sample->newline = PICK(sample, "\n", "\r\n", "  \n", "\n\n");
	sample->collapsed = pick(sample, 2);
	sample->event_count = 1 + pick(sample, ARRAY_SIZE(events));
	sample->cpus = 1 + pick(sample, MOST_SPLIT);
	sample->intervals = 1 + pick(sample, MOST_SPLIT);
	fputs(PICK(sample, "", "\xef\xbb\xbf"), sample->out);
	write_chatter(sample);
	layouts[pick(sample, ARRAY_SIZE(layouts))](sample);
	write_chatter(sample);
}

static void check_sample(uint64_t seed, const struct sample *sample, char *text, size_t size)
{
	const struct import_request request = { 0 };
	struct record *record = record_new("explain", ORIGIN_IMPORTED);
	FILE *in = fmemopen(text, size, "r");
	struct error err;

	if (import_input(&record->run, in, "sample", &request, &err) < 0)
		fail_msg("seed %" PRIu64 ": %s\n%s", seed, err.cause, text);

	const struct measurement *measurement = run_measurement(&record->run, "sample");

	assert_non_null(measurement);
	for (size_t i = 0; i < sample->event_count; i++) {
		double total = total_of(&measurement->totals, role_named(events[i].role));

		if (measurement->totals.count != sample->event_count ||
		    total != (double)sample->totals[i])
			fail_msg("seed %" PRIu64 ": as %s, %s is %.0f, not %" PRIu64 "\n%s", seed,
				 measurement->import->from, events[i].role, total,
				 sample->totals[i], text);
	}
	fclose(in);
	record_free(record);
}

static void totals_survive_the_round_trip(void **state)
{
	(void)state;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		char *text = NULL;
		size_t size = 0;
		struct sample sample = { .rng = seed, .out = open_memstream(&text, &size) };

		write_sample(&sample);
		fclose(sample.out);
		check_sample(seed, &sample, text, size);
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(totals_survive_the_round_trip),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
