#include "pmu/cpu_name.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/util.h"
#include "pmu/pattern.h"
#include "pmu/profile_index.h"

#define MOST_WORDS  16
#define LONGEST_RUN 4	/* words, as in "ryzen 7 5800 x3d" */
#define MOST_OFFERS 256 /* each takes a millisecond, and an input may have millions of lines */

#define FILLERS "r|tm|intel|amd|cpu|processor|architecture|code|named|pro|series"
#define NOT_X86                                                                                    \
	"*@(aarch64|armv[6-9]|arm 8|cortex|neoverse|kunpeng|graviton|a64fx|thunderx|apple m[1-9]|" \
	"ppc64|power[4-9]|power1[0-9]|riscv|s390)*"

struct words {
	char text[sizeof((struct cpu_name){ 0 }.text)];
	size_t starts[MOST_WORDS + 1], count;
};

/* In lower case, up to the clock rate. */
static struct words words_of(const char *text)
{
	struct words words = { .count = 0 };
	size_t used = 0;

	for (; *text && *text != '@' && words.count < MOST_WORDS; text += *text && *text != '@') {
		size_t start = used;

		while (isalnum((unsigned char)*text) && used + 1 < sizeof(words.text))
			words.text[used++] = (char)tolower((unsigned char)*text++);
		words.text[used] = '\0';
		if (used == start || pattern_matches(FILLERS, words.text + start))
			used = start;
		else
			words.starts[++words.count] = used;
	}
	return words;
}

static bool run_matches(const struct words *words, size_t first, size_t end, const char *pattern)
{
	char run[sizeof(words->text)];

	snprintf(run, sizeof(run), "%.*s", (int)(words->starts[end] - words->starts[first]),
		 words->text + words->starts[first]);
	return pattern_matches(pattern, run);
}

/* A pattern matches neighbouring words run together: "CPU E5-2680 v3" has "e52680v3". */
static bool some_run_matches(const struct words *words, const char *pattern)
{
	for (size_t first = 0; first < words->count; first++)
		for (size_t end = first + 1; end <= MIN(first + LONGEST_RUN, words->count); end++)
			if (run_matches(words, first, end, pattern))
				return true;
	return false;
}

/* So that a mistyped "ivy-bridge-eq" is not taken for "ivy-bridge". A brand may lead. */
static bool all_match(const struct words *words, const char *pattern)
{
	return run_matches(words, 0, words->count, pattern) ||
	       (words->count > 1 && run_matches(words, 0, 1, "xeon|core|epyc") &&
		run_matches(words, 1, words->count, pattern));
}

/* Numbers decide before names do, since a code name covers CPUs whose events differ. */
static bool take_alias(struct cpu_name *cpu, const char *text, bool typed)
{
	const struct words words = words_of(text);
	size_t count;
	const struct cpu_alias *rows = cpu_aliases(&count);

	for (size_t rank = 0; rank < 2 * count; rank++) {
		const struct cpu_alias *row = &rows[rank < count ? rank : rank - count];

		if (rank < count ? !some_run_matches(&words, row->numbers)
		    : typed	 ? !all_match(&words, row->names)
				 : !some_run_matches(&words, row->names))
			continue;
		if (cpu->profile && cpu->rank <= rank)
			return true;
		cpu->profile = row->profile;
		cpu->rank = rank;
		cpu->id = (struct cpu_id){ .vendor = row->model ? VENDOR_INTEL : VENDOR_OTHER,
					   .family = 6,
					   .model = row->model };
		return true;
	}
	return false;
}

/* perf's "GenuineIntel-6-55-4": the family in decimal, the rest in hex. */
static bool take_cpuid(struct cpu_name *cpu, const char *text)
{
	char *at;

	if (!pattern_matches("@(GenuineIntel|AuthenticAMD)-+([0-9])-+([0-9a-f])?(-*)", text))
		return false;
	cpu->id =
		(struct cpu_id){ .vendor = strcasestr(text, "Intel") ? VENDOR_INTEL : VENDOR_AMD };
	cpu->id.family = strtoul(strchr(text, '-') + 1, &at, 10);
	cpu->id.model = strtoul(at + 1, &at, 16);
	cpu->id.stepping = *at ? strtoul(at + 1, NULL, 16) : 0;
	cpu->profile = NULL;
	return true;
}

bool cpu_is_not_x86(const char *text)
{
	return pattern_matches(NOT_X86, text);
}

static bool has_cpuid(const struct cpu_name *cpu)
{
	return !cpu->profile && cpu->id.vendor != VENDOR_OTHER;
}

void cpu_name_offer(struct cpu_name *cpu, const char *text)
{
	if (has_cpuid(cpu) || cpu->offers++ >= MOST_OFFERS)
		return;

	bool not_x86 = cpu_is_not_x86(text), intel = strcasestr(text, "Intel");
	bool known = take_cpuid(cpu, text) || (!not_x86 && take_alias(cpu, text, false));

	if (!known && intel && !cpu->profile) {
		cpu->profile = "architectural";
		cpu->rank = SIZE_MAX;
	}
	if (has_cpuid(cpu) ||
	    (!*cpu->text && (known || intel || not_x86 || pattern_matches("AMD*", text))))
		snprintf(cpu->text, sizeof(cpu->text), "%s", text);
}

bool cpu_name_typed(struct cpu_name *cpu, const char *text)
{
	/* A file that is missing must not be taken for the CPU that it is named after. */
	if (pattern_matches("*/*|*.json", text))
		return false;
	snprintf(cpu->text, sizeof(cpu->text), "%s", text);
	return take_cpuid(cpu, text) || take_alias(cpu, text, true);
}
