#include "pmu/cpu_name.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "msr/base/util.h"
#include "pmu/pattern.h"

#define MOST_WORDS  16
#define LONGEST_RUN 4	/* words, as in "ryzen 7 5800 x3d" */
#define MOST_OFFERS 256 /* each takes a millisecond, and an input may have millions of lines */

/*
 * A pattern matches neighbouring words run together: "Xeon(R) CPU E5-2680 v3" has "e52680v3".
 */
#define D	    "[0-9]"
#define SUFFIX	    "*([a-z])"
#define XEON_E(v)   "e[57]?([1248]" D D D "?([a-z]))" v
#define XEON_E3(v)  "e3?(1" D D D "?([a-z]))" v
#define SCALABLE(n) "@(@(platinum|gold|silver|bronze|max)[3-9]|xeon[48])" n D D SUFFIX
#define XEON_6(n)   "xeon6" n D D SUFFIX
#define CORE(n)	    "i[3579]" n D D D SUFFIX
#define RYZEN(n)    "@(ryzen?([3579])|threadripper)" n SUFFIX "?(3d)"
#define EPYC(n)	    "epyc" n SUFFIX
#define EP	    "@(e|ep|en|ex|x|server)"
#define SP	    "@(sp|x|w|d|server)"

/*
 * The first row whose `numbers` match decides, and failing that the first whose `names` do: a code
 * name covers CPUs whose events differ. `names` are those of Intel's lists, perf, libpfm4, LIKWID,
 * PAPI, VTune and GCC. `model` is given where the profile does not imply it.
 */
static const struct row {
	const char *profile, *numbers, *names;
	unsigned model;
	const char *libpfm;
} rows[] = {
	/* clang-format off */
	{ "zen2", EPYC("7??2") "|" RYZEN("@(3[15-9]?[05]|3300x|4" D D D "|5[357]00u|7" D "2" D ")"),
	  .names = "zen2|znver2|amd?(64fam17h)zen2|rome|matisse|castlepeak|renoir" },
	{ "zen3", EPYC("7??3") "|" RYZEN("@([56]" D D D "|7" D "3" D ")"),
	  .names = "zen3|znver3|amd?(64fam19h)zen3|milan?(x)|trento|vermeer|cezanne" },
	{ "zen4", EPYC("[489]??4") "|" RYZEN("[78]" D D D),
	  .names = "zen4?(c)|znver4|amd?(64fam19h)zen4|genoa?(x)|bergamo|siena|raphael|phoenix" },
	{ "zen5", EPYC("[489]??5") "|" RYZEN("9" D D D) "|ryzenai@([579]|max)",
	  .names = "zen5?(c)|znver5|amd?(64fam1ah)zen5|turin|graniteridge|strixpoint" },
	{ "core2", "core2?(duo|quad|extreme)|@([elx]|xeon)@(3[0-3]|5[1-4]|7[2-4])" D D "|qx[69]" D D D "|q[689]" D D D "|e[46-8][2-8][05]0",
	  .names = "merom|conroe|penryn|woodcrest|clovertown|harpertown|wolfdale|yorkfield|dunnington" },
	{ "granite-rapids", "?(xeon?(6))6[579]" D D "p?(b)",
	  .names = "gnr?(x|d)|graniterapids?(" SP "|ap)" },
	{ "nehalem-ex", "e65[14]0|x6550|e75[234]0|l75[45]5|x75[456]" D "|xeon[67]500",
	  .names = "@(nhm|nehalem)ex|beckton" },
	{ "emerald-rapids", SCALABLE("5") "|" XEON_6("5"), .names = "emr|emeraldrapids?(" SP ")" },
	{ "sapphire-rapids", SCALABLE("4") "|" XEON_6("4") "|w[3579][23][45]" D D SUFFIX,
	  .names = "spr?(hbm)|sapphirerapids?(" SP ")" },
	{ "cascade-lake", SCALABLE("2") "|" XEON_6("2") "|" SCALABLE("3") "h?(l)|w[23]2" D D SUFFIX "|i9109" D "0x?(e)",
	  .names = "clx|csx|cpx|@(cascade|cooper)lake?(" SP "|ap)" },
	{ "ice-lake-sp", SCALABLE("3") "|" XEON_6("3") "|w33" D D SUFFIX "|d[12][78]" D D SUFFIX,
	  .names = "icx|icelake" SP "|xeonicelake" },
	{ "skylake-sp", SCALABLE("1") "|" XEON_6("1") "|w[23]1" D D SUFFIX "|d21" D D SUFFIX "|i[79][79][89]" D "0x?(e)",
	  .names = "skx|skylake@(" SP "|avx512)|xeonskylake" },
	{ "broadwell-ep", XEON_E("v4") "|i76[89]" D "0[kx]", .names = "bdx|@(bdw|broadwell)" EP "|xeonbroadwell" },
	{ "haswell-ep", XEON_E("v3") "|i75[89]" D "0[kx]", .names = "hsx|@(hsw|haswell)" EP "|xeonhaswell" },
	{ "ivy-bridge-ep", XEON_E("v2") "|i74@(820k|930k|960x)", .names = "ivt|ivytown|@(ivb|ivybridge)" EP },
	{ "sandy-bridge-ep", "e5[124]" D D D "?([a-z])|i73@(820|930k|9[67]0x)",
	  .names = "jkt|jaketown|@(snb|sandybridge)" EP },
	{ "westmere-ex", "e7[248]8" D D SUFFIX, .names = "@(wsm|westmere)ex" },
	{ "westmere", "i[357][3-6]" D "[015]" SUFFIX, .names = "wsm|@(wsm|westmere)epsp|clarkdale|arrandale" },
	{ "westmere-ep", "@([elwx]|xeon)56" D D "|w36" D D "|i79[789]0?(x)",
	  .names = "@(wsm|westmere)@(ep|dp|epdp)|westmere|gulftown" },
	{ "nehalem", "@([elwx]|xeon)55" D D "|[lwx]3[45]" D D "|i7[789][2-7][05]" SUFFIX "|i57[56]0?(s)",
	  .names = "@(nhm|nehalem)?(ep)|bloomfield|lynnfield|gainestown" },
	{ "knights-landing", "phi72" D "5", "knm|knightsmill", .model = 0x85 },
	{ "knights-landing", "phi@(72" D D "?(f)|x200)", .names = "knl|knightslanding" },
	{ "ivy-bridge", XEON_E3("v2") "|" CORE("3"), .names = "ivb|ivybridge" },

	/* These have no profile of their own, but the model finds their event lists. */
	{ "architectural", XEON_E3("v3") "|" CORE("4"), "hsw|haswell", 0x3c, "hsw" },
	{ "architectural", "d15" D D SUFFIX, "@(bdw|broadwell)d?(e)|xeondbroadwell", 0x56, "bdw_ep" },
	{ "architectural", XEON_E3("v4") "|" CORE("5"), "bdw|broadwell", 0x3d, "bdw" },
	{ "architectural", XEON_E3("v[56]") "|" CORE("@([6-9]|10)"),
	  "skl|kbl|cfl|cml|@(sky|kaby|coffee|comet)lake", 0x5e, "skl" },
	{ "architectural", "i[357]10" D D "g" D, "icl|icelake?(client)", 0x7e, "icl" },
	{ "architectural", "i[357]11" D D "g" D, "tgl|tigerlake", 0x8c, "icl" },
	{ "architectural", CORE("11"), "rkl|rocketlake", 0xa7, "icl" },
	{ "architectural", CORE("1?([234])"), "adl|rpl|@(alder|raptor)lake", .model = 0x97 },
	{ "architectural", "ultra[579]1" D D SUFFIX, "mtl|meteorlake", .model = 0xaa },
	{ "architectural", "?(xeon?(6))6[79]" D D "e", "srf|sierrafor?(r)est", .model = 0xaf },
	{ "sandy-bridge", "e312" D D SUFFIX "|" CORE("2"), .names = "snb|sandybridge" },
	/* clang-format on */
};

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

static bool take_row(struct cpu_name *cpu, const char *text, bool typed)
{
	const struct words words = words_of(text);

	for (size_t rank = 0; rank < 2 * ARRAY_SIZE(rows); rank++) {
		const struct row *row = &rows[rank % ARRAY_SIZE(rows)];

		if (rank < ARRAY_SIZE(rows) ? !some_run_matches(&words, row->numbers)
		    : typed		    ? !all_match(&words, row->names)
					    : !some_run_matches(&words, row->names))
			continue;
		if (cpu->profile && cpu->rank <= rank)
			return true;
		cpu->profile = row->profile;
		cpu->libpfm = row->libpfm;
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
	cpu->profile = cpu->libpfm = NULL;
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
	bool known = take_cpuid(cpu, text) || (!not_x86 && take_row(cpu, text, false));

	if (!known && intel && !cpu->profile) {
		cpu->profile = "architectural";
		cpu->rank = 2 * ARRAY_SIZE(rows);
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
	return take_cpuid(cpu, text) || take_row(cpu, text, true);
}
